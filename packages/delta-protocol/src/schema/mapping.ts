import { type Field, formatPath, type Schema } from "@varve/columnar";
import { corruptLog } from "../errors.ts";
import { FIELD_KEYS } from "./keys.ts";
import { nestedIdsOf, withNestedIds } from "./nested-ids.ts";
import { allFields, mapFields, withMetadata } from "./walk.ts";

export type MappingMode = "none" | "name" | "id";

/** The schema as data files spell it: the same shape, with physical names and field ids, and no metadata. */
export function physicalSchemaOf(schema: Schema, mode: MappingMode): Schema {
  const ids = new Set<number>();
  return mapFields(schema, (field, path): Field => {
    const { name, type, nullable, metadata } = field;
    if (mode === "none") return { name, type, nullable };
    const physicalName = metadata?.get(FIELD_KEYS.physicalName);
    const fieldId = metadata?.get(FIELD_KEYS.id);
    const column = formatPath(path);
    if (typeof physicalName !== "string" || typeof fieldId !== "number") {
      throw corruptLog(`column ${column} has no physical name or id, though column mapping is on`, { column });
    }
    if (ids.has(fieldId)) throw corruptLog(`column ${column} shares the id ${fieldId} with another`, { column });
    ids.add(fieldId);
    const nested = nestedIdsOf(field);
    const stored = nested.size === 0 ? type : withNestedIds(type, physicalName, (key) => nested.get(key));
    return { name: physicalName, type: stored, nullable, fieldId };
  });
}

export function highestColumnId(schema: Schema): number {
  let highest = 0;
  for (const { field } of allFields(schema)) {
    for (const id of [field.metadata?.get(FIELD_KEYS.id), ...nestedIdsOf(field).values()])
      if (typeof id === "number" && id > highest) highest = id;
  }
  return highest;
}

/** Gives each field that has none an id above `highest`, and a physical name. */
export function assignMapping(schema: Schema, highest: number, physicalName: (field: Field) => string): Schema {
  let id = Math.max(highest, highestColumnId(schema));
  return mapFields(schema, (field) => {
    if (field.metadata?.has(FIELD_KEYS.id)) return field;
    return withMetadata(withMetadata(field, FIELD_KEYS.id, ++id), FIELD_KEYS.physicalName, physicalName(field));
  });
}
