import {
  type Bitmap,
  type Bounds,
  bytesColumn,
  type Column,
  clearBit,
  decodeDictionary,
  type Field,
  fixedColumn,
  getBit,
  getDecimal,
  isFloat,
  isNested,
  maskColumn,
  notBits,
  setDecimal,
} from "@varve/columnar";
import { presentRows } from "../columns.ts";
import { wasFloat } from "../schema/widening.ts";
import type { Side } from "./bound-builder.ts";
import { decimalShifts, endOfTruePrefix, mayHaveWrongFooterBounds, unshifted } from "./known-faults.ts";
import type { LoggedStats } from "./read.ts";

/** U+10FFFF. */
const LAST_CODE_POINT = [0xf4, 0x8f, 0xbf, 0xbf];
const DOUBLE_DIGITS = 10n ** 15n;

/** A logged maximum may be only a prefix of the real one, so it is raised above the strings that start with it. */
function raiseStrings(bound: Column, asStated: boolean): Column {
  const column = decodeDictionary(bound);
  if (column.layout !== "bytes") return column;
  const { length } = column;
  const offsets = new Int32Array(length + 1);
  const data = new Uint8Array(column.offsets[length]! - column.offsets[0]! + 5 * length);
  let size = 0;
  for (let row = 0; row < length; row++) {
    const start = column.offsets[row]!;
    const end = asStated ? column.offsets[row + 1]! : endOfTruePrefix(column.data, start, column.offsets[row + 1]!);
    for (let at = start; at < end; at++) data[size++] = column.data[at]!;
    if (end < column.offsets[row + 1]!) for (const byte of LAST_CODE_POINT) data[size++] = byte;
    for (let at = 0; at < 4; at++) data[size++] = LAST_CODE_POINT[at]!;
    offsets[row + 1] = size;
  }
  return bytesColumn(column.type, offsets, data, column.validity);
}

function loosen(column: Column, field: Field, side: Side, asStated: boolean): Column {
  const { type } = field;
  if (column.nullCount === column.length) return column;
  if (type.kind === "string") return side > 0 ? raiseStrings(column, asStated) : column;
  const changes =
    isFloat(type) || (type.kind === "decimal" && type.precision > 15) || (type.kind === "timestamp" && side > 0);
  if (column.layout !== "fixed" || !changes) return column;
  const values = column.values.slice();
  const validity = presentRows(column).slice();
  if (values instanceof Float32Array || values instanceof Float64Array) {
    // The text of a float's bound is the shortest that gives that float, which is another number as a double.
    const widened = wasFloat(field);
    for (let row = 0; row < column.length; row++) {
      const value = values[row]!;
      if (side < 0 && Number.isNaN(value)) clearBit(validity, row);
      if (widened && side * Math.fround(value) > side * value) values[row] = Math.fround(value);
    }
  } else if (values instanceof BigInt64Array && type.kind === "decimal") {
    // Some writers passed decimals through a double.
    const limit = 10n ** BigInt(type.precision);
    const shifts = asStated ? [] : decimalShifts(field);
    for (let row = 0; row < column.length; row++) {
      const logged = getDecimal(column, row);
      const unscaled = shifts.length > 0 ? unshifted(logged, shifts, side) : logged;
      const size = unscaled < 0n ? -unscaled : unscaled;
      if (size < DOUBLE_DIGITS && unscaled === logged) continue;
      const moved = unscaled + BigInt(side) * (size / DOUBLE_DIGITS + 1n);
      if (moved >= limit || moved <= -limit) clearBit(validity, row);
      else setDecimal(values, row, moved);
    }
  } else if (values instanceof BigInt64Array) {
    // Timestamps are cut to milliseconds.
    for (let row = 0; row < column.length; row++) {
      const micros = values[row]!;
      values[row] = micros + 1000n;
      if (values[row]! < micros) clearBit(validity, row);
    }
  }
  return fixedColumn(type, values, validity);
}

/**
 * Loosens logged statistics by all that writers are known to round or cut, and unless `asStated`, to get wrong.
 * Whether a file may hold NaN is for the caller to add.
 */
export function safeBounds(stats: LoggedStats, field: Field, asStated: boolean): Bounds {
  const { nullCounts, rowCounts, wide } = stats;
  // Some writers count the nulls among an array's elements, or its empty rows, so only a zero can be believed.
  const onlyZero = isNested(field.type);
  for (let row = 0; row < nullCounts.length; row++) {
    const nulls = nullCounts[row]!;
    const informative = !onlyZero && (getBit(wide, row) ? nulls === rowCounts[row] : !(nulls > rowCounts[row]!));
    if (nulls !== 0 && !informative) nullCounts[row] = Number.NaN;
  }
  return {
    min: loosen(stats.min, field, -1, asStated),
    max: loosen(stats.max, field, 1, asStated),
    nullCounts,
    rowCounts,
  };
}

/** Forgets, of converted files, all that a writer is known to get wrong in a footer. Their footers then decide. */
export function withoutCopies(bounds: Bounds, { type }: Field, converted: Bitmap): Bounds {
  const nullCounts = bounds.nullCounts.map((nulls, row) => (getBit(converted, row) ? Number.NaN : nulls));
  if (!mayHaveWrongFooterBounds(type)) return { ...bounds, nullCounts };
  const others = notBits(converted, nullCounts.length);
  return { ...bounds, min: maskColumn(bounds.min, others), max: maskColumn(bounds.max, others), nullCounts };
}
