// A table's schema as TypeScript source.
import { type DataType, type Field, formatSchema, type Schema } from "@varve/columnar";

const SIMPLE: Partial<Record<DataType["kind"], string>> = {
  null: "null",
  boolean: "boolean",
  int64: "bigint",
  dayTimeInterval: "bigint",
  binary: "Uint8Array",
  variant: "unknown",
  string: "string",
  decimal: "string",
  date: "string",
  timestamp: "string",
};

function typeOf(type: DataType, indent: string): string {
  if (type.kind === "list") return `Array<${slotOf(type.element, indent)}>`;
  if (type.kind === "map") return `Map<${slotOf(type.key, indent)}, ${slotOf(type.value, indent)}>`;
  return type.kind === "struct" ? objectOf(type.fields, indent) : (SIMPLE[type.kind] ?? "number");
}

function slotOf({ type, nullable }: Field, indent: string): string {
  return typeOf(type, indent) + (nullable && type.kind !== "variant" && type.kind !== "null" ? " | null" : "");
}

function objectOf(fields: readonly Field[], indent: string): string {
  const inner = `${indent}  `;
  const keyOf = (name: string): string => (/^[a-z_$][\w$]*$/i.test(name) ? name : JSON.stringify(name));
  return `{\n${fields.map((field) => `${inner}${keyOf(field.name)}: ${slotOf(field, inner)};\n`).join("")}${indent}}`;
}

export function formatRowType(schema: Schema): string {
  return [
    "/** Pass it to openTable as `schema`, to have the table checked and its rows typed. */",
    `export const schema = ${JSON.stringify(formatSchema(schema))};`,
    "",
    `export interface Row ${objectOf(schema.fields, "")}`,
  ].join("\n");
}
