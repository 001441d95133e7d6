import type { EncodedChunk, EncodedPage, EncodeRequest } from "@varve/base";
import { crc32, VarveError } from "@varve/base";
import { type Compress, type CompressInto, loadCompressor } from "../codecs/compress.ts";
import { PAGE_HEADER, type PageHeader } from "../format/page.ts";
import { bitsFor, maxDefinition, maxRepetition } from "../levels.ts";
import { Output } from "../output.ts";
import { encodeThrift } from "../thrift/encode.ts";
import type { Dictionary } from "./dictionary.ts";
import { ENCODING_TYPES, writePlain } from "./encodings.ts";
import { writeHybrid, writeRepeatedRun } from "./hybrid.ts";
import { joinLevels, type Levels, shred } from "./levels.ts";
import { type PlannedPage, planPages } from "./page-plan.ts";
import { type Extremes, extremesOf, mergeStatistics } from "./statistics.ts";
import { gatherValues, takeValues, type Values } from "./values.ts";

const kept: Partial<Record<"chunk" | "body" | "stored", WeakRef<Output>>> = {};

/** Fresh memory is slow to touch, and a chunk is encoded in one synchronous step, so chunks can share buffers. */
function reusedOutput(purpose: keyof typeof kept): Output {
  const earlier = kept[purpose]?.deref();
  const output = earlier ?? new Output();
  output.length = 0;
  // Workers with an older compatibility date have no WeakRef.
  if (output !== earlier && typeof WeakRef === "function") kept[purpose] = new WeakRef(output);
  return output;
}

/** Loaded for the first chunk that needs each. */
let bloomFilters: typeof import("./bloom-filter.ts") | undefined;
let otherEncodings: typeof import("./other-encodings.ts") | undefined;

/** Writes the pages of one chunk, end to end. */
class PageWriter {
  readonly chunk = reusedOutput("chunk");
  uncompressedBytes = 0;
  readonly #body = reusedOutput("body");
  readonly #stored = reusedOutput("stored");
  readonly #request: EncodeRequest;
  readonly #compress: CompressInto;

  constructor(request: EncodeRequest, compress: CompressInto) {
    this.#request = request;
    this.#compress = compress;
  }

  dictionaryPage({ values }: Dictionary): void {
    writePlain(this.#body, this.#request.leaf, values, 0, values.count);
    this.#finish({ type: "DICTIONARY_PAGE", dictionaryPageHeader: { numValues: values.count, encoding: "PLAIN" } }, 0);
  }

  dataPage(page: PlannedPage, levels: Levels, values: Values): void {
    const { leaf, pageVersion } = this.#request;
    const { start, end, dictionary } = page;
    const repetitionBytes = this.#levels(page, levels.repetitions, maxRepetition(leaf), 0);
    const definitionBytes = this.#levels(page, levels.definitions, maxDefinition(leaf), maxDefinition(leaf));
    const encoding = dictionary === null ? this.#request.encoding : "RLE_DICTIONARY";
    if (encoding === "RLE_DICTIONARY") {
      this.#body.byte(dictionary!.idBits);
      writeHybrid(this.#body, dictionary!.ids, start.value, end.value, dictionary!.idBits);
    } else if (encoding === "PLAIN") writePlain(this.#body, leaf, values, start.value, end.value);
    else otherEncodings!.writeEncoded(this.#body, encoding, values, start.value, end.value);
    const numValues = end.entry - start.entry;
    if (pageVersion === 1) {
      const levelEncodings = { definitionLevelEncoding: "RLE", repetitionLevelEncoding: "RLE" } as const;
      this.#finish({ type: "DATA_PAGE", dataPageHeader: { numValues, encoding, ...levelEncodings } }, 0);
      return;
    }
    const dataPageHeaderV2 = {
      numValues,
      numNulls: numValues - (end.value - start.value),
      numRows: end.row - start.row,
      encoding,
      definitionLevelsByteLength: definitionBytes,
      repetitionLevelsByteLength: repetitionBytes,
      isCompressed: this.#request.codec !== "uncompressed",
    } as const;
    this.#finish({ type: "DATA_PAGE_V2", dataPageHeaderV2 }, repetitionBytes + definitionBytes);
  }

  /** Writes one kind of level, all of them `usual` where there is no array, and returns their size. */
  #levels({ start, end }: PlannedPage, levels: Uint8Array | null, max: number, usual: number): number {
    if (max === 0) return 0;
    const body = this.#body;
    const prefixed = this.#request.pageVersion === 1;
    if (prefixed) {
      body.reserve(4);
      body.length += 4;
    }
    const from = body.length;
    if (levels === null) writeRepeatedRun(body, usual, end.entry - start.entry, bitsFor(max));
    else writeHybrid(body, levels, start.entry, end.entry, bitsFor(max));
    if (prefixed) body.view.setInt32(from - 4, body.length - from, true);
    return body.length - from;
  }

  /** Compresses the body but for its first `rawBytes`, and moves it to the chunk under its header. */
  #finish(kind: Omit<PageHeader, "uncompressedPageSize" | "compressedPageSize">, rawBytes: number): void {
    const body = this.#body.written();
    this.#stored.append(body.subarray(0, rawBytes));
    this.#compress(body.subarray(rawBytes), this.#stored);
    const stored = this.#stored.written();
    const header = encodeThrift(PAGE_HEADER, {
      ...kind,
      uncompressedPageSize: body.length,
      compressedPageSize: stored.length,
      crc: this.#request.checksums ? crc32(stored) | 0 : undefined,
    });
    this.chunk.append(header);
    this.chunk.append(stored);
    this.uncompressedBytes += header.length + body.length;
    this.#body.length = 0;
    this.#stored.length = 0;
  }
}

/** The ids of a page, each once. `lastPage` remembers for each id the last page that used it. */
function distinctIds(ids: Int32Array, lastPage: Int32Array, pageNumber: number): Int32Array {
  const distinct = new Int32Array(Math.min(ids.length, lastPage.length));
  let count = 0;
  for (let i = 0; i < ids.length; i++) {
    const id = ids[i]!;
    if (lastPage[id] === pageNumber) continue;
    lastPage[id] = pageNumber;
    distinct[count++] = id;
  }
  return distinct.subarray(0, count);
}

function encodeWith(request: EncodeRequest, compress: CompressInto): EncodedChunk {
  const { leaf, bloomFilterRate } = request;
  const parts = request.pieces.map((piece) => shred(leaf, piece));
  const levels = joinLevels(leaf, parts);
  const values = gatherValues(leaf, parts);
  const planned = planPages(request, levels, values);
  const writer = new PageWriter(request, compress);
  const first = planned[0]?.dictionary ?? null;
  if (first !== null) writer.dictionaryPage(first);
  const lastPage = new Int32Array(first?.values.count ?? 0).fill(-1);

  const extremes = ({ start, end, dictionary }: PlannedPage, pageNumber: number): Extremes => {
    if (dictionary === null || leaf.physicalType !== "BYTE_ARRAY")
      return extremesOf(leaf, values, start.value, end.value);
    const used = distinctIds(dictionary.ids.subarray(start.value, end.value), lastPage, pageNumber);
    return extremesOf(leaf, takeValues(dictionary.values, used), 0, used.length);
  };
  const pages = planned.map((page, pageNumber): EncodedPage => {
    const offset = writer.chunk.length;
    writer.dataPage(page, levels, values);
    const valueCount = page.end.entry - page.start.entry;
    return {
      ...extremes(page, pageNumber),
      nullCount: valueCount - (page.end.value - page.start.value),
      offset,
      byteLength: writer.chunk.length - offset,
      firstRow: page.start.row,
      valueCount,
      usesDictionary: page.dictionary !== null,
    };
  });
  const hasFilter = bloomFilterRate !== null && leaf.physicalType !== "BOOLEAN";
  return {
    ...mergeStatistics(leaf, pages),
    bytes: writer.chunk.written().slice(),
    uncompressedBytes: writer.uncompressedBytes,
    pages,
    bloomFilter: hasFilter ? bloomFilters!.buildBloomFilter(values, bloomFilterRate) : null,
  };
}

/** The TypeScript twin of the `encodeChunk` kernel. */
export async function encodeChunk(request: EncodeRequest, plugIn?: Compress): Promise<EncodedChunk> {
  const { encoding, leaf } = request;
  if (!ENCODING_TYPES[encoding].includes(leaf.physicalType)) {
    const feature = `${leaf.physicalType} as ${encoding}`;
    throw new VarveError("UNSUPPORTED_FEATURE", `Parquet cannot store ${feature}. Choose another encoding.`, {
      feature,
    });
  }
  if (request.bloomFilterRate !== null) bloomFilters ??= await import("./bloom-filter.ts");
  if (encoding !== "PLAIN") otherEncodings ??= await import("./other-encodings.ts");
  return encodeWith(request, await loadCompressor(request.codec, request.compressionLevel, plugIn));
}
