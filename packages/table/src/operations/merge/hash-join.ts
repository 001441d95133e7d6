import { VarveError } from "@varve/base";
import {
  type Batch,
  type Bitmap,
  bitsToIndices,
  getBit,
  newBitmap,
  plainBytes,
  rowComparator,
  setBit,
} from "@varve/columnar";
import { matchRows } from "@varve/expressions";
import { pick } from "../../support/rows.ts";
import type { JoinCondition, Keyed } from "./condition.ts";

/** Target rows in ascending order, each with one source row that matches it. */
export interface Pairs {
  readonly targetRows: Int32Array;
  readonly sourceRows: Int32Array;
}

/** How many pairs of rows the residual condition sees at once: fewer if the rows are large. */
const MAX_PAIRS_AT_ONCE = 1 << 14;
const MAX_BYTES_AT_ONCE = 8 << 20;

export function multipleMatches(): VarveError {
  const message =
    "Several source rows match one target row, so the result would depend on their order. Nothing was changed; keep one source row for each key, or narrow the ON condition.";
  return new VarveError("MERGE_MULTIPLE_MATCHES", message);
}

/** Collects pairs that arrive in order of target row, and keeps the first for each. */
class PairList {
  #targetRows: Int32Array = new Int32Array(1024);
  #sourceRows: Int32Array = new Int32Array(1024);
  #length = 0;

  /** False if the target row has a pair already. */
  add(targetRow: number, sourceRow: number): boolean {
    if (this.#length > 0 && this.#targetRows[this.#length - 1] === targetRow) return false;
    if (this.#length === this.#targetRows.length) {
      this.#targetRows = doubled(this.#targetRows);
      this.#sourceRows = doubled(this.#sourceRows);
    }
    this.#targetRows[this.#length] = targetRow;
    this.#sourceRows[this.#length++] = sourceRow;
    return true;
  }

  finish(): Pairs {
    return { targetRows: this.#targetRows.slice(0, this.#length), sourceRows: this.#sourceRows.slice(0, this.#length) };
  }
}

/** The entries whose hashes have their bit set in a sieve, found with no branch to mispredict. */
function sift(hashes: Int32Array, sieve: Int32Array, passed: Int32Array): Int32Array {
  const mask = sieve.length - 1;
  let count = 0;
  for (let entry = 0; entry < hashes.length; entry++) {
    const hash = hashes[entry]!;
    passed[count] = entry;
    count += (sieve[(hash >>> 5) & mask]! >>> hash) & 1;
  }
  return passed.subarray(0, count);
}

function doubled(values: Int32Array): Int32Array {
  const larger = new Int32Array(values.length * 2);
  larger.set(values);
  return larger;
}

/**
 * Source rows by key, for target rows to look up. With no equality every row has the same key, and the join is a
 * nested loop.
 */
export class HashJoin {
  readonly keyed: Keyed;
  /** The source rows that have matched so far. */
  readonly matched: Bitmap;
  readonly #condition: JoinCondition;
  readonly #source: Batch;
  readonly #allowsDuplicates: boolean;
  /** Open addressing. A slot holds one more than the first entry with its key, so that zero means empty. */
  readonly #slots: Int32Array;
  /** The next entry with the same key, or -1. */
  readonly #next: Int32Array;
  /** One bit for each range of hashes in use. It stays in cache, and turns away most target rows. */
  readonly #sieve: Int32Array;
  #passed = new Int32Array(0);

  constructor(condition: JoinCondition, source: Batch, allowsDuplicates: boolean) {
    this.#condition = condition;
    this.#source = source;
    this.#allowsDuplicates = allowsDuplicates;
    this.matched = newBitmap(source.rowCount);
    this.keyed = condition.keyed("source", source);
    const { keys, hashes } = this.keyed;
    const slots = new Int32Array(2 ** (33 - Math.clz32(hashes.length)));
    const next = new Int32Array(hashes.length);
    const sieve = new Int32Array(slots.length / 2);
    const compare = rowComparator(keys, keys);
    const [mask, sieveMask] = [slots.length - 1, sieve.length - 1];
    for (let entry = hashes.length - 1; entry >= 0; entry--) {
      const hash = hashes[entry]!;
      let slot = hash & mask;
      let first = slots[slot]! - 1;
      while (first >= 0 && (hashes[first] !== hash || compare(first, entry) !== 0)) {
        slot = (slot + 1) & mask;
        first = slots[slot]! - 1;
      }
      next[entry] = first;
      slots[slot] = entry + 1;
      sieve[(hash >>> 5) & sieveMask]! |= 1 << hash;
    }
    this.#slots = slots;
    this.#next = next;
    this.#sieve = sieve;
  }

  /** @throws {VarveError} MERGE_MULTIPLE_MATCHES, unless duplicates are allowed. */
  async probe(target: Batch, pace: () => Promise<void>): Promise<Pairs> {
    const keyed = this.#condition.keyed("target", target);
    const found = this.#lookUp(keyed);
    const targetRows = pick(keyed.rows, found.targetRows);
    if (this.#condition.residual) return this.#testResidual(target, targetRows, found.sourceRows, pace);
    const sourceRows = pick(this.keyed.rows, found.sourceRows);
    const { rows } = this.keyed;
    for (let index = 0; index < sourceRows.length; index++) {
      let entry = found.sourceRows[index]!;
      if (!this.#allowsDuplicates && this.#next[entry]! >= 0) throw multipleMatches();
      if (getBit(this.matched, sourceRows[index]!)) continue;
      for (; entry >= 0; entry = this.#next[entry]!) setBit(this.matched, rows ? rows[entry]! : entry);
    }
    return { targetRows, sourceRows };
  }

  /** Pairs the target's entries with the first source entry of the same key. */
  #lookUp({ keys, hashes }: Keyed): Pairs {
    const [slots, sourceHashes] = [this.#slots, this.keyed.hashes];
    const mask = slots.length - 1;
    const compare = rowComparator(this.keyed.keys, keys);
    const pairs = new PairList();
    if (this.#passed.length < hashes.length) this.#passed = new Int32Array(hashes.length);
    const passed = sift(hashes, this.#sieve, this.#passed);
    for (let index = 0; index < passed.length; index++) {
      const entry = passed[index]!;
      const hash = hashes[entry]!;
      for (let slot = hash & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
        const first = slots[slot]! - 1;
        if (sourceHashes[first] !== hash || compare(first, entry) !== 0) continue;
        pairs.add(entry, first);
        break;
      }
    }
    return pairs.finish();
  }

  async #testResidual(
    target: Batch,
    targetRows: Int32Array,
    firstEntries: Int32Array,
    pace: () => Promise<void>,
  ): Promise<Pairs> {
    const { scopes, residual } = this.#condition;
    const pairs = new PairList();
    const pairBytes = [target, this.#source].reduce((sum, side) => sum + plainBytes(side) / (side.rowCount || 1), 1);
    const atOnce = Math.min(MAX_PAIRS_AT_ONCE, Math.ceil(MAX_BYTES_AT_ONCE / pairBytes));
    const [left, right] = [new Int32Array(atOnce), new Int32Array(atOnce)];
    for (let index = 0, entry = firstEntries[0] ?? -1; index < targetRows.length; ) {
      let count = 0;
      while (count < atOnce && index < targetRows.length) {
        left[count] = targetRows[index]!;
        right[count++] = entry;
        entry = this.#next[entry]!;
        if (entry < 0) entry = firstEntries[++index] ?? -1;
      }
      const sourceRows = pick(this.keyed.rows, right.subarray(0, count));
      const input = scopes.join({
        target: scopes.take("target", target, left.subarray(0, count), [residual]),
        source: scopes.take("source", this.#source, sourceRows, [residual]),
      });
      for (const at of bitsToIndices(matchRows(residual!, input), count)) {
        if (!pairs.add(left[at]!, sourceRows[at]!) && !this.#allowsDuplicates) throw multipleMatches();
        setBit(this.matched, sourceRows[at]!);
      }
      await pace();
    }
    return pairs.finish();
  }
}
