import type { ArrowVector } from "@varve/base";
import { checkOptions } from "@varve/base";
import { ownColumn, unitOf } from "./arrow-column.ts";
import { type Column, isNull, lengthOf } from "./column.ts";
import { CurveError, checkInteger } from "./errors.ts";
import { compareEntries, type Ordered, orderColumn, takeEntries } from "./order-keys.ts";

export interface RankBucketsOptions {
  /** The bits of each coordinate, 1 to 32. */
  readonly bits: number;
  /** How many rows of a longer sample are looked at. There are never more buckets than this. */
  readonly sampleSize?: number | undefined;
}

const DEFAULT_SAMPLE_SIZE = 1 << 15;
const SLOTS_PER_BOUNDARY = 8;
const MIN_SLOTS = 4096;
const NULL_ENTRY = -1;

/** One row from each of `count` equal stretches, at a varying place, so that periodic data is not missed. */
function sampleRows(length: number, count: number): number[] {
  let state = 1;
  return Array.from({ length: Math.min(length, count) }, (_, i) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return length <= count ? i : Math.min(length - 1, Math.floor(((i + state / 2 ** 32) * length) / count));
  });
}

/**
 * Gives each bit of a coordinate to the split that comes closest to halving the rows without parting equal values.
 * So a few distinct values, or skewed ones, still use the highest bits, which are the ones that decide the layout.
 * @param ranks How many rows lie below each distinct value, followed by the number of rows.
 */
function splitEvenly(ranks: readonly number[], bits: number): { firsts: number[]; coordinates: number[] } {
  const firsts: number[] = [];
  const coordinates: number[] = [];
  const split = (start: number, end: number, coordinate: number, bitsLeft: number): void => {
    if (bitsLeft === 0 || end - start <= 1) {
      firsts.push(start);
      coordinates.push(coordinate);
      return;
    }
    const half = (ranks[start]! + ranks[end]!) / 2;
    let cut = start + 1;
    while (cut + 1 < end && ranks[cut + 1]! - half < half - ranks[cut]!) cut++;
    split(start, cut, coordinate, bitsLeft - 1);
    split(cut, end, coordinate + 2 ** (bitsLeft - 1), bitsLeft - 1);
  };
  split(0, ranks.length - 1, 0, bits);
  return { firsts, coordinates };
}

/** Turns values into curve coordinates by their rank in a sample. Order is kept, and nulls get coordinate 0. */
export class RankBuckets {
  /** The least value of each bucket but the first. */
  readonly #boundaries: Ordered;
  readonly #coordinates: Uint32Array;
  readonly #slotsPerKey: number;
  /** How many boundaries lie before each of some equal slots of the keys' range. It cuts a search to a step or two. */
  readonly #guide: Int32Array;

  readonly #unit: string | undefined;

  constructor(given: Column | ArrowVector, options: RankBucketsOptions) {
    const sample = ownColumn(given);
    this.#unit = unitOf(given);
    checkOptions("RankBuckets", options, ["bits", "sampleSize"], CurveError);
    const bits = checkInteger("INVALID_OPTION", "bits", options.bits, 1, 32);
    const sampleSize = checkInteger(
      "INVALID_OPTION",
      "sampleSize",
      options.sampleSize ?? DEFAULT_SAMPLE_SIZE,
      1,
      2 ** 24,
    );
    const rows = sampleRows(lengthOf(sample), sampleSize);
    const { ordered, indices } = orderColumn(sample);
    const entries = rows.filter((row) => !isNull(sample.validity, row)).map((row) => (indices ? indices[row]! : row));
    entries.sort((a, b) => compareEntries(ordered, a, ordered, b));

    const nullCount = rows.length - entries.length;
    const distinct = nullCount > 0 ? [NULL_ENTRY] : [];
    const ranks = nullCount > 0 ? [0] : [];
    for (const [i, entry] of entries.entries()) {
      if (i > 0 && compareEntries(ordered, entries[i - 1]!, ordered, entry) === 0) continue;
      distinct.push(entry);
      ranks.push(nullCount + i);
    }
    ranks.push(rows.length);
    const { firsts, coordinates } = splitEvenly(ranks, bits);
    this.#boundaries = takeEntries(
      ordered,
      firsts.slice(1).map((first) => distinct[first]!),
    );
    this.#coordinates = Uint32Array.from(coordinates);

    const { high, low } = this.#boundaries;
    const slots = Math.max(MIN_SLOTS, high.length * SLOTS_PER_BOUNDARY);
    const distanceOf = (boundary: number): number => distance(high[boundary]!, low[boundary]!, high[0]!, low[0]!);
    this.#slotsPerKey = high.length === 0 ? 0 : slots / (distanceOf(high.length - 1) + 1);
    this.#guide = new Int32Array(slots + 2);
    for (let i = 0; i < high.length; i++) this.#guide[slotAt(distanceOf(i) * this.#slotsPerKey, slots) + 1]!++;
    for (let slot = 0; slot <= slots; slot++) this.#guide[slot + 1]! += this.#guide[slot]!;
  }

  get bucketCount(): number {
    return this.#coordinates.length;
  }

  /** The coordinate of each row of a column that holds the same kind of values as the sample. */
  coordinates(given: Column | ArrowVector): Uint32Array {
    const column = ownColumn(given);
    const unit = unitOf(given);
    if (unit && this.#unit && unit !== this.#unit)
      throw new CurveError("INVALID_VALUE", `The sample held ${this.#unit}, but this column holds ${unit}.`);
    const length = lengthOf(column);
    const { ordered, indices } = orderColumn(column);
    const { family } = this.#boundaries;
    if (length > 0 && this.bucketCount > 1 && ordered.family !== family) {
      throw new CurveError("INVALID_VALUE", `The sample held ${family}, but this column holds ${ordered.family}.`);
    }
    if (length === 0 || this.bucketCount === 1) return new Uint32Array(length);
    const found = this.#search(ordered);
    const coordinates = indices ? gather(found, indices) : found;
    const { validity } = column;
    if (validity) for (let row = 0; row < length; row++) if (isNull(validity, row)) coordinates[row] = 0;
    return coordinates;
  }

  #search(values: Ordered): Uint32Array {
    const { high, low } = values;
    const [boundaries, guide, coordinates] = [this.#boundaries, this.#guide, this.#coordinates];
    const [firstHigh, firstLow] = [boundaries.high[0]!, boundaries.low[0]!];
    const [slotsPerKey, lastSlot] = [this.#slotsPerKey, guide.length - 2];
    const found = new Uint32Array(high.length);
    for (let row = 0; row < found.length; row++) {
      const slot = slotAt(distance(high[row]!, low[row]!, firstHigh, firstLow) * slotsPerKey, lastSlot);
      let start = guide[slot]!;
      let end = guide[slot + 1]!;
      while (start < end) {
        const middle = (start + end) >>> 1;
        if (compareEntries(boundaries, middle, values, row) <= 0) start = middle + 1;
        else end = middle;
      }
      found[row] = coordinates[start]!;
    }
    return found;
  }
}

/** How far a key lies past the first boundary. It may be rounded, but never out of order. */
function distance(high: number, low: number, firstHigh: number, firstLow: number): number {
  return (high - firstHigh) * 2 ** 32 + (low - firstLow);
}

function slotAt(place: number, lastSlot: number): number {
  return place <= 0 ? 0 : place >= lastSlot ? lastSlot : place | 0;
}

function gather(values: Uint32Array, indices: Int32Array): Uint32Array {
  const gathered = new Uint32Array(indices.length);
  for (let row = 0; row < indices.length; row++) gathered[row] = values[indices[row]!] ?? 0;
  return gathered;
}
