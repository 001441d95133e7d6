import { hasCode } from "@varve/base";
import {
  byteWidth,
  type ColumnPath,
  childFields,
  type DataType,
  type Field,
  findField,
  formatPath,
  type Schema,
  structOf,
  unknownColumn,
} from "@varve/columnar";
import { parseExpression } from "@varve/expressions";
import { invalidOption } from "../support/options.ts";

/** A top-level name as it is, a dotted path as SQL writes it, or the names down to a nested field. */
export type ColumnName = string | ColumnPath;

/** A name as a path, not yet checked against the schema. */
export function pathOf(schema: Schema, name: ColumnName): ColumnPath {
  if (typeof name !== "string") {
    if (Array.isArray(name) && name.length > 0 && name.every((part) => typeof part === "string")) return name;
    throw invalidOption("columns", "a list of column names");
  }
  if (findField(schema.fields, name) >= 0 || !/^(\w+|`([^`]|``)*`)(\.(\w+|`([^`]|``)*`))*$/.test(name)) return [name];
  const quoted = name.includes("`") ? parseExpression(name) : undefined;
  return quoted?.kind === "column" ? quoted.path : name.split(".");
}

/** The path of a column through structs, in the schema's own spelling. */
export function resolveColumn(schema: Schema, name: ColumnName): ColumnPath {
  const path = pathOf(schema, name);
  let fields = schema.fields;
  return path.map((part) => {
    const found = fields[findField(fields, part)];
    if (found === undefined) throw unknownColumn(path, fields);
    fields = found.type.kind === "struct" ? found.type.fields : [];
    return found.name;
  });
}

/** As `resolveColumn`, but undefined if there is no such column. */
export function findColumn(schema: Schema, name: ColumnName): ColumnPath | undefined {
  try {
    return resolveColumn(schema, name);
  } catch (error) {
    if (hasCode(error, "UNKNOWN_COLUMN")) return undefined;
    throw error;
  }
}

export function resolveColumns(option: string, schema: Schema, names: readonly ColumnName[]): ColumnPath[] {
  if (!Array.isArray(names)) throw invalidOption(option, "a list of column names");
  const paths = names.map((name) => resolveColumn(schema, name));
  if (new Set(paths.map(formatPath)).size < paths.length)
    throw invalidOption(option, "a list that names no column twice");
  return paths;
}

function prune(fields: readonly Field[], paths: readonly ColumnPath[]): Field[] {
  return [...new Set(paths.map((path) => path[0]!))].map((name) => {
    const whole = fields[findField(fields, name)]!;
    const inner = paths.filter((path) => path[0] === name).map((path) => path.slice(1));
    if (whole.type.kind !== "struct" || inner.some((path) => path.length === 0)) return whole;
    return { ...whole, type: structOf(prune(whole.type.fields, inner)) };
  });
}

/** The part of a schema that holds the resolved paths, in the order first named. */
export function project(schema: Schema, paths: readonly ColumnPath[]): Schema {
  return { fields: prune(schema.fields, paths) };
}

/** The bytes that each row takes, whatever it holds. */
export function rowWidth(type: DataType): number {
  return byteWidth(type) || childFields(type).reduce((sum, child) => sum + rowWidth(child.type), 4);
}
