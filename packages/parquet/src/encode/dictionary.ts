import { bitsFor } from "../levels.ts";
import { GOLDEN, StringTable } from "./string-table.ts";
import { plainBytes, type Strings, takeValues, type Values, type Words } from "./values.ts";

/** Numbers for the leading values of a chunk, given to distinct values in order of first use. */
export interface Numbering {
  /** One for each value that was reached before the dictionary filled. */
  readonly ids: Int32Array;
  /** For each id, the position of its first use. */
  readonly firstUses: Int32Array;
}

const SAMPLE_FROM = 4096;

/** The size in bits of an open-addressed table that stays at most half full. */
function tableBits(capacity: number): number {
  return Math.min(30, bitsFor(capacity) + 1);
}

function numberWords({ words, stride, count }: Words, maxBytes: number): Numbering {
  const capacity = Math.min(count, Math.floor(maxBytes / (4 * stride)));
  const shift = 32 - tableBits(capacity);
  const table = new Int32Array(1 << (32 - shift));
  const mask = table.length - 1;
  const keys = new Int32Array(2 * capacity + 2);
  const firstUses = new Int32Array(capacity);
  const ids = new Int32Array(count);
  let size = 0;
  let i = 0;
  for (; i < count; i++) {
    const low = words[i * stride]!;
    const high = stride === 2 ? words[2 * i + 1]! : 0;
    const mixed = Math.imul(low ^ Math.imul(high ^ (high >>> 16), 0x85ebca6b), GOLDEN);
    let slot = Math.imul(mixed ^ (mixed >>> 15), GOLDEN) >>> shift;
    let found = table[slot]!;
    while (found !== 0 && (keys[2 * found] !== low || keys[2 * found + 1] !== high)) {
      slot = (slot + 1) & mask;
      found = table[slot]!;
    }
    if (found === 0) {
      if (size === capacity) break;
      firstUses[size] = i;
      found = table[slot] = ++size;
      keys[2 * found] = low;
      keys[2 * found + 1] = high;
    }
    ids[i] = found - 1;
  }
  return { ids: ids.subarray(0, i), firstUses: firstUses.subarray(0, size) };
}

function numberStrings(
  { entries, offsets, data, fixedWidth, count, sharesEntries }: Strings,
  maxBytes: number,
): Numbering {
  const prefix = fixedWidth > 0 ? 0 : 4;
  const table = new StringTable(data);
  const known = sharesEntries ? new Int32Array(offsets.length) : null;
  const firstUses: number[] = [];
  const ids = new Int32Array(count);
  let used = 0;
  let i = 0;
  for (; i < count; i++) {
    const entry = entries[i]!;
    let id = known === null ? 0 : known[entry]!;
    if (id === 0) {
      id = table.idOf(offsets[entry]!, offsets[entry + 1]!);
      if (id > firstUses.length) {
        used += prefix + offsets[entry + 1]! - offsets[entry]!;
        if (used > maxBytes) break;
        firstUses.push(i);
      }
      if (known !== null) known[entry] = id;
    }
    ids[i] = id - 1;
  }
  return { ids: ids.subarray(0, i), firstUses: Int32Array.from(firstUses) };
}

/** Numbers values, bit for bit, until the distinct ones would pass `maxBytes`. */
export function numberValues(values: Values, maxBytes: number): Numbering {
  return values.kind === "words" ? numberWords(values, maxBytes) : numberStrings(values, maxBytes);
}

/**
 * Whether a small sample shows too few repeats for a dictionary to pay. If each value occurs m times, a sample of n
 * among N has about n²(m − 1) / 2N repeats. The gaps are random, since even ones would miss runs and cycles.
 */
export function looksUnique(values: Values): boolean {
  if (values.count < SAMPLE_FROM) return false;
  const meanGap = Math.sqrt(values.count) / 8;
  const positions: number[] = [];
  let state = 1;
  for (let at = 0; at < values.count; ) {
    positions.push(at);
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    at += 1 + Math.floor(-Math.log((state + 1) / 2 ** 32) * meanGap);
  }
  const sample = numberValues(takeValues(values, Int32Array.from(positions)), Number.MAX_SAFE_INTEGER);
  const repeats = positions.length - sample.firstUses.length;
  return repeats < positions.length ** 2 / values.count / 6;
}

export interface Dictionary {
  readonly values: Values;
  readonly ids: Int32Array;
  readonly idBits: number;
}

/** The dictionary of the first `count` values, or null if they are no larger without one. */
export function dictionaryFor(values: Values, { ids, firstUses }: Numbering, count: number): Dictionary | null {
  let size = firstUses.length;
  while (size > 0 && firstUses[size - 1]! >= count) size--;
  if (size === 0) return null;
  const distinct = takeValues(values, firstUses.subarray(0, size));
  const idBits = Math.max(1, bitsFor(size - 1));
  const pays = plainBytes(distinct, 0, size) + (count * idBits) / 8 < plainBytes(values, 0, count);
  return pays ? { values: distinct, ids: ids.subarray(0, count), idBits } : null;
}
