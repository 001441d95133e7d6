import type { DecodedChunk, DecodeRequest } from "@varve/base";
import { countBits, nextSetBit } from "@varve/columnar";
import { type Decompress, loadDecompressor } from "../codecs/decompress.ts";
import { corrupt, tooLarge } from "../errors.ts";
import type { Encoding } from "../format/page.ts";
import { maxDefinition, maxRepetition } from "../levels.ts";
import { Scratch } from "../scratch.ts";
import { Cursor } from "./bit-packing.ts";
import { BooleanValues } from "./boolean-values.ts";
import { ByteValues } from "./byte-values.ts";
import { FixedValues } from "./fixed-values.ts";
import { decodeLevels } from "./levels.ts";
import { loadUncommon, uncommon } from "./load-uncommon.ts";
import { buildNodes } from "./nodes.ts";
import { openPage, type Page, pagesOf } from "./pages.ts";
import { Budget, isDictionaryEncoding, type Values } from "./values.ts";

const definitionScratch = /* @__PURE__ */ new Scratch();
const repetitionScratch = /* @__PURE__ */ new Scratch();
const keepScratch = /* @__PURE__ */ new Scratch();

/** Decodes a column chunk in TypeScript, with a built-in codec unless another is given. */
export async function decodeChunk(request: DecodeRequest, decompress?: Decompress): Promise<DecodedChunk> {
  const codec = decompress ?? (await loadDecompressor(request.codec));
  const pages = [...pagesOf(request.pages)];
  await loadUncommon(request.leaf, pages);
  // From here on nothing waits, which lets all chunks share the scratch buffers.
  return new ChunkDecoder(request, pages, codec).decode();
}

class ChunkDecoder {
  readonly #request: DecodeRequest;
  readonly #decompress: Decompress;
  readonly #budget: Budget;
  readonly #pages: readonly Page[];
  readonly #max: { readonly definition: number; readonly repetition: number };
  readonly #definitions: Uint8Array | null;
  readonly #repetitions: Uint8Array | null;
  readonly #values: Values;
  /** Rows begun, selected or not. */
  #rows = 0;
  #keptEntries = 0;
  #keptValues = 0;

  constructor(request: DecodeRequest, pages: readonly Page[], decompress: Decompress) {
    const { leaf, selection, rowCount } = request;
    this.#request = request;
    this.#decompress = decompress;
    this.#budget = new Budget(request.maxDecodedBytes);
    this.#pages = pages;
    this.#max = { definition: maxDefinition(leaf), repetition: maxRepetition(leaf) };
    let entries = 0;
    let largestPage = 0;
    let plainBytes = 0;
    for (const { header, count, encoding } of this.#pages) {
      if (!isDictionaryEncoding(encoding) || header.type === "DICTIONARY_PAGE")
        plainBytes += header.uncompressedPageSize;
      if (header.type === "DICTIONARY_PAGE") continue;
      entries += count;
      largestPage = Math.max(largestPage, count);
    }
    const flat = this.#max.repetition === 0;
    if (flat ? entries !== rowCount : entries < rowCount) throw this.#wrongRowCount();
    const selected = selection === null ? rowCount : countBits(selection, rowCount);
    // A page is decoded whole before its unselected rows are dropped.
    const capacity = flat ? Math.min(entries, selected + largestPage) : entries;
    const levelBytes = capacity * (Math.sign(this.#max.definition) + Number(!flat));
    this.#budget.spend(levelBytes);
    if (capacity >= 2 ** 31 - 1) throw tooLarge();
    this.#definitions = this.#max.definition === 0 ? null : definitionScratch.bytes(capacity);
    this.#repetitions = flat ? null : repetitionScratch.bytes(capacity);
    if (leaf.physicalType === "BOOLEAN") this.#values = new BooleanValues(capacity, this.#budget);
    else if (leaf.physicalType !== "BYTE_ARRAY") this.#values = new FixedValues(leaf, capacity, this.#budget);
    else {
      const expectedBytes = Math.min(Math.ceil((plainBytes * selected) / (rowCount || 1)), request.pages.length * 16);
      this.#values = new ByteValues(leaf, capacity, expectedBytes, this.#budget);
    }
  }

  #wrongRowCount(): Error {
    return corrupt(`its pages do not hold the ${this.#request.rowCount} rows that the footer promises`);
  }

  decode(): DecodedChunk {
    const { leaf, rowCount, skipAncestors } = this.#request;
    for (const [index, page] of this.#pages.entries()) {
      if (page.header.type === "DICTIONARY_PAGE") {
        if (index > 0) throw corrupt("a dictionary page is not the first of its chunk");
        if (page.encoding !== "PLAIN" && page.encoding !== "PLAIN_DICTIONARY") {
          throw corrupt(`a dictionary cannot be encoded as ${page.encoding}`);
        }
        this.#values.setDictionary(openPage(page, 0, this.#request, this.#decompress), page.count);
      } else if (this.#isUnwanted(page)) this.#rows += page.count;
      else if (page.count > 0) this.#readPage(page);
    }
    if (this.#rows !== rowCount) throw this.#wrongRowCount();
    const levels = { count: this.#keptEntries, definitions: this.#definitions, repetitions: this.#repetitions };
    const { ancestors, slots } = buildNodes(leaf, levels, this.#keptValues, skipAncestors, this.#budget);
    const own = leaf.nullable ? slots : { length: slots.length, nullCount: 0, validity: null };
    return { ancestors, leaf: { ...own, ...this.#values.finish(slots.validity, slots.length) } };
  }

  #isUnwanted(page: Page): boolean {
    const { selection } = this.#request;
    if (selection === null || this.#repetitions !== null) return false;
    const end = this.#rows + page.count;
    return nextSetBit(selection, this.#rows, end) === end;
  }

  #readPage(page: Page): void {
    const start = this.#keptEntries;
    const definitions = this.#definitions?.subarray(start, start + page.count) ?? null;
    const repetitions = this.#repetitions?.subarray(start, start + page.count) ?? null;
    const { valueBytes, valueCount } = this.#readLevels(page, definitions, repetitions);
    const firstRow = this.#rows;
    if (repetitions !== null && firstRow === 0 && repetitions[0] !== 0)
      throw corrupt("it starts in the middle of a row");
    this.#rows += repetitions === null ? page.count : countZeros(repetitions);
    if (this.#rows > this.#request.rowCount) throw this.#wrongRowCount();
    let keep: Uint8Array | null = null;
    const keptBefore = this.#keptValues;
    if (this.#request.selection === null) {
      this.#keptEntries += page.count;
      this.#keptValues += valueCount;
    } else {
      keep = keepScratch.bytes(valueCount);
      this.#select(this.#request.selection, firstRow, page.count, definitions, repetitions, keep);
    }
    if (this.#keptValues > keptBefore) this.#values.append(valueBytes, page.encoding, valueCount, keep);
  }

  #readLevels(
    page: Page,
    definitions: Uint8Array | null,
    repetitions: Uint8Array | null,
  ): { valueBytes: Uint8Array; valueCount: number } {
    const { definition, repetition } = this.#max;
    let valueCount = page.count;
    if (page.header.type === "DATA_PAGE") {
      const header = page.header.dataPageHeader!;
      const cursor = new Cursor(openPage(page, 0, this.#request, this.#decompress));
      if (repetitions !== null) readV1Levels(cursor, header.repetitionLevelEncoding, repetition, repetitions);
      if (definitions !== null)
        valueCount = readV1Levels(cursor, header.definitionLevelEncoding, definition, definitions);
      return { valueBytes: cursor.rest(), valueCount };
    }
    const header = page.header.dataPageHeaderV2!;
    const cursor = new Cursor(page.body);
    const repetitionBytes = cursor.take(header.repetitionLevelsByteLength);
    const definitionBytes = cursor.take(header.definitionLevelsByteLength);
    const valueBytes = openPage(page, cursor.at, this.#request, this.#decompress);
    if (repetitions !== null) decodeLevels(repetitionBytes, repetition, repetitions);
    if (definitions !== null) valueCount = decodeLevels(definitionBytes, definition, definitions);
    return { valueBytes, valueCount };
  }

  /** Drops the levels of unselected rows, and marks in `keep` the values of the others. */
  #select(
    selection: Uint8Array,
    firstRow: number,
    count: number,
    definitions: Uint8Array | null,
    repetitions: Uint8Array | null,
    keep: Uint8Array,
  ): void {
    const max = this.#max.definition;
    let entries = 0;
    let values = 0;
    for (let i = 0, row = firstRow - 1, value = 0; i < count; i++) {
      if (repetitions === null || repetitions[i] === 0) row++;
      const wanted = (selection[row >>> 3]! >>> (row & 7)) & 1;
      if (definitions === null || definitions[i] === max) {
        keep[value++] = wanted;
        values += wanted;
      }
      if (definitions !== null) definitions[entries] = definitions[i]!;
      if (repetitions !== null) repetitions[entries] = repetitions[i]!;
      entries += wanted;
    }
    this.#keptEntries += entries;
    this.#keptValues += values;
  }
}

function readV1Levels(cursor: Cursor, encoding: Encoding, max: number, out: Uint8Array): number {
  if (encoding === "RLE") return decodeLevels(cursor.prefixed(), max, out);
  if (encoding === "BIT_PACKED") return uncommon!.decodeLegacyLevels(cursor, max, out);
  throw corrupt(`levels cannot be encoded as ${encoding}`);
}

function countZeros(levels: Uint8Array): number {
  let zeros = 0;
  for (let i = 0; i < levels.length; i++) zeros += (levels[i]! - 1) >>> 31;
  return zeros;
}
