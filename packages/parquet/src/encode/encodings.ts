import type { Leaf, PhysicalType, ValueEncoding } from "@varve/base";
import { copyBytes, type Output } from "../output.ts";
import { writeDeltaLengths, writeDeltaPacked, writeDeltaStrings } from "./delta.ts";
import { packBits } from "./hybrid.ts";
import { plainBytes, type Strings, type Values, wordBytes } from "./values.ts";

const FIXED: readonly PhysicalType[] = ["INT32", "INT64", "FLOAT", "DOUBLE", "FIXED_LEN_BYTE_ARRAY"];

/** The physical types that each encoding can hold. */
export const ENCODING_TYPES: Readonly<Record<ValueEncoding, readonly PhysicalType[]>> = {
  PLAIN: ["BOOLEAN", "INT32", "INT64", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"],
  DELTA_BINARY_PACKED: ["INT32", "INT64"],
  DELTA_LENGTH_BYTE_ARRAY: ["BYTE_ARRAY"],
  DELTA_BYTE_ARRAY: ["BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"],
  BYTE_STREAM_SPLIT: FIXED,
};

function writePlainStrings(out: Output, values: Strings, start: number, end: number): void {
  out.reserve(plainBytes(values, start, end));
  const { entries, offsets, data } = values;
  const { bytes, view } = out;
  const prefixed = values.fixedWidth === 0;
  let at = out.length;
  for (let i = start; i < end; i++) {
    const from = offsets[entries[i]!]!;
    const to = offsets[entries[i]! + 1]!;
    if (prefixed) {
      view.setInt32(at, to - from, true);
      at += 4;
    }
    at = copyBytes(data, from, to, bytes, at);
  }
  out.length = at;
}

function writeStreamSplit(out: Output, plain: Uint8Array, width: number): void {
  out.reserve(plain.length);
  const { bytes } = out;
  let at = out.length;
  for (let stream = 0; stream < width; stream++) {
    for (let i = stream; i < plain.length; i += width) bytes[at++] = plain[i]!;
  }
  out.length = at;
}

/** Writes a range of values in an encoding that suits their type. */
export function writeValues(
  out: Output,
  leaf: Leaf,
  encoding: ValueEncoding,
  values: Values,
  start: number,
  end: number,
): void {
  if (values.kind === "words") {
    const { words, stride } = values;
    if (leaf.physicalType === "BOOLEAN") packBits(out, words, start, end, 1);
    else if (encoding === "PLAIN") out.append(wordBytes(values, start, end));
    else if (encoding === "BYTE_STREAM_SPLIT") writeStreamSplit(out, wordBytes(values, start, end), 4 * stride);
    else writeDeltaPacked(out, words.subarray(start * stride, end * stride), stride);
    return;
  }
  const width = values.fixedWidth;
  if (encoding === "PLAIN") writePlainStrings(out, values, start, end);
  else if (encoding === "DELTA_BYTE_ARRAY") writeDeltaStrings(out, values, start, end);
  else if (encoding === "DELTA_LENGTH_BYTE_ARRAY") writeDeltaLengths(out, values, start, end);
  // A chunk's fixed-width values lie in order in their pool.
  else writeStreamSplit(out, values.data.subarray(start * width, end * width), width);
}
