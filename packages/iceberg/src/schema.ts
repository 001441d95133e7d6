// A Delta table's columns and partitioning, in Iceberg's JSON.
import { VarveError } from "@varve/base";
import { childFields, type DataType, type Field, formatType } from "@varve/columnar";
import { FIELD_KEYS, LINEAGE_IDS, type TableConfig } from "@varve/delta-protocol";

export interface PartitionField {
  readonly name: string;
  readonly transform: "identity";
  readonly "source-id": number;
  readonly "field-id": number;
}

export const FIRST_PARTITION_ID = 1000;

const NAMES: Partial<Record<DataType["kind"], string>> = {
  boolean: "boolean",
  int8: "int",
  int16: "int",
  int32: "int",
  int64: "long",
  float32: "float",
  float64: "double",
  string: "string",
  binary: "binary",
  date: "date",
};

function idOf({ fieldId, name }: Field): number {
  if (fieldId !== undefined) return fieldId;
  const message = `The table's schema has no id for an ${name} of a list or a map. Set delta.enableIcebergCompatV2 again to give it one.`;
  throw new VarveError("INVALID_SCHEMA", message);
}

/** `stored` is the same type as files have it, which is where the ids are. */
function typeOf(type: DataType, stored: DataType): unknown {
  if (type.kind === "decimal") return `decimal(${type.precision}, ${type.scale})`;
  if (type.kind === "timestamp") return type.utc ? "timestamptz" : "timestamp";
  if (type.kind === "struct") return { type: "struct", fields: fieldsOf(type.fields, childFields(stored)) };
  const [first, second] = childFields(stored) as [Field, Field];
  if (type.kind === "list") {
    const { element } = type;
    return {
      type: "list",
      "element-id": idOf(first),
      element: typeOf(element.type, first.type),
      "element-required": !element.nullable,
    };
  }
  if (type.kind === "map") {
    const key = { "key-id": idOf(first), key: typeOf(type.key.type, first.type) };
    const value = { "value-id": idOf(second), value: typeOf(type.value.type, second.type) };
    return { type: "map", ...key, ...value, "value-required": !type.value.nullable };
  }
  const name = NAMES[type.kind];
  if (name !== undefined) return name;
  throw new VarveError("UNSUPPORTED_FEATURE", `Iceberg's version 2 has no type for ${formatType(type)}.`, {
    feature: formatType(type),
  });
}

function fieldsOf(fields: readonly Field[], stored: readonly Field[]): object[] {
  return fields.map(({ name, type, nullable, metadata }, index) => {
    const comment = metadata?.get(FIELD_KEYS.comment);
    const doc = typeof comment === "string" ? comment : undefined;
    return { id: idOf(stored[index]!), name, required: !nullable, type: typeOf(type, stored[index]!.type), doc };
  });
}

export function icebergFields({ schema, physicalSchema }: TableConfig): object[] {
  return fieldsOf(schema.fields, physicalSchema.fields);
}

/** Lets a reader find the columns of a file that has no ids. */
export function nameMapping(stored: readonly Field[]): object[] {
  return stored.map(({ name, type, fieldId }) => {
    const inner = nameMapping(childFields(type));
    return { "field-id": fieldId, names: [name], fields: inner.length > 0 ? inner : undefined };
  });
}

/** Spark writes row tracking's columns without ids, and a reader may refuse a file with a name that it cannot map. */
export function hiddenNames({ rowTrackingColumns: names }: TableConfig): object[] {
  if (names === undefined) return [];
  return [
    { "field-id": LINEAGE_IDS.rowId, names: [names.rowId] },
    { "field-id": LINEAGE_IDS.rowCommitVersion, names: [names.rowCommitVersion] },
  ];
}

export function highestId(stored: readonly Field[]): number {
  return stored.reduce((most, { type, fieldId = 0 }) => Math.max(most, fieldId, highestId(childFields(type))), 0);
}

export function partitionSpec({ partitionFields, schema, physicalSchema }: TableConfig): PartitionField[] {
  return partitionFields.map((field, index) => ({
    name: field.name,
    transform: "identity",
    "source-id": idOf(physicalSchema.fields[schema.fields.indexOf(field)]!),
    "field-id": FIRST_PARTITION_ID + index,
  }));
}
