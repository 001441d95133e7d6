import { VarveError } from "@varve/base";
import { viewOf } from "./scratch.ts";

export const MAX_CHUNK_BYTES = 2 ** 31 - 1;

export function chunkTooLarge(): VarveError {
  return new VarveError("COLUMN_TOO_LARGE", "A column chunk would pass 2 GB. Write smaller row groups.");
}

/** Copies `from[start..end]` and returns where the copy ends. A short one is cheaper by hand than through a view. */
export function copyBytes(from: Uint8Array, start: number, end: number, to: Uint8Array, position: number): number {
  if (end - start > 48) {
    to.set(from.subarray(start, end), position);
    return position + end - start;
  }
  let at = position;
  for (let i = start; i < end; i++) to[at++] = from[i]!;
  return at;
}

/** A growing buffer. Hot loops `reserve` room, write to `bytes` or `view`, then move `length`. */
export class Output {
  bytes: Uint8Array = new Uint8Array(64);
  view: DataView = viewOf(this.bytes);
  length = 0;

  reserve(extra: number): void {
    if (this.length + extra <= this.bytes.length) return;
    if (this.length + extra > MAX_CHUNK_BYTES) throw chunkTooLarge();
    const grown = new Uint8Array(Math.max(this.length + extra, Math.min(this.bytes.length * 2, MAX_CHUNK_BYTES)));
    grown.set(this.written());
    this.bytes = grown;
    this.view = viewOf(grown);
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.length++] = value;
  }

  /** An unsigned 64-bit integer, given as two words. */
  varint(lowWord: number, highWord = 0): void {
    this.reserve(10);
    let low = lowWord;
    let high = highWord;
    while (high !== 0 || low >>> 7 !== 0) {
      this.bytes[this.length++] = low | 128;
      low = (low >>> 7) | (high << 25);
      high >>>= 7;
    }
    this.bytes[this.length++] = low;
  }

  append(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  /** A view that later writes may overwrite. */
  written(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }
}
