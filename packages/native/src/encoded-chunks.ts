import type { EncodedChunk } from "@varve/base";

/** As the addon's `encoded.rs` packs them. */
export interface PackedChunks {
  readonly numbers: Uint8Array;
  readonly shared: Uint8Array;
  readonly own: readonly Uint8Array[];
}

const NONE = -1;
const OWN = -2;

export function unpackChunks({ numbers: packed, shared, own }: PackedChunks): EncodedChunk[] {
  const numbers = new Float64Array(packed.buffer, packed.byteOffset, packed.length / 8);
  let [at, sharedAt, ownAt] = [0, 0, 0];
  const number = (): number => numbers[at++]!;
  const bytes = (): Uint8Array | null => {
    const length = number();
    if (length === NONE) return null;
    if (length === OWN) return own[ownAt++]!;
    sharedAt += length;
    return shared.subarray(sharedAt - length, sharedAt);
  };
  const page = (): EncodedChunk["pages"][number] => ({
    min: bytes(),
    max: bytes(),
    nullCount: number(),
    nanCount: number(),
    offset: number(),
    byteLength: number(),
    firstRow: number(),
    valueCount: number(),
    usesDictionary: number() === 1,
  });
  const chunks: EncodedChunk[] = [];
  while (at < numbers.length) {
    chunks.push({
      min: bytes(),
      max: bytes(),
      nullCount: number(),
      nanCount: number(),
      bytes: bytes()!,
      bloomFilter: bytes(),
      uncompressedBytes: number(),
      pages: Array.from({ length: number() }, page),
    });
  }
  return chunks;
}
