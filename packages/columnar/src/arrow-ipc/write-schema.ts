import type { Builder } from "flatbuffers";
import { stringifyJson } from "../json.ts";
import { byteWidth, childFields, entryType, field } from "../schema.ts";
import type { DataType, Field, Schema } from "../types.ts";
import { encodeUtf8 } from "../utf8.ts";
import {
  DATE_UNIT,
  EXTENSION_METADATA,
  EXTENSION_NAME,
  FIELD,
  FIELD_ID,
  FLOAT_KINDS,
  INTERVAL_UNIT,
  JSON_KEYS,
  KEY_VALUE,
  SCHEMA,
  TYPE_NAMES,
  type TypeName,
  UNIT,
  UUID_EXTENSION,
  VARIANT_EXTENSION,
} from "./format.ts";

/** One slot of a type's table: an integer of so many bits, or text. */
type Parameter = readonly [bits: 8 | 16 | 32, value: number] | string;

/** The Arrow type, followed by the slots of its table. */
function arrowType(type: DataType): [TypeName, ...Parameter[]] {
  const bits = byteWidth(type) * 8;
  switch (type.kind) {
    case "null":
      return ["Null"];
    case "boolean":
      return ["Bool"];
    case "float16":
    case "float32":
    case "float64":
      return ["FloatingPoint", [16, FLOAT_KINDS.indexOf(type.kind)]];
    case "string":
      return ["Utf8"];
    case "binary":
      return ["Binary"];
    case "fixedBinary":
    case "uuid":
      return ["FixedSizeBinary", [32, byteWidth(type)]];
    case "decimal":
      return ["Decimal", [32, type.precision], [32, type.scale], [32, bits]];
    case "date":
      return ["Date", [16, DATE_UNIT.day]];
    case "time":
      return ["Time", [16, UNIT[type.unit]], [32, bits]];
    case "timestamp":
      return ["Timestamp", [16, UNIT[type.unit]], ...(type.utc ? ["UTC"] : [])];
    case "dayTimeInterval":
      return ["Duration", [16, UNIT.micro]];
    case "yearMonthInterval":
      return ["Interval", [16, INTERVAL_UNIT.yearMonth]];
    case "interval":
      return ["Interval", [16, INTERVAL_UNIT.monthDayNano]];
    case "list":
      return ["List"];
    case "map":
      return ["Map"];
    case "struct":
    case "variant":
      return ["Struct"];
    default:
      return ["Int", [32, bits], [8, Number(type.kind.startsWith("int"))]];
  }
}

function writeText(builder: Builder, text: string): number {
  return builder.createString(encodeUtf8(text));
}

function writeParameters(builder: Builder, parameters: readonly Parameter[]): number {
  const texts = parameters.map((parameter) => (typeof parameter === "string" ? writeText(builder, parameter) : 0));
  builder.startObject(parameters.length);
  for (const [slot, parameter] of parameters.entries()) {
    if (typeof parameter === "string") builder.addFieldOffset(slot, texts[slot]!, 0);
    else builder[`addFieldInt${parameter[0]}`](slot, parameter[1], null);
  }
  return builder.endObject();
}

function writeTables(builder: Builder, tables: readonly number[]): number {
  builder.startVector(4, tables.length, 4);
  for (const table of tables.toReversed()) builder.addOffset(table);
  return builder.endVector();
}

function metadataOf({ type, fieldId, metadata = new Map() }: Field): Map<string, string> {
  const entries = new Map<string, string>();
  const jsonKeys: string[] = [];
  for (const [key, value] of metadata) {
    entries.set(key, typeof value === "string" ? value : stringifyJson(value));
    if (typeof value !== "string") jsonKeys.push(key);
  }
  if (jsonKeys.length > 0) entries.set(JSON_KEYS, stringifyJson(jsonKeys));
  if (fieldId !== undefined) entries.set(FIELD_ID, String(fieldId));
  if (type.kind === "variant" || type.kind === "uuid") {
    entries.set(EXTENSION_NAME, type.kind === "uuid" ? UUID_EXTENSION : VARIANT_EXTENSION).set(EXTENSION_METADATA, "");
  }
  return entries;
}

function writeEntry(builder: Builder, entry: readonly [string, string]): number {
  const [key, value] = entry.map((text) => writeText(builder, text));
  builder.startObject(2);
  builder.addFieldOffset(KEY_VALUE.key, key!, 0);
  builder.addFieldOffset(KEY_VALUE.value, value!, 0);
  return builder.endObject();
}

function arrowChildren(type: DataType): readonly Field[] {
  if (type.kind !== "map") return childFields(type);
  return [field("entries", entryType({ ...type, key: { ...type.key, nullable: false } }), false)];
}

function writeField(builder: Builder, column: Field): number {
  const [typeName, ...parameters] = arrowType(column.type);
  const name = writeText(builder, column.name);
  const type = writeParameters(builder, parameters);
  const children = writeTables(
    builder,
    arrowChildren(column.type).map((child) => writeField(builder, child)),
  );
  const entries = Array.from(metadataOf(column), (entry) => writeEntry(builder, entry));
  const metadata = entries.length > 0 ? writeTables(builder, entries) : 0;
  builder.startObject(FIELD.metadata + 1);
  builder.addFieldOffset(FIELD.name, name, 0);
  builder.addFieldOffset(FIELD.type, type, 0);
  builder.addFieldOffset(FIELD.children, children, 0);
  builder.addFieldOffset(FIELD.metadata, metadata, 0);
  builder.addFieldInt8(FIELD.nullable, Number(column.nullable), 0);
  builder.addFieldInt8(FIELD.typeId, TYPE_NAMES.indexOf(typeName), 0);
  return builder.endObject();
}

export function writeSchema(builder: Builder, schema: Schema): number {
  const fields = writeTables(
    builder,
    schema.fields.map((column) => writeField(builder, column)),
  );
  builder.startObject(SCHEMA.fields + 1);
  builder.addFieldOffset(SCHEMA.fields, fields, 0);
  return builder.endObject();
}
