import { VarveError } from "@varve/base";
import {
  type DataType,
  type Field,
  field,
  formatType,
  isJsonObject,
  type JsonObject,
  type JsonValue,
  parseJson,
  type Schema,
  stringifyJson,
} from "@varve/columnar";
import { corruptLog, invalidSchema } from "../errors.ts";

/** A type that the log spells more finely than columns tell apart, such as `interval day`. It is written back so. */
type SpelledType = DataType & { readonly spelling?: JsonValue };

const PRIMITIVES: readonly (readonly [string, DataType])[] = [
  ["string", { kind: "string" }],
  ["long", { kind: "int64" }],
  ["integer", { kind: "int32" }],
  ["short", { kind: "int16" }],
  ["byte", { kind: "int8" }],
  ["float", { kind: "float32" }],
  ["double", { kind: "float64" }],
  ["boolean", { kind: "boolean" }],
  ["binary", { kind: "binary" }],
  ["date", { kind: "date" }],
  ["timestamp", { kind: "timestamp", unit: "micro", utc: true }],
  ["timestamp_ntz", { kind: "timestamp", unit: "micro", utc: false }],
  ["variant", { kind: "variant" }],
  ["void", { kind: "null" }],
  ["interval year to month", { kind: "yearMonthInterval" }],
  ["interval day to second", { kind: "dayTimeInterval" }],
];

export function isPrimitiveKind(kind: string): boolean {
  return PRIMITIVES.some(([, type]) => type.kind === kind);
}

function spelled(type: DataType, spelling: JsonValue): SpelledType {
  return { ...type, spelling };
}

function spellingOf(type: SpelledType): JsonValue | undefined {
  return type.spelling;
}

function unknownType(type: string): VarveError {
  const message = `The table's schema has the type ${type}, which Varve does not support.`;
  return new VarveError("UNSUPPORTED_FEATURE", message, { type });
}

function parsePrimitive(name: string): DataType {
  const known = PRIMITIVES.find(([spelling]) => spelling === name);
  if (known !== undefined) return known[1];
  const decimal = /^decimal(?:\(\s*(\d+)\s*,\s*(\d+)\s*\))?$/.exec(name);
  if (decimal !== null) {
    const [precision, scale] = [Number(decimal[1] ?? 10), Number(decimal[2] ?? 0)];
    if (precision >= 1 && precision <= 38 && scale <= precision) return { kind: "decimal", precision, scale };
  }
  if (/^(?:var)?char\(\d+\)$/.test(name)) return spelled({ kind: "string" }, name);
  if (/^interval (?:year|month)$/.test(name)) return spelled({ kind: "yearMonthInterval" }, name);
  if (/^interval (?:day|hour|minute|second)(?: to (?:hour|minute|second))?$/.test(name)) {
    return spelled({ kind: "dayTimeInterval" }, name);
  }
  if (name === "null") return { kind: "null" };
  throw unknownType(name);
}

export function parseDeltaType(json: JsonValue | undefined): DataType {
  if (typeof json === "string") return parsePrimitive(json);
  if (json === undefined || !isJsonObject(json)) throw corruptLog("a field of the schema has no type");
  switch (json.type) {
    case "struct":
      if (!Array.isArray(json.fields)) throw corruptLog("a struct of the schema has no fields");
      return { kind: "struct", fields: json.fields.map(parseField) };
    case "array":
      return { kind: "list", element: field("element", parseDeltaType(json.elementType), json.containsNull !== false) };
    case "map":
      return {
        kind: "map",
        key: field("key", parseDeltaType(json.keyType), false),
        value: field("value", parseDeltaType(json.valueType), json.valueContainsNull !== false),
      };
    case "udt":
      return spelled(parseDeltaType(json.sqlType), json);
    default:
      return parseDeltaType(json.type);
  }
}

function parseField(json: JsonValue): Field {
  if (!isJsonObject(json) || typeof json.name !== "string") throw corruptLog("a field of the schema has no name");
  const parsed = field(json.name, parseDeltaType(json.type), json.nullable !== false);
  const entries = json.metadata !== undefined && isJsonObject(json.metadata) ? Object.entries(json.metadata) : [];
  return entries.length === 0
    ? parsed
    : { ...parsed, metadata: new Map(entries.map(([key, value]) => [key, value ?? null])) };
}

/** Parses a `schemaString`, keeping all field metadata exactly. */
export function parseSchemaString(schemaString: string): Schema {
  if (schemaString === "") return { fields: [] };
  let json: JsonValue;
  try {
    json = parseJson(schemaString);
  } catch (cause) {
    throw corruptLog("the schema is not valid JSON", { cause });
  }
  const type = parseDeltaType(json);
  if (type.kind !== "struct") throw corruptLog("the schema is not a struct");
  return { fields: type.fields };
}

function fieldJson({ name, type, nullable, metadata }: Field): JsonObject {
  return { name, type: deltaTypeJson(type), nullable, metadata: Object.fromEntries(metadata ?? []) };
}

export function deltaTypeJson(type: DataType): JsonValue {
  const spelling = spellingOf(type);
  if (spelling !== undefined) return spelling;
  switch (type.kind) {
    case "struct":
      return { type: "struct", fields: type.fields.map(fieldJson) };
    case "list":
      return { type: "array", elementType: deltaTypeJson(type.element.type), containsNull: type.element.nullable };
    case "map":
      return {
        type: "map",
        keyType: deltaTypeJson(type.key.type),
        valueType: deltaTypeJson(type.value.type),
        valueContainsNull: type.value.nullable,
      };
    case "decimal":
      if (type.precision <= 38) return `decimal(${type.precision},${type.scale})`;
      break;
    case "timestamp":
      if (type.unit === "micro") return type.utc ? "timestamp" : "timestamp_ntz";
      break;
    default:
      for (const [name, { kind }] of PRIMITIVES) if (kind === type.kind) return name;
  }
  throw invalidSchema(`Delta has no type ${formatType(type)}. Pass the schema through toDeltaSchema first.`);
}

export function formatSchemaString(schema: Schema): string {
  return stringifyJson(deltaTypeJson({ kind: "struct", fields: schema.fields }));
}
