import {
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
  newBitmap,
  setDecimal,
} from "@varve/columnar";
import { presentRows } from "../files/columns.ts";
import { wasFloat } from "../schema/widening.ts";
import type { Side } from "./bound-builder.ts";
import type { LoggedStats } from "./read.ts";

/** U+10FFFF. */
const LAST_CODE_POINT = [0xf4, 0x8f, 0xbf, 0xbf];
const DOUBLE_DIGITS = 10n ** 15n;

/** A logged maximum may be only a prefix of the real one, so it is raised above the strings that start with it. */
function raiseStrings(bound: Column): Column {
  const column = decodeDictionary(bound);
  if (column.layout !== "bytes") return column;
  const { length } = column;
  const offsets = new Int32Array(length + 1);
  const data = new Uint8Array(column.offsets[length]! - column.offsets[0]! + 4 * length);
  let size = 0;
  for (let row = 0; row < length; row++) {
    for (let at = column.offsets[row]!; at < column.offsets[row + 1]!; at++) data[size++] = column.data[at]!;
    for (let at = 0; at < 4; at++) data[size++] = LAST_CODE_POINT[at]!;
    offsets[row + 1] = size;
  }
  return bytesColumn(column.type, offsets, data, column.validity);
}

function loosen(column: Column, field: Field, side: Side): Column {
  const { type } = field;
  if (column.nullCount === column.length) return column;
  if (type.kind === "string") return side > 0 ? raiseStrings(column) : column;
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
    for (let row = 0; row < column.length; row++) {
      const unscaled = getDecimal(column, row);
      const size = unscaled < 0n ? -unscaled : unscaled;
      if (size < DOUBLE_DIGITS) continue;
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

/** Loosens logged statistics by all that writers are known to round, cut or leave out. */
export function safeBounds(stats: LoggedStats, field: Field): Bounds {
  const { nullCounts, rowCounts, wide } = stats;
  // Some writers count the nulls among an array's elements, or its empty rows, so only a zero can be believed.
  const onlyZero = isNested(field.type);
  for (let row = 0; row < nullCounts.length; row++) {
    const nulls = nullCounts[row]!;
    const informative = !onlyZero && (getBit(wide, row) ? nulls === rowCounts[row] : !(nulls > rowCounts[row]!));
    if (nulls !== 0 && !informative) nullCounts[row] = Number.NaN;
  }
  return {
    min: loosen(stats.min, field, -1),
    max: loosen(stats.max, field, 1),
    nullCounts,
    rowCounts,
    // The log does not say whether its writer counted NaN as the greatest value or left it out.
    mayHoldNaN: isFloat(field.type) ? newBitmap(nullCounts.length, true) : undefined,
  };
}
