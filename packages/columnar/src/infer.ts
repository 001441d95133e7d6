import { checkOptions } from "@varve/base";
import { JsonNumber } from "./json-number.ts";
import { describeValue, errorAt, fieldPlace, isRecord, type Place } from "./place.ts";
import { childFields, field, listOf, mapOf, structOf } from "./schema.ts";
import { formatType } from "./type-text.ts";
import type { DataType, Field, Schema } from "./types.ts";

/** What the values seen so far say of a type. Children are fields by name, a list's element, or a map's two parts. */
interface Shape {
  type: DataType | undefined;
  /** Whether the caller gave the type. Values that do not fit it are left for the conversion to refuse. */
  readonly given: boolean;
  hasNull?: boolean;
  /** Types for the children that it has yet to meet. */
  hint?: Shape | undefined;
  readonly children: Map<string, { readonly name: string; readonly shape: Shape }>;
}

const MAX_DEPTH = 100;

function newShape(type?: DataType): Shape {
  const names = type?.kind === "list" ? ["element"] : type?.kind === "map" ? ["key", "value"] : [];
  const children = (type && type.kind !== "variant" ? childFields(type) : []).map((child, index) => {
    const name = names[index] ?? child.name;
    return [name.toLowerCase(), { name, shape: newShape(child.type) }] as const;
  });
  return { type, given: type !== undefined && type.kind !== "null", children: new Map(children) };
}

function outerType(value: unknown): DataType | undefined {
  if (typeof value === "number" || value instanceof JsonNumber) return { kind: "float64" };
  if (typeof value === "bigint") return { kind: "int64" };
  if (typeof value === "string") return { kind: "string" };
  if (typeof value === "boolean") return { kind: "boolean" };
  if (value instanceof Date) return { kind: "timestamp", unit: "micro", utc: true };
  if (value instanceof Uint8Array) return { kind: "binary" };
  if (value instanceof Map) return mapOf({ kind: "null" }, { kind: "null" });
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView)))
    return listOf({ kind: "null" });
  return isRecord(value) ? structOf([]) : undefined;
}

function observeChild(parent: Shape, name: string, value: unknown, place: Place): void {
  const key = name.toLowerCase();
  const hint = parent.hint?.children.get(key)?.shape;
  if (!parent.children.has(key)) {
    if (value === undefined) return;
    parent.children.set(key, { name, shape: newShape(hint?.type) });
  }
  const { shape } = parent.children.get(key)!;
  shape.hint = hint;
  observe(shape, value, fieldPlace(place, name));
}

function observeType(shape: Shape, value: unknown, place: Place): void {
  const type = outerType(value);
  if (type === undefined) throw errorAt(place, 0, "INVALID_VALUE", `No column type holds ${describeValue(value)}.`);
  if (shape.type !== undefined && shape.type.kind !== "null" && shape.type.kind !== type.kind) {
    const earlier = formatType(shape.type).replace(/<.*/, "");
    const mixesNumbers = [shape.type.kind, type.kind].sort().join() === "float64,int64";
    const advice = mixesNumbers ? "Write all as bigints, such as 5n, or give a schema." : "Give a schema.";
    throw errorAt(place, 0, "SCHEMA_MISMATCH", `${describeValue(value)} follows values of type ${earlier}. ${advice}`);
  }
  shape.type = type;
}

function observe(shape: Shape, value: unknown, place: Place): void {
  if (value === null) shape.hasNull = true;
  if (value === null || value === undefined) return;
  if (place.path.length - 1 > MAX_DEPTH)
    throw errorAt(place, 0, "LIMIT_EXCEEDED", `The value is nested more than ${MAX_DEPTH} deep.`);
  if (!shape.given) observeType(shape, value, place);
  const kind = shape.type?.kind;
  if (kind === "list" && outerType(value)?.kind === "list") {
    for (const element of value as Iterable<unknown>) observeChild(shape, "element", element, place);
  } else if (kind === "map" && (value instanceof Map || isRecord(value))) {
    for (const [key, entry] of value instanceof Map ? value : Object.entries(value)) {
      observeChild(shape, "key", key, place);
      observeChild(shape, "value", entry, place);
    }
  } else if (kind === "struct" && isRecord(value)) {
    for (const [name, member] of Object.entries(value)) observeChild(shape, name, member, place);
  }
}

const VOID: DataType = { kind: "null" };

function fieldsOf(shape: Shape, keepsEmpty: boolean): Field[] {
  return [...shape.children.values()].flatMap(({ name, shape: child }) => {
    const type = typeOf(child, keepsEmpty);
    return type === undefined ? [] : [field(name, type)];
  });
}

function typeOf(shape: Shape, keepsEmpty: boolean): DataType | undefined {
  const fields = fieldsOf(shape, keepsEmpty);
  const [first, second] = fields;
  const empty = keepsEmpty ? VOID : undefined;
  const part = (found: Field | undefined): DataType | undefined => found?.type ?? empty;
  switch (shape.type?.kind) {
    case "struct":
      return first && structOf(fields);
    case "list":
      return part(first) && listOf(part(first)!);
    case "map":
      return part(second) && mapOf(first?.type ?? { kind: "string" }, part(second)!);
    default:
      return shape.type ?? (shape.hasNull ? empty : undefined);
  }
}

/**
 * A schema for some rows: `number` is a double, `bigint` a long, `Date` a timestamp, `Map` a map and an object a
 * struct. Every field is nullable, and one that holds only null or `[]` is left out, or with `keepEmpty` is a `void`.
 * The fields of `known` come first and keep their types, at every depth; only a `void` takes the type of its values.
 * Those of `hints` keep their types too, but are there only if a row names them.
 */
export function inferSchema(
  rows: Iterable<unknown>,
  known?: Schema,
  options: { readonly keepEmpty?: boolean | undefined; readonly hints?: Schema | undefined } = {},
): Schema {
  checkOptions("inferSchema", options, ["keepEmpty", "hints"]);
  const shape = newShape(known && structOf(known.fields));
  shape.hint = options.hints && newShape(structOf(options.hints.fields));
  let row = 0;
  const place: Place = { path: [], rowOf: () => row };
  for (const value of rows) {
    if (!isRecord(value))
      throw errorAt(place, 0, "INVALID_VALUE", `${describeValue(value)} is not a row. Expected an object.`);
    observe(shape, value, place);
    row++;
  }
  return { fields: fieldsOf(shape, options.keepEmpty === true) };
}
