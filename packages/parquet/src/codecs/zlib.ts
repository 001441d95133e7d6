/** Returns the `length` bytes that `input` holds, or throws. The reader checks the length. */
export type Decompress = (input: Uint8Array, length: number) => Uint8Array;

type ZlibCall = (input: Uint8Array, options: { maxOutputLength: number; chunkSize: number }) => Uint8Array;

export function fromZlib(name: "gunzipSync" | "brotliDecompressSync" | "zstdDecompressSync"): Decompress | undefined {
  const zlib: Partial<Record<typeof name, ZlibCall>> | undefined = globalThis.process?.getBuiltinModule?.("node:zlib");
  const call = zlib?.[name];
  if (call === undefined) return undefined;
  return (input, length) => call(input, { maxOutputLength: length + 1, chunkSize: length + 64 });
}
