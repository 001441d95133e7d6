import { VarveError } from "@varve/base";
import { decompressLz4Hadoop, decompressLz4Raw } from "./lz4.ts";
import { type Decompress, fromZlib } from "./zlib.ts";

export function decompressorOf(codec: "lz4" | "lz4_raw" | "brotli"): Decompress {
  if (codec !== "brotli") return codec === "lz4" ? decompressLz4Hadoop : decompressLz4Raw;
  const decompress = fromZlib("brotliDecompressSync");
  if (decompress !== undefined) return decompress;
  const nextStep = "Pass one as codecs.brotli.decompress.";
  throw new VarveError("UNSUPPORTED_FEATURE", "brotli needs a plug-in here", { feature: "brotli", nextStep });
}
