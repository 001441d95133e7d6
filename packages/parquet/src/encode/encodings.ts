import type { Leaf, PhysicalType, ValueEncoding } from "@varve/base";
import { copyBytes, type Output } from "../output.ts";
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

export function writePlain(out: Output, leaf: Leaf, values: Values, start: number, end: number): void {
  if (values.kind !== "words") writePlainStrings(out, values, start, end);
  else if (leaf.physicalType === "BOOLEAN") packBits(out, values.words, start, end, 1);
  else out.append(wordBytes(values, start, end));
}
