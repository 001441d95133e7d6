import { check, topBit } from "./bits.ts";

/**
 * A finite state entropy decoder (RFC 8878, 4.1). Its length is a power of two. A state's entry holds its symbol in the
 * low byte, then how many bits to read, and in the upper half what to add to those for the next state.
 */
export type StateTable = Int32Array;

/** `shares` add up to the table's size, where -1 stands for a symbol too rare for a share of its own. */
export function stateTable(shares: readonly number[], log: number): StateTable {
  const size = 1 << log;
  const table = new Int32Array(size);
  let common = size;
  for (const [symbol, share] of shares.entries()) if (share < 0) table[--common] = symbol;
  const step = (size >> 1) + (size >> 3) + 3;
  let state = 0;
  for (const [symbol, share] of shares.entries()) {
    for (let placed = 0; placed < share; placed++) {
      table[state] = symbol;
      do state = (state + step) & (size - 1);
      while (state >= common);
    }
  }
  const ranks = shares.map(Math.abs);
  for (state = 0; state < size; state++) {
    const rank = ranks[table[state]!]!++;
    const bits = log - topBit(rank);
    table[state]! |= (bits << 8) | (((rank << bits) - size) << 16);
  }
  return table;
}

/** Reads the description of a table that lies between `start` and `limit`, and gives where it ends. */
export function readStateTable(
  input: DataView,
  start: number,
  limit: number,
  maxLog: number,
  symbolCount: number,
): { table: StateTable; end: number } {
  let used = 0;
  const take = (count: number): number => {
    const bits = (input.getUint32(start + (used >> 3), true) >>> (used & 7)) & ((1 << count) - 1);
    used += count;
    return bits;
  };
  const log = take(4) + 5;
  check(log <= maxLog);
  const shares: number[] = [];
  for (let left = 1 << log; left > 0; ) {
    // Values run from 0 to left + 1, and the smallest take one bit less.
    const width = topBit(left + 1);
    const shortValues = (2 << width) - (left + 2);
    let value = take(width);
    if (value >= shortValues && take(1) === 1) value += (1 << width) - shortValues;
    shares.push(value - 1);
    left -= Math.abs(value - 1);
    for (let zeros = value === 1 ? 3 : 0; zeros === 3 && shares.length <= symbolCount; ) {
      zeros = take(2);
      for (let zero = 0; zero < zeros; zero++) shares.push(0);
    }
    check(shares.length <= symbolCount);
  }
  const end = start + ((used + 7) >> 3);
  check(end <= limit);
  return { table: stateTable(shares, log), end };
}
