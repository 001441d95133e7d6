import {
  type Bounds,
  type Column,
  type ColumnPath,
  type Comparator,
  comparator,
  fieldAt,
  floorDiv,
  formatTimestamp,
  getBit,
  isFloat,
  isValid,
  TICKS_PER_SECOND,
  valueAt,
} from "@varve/columnar";
import type { TableConfig } from "../config/table-config.ts";
import { hasBounds, type Side } from "./bound-builder.ts";

/** A short string that is still a bound: a prefix, or for a maximum a prefix and something above what was cut. */
export function cutString(text: string, side: Side, length: number): string {
  if (text.length <= length) return text;
  const points = Array.from(text.slice(0, 2 * length + 64));
  if (points.length <= length) return text;
  if (side < 0) return points.slice(0, length).join("");
  const at = points.findIndex((point, index) => index >= length && point !== "\u{10ffff}");
  if (at < 0) return text;
  return points.slice(0, at).join("") + (points[at]! < "\x7f" ? "\x7f" : "\u{10ffff}");
}

/** The JSON of one bound, or undefined where not every engine could read it. */
function boundJson(column: Column, row: number, side: Side, stringLength: number): string | undefined {
  const { type } = column;
  if (!hasBounds(type) || !isValid(column, row)) return undefined;
  let value = valueAt(column, row);
  if (type.kind === "timestamp" && column.layout === "fixed") {
    // Rounding the maximum up keeps it true even for a reader that does not allow for the cut.
    const ticks = BigInt(column.values[row]!) * BigInt(side);
    const millis = -floorDiv(-ticks * 1000n, BigInt(TICKS_PER_SECOND[type.unit])) * BigInt(side);
    value = formatTimestamp(millis, "milli", type.utc);
  }
  if (type.kind === "timestamp" || type.kind === "date") {
    return /^(?!0000)\d{4}-/.test(String(value)) ? `"${value}"` : undefined;
  }
  if (type.kind === "string") return JSON.stringify(cutString(String(value), side, stringLength));
  if (!isFloat(type)) return String(value);
  if (!Number.isFinite(value)) return undefined;
  // Either zero stands for both. Every digit of a float is written, so that the bound holds once it is a double.
  if (value === 0) return side < 0 ? "-0.0" : "0.0";
  return /[.e]/.test(String(value)) ? String(value) : `${value}.0`;
}

type Tree = Map<string, string | Tree>;

function put(tree: Tree, path: ColumnPath, json: string | undefined): void {
  if (json === undefined) return;
  let node = tree;
  for (const name of path.slice(0, -1)) {
    const child = node.get(name);
    const next: Tree = child instanceof Map ? child : new Map();
    node.set(name, next);
    node = next;
  }
  node.set(path.at(-1)!, json);
}

function treeJson(tree: Tree): string {
  // A join gives one flat string. Adding would give a tree of hundreds, which a write keeps for each of its files.
  const parts = ["{"];
  for (const [name, value] of tree)
    parts.push(parts.length > 1 ? "," : "", JSON.stringify(name), ":", value instanceof Map ? treeJson(value) : value);
  parts.push("}");
  return parts.join("");
}

/** The row group with the file's least or greatest value, or -1 if one with values has no bound. */
export function extremeGroup(bounds: Bounds, column: Column, side: Side): number {
  let compare: Comparator | undefined;
  let best = -1;
  for (let group = 0; group < column.length; group++) {
    if (bounds.mayHoldNaN !== undefined && getBit(bounds.mayHoldNaN, group)) return -1;
    if (bounds.nullCounts[group] === bounds.rowCounts[group]) continue;
    if (!isValid(column, group)) return -1;
    if (best >= 0) compare ??= comparator(column, column);
    if (!compare || side * compare(group, best) > 0) best = group;
  }
  return best;
}

/**
 * The `stats` JSON of a data file.
 * @param boundsOf Gives a column's bounds, one entry for each row group, by its physical path.
 * @param alsoFor Logical columns to cover beyond `config.statsColumns`, such as the clustering columns.
 * @param variantBoundsOf Gives the least and the greatest of a shredded variant, as the log spells them.
 */
export function formatStats(
  config: TableConfig,
  rowCount: number,
  boundsOf: (physicalPath: ColumnPath) => Bounds | undefined,
  alsoFor: readonly ColumnPath[] = [],
  variantBoundsOf?: (physicalPath: ColumnPath) => readonly [min: string, max: string] | undefined,
): string {
  const stringLength = config.property("delta.dataSkippingStringPrefixLength");
  const stats: Tree = new Map([["numRecords", String(rowCount)]]);
  for (const name of ["minValues", "maxValues", "nullCount"]) stats.set(name, new Map());
  const further = alsoFor.map((path) => ({
    field: fieldAt(config.schema, path),
    physicalPath: config.physicalPath(path),
  }));
  for (const { field, physicalPath } of [...config.statsColumns, ...further]) {
    const bounds = boundsOf(physicalPath);
    if (bounds === undefined || field === undefined) continue;
    const nulls = bounds.nullCounts.reduce((sum, count) => sum + count, 0);
    put(stats, ["nullCount", ...physicalPath], Number.isNaN(nulls) ? undefined : String(nulls));
    const parts = field.type.kind === "variant" ? variantBoundsOf?.(physicalPath) : undefined;
    put(stats, ["minValues", ...physicalPath], parts && JSON.stringify(parts[0]));
    put(stats, ["maxValues", ...physicalPath], parts && JSON.stringify(parts[1]));
    if (!hasBounds(field.type)) continue;
    for (const [name, column, side] of [
      ["minValues", bounds.min, -1],
      ["maxValues", bounds.max, 1],
    ] as const) {
      const group = extremeGroup(bounds, column, side);
      if (group >= 0) put(stats, [name, ...physicalPath], boundJson(column, group, side, stringLength));
    }
  }
  if (config.supports("deletionVectors")) stats.set("tightBounds", "true");
  return treeJson(stats);
}

/** One row of a checkpoint's `stats_parsed` as `stats` JSON. */
export function parsedStatsJson(parsed: Column, row: number): string | undefined {
  const stats: Tree = new Map();
  const visit = (column: Column, path: ColumnPath): void => {
    if (!isValid(column, row)) return;
    if (column.layout === "struct" && column.type.kind === "struct") {
      for (const [index, { name }] of column.type.fields.entries()) visit(column.children[index]!, [...path, name]);
    } else if (path[0] === "tightBounds") put(stats, path, String(valueAt(column, row)));
    else if (path.length > 0) put(stats, path, boundJson(column, row, path[0] === "maxValues" ? 1 : -1, Infinity));
  };
  visit(parsed, []);
  return stats.size === 0 ? undefined : treeJson(stats);
}
