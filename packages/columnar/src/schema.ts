import type { ColumnPath, DataType, Field, ListType, MapType, Schema, StructType } from "./types.ts";

export function field(name: string, type: DataType, nullable = true): Field {
  return { name, type, nullable };
}

export function listOf(element: DataType, nullable = true): ListType {
  return { kind: "list", element: field("element", element, nullable) };
}

export function mapOf(key: DataType, value: DataType, nullable = true): MapType {
  return { kind: "map", key: field("key", key, false), value: field("value", value, nullable) };
}

export function structOf(fields: readonly Field[]): StructType {
  return { kind: "struct", fields };
}

/** The fields directly inside a type: a list's element, a map's key and value, a variant's two binaries. */
export function childFields(type: DataType): readonly Field[] {
  switch (type.kind) {
    case "struct":
      return type.fields;
    case "list":
      return [type.element];
    case "map":
      return [type.key, type.value];
    case "variant":
      return [field("metadata", { kind: "binary" }, false), field("value", { kind: "binary" }, false)];
    default:
      return [];
  }
}

/** The type of the child column of a list or a map. */
export function entryType(type: ListType | MapType): DataType {
  return type.kind === "list" ? type.element.type : structOf([type.key, type.value]);
}

/** Rebuilds a list, map or struct with each of its fields changed; other types come back as they are. */
export function mapChildFields(type: DataType, change: (child: Field, index: number) => Field): DataType {
  switch (type.kind) {
    case "struct":
      return structOf(type.fields.map(change));
    case "list":
      return { kind: "list", element: change(type.element, 0) };
    case "map":
      return { kind: "map", key: change(type.key, 0), value: change(type.value, 1) };
    default:
      return type;
  }
}

export function isInteger(type: DataType): boolean {
  return /^u?int\d/.test(type.kind);
}

export function isFloat(type: DataType): boolean {
  return type.kind.startsWith("float");
}

export function isNested(type: DataType): boolean {
  return type.kind === "struct" || type.kind === "list" || type.kind === "map" || type.kind === "variant";
}

/** The bytes that one value of a fixed-width type takes; 0 for any other type. */
export function byteWidth(type: DataType): number {
  switch (type.kind) {
    case "int8":
    case "uint8":
      return 1;
    case "int16":
    case "uint16":
    case "float16":
      return 2;
    case "int32":
    case "uint32":
    case "float32":
    case "date":
    case "yearMonthInterval":
      return 4;
    case "int64":
    case "uint64":
    case "float64":
    case "timestamp":
    case "dayTimeInterval":
      return 8;
    case "time":
      return type.unit === "milli" ? 4 : 8;
    case "interval":
      return 12;
    case "uuid":
      return 16;
    case "decimal":
      return type.precision > 38 ? 32 : 16;
    case "fixedBinary":
      return type.byteLength;
    default:
      return 0;
  }
}

/** Whether two types hold the same values. Struct fields must agree in name and order; nullability may differ. */
export function sameType(a: DataType, b: DataType): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  if (a.kind === "decimal" && b.kind === "decimal") return a.precision === b.precision && a.scale === b.scale;
  if (a.kind === "timestamp" && b.kind === "timestamp") return a.unit === b.unit && a.utc === b.utc;
  if (a.kind === "time" && b.kind === "time") return a.unit === b.unit;
  if (a.kind === "fixedBinary") return byteWidth(a) === byteWidth(b);
  const left = childFields(a);
  const right = childFields(b);
  return (
    left.length === right.length &&
    left.every(
      (child, i) => (a.kind !== "struct" || child.name === right[i]!.name) && sameType(child.type, right[i]!.type),
    )
  );
}

/** The position of the field with this name, else of the first that matches ignoring case, else -1. */
export function findField(fields: readonly Field[], name: string): number {
  const exact = fields.findIndex((candidate) => candidate.name === name);
  if (exact >= 0) return exact;
  const folded = name.toLowerCase();
  return fields.findIndex((candidate) => candidate.name.toLowerCase() === folded);
}

export function fieldAt(schema: Schema, path: ColumnPath): Field | undefined {
  let found: Field | undefined;
  let fields = schema.fields;
  for (const name of path) {
    found = fields[findField(fields, name)];
    if (found === undefined) return undefined;
    fields = childFields(found.type);
  }
  return found;
}

/** A path as SQL writes it, with backquotes where a name needs them. */
export function formatPath(path: ColumnPath): string {
  return path.map((name) => (/^[A-Za-z_]\w*$/.test(name) ? name : `\`${name.replaceAll("`", "``")}\``)).join(".");
}

/** The same text as a key is interned, so V8 compares it at once, and remembers it where it is used as a key. */
export function interned(name: string): string {
  return Object.keys({ [name]: 0 })[0]!;
}
