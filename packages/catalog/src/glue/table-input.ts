// A Delta table as Glue describes it: in the form that Glue's own crawler writes, and Athena and Spark read.
import type { DataType, Field } from "@varve/columnar";
import { FIELD_KEYS, type TableConfig } from "@varve/delta-protocol";
import { type Json, objectIn, objectsIn, optionalText } from "../service.ts";

const PROVIDER = "spark.sql.sources.provider";
const MAX_COMMENT_LENGTH = 255;
const MAX_DESCRIPTION_LENGTH = 2048;

/** The fields of a table that an update takes. It refuses the others that a read gives. */
const INPUT_FIELDS = [
  "Name",
  "Description",
  "Owner",
  "Retention",
  "StorageDescriptor",
  "PartitionKeys",
  "TableType",
  "Parameters",
];

const HIVE_NAMES: Partial<Record<DataType["kind"], string>> = {
  int8: "tinyint",
  int16: "smallint",
  int32: "int",
  int64: "bigint",
  float32: "float",
  float64: "double",
  null: "void",
  variant: "struct<metadata:binary,value:binary>",
};

function hiveType(type: DataType): string {
  if (type.kind === "decimal") return `decimal(${type.precision},${type.scale})`;
  if (type.kind === "list") return `array<${hiveType(type.element.type)}>`;
  if (type.kind === "map") return `map<${hiveType(type.key.type)},${hiveType(type.value.type)}>`;
  if (type.kind === "struct")
    return `struct<${type.fields.map((field) => `${field.name}:${hiveType(field.type)}`).join(",")}>`;
  return HIVE_NAMES[type.kind] ?? type.kind;
}

/** Glue takes only short text. Longer text is left out rather than cut, and stays whole in the log. */
function fitting(text: unknown, most: number): string | undefined {
  return typeof text === "string" && text.length <= most ? text : undefined;
}

function columnOf({ name, type, metadata }: Field): object {
  const comment = fitting(metadata?.get(FIELD_KEYS.comment), MAX_COMMENT_LENGTH);
  return { Name: name, Type: hiveType(type), Comment: /[\r\n]/.test(comment ?? "") ? undefined : comment };
}

/** `old` is what Glue holds now, all of which stays but for the columns. */
export function tableInput(old: Json, location: string, { schema, partitionFields, metaData }: TableConfig): object {
  const storage = objectIn(old.StorageDescriptor);
  const serde = objectIn(storage.SerdeInfo);
  return {
    Description: fitting(metaData.description, MAX_DESCRIPTION_LENGTH),
    TableType: "EXTERNAL_TABLE",
    ...Object.fromEntries(Object.entries(old).filter(([field]) => INPUT_FIELDS.includes(field))),
    Parameters: { EXTERNAL: "TRUE", table_type: "DELTA", [PROVIDER]: "delta", ...objectIn(old.Parameters) },
    PartitionKeys: partitionFields.map(columnOf),
    StorageDescriptor: {
      Location: location,
      InputFormat: "org.apache.hadoop.mapred.SequenceFileInputFormat",
      OutputFormat: "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat",
      ...storage,
      Columns: schema.fields.filter((field) => !partitionFields.includes(field)).map(columnOf),
      SerdeInfo: {
        SerializationLibrary: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
        ...serde,
        Parameters: { "serialization.format": "1", path: location, ...objectIn(serde.Parameters) },
      },
    },
  };
}

/** In capitals, or undefined where nothing says. */
export function formatOf(table: Json): string | undefined {
  const parameters = objectIn(table.Parameters);
  return optionalText(parameters.table_type ?? parameters[PROVIDER] ?? parameters.classification)?.toUpperCase();
}

/** Spark keeps the real place in the SerDe's `path`, and a table of symlinks points at its manifests. */
export function locationOf(table: Json): string | undefined {
  const storage = objectIn(table.StorageDescriptor);
  const path = optionalText(objectIn(objectIn(storage.SerdeInfo).Parameters).path);
  const stated = optionalText(storage.Location);
  const isStandIn = stated === undefined || /-__PLACEHOLDER__\/?$/.test(stated);
  return (isStandIn ? (path ?? stated) : stated)?.replace(/(?:-__PLACEHOLDER__|\/_symlink_format_manifest)\/?$/, "");
}

/** Spark's entry has one stand-in column, so that readers take the schema from the log. */
export function holdsColumns(table: Json): boolean {
  const columns = objectsIn(objectIn(table.StorageDescriptor).Columns);
  return columns.some(({ Name, Type }) => Name !== "col" || Type !== "array<string>");
}
