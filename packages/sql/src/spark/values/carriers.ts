// Each of Spark's types travels through DuckDB as a plain type that DuckDB has no opinion of.
import {
  type Column,
  childFields,
  type DataType,
  entryType,
  field,
  listOf,
  mapChildFields,
  nullColumn,
  structOf,
} from "@varve/columnar";
import { fedType } from "../../duckdb/types.ts";
import { notSupported } from "../../text/clause-parser.ts";

/** The type that a query sees a file's column as. */
export function queryType(type: DataType): DataType {
  return type.kind === "variant"
    ? type
    : mapChildFields(fedType(type), (child) => ({ ...child, type: queryType(child.type) }));
}

/** A map is a list of pairs, a variant its two parts, and an interval a count. A struct's fields go by position. */
export function carrierOf(type: DataType): DataType {
  switch (type.kind) {
    case "null":
      return { kind: "boolean" };
    case "yearMonthInterval":
      return { kind: "int32" };
    case "dayTimeInterval":
      return { kind: "int64" };
    case "list":
    case "map":
      return listOf(carrierOf(entryType(type)));
    case "struct":
    case "variant":
      if (childFields(type).length === 0) throw notSupported("a struct with no fields");
      return structOf(childFields(type).map((child, at) => field(`f${at}`, carrierOf(child.type))));
    default:
      return type;
  }
}

/** The same buffers under a type of the same layout. */
function retyped(column: Column, type: DataType): Column {
  if (column.layout === "null" || type.kind === "null") return nullColumn(type, column.length);
  if (column.layout === "list" && (type.kind === "list" || type.kind === "map"))
    return { ...column, type, child: retyped(column.child, entryType(type)) };
  if (column.layout !== "struct") return column.layout === "fixed" ? { ...column, type } : column;
  return { ...column, type, children: childFields(type).map((child, at) => retyped(column.children[at]!, child.type)) };
}

export const toCarrier = (column: Column): Column => retyped(column, carrierOf(column.type));
export const fromCarrier = retyped;

export const fieldSql = (struct: string, at: number): string => `struct_extract_at(${struct}, ${at + 1})`;

/** Rebuilds a nested value by applying `part` to each element or field. */
function rebuilt(
  sql: string,
  type: DataType,
  depth: number,
  part: (sql: string, type: DataType, depth: number) => string,
): string {
  if (type.kind === "list" || type.kind === "map")
    return `list_transform(${sql}, lambda v${depth}: ${part(`v${depth}`, entryType(type), depth + 1)})`;
  const members = childFields(type).map((child, at) => `f${at} := ${part(fieldSql(sql, at), child.type, depth)}`);
  return members.length === 0 ? sql : `CASE WHEN ${sql} IS NOT NULL THEN struct_pack(${members.join(", ")}) END`;
}

/** For a value that DuckDB has read itself, in the layout that `outbound` gives. */
export function carrierSql(sql: string, type: DataType, depth = 0): string {
  return rebuilt(type.kind === "map" ? `map_entries(${sql})` : sql, type, depth, carrierSql);
}

/** A value that DuckDB orders as Spark orders this one. They differ on the NULLs inside it, which Spark puts first. */
export function orderSql(sql: string, type: DataType, depth = 0): string {
  const flagged = (inner: string, own: DataType, level: number): string =>
    `struct_pack(present := ${inner} IS NOT NULL, held := ${orderSql(inner, own, level)})`;
  return rebuilt(sql, type, depth, flagged);
}

export function isOrderable(type: DataType): boolean {
  return type.kind !== "map" && type.kind !== "variant" && childFields(type).every((child) => isOrderable(child.type));
}
