import { type DataType, type Field, type JsonValue, mapChildFields, parseSchema, type Schema } from "@varve/columnar";

const PHYSICAL_NAME = "delta.columnMapping.physicalName";

/** Changes each field that has a name of its own, outer ones first. */
export function mapFields({ fields }: Schema, change: (field: Field) => Field): Schema {
  const inside = (type: DataType): DataType =>
    type.kind === "struct"
      ? { ...type, ...mapFields(type, change) }
      : type.kind === "variant"
        ? type
        : mapChildFields(type, (child) => ({ ...child, type: inside(child.type) }));
  const changed = (field: Field): Field => {
    const own = change(field);
    return { ...own, type: inside(own.type) };
  };
  return { fields: fields.map(changed) };
}

/** Adds metadata to the fields of some names. */
export function annotated(
  schema: Schema | string,
  byName: Readonly<Record<string, Readonly<Record<string, JsonValue>>>>,
): Schema {
  return mapFields(schemaOf(schema), (field) => ({
    ...field,
    metadata: new Map([...(field.metadata ?? []), ...Object.entries(byName[field.name] ?? {})]),
  }));
}

export function schemaOf(schema: Schema | string): Schema {
  return typeof schema === "string" ? parseSchema(schema) : schema;
}

/**
 * A schema for column mapping. A field's id is its place, counted from 1, unless `ids` has its name.
 * Its physical name is made from its id, unless `physical` has its name.
 */
export function mapped(
  text: string,
  ids: Readonly<Record<string, number>> = {},
  physical: Readonly<Record<string, string>> = {},
): Schema {
  let count = 0;
  return mapFields(parseSchema(text), (field) => {
    count++;
    const fieldId = ids[field.name] ?? count;
    const metadata = new Map<string, JsonValue>([
      ["delta.columnMapping.id", fieldId],
      [PHYSICAL_NAME, physical[field.name] ?? `col-${fieldId}`],
    ]);
    return { ...field, fieldId, metadata };
  });
}

export const physicalName = (field: Field): string => String(field.metadata?.get(PHYSICAL_NAME) ?? field.name);

export function physicalSchema(schema: Schema): Schema {
  return mapFields(schema, (field) => ({
    name: physicalName(field),
    type: field.type,
    nullable: true,
    fieldId: field.fieldId,
  }));
}
