import { VarveError } from "@varve/base";
import {
  type Bitmap,
  type Column,
  type ColumnPath,
  concatColumns,
  conformColumn,
  type DataType,
  fixedColumn,
  getBit,
  isValid,
  newBitmap,
  nullColumn,
  setBit,
  takeColumn,
} from "@varve/columnar";
import { descend, numbersOf, textView } from "../columns.ts";
import { boundBuilder, HISTORIC_BEFORE_MICROS, hasBounds, MINUTE_MICROS, type Side } from "./bound-builder.ts";
import { MAX, MIN, NULLS, RECORDS, StatsScanner, smallInteger, TIGHT } from "./scan.ts";

/** Statistics as the log states them, before the allowances that make them safe. NaN and null mean unknown. */
export interface LoggedStats {
  readonly min: Column;
  readonly max: Column;
  readonly nullCounts: Float64Array;
  readonly rowCounts: Float64Array;
  /** Files whose `tightBounds` is false. */
  readonly wide: Bitmap;
}

export interface StatsSource {
  readonly json: Column | undefined;
  readonly parsed: Column | undefined;
  readonly live: Bitmap;
  readonly length: number;
}

/** A column by its physical path, with the type that it has now. */
export interface StatsTarget {
  readonly path: ColumnPath;
  readonly type: DataType;
}

const NO_TYPE: DataType = { kind: "null" };

function fromJson(json: Column, { live, length }: StatsSource, target: StatsTarget | undefined): LoggedStats {
  const { data, offsets, indices } = textView(json, "add.stats");
  const scanner = new StatsScanner(data, target?.path);
  const { starts, ends } = scanner;
  const min = boundBuilder(target?.type ?? NO_TYPE, data, length, -1);
  const max = boundBuilder(target?.type ?? NO_TYPE, data, length, 1);
  const nullCounts = new Float64Array(length).fill(Number.NaN);
  const rowCounts = new Float64Array(length).fill(Number.NaN);
  const wide = newBitmap(length);
  for (let row = 0; row < length; row++) {
    if (!getBit(live, row) || !isValid(json, row)) continue;
    const slot = indices === undefined ? row : indices[row]!;
    if (!scanner.scan(offsets[slot]!, offsets[slot + 1]!)) continue;
    const rows = smallInteger(data, starts[RECORDS]!, ends[RECORDS]!);
    const nulls = smallInteger(data, starts[NULLS]!, ends[NULLS]!);
    if (rows >= 0) rowCounts[row] = rows;
    if (nulls >= 0) nullCounts[row] = nulls;
    if (starts[TIGHT]! >= 0 && data[starts[TIGHT]!] === 0x66) setBit(wide, row);
    if (starts[MIN]! >= 0) min.set(row, starts[MIN]!, ends[MIN]!);
    if (starts[MAX]! >= 0) max.set(row, starts[MAX]!, ends[MAX]!);
  }
  return { min: min.finish(), max: max.finish(), nullCounts, rowCounts, wide };
}

function parsedBound(stored: Column | undefined, type: DataType, length: number, side: Side): Column {
  if (stored === undefined || !hasBounds(type)) return nullColumn(type, length);
  let bound: Column;
  try {
    bound = conformColumn(stored, type);
  } catch (error) {
    // Statistics of a type that the column no longer has prove nothing.
    if (error instanceof VarveError) return nullColumn(type, length);
    throw error;
  }
  if (type.kind !== "timestamp" || !type.utc || bound.layout !== "fixed") return bound;
  if (!(bound.values instanceof BigInt64Array)) return bound;
  // These were parsed from JSON, whose offset may have lost its seconds.
  const slack = BigInt(side) * MINUTE_MICROS;
  const floor = -(2n ** 62n);
  const values = bound.values.map((micros) =>
    micros < HISTORIC_BEFORE_MICROS && micros > floor ? micros + slack : micros,
  );
  return fixedColumn(type, values, bound.validity);
}

function fromParsed({ parsed, length }: StatsSource, target: StatsTarget | undefined): LoggedStats {
  const stat = (name: string): Column | undefined => target && descend(parsed, [name, ...target.path]);
  const wide = newBitmap(length);
  const tight = descend(parsed, ["tightBounds"]);
  if (tight?.layout === "bits") {
    for (let row = 0; row < length; row++) if (isValid(tight, row) && !getBit(tight.values, row)) setBit(wide, row);
  }
  return {
    min: parsedBound(stat("minValues"), target?.type ?? NO_TYPE, length, -1),
    max: parsedBound(stat("maxValues"), target?.type ?? NO_TYPE, length, 1),
    nullCounts: numbersOf(stat("nullCount"), length, Number.NaN),
    rowCounts: numbersOf(descend(parsed, ["numRecords"]), length, Number.NaN),
    wide,
  };
}

/** Reads each file's `stats`, or its `stats_parsed` where it has only that. With no target, only counts are read. */
export function readStats(source: StatsSource, target?: StatsTarget): LoggedStats {
  const { json, parsed, live, length } = source;
  if (json === undefined) return fromParsed(source, target);
  const stats = fromJson(json, source, target);
  if (parsed === undefined) return stats;
  const picks = new Int32Array(length);
  let other: LoggedStats | undefined;
  for (let row = 0; row < length; row++) {
    picks[row] = row;
    if (isValid(json, row) || !isValid(parsed, row) || !getBit(live, row)) continue;
    other ??= fromParsed(source, target);
    picks[row] = length + row;
    stats.nullCounts[row] = other.nullCounts[row]!;
    stats.rowCounts[row] = other.rowCounts[row]!;
    if (getBit(other.wide, row)) setBit(stats.wide, row);
  }
  if (other === undefined) return stats;
  const pick = (a: Column, b: Column): Column => takeColumn(concatColumns([a, b]), picks);
  return { ...stats, min: pick(stats.min, other.min), max: pick(stats.max, other.max) };
}
