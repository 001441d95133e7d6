import { multiplyHigh, xxhash64 } from "@varve/base";

export const BLOOM_BLOCK_BYTES = 32;
const MAX_FILTER_BYTES = 128 << 20;

const SALTS = [0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31];

/** An empty filter for that many distinct values. Its size is a power of two, as some readers require. */
export function newBloomFilter(distinctValues: number, falsePositiveRate: number): Uint8Array {
  const needed = -distinctValues / Math.log(1 - falsePositiveRate ** (1 / 8));
  let bytes = BLOOM_BLOCK_BYTES;
  while (bytes < needed && bytes < MAX_FILTER_BYTES) bytes *= 2;
  return new Uint8Array(bytes);
}

function blockStart(filter: Uint8Array, hashHigh: number): number {
  return multiplyHigh(hashHigh, filter.length >>> 5) * BLOOM_BLOCK_BYTES;
}

/** Adds a value by the two words of its XXH64. */
export function bloomInsert(filter: Uint8Array, hashLow: number, hashHigh: number): void {
  const block = blockStart(filter, hashHigh);
  for (let lane = 0; lane < 8; lane++) {
    const bit = Math.imul(hashLow, SALTS[lane]!) >>> 27;
    filter[block + lane * 4 + (bit >>> 3)]! |= 1 << (bit & 7);
  }
}

/**
 * False only if the value was never added.
 * @param filter Whole blocks, at least one, without the header.
 * @param value Plain-encoded, with no length prefix.
 */
export function bloomMayContain(filter: Uint8Array, value: Uint8Array): boolean {
  const hash = new Int32Array(2);
  xxhash64(value, 0, value.length, hash, 0);
  const block = blockStart(filter, hash[1]!);
  for (let lane = 0; lane < 8; lane++) {
    const bit = Math.imul(hash[0]!, SALTS[lane]!) >>> 27;
    if ((filter[block + lane * 4 + (bit >>> 3)]! & (1 << (bit & 7))) === 0) return false;
  }
  return true;
}
