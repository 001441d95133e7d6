import { corrupt } from "../../errors.ts";

export function damaged(): Error {
  return corrupt("a page is not valid zstd data");
}

export function check(condition: boolean): asserts condition {
  if (!condition) throw damaged();
}

/** The position of the highest set bit. */
export function topBit(value: number): number {
  return 31 - Math.clz32(value);
}

/**
 * Reads a stream from its end to its start, as zstd's entropy coders wrote it. Past the start it gives other bytes of
 * the input, so a caller must check `remaining` before it trusts what it decoded.
 */
export class BackwardBits {
  remaining = 0;
  readonly input: DataView;
  readonly start: number;

  /** The input has four bytes to spare after `end`. */
  constructor(input: DataView, start: number, end: number) {
    check(start < end && input.getUint8(end - 1) !== 0);
    this.input = input;
    this.start = start;
    this.remaining = (end - 1 - start) * 8 + topBit(input.getUint8(end - 1));
  }

  /** Up to 25 bits. */
  peek(count: number): number {
    const at = this.remaining - count;
    return (this.input.getInt32(this.start + (at >> 3), true) >> (at & 7)) & ((1 << count) - 1);
  }

  read(count: number): number {
    const value = this.peek(count);
    this.remaining -= count;
    return value;
  }
}
