import {
  booleanColumn,
  type Column,
  type ColumnPath,
  type DataType,
  type Field,
  field,
  fixedColumn,
  newBitmap,
  notBits,
  nulls,
  setBit,
  structOf,
} from "@varve/columnar";
import type { TableConfig } from "../config/table-config.ts";
import type { FileBatch } from "../files/file-batch.ts";
import { hasBounds } from "../stats/bound-builder.ts";
import type { LoggedStats } from "../stats/read.ts";

const LONG: DataType = { kind: "int64" };

interface Leaf {
  readonly path: ColumnPath;
  readonly type: DataType;
}

function nest(leaves: readonly Leaf[]): Field[] {
  return [...new Set(leaves.map(({ path }) => path[0]!))].map((name) => {
    const below = leaves
      .filter(({ path }) => path[0] === name)
      .map(({ path, type }) => ({ path: path.slice(1), type }));
    return field(name, below[0]!.path.length === 0 ? below[0]!.type : structOf(nest(below)));
  });
}

export function parsedPartitionsField(config: TableConfig): Field {
  const fields = config.partitionFields.map(({ name, type }) => field(config.physicalPath([name])[0]!, type));
  return field("partitionValues_parsed", structOf(fields));
}

export function parsedStatsField(config: TableConfig): Field {
  const columns = config.statsColumns.map(({ physicalPath, field }) => ({ path: physicalPath, type: field.type }));
  const bounded = columns.filter(({ type }) => hasBounds(type));
  const leaves: Leaf[] = [
    { path: ["numRecords"], type: LONG },
    ...["minValues", "maxValues"].flatMap((name) => bounded.map(({ path, type }) => ({ path: [name, ...path], type }))),
    ...columns.map(({ path }) => ({ path: ["nullCount", ...path], type: LONG })),
    { path: ["tightBounds"], type: { kind: "boolean" } },
  ];
  return field("stats_parsed", structOf(nest(leaves)));
}

function countsColumn(counts: Float64Array): Column {
  const values = new BigInt64Array(counts.length);
  const validity = newBitmap(counts.length);
  for (let row = 0; row < counts.length; row++) {
    if (Number.isNaN(counts[row])) continue;
    values[row] = BigInt(counts[row]!);
    setBit(validity, row);
  }
  return fixedColumn(LONG, values, validity);
}

/** The files' statistics as a column of the type of `parsedStatsField`. */
export function parsedStatsColumn(config: TableConfig, files: FileBatch, statsType: DataType): Column {
  const { length } = files;
  const counts = files.loggedStats();
  const byColumn = new Map<string, LoggedStats>();
  for (const { physicalPath, field } of config.statsColumns) {
    byColumn.set(JSON.stringify(physicalPath), files.loggedStats({ path: physicalPath, type: field.type }));
  }
  const build = (type: DataType, path: ColumnPath): Column => {
    if (type.kind === "struct") {
      const children = type.fields.map((child) => build(child.type, [...path, child.name]));
      return { layout: "struct", type, length, children, ...nulls(files.live, length) };
    }
    if (path[0] === "numRecords") return countsColumn(counts.rowCounts);
    if (path[0] === "tightBounds") return booleanColumn(notBits(counts.wide, length), length);
    const stats = byColumn.get(JSON.stringify(path.slice(1)))!;
    if (path[0] === "nullCount") return countsColumn(stats.nullCounts);
    return path[0] === "minValues" ? stats.min : stats.max;
  };
  return build(statsType, []);
}
