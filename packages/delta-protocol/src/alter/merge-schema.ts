import {
  type ColumnPath,
  childFields,
  type DataType,
  type Field,
  findField,
  mapChildFields,
  type Schema,
} from "@varve/columnar";
import type { TableConfig } from "../config/table-config.ts";
import { allFields, withChildren } from "../schema/walk.ts";
import { canWiden } from "../schema/widening.ts";
import { checkShapeCanChange, checkWidenable, type Dependents, widenType } from "./columns.ts";
import { type ChangeContext, importSchema, reviseSchema } from "./revise.ts";

function asNullable(field: Field): Field {
  const type = mapChildFields(field.type, (child, index) => ({
    ...asNullable(child),
    nullable: field.type.kind !== "map" || index > 0,
  }));
  return { ...field, type, nullable: true };
}

function holdsVoid(field: Field): boolean {
  return allFields({ fields: [field] }).some(({ field, repeated }) => repeated && field.type.kind === "null");
}

/** Spark widens on a write only within a family of types: an int never becomes a double or a decimal unasked. */
function widensOnWrite(from: DataType, to: DataType): boolean {
  return canWiden(from, to) && (!from.kind.startsWith("int") || to.kind.startsWith("int"));
}

/**
 * Adds the columns of incoming data that the table lacks, at any depth and always nullable, and widens types where
 * the table allows that. Other differences are left for the write to convert exactly or refuse.
 * Returns `config` itself if nothing changes.
 */
export function mergeSchema(config: TableConfig, incoming: Schema, context: ChangeContext & Dependents): TableConfig {
  const source = importSchema(incoming, false);
  const widenings: { path: ColumnPath; type: DataType }[] = [];
  const mayWiden = config.isEnabled("typeWidening");

  const mergeFields = (fields: readonly Field[], others: readonly Field[], parent: ColumnPath): readonly Field[] => {
    const merged = [...fields];
    for (const other of others) {
      const index = findField(fields, other.name);
      // A column of nothing but nulls or empty arrays has no type to give yet.
      if (index < 0 && other.type.kind !== "null" && !holdsVoid(other)) merged.push(asNullable(other));
      if (index >= 0) merged[index] = mergeField(fields[index]!, other, parent);
    }
    return merged;
  };
  const mergeField = (field: Field, other: Field, parent: ColumnPath): Field => {
    const path = [...parent, field.name];
    const { kind } = field.type;
    if (kind === "null" && other.type.kind !== "null") return { ...field, type: asNullable(other).type };
    if (mayWiden && widensOnWrite(field.type, other.type)) widenings.push({ path, type: other.type });
    if (kind !== other.type.kind || (kind !== "struct" && kind !== "list" && kind !== "map")) return field;
    const type = withChildren(field.type, mergeFields(childFields(field.type), childFields(other.type), path));
    if (type === field.type) return field;
    if (parent.length === 0) checkShapeCanChange(field, path);
    return { ...field, type };
  };

  const fields = mergeFields(config.schema.fields, source.fields, []);
  const same =
    fields.length === config.schema.fields.length &&
    fields.every((field, index) => field === config.schema.fields[index]);
  if (same && widenings.length === 0) return config;
  let schema: Schema = { fields };
  for (const { path, type } of widenings) {
    checkWidenable(config, path, context);
    schema = widenType(schema, path, type);
  }
  return reviseSchema(config, schema, context);
}
