import { checkOptions } from "@varve/base";
import { boxRanges, type KeyRange } from "./box.ts";
import { CurveError, checkInteger } from "./errors.ts";
import { HilbertConverter } from "./hilbert.ts";
import { type Keys, rowCountOf, signed } from "./keys.ts";
import type { CurveOptions } from "./options.ts";

/** The bits of each coordinate that one word of a key holds: `levels` of them, above the lowest `shift`. */
interface Word {
  readonly levels: number;
  readonly shift: number;
}

/** Adds up to eight bits of each coordinate to its word, spaced out by `spread`. */
function interleave(
  coordinates: Int32Array,
  shift: number,
  mask: number,
  spread: Int32Array,
  place: number,
  words: Int32Array,
): void {
  for (let row = 0; row < words.length; row++) words[row]! |= spread[(coordinates[row]! >>> shift) & mask]! << place;
}

function extract(words: Int32Array, place: number, shift: number, coordinates: Int32Array): void {
  for (let row = 0; row < words.length; row++) coordinates[row]! |= ((words[row]! >>> place) & 1) << shift;
}

/** A space-filling curve: it numbers the points of a grid so that points with close keys lie close together. */
export class Curve implements CurveOptions {
  readonly kind: "zorder" | "hilbert";
  readonly dimensions: number;
  readonly bits: number;
  readonly #words: Word[] = [];
  readonly #spread = new Int32Array(256);
  readonly #toHilbert: HilbertConverter | undefined;
  readonly #fromHilbert: HilbertConverter | undefined;

  constructor(options: CurveOptions) {
    checkOptions("Curve", options, ["kind", "dimensions", "bits"], CurveError);
    const { kind, dimensions, bits } = options;
    if (kind !== "zorder" && kind !== "hilbert") {
      throw new CurveError("INVALID_OPTION", `kind must be "zorder" or "hilbert", not ${kind}.`, { option: "kind" });
    }
    this.kind = kind;
    this.dimensions = checkInteger("INVALID_OPTION", "dimensions", dimensions, 1, 16);
    this.bits = checkInteger("INVALID_OPTION", "bits", bits, 1, 32);
    // A word holds whole levels only, so that no level is split between two.
    const perWord = Math.floor(32 / dimensions);
    for (let left = bits; left > 0; left -= perWord) {
      this.#words.push({ levels: Math.min(left, perWord), shift: Math.max(0, left - perWord) });
    }
    for (let byte = 1; byte < 256; byte++) this.#spread[byte] = (this.#spread[byte >>> 1]! << dimensions) | (byte & 1);
    if (kind === "hilbert") {
      this.#toHilbert = new HilbertConverter(dimensions, true);
      this.#fromHilbert = new HilbertConverter(dimensions, false);
    }
  }

  /** A point's place along the curve. In Z-order, the first coordinate gives the highest bit of each level. */
  encode(point: readonly number[]): bigint {
    return this.keyAt(this.encodeMany(this.#checkPoint(point).map((coordinate) => Uint32Array.of(coordinate))), 0);
  }

  decode(key: bigint): number[] {
    if (typeof key !== "bigint" || key >> BigInt(this.dimensions * this.bits) !== 0n) {
      throw new CurveError(
        "INVALID_VALUE",
        `A key must be a bigint from 0 to 2^${this.dimensions * this.bits} - 1, not ${key}.`,
        { key },
      );
    }
    const words = this.#words.map(({ levels, shift }) =>
      BigInt.asUintN(levels * this.dimensions, key >> BigInt(shift * this.dimensions)),
    );
    return this.decodeMany(words.map((word) => Uint32Array.of(Number(word)))).map((coordinates) => coordinates[0]!);
  }

  /** The keys of many points, given one array of coordinates for each dimension. */
  encodeMany(coordinates: readonly Uint32Array[]): Keys {
    const { dimensions } = this;
    const rowCount = checkArrays(coordinates, Array(dimensions).fill(this.bits), "Coordinates");
    const states = new Int32Array(this.#toHilbert ? rowCount : 0);
    return this.#words.map(({ levels, shift }) => {
      const words = new Int32Array(rowCount);
      for (const [dimension, column] of coordinates.entries()) {
        for (let level = 0; level < levels; level += 8) {
          const mask = (1 << Math.min(8, levels - level)) - 1;
          interleave(
            signed(column),
            shift + level,
            mask,
            this.#spread,
            (level + 1) * dimensions - 1 - dimension,
            words,
          );
        }
      }
      this.#toHilbert?.convert(words, levels, states);
      return new Uint32Array(words.buffer);
    });
  }

  /** The reverse of `encodeMany`. */
  decodeMany(keys: Keys): Uint32Array[] {
    const { dimensions } = this;
    const rowCount = checkArrays(
      keys,
      this.#words.map(({ levels }) => levels * dimensions),
      "Keys",
    );
    const states = new Int32Array(this.#fromHilbert ? rowCount : 0);
    const coordinates = Array.from({ length: dimensions }, () => new Uint32Array(rowCount));
    for (const [index, { levels, shift }] of this.#words.entries()) {
      const words = signed(keys[index]!).slice();
      this.#fromHilbert?.convert(words, levels, states);
      for (const [dimension, column] of coordinates.entries()) {
        for (let level = 0; level < levels; level++)
          extract(words, (level + 1) * dimensions - 1 - dimension, shift + level, signed(column));
      }
    }
    return coordinates;
  }

  /** One of many keys, as `encode` gives it. */
  keyAt(keys: Keys, row: number): bigint {
    if (keys.length !== this.#words.length) throw new CurveError("INVALID_VALUE", "The keys are not of this curve.");
    checkInteger("INVALID_VALUE", "A row", row, 0, rowCountOf(keys, "Keys") - 1);
    return this.#words.reduce(
      (key, { shift }, index) => key | (BigInt(keys[index]![row]!) << BigInt(shift * this.dimensions)),
      0n,
    );
  }

  /**
   * The ascending ranges of keys that hold exactly the points from `min` to `max`, both included.
   * With `maxRanges` there are no more than that, and they may hold other points too.
   */
  ranges(
    min: readonly number[],
    max: readonly number[],
    options: { readonly maxRanges?: number | undefined } = {},
  ): KeyRange[] {
    checkOptions("ranges", options, ["maxRanges"], CurveError);
    const { maxRanges } = options;
    if (maxRanges !== undefined) checkInteger("INVALID_OPTION", "maxRanges", maxRanges, 1, Number.MAX_SAFE_INTEGER);
    return boxRanges(this, this.#checkPoint(min), this.#checkPoint(max), maxRanges);
  }

  #checkPoint(point: readonly number[]): number[] {
    if (point.length !== this.dimensions) {
      throw new CurveError("INVALID_VALUE", `A point must have ${this.dimensions} coordinates, not ${point.length}.`);
    }
    return Array.from(point, (coordinate) =>
      checkInteger("INVALID_VALUE", "A coordinate", coordinate, 0, 2 ** this.bits - 1),
    );
  }
}

function unionOf(values: Int32Array): number {
  let all = 0;
  for (let row = 0; row < values.length; row++) all |= values[row]!;
  return all >>> 0;
}

/** Checks that there is one array for each of `widths`, with no more bits than that, and returns their length. */
function checkArrays(arrays: readonly Uint32Array[], widths: readonly number[], what: string): number {
  const rowCount = rowCountOf(arrays, what);
  if (arrays.length !== widths.length)
    throw new CurveError("INVALID_VALUE", `${what} must be ${widths.length} arrays, not ${arrays.length}.`);
  for (const [index, array] of arrays.entries()) {
    const limit = 2 ** widths[index]!;
    if (unionOf(signed(array)) < limit) continue;
    const row = array.findIndex((value) => value >= limit);
    throw new CurveError(
      "INVALID_VALUE",
      `${what} must be below ${limit}, but row ${row} of array ${index} is ${array[row]}.`,
      { row },
    );
  }
  return rowCount;
}
