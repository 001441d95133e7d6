import { Gunzip } from "fflate";

/** Input goes in by steps, so that a page which holds more than it says is stopped early. */
const STEP_BYTES = 32 << 10;

/** Decompresses any number of gzip members without Node. */
export function decompressGzip(input: Uint8Array, length: number): Uint8Array {
  const output = new Uint8Array(length);
  let out = 0;
  const stream = new Gunzip((block) => {
    output.set(block, out);
    out += block.length;
  });
  for (let at = 0; at < input.length; at += STEP_BYTES) {
    stream.push(input.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= input.length);
  }
  return output.subarray(0, out);
}
