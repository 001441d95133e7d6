import type { ValueEncoding } from "@varve/base";
import type { Output } from "../output.ts";
import { writeDeltaLengths, writeDeltaPacked, writeDeltaStrings } from "./delta.ts";
import { type Values, wordBytes } from "./values.ts";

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
export function writeEncoded(
  out: Output,
  encoding: Exclude<ValueEncoding, "PLAIN">,
  values: Values,
  start: number,
  end: number,
): void {
  if (values.kind === "words") {
    const { words, stride } = values;
    if (encoding === "BYTE_STREAM_SPLIT") writeStreamSplit(out, wordBytes(values, start, end), 4 * stride);
    else writeDeltaPacked(out, words.subarray(start * stride, end * stride), stride);
    return;
  }
  const width = values.fixedWidth;
  if (encoding === "DELTA_BYTE_ARRAY") writeDeltaStrings(out, values, start, end);
  else if (encoding === "DELTA_LENGTH_BYTE_ARRAY") writeDeltaLengths(out, values, start, end);
  // A chunk's fixed-width values lie in order in their pool.
  else writeStreamSplit(out, values.data.subarray(start * width, end * width), width);
}
