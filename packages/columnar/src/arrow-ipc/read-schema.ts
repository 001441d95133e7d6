import { VarveError } from "@varve/base";
import { type JsonValue, parseJson } from "../json.ts";
import { byteWidth, formatPath, structOf } from "../schema.ts";
import type { ColumnPath, DataType, Field, SimpleType, TimeUnit } from "../types.ts";
import type { FlatTable } from "./flat-table.ts";
import {
  DATE_UNIT,
  DICTIONARY_ENCODING,
  damaged,
  EXTENSION_METADATA,
  EXTENSION_NAME,
  FIELD,
  FIELD_ID,
  FLOAT_KINDS,
  INTERVAL_UNIT,
  inColumn,
  JSON_KEYS,
  KEY_VALUE,
  SCHEMA,
  TYPE_NAMES,
  type TypeName,
  UNIT,
  UUID_EXTENSION,
  unsupported,
  VARIANT_EXTENSION,
} from "./format.ts";

/** The parameters of a type, by their places in Schema.fbs. */
export type TypeSlots = Pick<FlatTable, "int32" | "int16" | "uint8" | "text">;

/** A type, and how Arrow stores it. */
interface Storage {
  readonly type: DataType;
  /** The bytes of one stored value, or the length of a fixed-size list. */
  readonly width?: number;
  /** The id of the stored unit, for dates, times, durations and intervals. */
  readonly unit?: number;
}

export interface ArrowField extends Storage {
  readonly field: Field;
  readonly label: string;
  readonly typeName: TypeName;
  readonly children: readonly ArrowField[];
  readonly dictionary: { readonly id: bigint; readonly indexType: DataType } | undefined;
}

/** Room for 100 maps, which take two levels each. */
const MAX_DEPTH = 256;
const CAST_FIRST = "Cast the column to another type first.";

export function integerType(table: TypeSlots): DataType {
  const bits = table.int32(0);
  if (![8, 16, 32, 64].includes(bits)) throw damaged(`an integer has ${bits} bits`);
  return { kind: `${table.uint8(1) ? "int" : "uint"}${bits}` as SimpleType["kind"] };
}

function decimalStorage(table: TypeSlots): Storage {
  const [precision, scale, bits] = [table.int32(0), table.int32(1), table.int32(2, 128)];
  if (![32, 64, 128, 256].includes(bits) || precision < 1)
    throw damaged(`a decimal has ${bits} bits and ${precision} digits`);
  if (scale < 0 || Math.max(precision, scale) > 76) throw unsupported(`decimal(${precision},${scale})`, CAST_FIRST);
  return { type: { kind: "decimal", precision: Math.max(precision, scale), scale }, width: bits / 8 };
}

function unitOf(table: TypeSlots, fallback: number, last: number): number {
  const unit = table.int16(0, fallback);
  if (unit < 0 || unit > last) throw damaged(`a type has unit ${unit}`);
  return unit;
}

/** Seconds become milliseconds. */
function timeUnit(unit: number): TimeUnit {
  return unit === UNIT.nano ? "nano" : unit === UNIT.micro ? "micro" : "milli";
}

function temporalStorage(typeName: "Date" | "Time" | "Timestamp" | "Duration" | "Interval", table: TypeSlots): Storage {
  if (typeName === "Date") {
    const unit = unitOf(table, DATE_UNIT.milli, DATE_UNIT.milli);
    return { type: { kind: "date" }, unit, width: unit === DATE_UNIT.day ? 4 : 8 };
  }
  if (typeName === "Interval") {
    const unit = unitOf(table, INTERVAL_UNIT.yearMonth, INTERVAL_UNIT.monthDayNano);
    return {
      type: { kind: unit === INTERVAL_UNIT.yearMonth ? "yearMonthInterval" : "interval" },
      unit,
      width: 4 << unit,
    };
  }
  const unit = unitOf(table, typeName === "Timestamp" ? UNIT.second : UNIT.milli, UNIT.nano);
  if (typeName === "Duration") return { type: { kind: "dayTimeInterval" }, unit };
  if (typeName === "Timestamp")
    return { type: { kind: "timestamp", unit: timeUnit(unit), utc: table.text(1) !== "" }, unit };
  const type: DataType = { kind: "time", unit: timeUnit(unit) };
  if (table.int32(1, 32) !== byteWidth(type) * 8) throw damaged("a time's width does not suit its unit");
  return { type, unit };
}

function fieldsOf(children: readonly ArrowField[], count: number): Field[] {
  if (children.length !== count) throw damaged(`a type has ${children.length} children, not ${count}`);
  return children.map((child) => child.field);
}

function structType(children: readonly ArrowField[], metadata: ReadonlyMap<string, string>): DataType {
  const fields = children.map((child) => child.field);
  // Spark marks a variant on its metadata field, with no extension name.
  const isVariant =
    metadata.get(EXTENSION_NAME) === VARIANT_EXTENSION ||
    fields.some((child) => child.name === "metadata" && child.metadata?.get("variant") === "true");
  if (!isVariant) return structOf(fields);
  const names = fields.map((child) => child.name).sort();
  if (names.includes("typed_value")) throw unsupported("shredded variant", "Unshred it, or read it from Parquet.");
  if (names.length !== 2 || names.join() !== "metadata,value" || fields.some((child) => child.type.kind !== "binary")) {
    throw damaged("a variant is not a struct of binary metadata and value");
  }
  return { kind: "variant" };
}

export function storageOf(
  typeName: TypeName,
  table: TypeSlots,
  children: readonly ArrowField[],
  metadata: ReadonlyMap<string, string>,
): Storage {
  switch (typeName) {
    case "Null":
      return { type: { kind: "null" } };
    case "Bool":
      return { type: { kind: "boolean" } };
    case "Int":
      return { type: integerType(table) };
    case "FloatingPoint":
      return { type: { kind: FLOAT_KINDS[unitOf(table, 0, FLOAT_KINDS.length - 1)]! } };
    case "Decimal":
      return decimalStorage(table);
    case "Utf8":
    case "LargeUtf8":
    case "Utf8View":
      return { type: { kind: "string" } };
    case "Binary":
    case "LargeBinary":
    case "BinaryView":
      return { type: { kind: "binary" } };
    case "FixedSizeBinary": {
      const byteLength = table.int32(0);
      if (byteLength < 1) throw unsupported(`FixedSizeBinary(${byteLength})`, CAST_FIRST);
      const isUuid = byteLength === 16 && metadata.get(EXTENSION_NAME) === UUID_EXTENSION;
      return { type: isUuid ? { kind: "uuid" } : { kind: "fixedBinary", byteLength } };
    }
    case "Date":
    case "Time":
    case "Timestamp":
    case "Duration":
    case "Interval":
      return temporalStorage(typeName, table);
    case "List":
    case "LargeList":
    case "ListView":
    case "LargeListView":
    case "FixedSizeList": {
      const width = typeName === "FixedSizeList" ? table.int32(0) : 0;
      if (width < 0) throw damaged(`a list has length ${width}`);
      return { type: { kind: "list", element: { ...fieldsOf(children, 1)[0]!, name: "element" } }, width };
    }
    case "Map": {
      if (fieldsOf(children, 1)[0]!.type.kind !== "struct" || children[0]!.typeName !== "Struct")
        throw damaged("a map's entries are not structs");
      const [key, value] = fieldsOf(children[0]!.children, 2);
      return {
        type: { kind: "map", key: { ...key!, name: "key", nullable: false }, value: { ...value!, name: "value" } },
      };
    }
    case "Struct":
      return { type: structType(children, metadata) };
    case "RunEndEncoded": {
      const [ends, values] = fieldsOf(children, 2);
      if (!/^int\d/.test(ends!.type.kind)) throw damaged("run ends are not integers");
      return { type: values!.type };
    }
    default:
      throw unsupported(`${typeName} type`, CAST_FIRST);
  }
}

/** Leaves out the entries that describe how the column was stored, which no longer hold. */
export function annotations(entries: ReadonlyMap<string, string>): Pick<Field, "fieldId" | "metadata"> {
  const metadata = new Map<string, JsonValue>([...entries].filter(([key]) => !key.startsWith("_PL_")));
  const jsonKeys = parseJson(entries.get(JSON_KEYS) ?? "[]");
  for (const key of Array.isArray(jsonKeys) ? new Set(jsonKeys) : []) {
    if (typeof key === "string" && entries.has(key)) metadata.set(key, parseJson(entries.get(key)!));
  }
  for (const key of [EXTENSION_NAME, EXTENSION_METADATA, JSON_KEYS]) metadata.delete(key);
  const fieldId = Number(entries.get(FIELD_ID) || Number.NaN);
  const hasId = fieldId === (fieldId | 0) && metadata.delete(FIELD_ID);
  return { ...(hasId && { fieldId }), ...(metadata.size > 0 && { metadata }) };
}

function readField(table: FlatTable, parent: ColumnPath): ArrowField {
  const name = table.text(FIELD.name);
  const path = [...parent, name];
  const label = formatPath(path);
  return inColumn(label, () => {
    if (path.length > MAX_DEPTH) {
      throw new VarveError("LIMIT_EXCEEDED", `An Arrow type is nested more than ${MAX_DEPTH} deep.`, {
        limit: MAX_DEPTH,
      });
    }
    const typeName = TYPE_NAMES[table.uint8(FIELD.typeId)];
    if (typeName === undefined) throw unsupported(`type ${table.uint8(FIELD.typeId)}`, CAST_FIRST);
    const children = table.tables(FIELD.children).map((child) => readField(child, path));
    const entries = new Map(
      table.tables(FIELD.metadata).map((entry) => [entry.text(KEY_VALUE.key), entry.text(KEY_VALUE.value)]),
    );
    const storage = storageOf(typeName, table.requiredTable(FIELD.type), children, entries);
    const encoding = table.table(FIELD.dictionary);
    const index = encoding?.table(DICTIONARY_ENCODING.indexType);
    const indexType: DataType = index ? integerType(index) : { kind: "int32" };
    const dictionary = encoding && { id: encoding.int64(DICTIONARY_ENCODING.id), indexType };
    const field = { name, type: storage.type, nullable: table.uint8(FIELD.nullable) !== 0, ...annotations(entries) };
    return { ...storage, field, label, typeName, children, dictionary };
  });
}

export function readFields(schema: FlatTable): ArrowField[] {
  if (schema.int16(SCHEMA.endianness) !== 0) throw unsupported("big-endian layout", "Write the data as little-endian.");
  return schema.tables(SCHEMA.fields).map((field) => readField(field, []));
}
