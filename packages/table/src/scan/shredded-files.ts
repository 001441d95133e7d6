import { childFields, type Field } from "@varve/columnar";
import type { ParquetFile } from "@varve/parquet";

/** A variant's parts are no fields of the schema, so a `typed_value` that only the footer has is one of them. */
export function hasShreddedVariant({ schema, metadata }: ParquetFile): boolean {
  const count = (fields: readonly Field[]): number =>
    fields.reduce((sum, { name, type }) => sum + Number(name === "typed_value") + count(childFields(type)), 0);
  return metadata.schema.filter(({ name }) => name === "typed_value").length > count(schema.fields);
}
