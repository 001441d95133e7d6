import { type Field, formatPath, type Schema } from "@varve/columnar";
import { corruptLog } from "../errors.ts";
import { FIELD_KEYS } from "./keys.ts";
import { allFields, mapFields, withMetadata } from "./walk.ts";

export type MappingMode = "none" | "name" | "id";

/** The schema as data files spell it: the same shape, with physical names and field ids, and no metadata. */
export function physicalSchemaOf(schema: Schema, mode: MappingMode): Schema {
  const ids = new Set<number>();
  return mapFields(schema, ({ name, type, nullable, metadata }, path): Field => {
    if (mode === "none") return { name, type, nullable };
    const physicalName = metadata?.get(FIELD_KEYS.physicalName);
    const fieldId = metadata?.get(FIELD_KEYS.id);
    const column = formatPath(path);
    if (typeof physicalName !== "string" || typeof fieldId !== "number") {
      throw corruptLog(`column ${column} has no physical name or id, though column mapping is on`, { column });
    }
    if (ids.has(fieldId)) throw corruptLog(`column ${column} shares the id ${fieldId} with another`, { column });
    ids.add(fieldId);
    return { name: physicalName, type, nullable, fieldId };
  });
}

export function highestColumnId(schema: Schema): number {
  let highest = 0;
  for (const { field } of allFields(schema)) {
    const id = field.metadata?.get(FIELD_KEYS.id);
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
