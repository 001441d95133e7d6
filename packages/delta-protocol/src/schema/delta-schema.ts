import { type ColumnPath, type DataType, type Field, formatPath, formatType, type Schema } from "@varve/columnar";
import { invalidSchema } from "../errors.ts";
import { isPrimitiveKind } from "./json.ts";
import { allFields, withChildren } from "./walk.ts";

/** As in schema text. Data files have room for this much. */
const MAX_DEPTH = 100;

/** A field made by hand may lack a part, and other engines cannot open a table whose logged schema does. */
function checkField(field: Field, parent: ColumnPath): void {
  const isNamed = typeof field?.name === "string";
  const hasMetadata = field?.metadata === undefined || field.metadata instanceof Map;
  if (isNamed && hasMetadata && typeof field.type?.kind === "string" && typeof field.nullable === "boolean") return;
  const column = formatPath(isNamed ? [...parent, field.name] : parent);
  const shape = 'such as { name: "id", type: { kind: "int64" }, nullable: true }, with any metadata in a Map';
  throw invalidSchema(`${column || "The schema"} needs a whole field, ${shape}. Or give the schema as text.`, {
    column,
  });
}

function toDeltaFields(fields: readonly Field[], parent: ColumnPath): Field[] {
  return fields.map((field) => toDeltaField(field, field?.name, parent));
}

function toDeltaField(field: Field, name: string, parent: ColumnPath): Field {
  checkField(field, parent);
  const converted = { name, type: toDeltaType(field.type, [...parent, name]), nullable: field.nullable };
  return field.metadata?.size ? { ...converted, metadata: field.metadata } : converted;
}

function toDeltaType(type: DataType, path: ColumnPath): DataType {
  if (path.length - 1 > MAX_DEPTH)
    throw invalidSchema(
      `The type of ${formatPath(path.slice(0, 1))} is nested more than ${MAX_DEPTH} deep. Flatten it.`,
      {
        column: formatPath(path.slice(0, 1)),
      },
    );
  switch (type.kind) {
    case "uint8":
      return { kind: "int16" };
    case "uint16":
      return { kind: "int32" };
    case "uint32":
      return { kind: "int64" };
    case "uint64":
      return { kind: "decimal", precision: 20, scale: 0 };
    case "float16":
      return { kind: "float32" };
    case "fixedBinary":
    case "uuid":
      return { kind: "binary" };
    case "timestamp":
      return { kind: "timestamp", unit: "micro", utc: type.utc };
    case "list":
      return withChildren(type, [toDeltaField(type.element, "element", path)]);
    case "map":
      return withChildren(type, [
        { ...toDeltaField(type.key, "key", path), nullable: false },
        toDeltaField(type.value, "value", path),
      ]);
    case "struct":
      return { kind: "struct", fields: toDeltaFields(type.fields, path) };
    case "decimal":
      if (type.precision <= 38 && type.scale >= 0 && type.scale <= type.precision) return type;
      break;
    case "time":
    case "interval":
      break;
    default:
      if (isPrimitiveKind(type.kind)) return type;
      throw invalidSchema(`"${type.kind}", the type of ${formatPath(path)}, is no kind of type. Use parseType.`, {
        column: formatPath(path),
      });
  }
  const column = formatPath(path);
  throw invalidSchema(`No Delta type holds ${formatType(type)}, the type of ${column}. Cast it first.`, { column });
}

/**
 * Maps any schema to the Delta types that hold its values exactly, or throws INVALID_SCHEMA. Timestamps become
 * microseconds, so converting a column still has to refuse a value with nanoseconds, as `conformColumn` does.
 */
export function toDeltaSchema(schema: Schema): Schema {
  return { fields: toDeltaFields(schema.fields, []) };
}

function checkNames(fields: readonly Field[], parent: ColumnPath, mapped: boolean): void {
  if (fields.length === 0) {
    const subject = parent.length === 0 ? "A table" : `The struct ${formatPath(parent)}`;
    throw invalidSchema(`${subject} needs at least one column.`);
  }
  const seen = new Set<string>();
  for (const { name } of fields) {
    const column = formatPath([...parent, name]);
    if (name === "" || !name.isWellFormed()) {
      throw invalidSchema(`${JSON.stringify(name)} cannot name a column.`, { column });
    }
    if (seen.has(name.toLowerCase())) {
      throw invalidSchema(`Column ${column} appears twice. Delta ignores case in names; rename one.`, { column });
    }
    seen.add(name.toLowerCase());
    if (!mapped && /[ ,;{}()\n\t=]/.test(name)) {
      const remedy = 'Rename it, or set the property delta.columnMapping.mode to "name"';
      throw invalidSchema(`Column ${column} has white space or one of ,;{}()= in its name. ${remedy}.`, { column });
    }
  }
}

/** Checks the names of a schema that is about to be committed. */
export function checkSchemaNames(schema: Schema, mapped: boolean): void {
  checkNames(schema.fields, [], mapped);
  for (const { field, path } of allFields(schema)) {
    if (field.type.kind === "struct") checkNames(field.type.fields, path, mapped);
  }
}

/** The schema without its `void` fields, which data files leave out. Throws where leaving them out would lose data. */
export function withoutVoid(schema: Schema): Schema {
  const refuse = (path: ColumnPath, problem: string): Error => {
    const column = path.length === 0 ? "The table" : formatPath(path);
    return invalidSchema(`${column} ${problem}, so no data can be written. Give the void column a type.`, { column });
  };
  for (const { field, path, repeated } of allFields(schema)) {
    if (repeated && field.type.kind === "null") throw refuse(path, "is void inside an array or a map");
  }
  const strip = (fields: readonly Field[], path: ColumnPath): Field[] => {
    const kept = fields.filter(({ type }) => type.kind !== "null");
    if (kept.length === 0) throw refuse(path, "has nothing to store but void columns");
    return kept.map((field) => {
      if (field.type.kind !== "struct") return field;
      return { ...field, type: withChildren(field.type, strip(field.type.fields, [...path, field.name])) };
    });
  };
  return { fields: strip(schema.fields, []) };
}
