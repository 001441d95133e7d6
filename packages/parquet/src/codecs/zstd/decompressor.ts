import { type Decompress, fromZlib } from "../zlib.ts";
import { decompressZstd } from "./frames.ts";

export function zstdDecompressor(): Decompress {
  const fromNode = fromZlib("zstdDecompressSync");
  if (fromNode === undefined) return decompressZstd;
  return (input, length) => {
    const output = fromNode(input, length);
    // Node 22.15 stops after the first of several frames.
    return output.length < length ? decompressZstd(input, length) : output;
  };
}
