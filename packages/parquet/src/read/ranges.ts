import { VarveError } from "@varve/base";
import { concatBytes } from "@varve/columnar";
import { corrupt, notBytes } from "../errors.ts";
import { isBytes } from "../scratch.ts";
import type { ByteSource } from "./types.ts";

const MAX_JOINED_BYTES = 256 << 10;

export interface ByteRange {
  readonly offset: number;
  readonly length: number;
}

/** Requests are not merged past this size, so that decoding can start while later ones are on their way. */
const MAX_MERGED_BYTES = 16 << 20;

/** Reads ranges of a source, and keeps the end of the file that came with the footer. */
export class RangeReader {
  readonly length: number;
  readonly #source: ByteSource | undefined;
  readonly #coalesceBytes: number;
  #tail: Uint8Array;

  constructor(source: ByteSource | Uint8Array, coalesceBytes: number) {
    this.length = source.length;
    this.#coalesceBytes = coalesceBytes;
    const inMemory = ArrayBuffer.isView(source);
    this.#source = inMemory ? undefined : source;
    this.#tail = inMemory ? new Uint8Array(source.buffer, source.byteOffset, source.length) : new Uint8Array(0);
  }

  /** The last `length` bytes, which are kept from now on. */
  async tail(length: number, signal: AbortSignal | undefined): Promise<Uint8Array> {
    const bytes = await this.read({ offset: this.length - length, length }, signal);
    if (length > this.#tail.length) this.#tail = bytes;
    return bytes;
  }

  /** Whether a range needs no request. */
  holds({ offset }: ByteRange): boolean {
    return offset >= this.length - this.#tail.length;
  }

  check({ offset, length }: ByteRange): void {
    if (offset < 0 || length < 0 || offset + length > this.length) {
      throw corrupt(`it points to ${length} bytes at ${offset}, but has only ${this.length}`);
    }
  }

  async read(range: ByteRange, signal: AbortSignal | undefined): Promise<Uint8Array> {
    signal?.throwIfAborted();
    this.check(range);
    const { offset, length } = range;
    const tailStart = this.length - this.#tail.length;
    const overlap = this.#tail.subarray(Math.max(0, offset - tailStart), Math.max(0, offset + length - tailStart));
    // Joining copies the whole range, which costs more than reading a small part of it again.
    const held =
      length - overlap.length > Math.max(overlap.length * 4, MAX_JOINED_BYTES) ? overlap.subarray(0, 0) : overlap;
    const missing = length - held.length;
    if (missing === 0) return held;
    const bytes = await this.#source!.read(offset, missing, signal === undefined ? {} : { signal });
    signal?.throwIfAborted();
    if (!isBytes(bytes)) throw notBytes("source", "The source's read");
    if (bytes.length !== missing) {
      const nextStep = "Check that the source's length is right, and that the file has not changed.";
      throw new VarveError("CORRUPT_DATA", `a read of ${missing} bytes gave ${bytes.length}`, { nextStep });
    }
    return held.length === 0 ? new Uint8Array(bytes.buffer, bytes.byteOffset, missing) : concatBytes([bytes, held]);
  }

  /** Starts on all the ranges, near ones in one request. The caller must handle every promise. */
  readAll(ranges: readonly ByteRange[], signal: AbortSignal | undefined): Promise<Uint8Array>[] {
    const requestOf = new Map<ByteRange, { offset: number; length: number; bytes?: Promise<Uint8Array> }>();
    let request: { offset: number; length: number } | undefined;
    for (const range of ranges.toSorted((a, b) => a.offset - b.offset)) {
      const { offset, length } = range;
      // What is held, empty or impossible needs no request, and `read` answers for it.
      if (this.holds(range) || offset < 0 || length <= 0 || offset + length > this.length) continue;
      const near = request !== undefined && offset - request.offset - request.length <= this.#coalesceBytes;
      if (request !== undefined && near && offset + length - request.offset <= MAX_MERGED_BYTES) {
        request.length = Math.max(request.length, offset + length - request.offset);
      } else request = { offset, length };
      requestOf.set(range, request);
    }
    return ranges.map(async (range) => {
      const merged = requestOf.get(range);
      if (merged === undefined) return this.read(range, signal);
      merged.bytes ??= this.read(merged, signal);
      const start = range.offset - merged.offset;
      return (await merged.bytes).subarray(start, start + range.length);
    });
  }
}
