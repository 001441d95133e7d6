// Iceberg needs ids for a list's elements and a map's keys and values. The log keeps them on the nearest struct field.
import { childFields, type DataType, type Field, isJsonObject, type Schema } from "@varve/columnar";
import { FIELD_KEYS } from "./keys.ts";
import { mapFields, withChildren, withMetadata } from "./walk.ts";

/** Where the first releases of Spark with this feature kept them. */
export const FIRST_NESTED_IDS_KEY = "parquet.field.nested.ids";

export function nestedIdsOf({ metadata }: Field): Map<string, number> {
  const ids = metadata?.get(FIELD_KEYS.nestedIds) ?? metadata?.get(FIRST_NESTED_IDS_KEY);
  const entries = Object.entries(isJsonObject(ids) ? ids : {});
  return new Map(entries.flatMap(([key, id]) => (typeof id === "number" ? [[key, id]] : [])));
}

/** A type whose unnamed parts have field ids. Each is asked for by a key such as "NAME.value.element". */
export function withNestedIds(type: DataType, prefix: string, idOf: (key: string) => number | undefined): DataType {
  if (type.kind !== "list" && type.kind !== "map") return type;
  const steps = type.kind === "list" ? ["element"] : ["key", "value"];
  const parts = childFields(type).map((part, index): Field => {
    const key = `${prefix}.${steps[index]}`;
    return { ...part, fieldId: idOf(key), type: withNestedIds(part.type, key, idOf) };
  });
  return withChildren(type, parts);
}

/** Gives an id above `highest` to each unnamed part that has none. */
export function assignNestedIds(schema: Schema, highest: number): Schema {
  let last = highest;
  return mapFields(schema, (field) => {
    const ids = nestedIdsOf(field);
    const known = ids.size;
    const idOf = (key: string): number | undefined => ids.get(key) ?? ids.set(key, ++last).get(key);
    withNestedIds(field.type, String(field.metadata?.get(FIELD_KEYS.physicalName)), idOf);
    return ids.size === known ? field : withMetadata(field, FIELD_KEYS.nestedIds, Object.fromEntries(ids));
  });
}
