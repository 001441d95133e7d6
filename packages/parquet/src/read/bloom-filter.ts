import { VarveError } from "@varve/base";
import {
  type Bitmap,
  bytesAt,
  bytesOf,
  type Column,
  formatPath,
  formatType,
  isFloat,
  isValid,
  newBitmap,
  sameType,
  setBit,
} from "@varve/columnar";
import { BLOOM_BLOCK_BYTES, bloomMayContain } from "../bloom/split-block.ts";
import { storedWidth } from "../decode/convert.ts";
import { corrupt } from "../errors.ts";
import { BLOOM_FILTER_HEADER } from "../format/bloom-header.ts";
import type { ColumnChunk } from "../format/footer.ts";
import { decodeThrift } from "../thrift/decode.ts";
import { floatAt } from "./bounds.ts";
import { chunkOf } from "./chunks.ts";
import type { FileContext } from "./context.ts";
import { usesLegacyCalendar } from "./legacy-calendar.ts";
import { indexRange } from "./page-locations.ts";
import type { LeafNode } from "./schema-tree.ts";
import type { BloomFilter } from "./types.ts";

/** What is fetched first where the footer does not give a filter's length. */
const GUESSED_BYTES = 4096;

/** The blocks of a chunk's filter, if it has one of the kind that the format defines. */
export async function readBloomBlocks(
  file: FileContext,
  chunk: ColumnChunk,
  signal: AbortSignal | undefined,
): Promise<Uint8Array | undefined> {
  const { bloomFilterOffset: offset = 0, bloomFilterLength } = chunk.metaData!;
  const range = indexRange(file, offset, bloomFilterLength ?? Math.min(GUESSED_BYTES, file.ranges.length - offset));
  if (range === undefined) return undefined;
  const bytes = await file.ranges.read(range, signal);
  const { value: header, end } = decodeThrift(BLOOM_FILTER_HEADER, bytes);
  if (!header.algorithm.BLOCK || !header.hash.XXHASH || !header.compression.UNCOMPRESSED) return undefined;
  const { numBytes } = header;
  if (numBytes <= 0 || numBytes % BLOOM_BLOCK_BYTES !== 0 || end + numBytes !== (bloomFilterLength ?? end + numBytes)) {
    throw corrupt("its bloom filter has an impossible size");
  }
  if (end + numBytes <= bytes.length) return bytes.subarray(end, end + numBytes);
  return file.ranges.read(indexRange(file, offset + end, numBytes)!, signal);
}

/** A value as the writer hashed it. */
function plainValue({ leaf }: LeafNode, values: Column, row: number): Uint8Array {
  const bytes = bytesAt(values, row);
  if (values.layout !== "fixed") return bytes;
  if (leaf.conversion === "int8" || leaf.conversion === "int16")
    return bytesOf(Int32Array.of(Number(values.values[row])));
  if (values.type.kind !== "decimal") return bytes;
  const stored = new Uint8Array(storedWidth(leaf)).fill(bytes.at(-1)! > 127 ? 255 : 0);
  stored.set(bytes.subarray(0, stored.length));
  return leaf.physicalType === "FIXED_LEN_BYTE_ARRAY" ? stored.reverse() : stored;
}

function mayHold(blocks: Uint8Array, node: LeafNode, values: Column, row: number): boolean {
  if (!isValid(values, row)) return true;
  const plain = plainValue(node, values, row);
  if (bloomMayContain(blocks, plain)) return true;
  if (values.layout !== "fixed" || !isFloat(values.type)) return false;
  // Equal floats can differ in their bits: every NaN, and the two zeros.
  const value = floatAt(values, row);
  if (value !== 0) return Number.isNaN(value);
  return bloomMayContain(blocks, plain.with(-1, plain.at(-1)! ^ 128));
}

export async function bloomFilter(
  file: FileContext,
  rowGroup: number,
  node: LeafNode,
  signal: AbortSignal | undefined,
): Promise<BloomFilter | undefined> {
  const { type } = node.field;
  const { physicalType } = node.leaf;
  // In these, one value can be stored as more than one string of bytes.
  const manyForms = physicalType === "INT96" || (type.kind === "decimal" && physicalType === "BYTE_ARRAY");
  if (manyForms || type.kind === "boolean" || type.kind === "null" || usesLegacyCalendar(file.calendar, node)) {
    return undefined;
  }
  const blocks = await readBloomBlocks(file, chunkOf(file, rowGroup, node), signal);
  if (blocks === undefined) return undefined;
  return {
    mayContain(values: Column): Bitmap {
      if (values?.type === undefined) {
        throw new VarveError("INVALID_VALUE", "mayContain takes a column. Make one with columnFromValues.");
      }
      if (!sameType(values.type, type)) {
        const column = formatPath(node.path);
        const message = `Column ${column} is ${formatType(type)}; convert the ${formatType(values.type)} values to it.`;
        throw new VarveError("SCHEMA_MISMATCH", message, { file: file.name, column });
      }
      const result = newBitmap(values.length);
      for (let row = 0; row < values.length; row++) if (mayHold(blocks, node, values, row)) setBit(result, row);
      return result;
    },
  };
}
