import { VarveError } from "@varve/base";
import {
  type ColumnPath,
  childFields,
  type DataType,
  type Field,
  findField,
  formatPath,
  type JsonValue,
  type Schema,
} from "@varve/columnar";

export interface FieldVisit {
  readonly field: Field;
  /** Steps into a list or a map are named "element", "key" and "value". */
  readonly path: ColumnPath;
  /** False for a list's element and a map's key and value, which have no name or metadata in the log. */
  readonly named: boolean;
  readonly repeated: boolean;
}

function nestedFields(type: DataType): readonly Field[] {
  return type.kind === "variant" ? [] : childFields(type);
}

/** Every field at every depth, parents first. */
export function allFields(schema: Schema): FieldVisit[] {
  const visits: FieldVisit[] = [];
  const visit = (field: Field, parent: ColumnPath, named: boolean, repeated: boolean): void => {
    const path = [...parent, field.name];
    visits.push({ field, path, named, repeated });
    const isStruct = field.type.kind === "struct";
    for (const child of nestedFields(field.type)) visit(child, path, isStruct, repeated || !isStruct);
  };
  for (const field of schema.fields) visit(field, [], true, false);
  return visits;
}

/** A nested type with other children. It is the same object if they are. */
export function withChildren(type: DataType, children: readonly Field[]): DataType {
  const old = nestedFields(type);
  if (old.length === children.length && old.every((child, index) => child === children[index])) return type;
  if (type.kind === "list") return { kind: "list", element: children[0]! };
  if (type.kind === "map") return { kind: "map", key: children[0]!, value: children[1]! };
  return { kind: "struct", fields: children };
}

/** Rewrites every struct field at every depth, parents first. `path` holds the names before the change. */
export function mapFields(schema: Schema, change: (field: Field, path: ColumnPath) => Field): Schema {
  const visit = (original: Field, parent: ColumnPath, named: boolean): Field => {
    const path = [...parent, original.name];
    const field = named ? change(original, path) : original;
    const children = nestedFields(field.type).map((child) => visit(child, path, field.type.kind === "struct"));
    const type = withChildren(field.type, children);
    return type === field.type ? field : { ...field, type };
  };
  return { fields: schema.fields.map((field) => visit(field, [], true)) };
}

/** The fields along a path, matched ignoring case, or undefined. */
export function findFields(schema: Schema, path: ColumnPath): Field[] | undefined {
  const found: Field[] = [];
  let fields = schema.fields;
  for (const name of path) {
    const field = fields[findField(fields, name)];
    if (field === undefined) return undefined;
    found.push(field);
    fields = nestedFields(field.type);
  }
  return found.length === 0 ? undefined : found;
}

export function fieldsAlong(schema: Schema, path: ColumnPath): Field[] {
  const fields = findFields(schema, path);
  if (fields !== undefined) return fields;
  const column = formatPath(path);
  const names = schema.fields.map((field) => field.name).join(", ");
  throw new VarveError("UNKNOWN_COLUMN", `The table has no column ${column}. Its columns are: ${names}.`, { column });
}

/** Sets one key of a field's metadata, or removes it. */
export function withMetadata(field: Field, key: string, value: JsonValue | undefined): Field {
  const metadata = new Map(field.metadata);
  if (value === undefined) metadata.delete(key);
  else metadata.set(key, value);
  return { ...field, metadata: metadata.size === 0 ? undefined : metadata };
}

export function startsWithPath(path: ColumnPath, prefix: ColumnPath): boolean {
  return (
    prefix.length <= path.length && prefix.every((name, index) => name.toLowerCase() === path[index]!.toLowerCase())
  );
}
