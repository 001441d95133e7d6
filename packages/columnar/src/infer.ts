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
  /** The children again, by each spelling that was met. */
  readonly spelled: Map<string, { readonly shape: Shape; readonly place: Place }>;
}

const MAX_DEPTH = 100;
const VOID: DataType = { kind: "null" };

function newShape(type?: DataType): Shape {
  const names = type?.kind === "list" ? ["element"] : type?.kind === "map" ? ["key", "value"] : [];
  const children = (type && type.kind !== "variant" ? childFields(type) : []).map((child, index) => {
    const name = names[index] ?? child.name;
    return [name.toLowerCase(), { name, shape: newShape(child.type) }] as const;
  });
  return { type, given: type !== undefined && type.kind !== "null", children: new Map(children), spelled: new Map() };
}

type OuterKind = "float64" | "int64" | "string" | "boolean" | "timestamp" | "binary" | "map" | "list" | "struct";

function outerKind(value: unknown): OuterKind | undefined {
  if (typeof value === "string") return "string";
  if (typeof value === "number" || value instanceof JsonNumber) return "float64";
  if (typeof value === "bigint") return "int64";
  if (typeof value === "boolean") return "boolean";
  if (value instanceof Date) return "timestamp";
  if (value instanceof Uint8Array) return "binary";
  if (value instanceof Map) return "map";
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView))) return "list";
  return isRecord(value) ? "struct" : undefined;
}

function outerType(kind: OuterKind): DataType {
  if (kind === "timestamp") return { kind, unit: "micro", utc: true };
  if (kind === "map") return mapOf(VOID, VOID);
  if (kind === "list") return listOf(VOID);
  return kind === "struct" ? structOf([]) : { kind };
}

function observeChild(parent: Shape, name: string, value: unknown, place: Place): void {
  if (value === undefined) return;
  let child = parent.spelled.get(name);
  if (child === undefined) {
    const key = name.toLowerCase();
    const hint = parent.hint?.children.get(key)?.shape;
    if (!parent.children.has(key)) parent.children.set(key, { name, shape: newShape(hint?.type) });
    child = { shape: parent.children.get(key)!.shape, place: fieldPlace(place, name) };
    child.shape.hint = hint;
    parent.spelled.set(name, child);
  }
  observe(child.shape, value, child.place);
}

function observeType(shape: Shape, value: unknown, place: Place): void {
  const kind = outerKind(value);
  if (kind === undefined) throw errorAt(place, 0, "INVALID_VALUE", `No column type holds ${describeValue(value)}.`);
  if (kind === shape.type?.kind) return;
  if (shape.type !== undefined && shape.type.kind !== "null") {
    const earlier = formatType(shape.type).replace(/<.*/, "");
    const mixesNumbers = [shape.type.kind, kind].sort().join() === "float64,int64";
    const advice = mixesNumbers ? "Write all as bigints or all as numbers, or give a schema." : "Give a schema.";
    throw errorAt(place, 0, "SCHEMA_MISMATCH", `${describeValue(value)} follows values of type ${earlier}. ${advice}`);
  }
  shape.type = outerType(kind);
}

function observe(shape: Shape, value: unknown, place: Place): void {
  if (value === null) shape.hasNull = true;
  if (value === null || value === undefined) return;
  if (place.path.length - 1 > MAX_DEPTH)
    throw errorAt(place, 0, "LIMIT_EXCEEDED", `The value is nested more than ${MAX_DEPTH} deep.`);
  if (!shape.given) observeType(shape, value, place);
  const kind = shape.type?.kind;
  if (kind === "list" && outerKind(value) === "list") {
    for (const element of value as Iterable<unknown>) observeChild(shape, "element", element, place);
  } else if (kind === "map" && (value instanceof Map || isRecord(value))) {
    for (const [key, entry] of value instanceof Map ? value : Object.entries(value)) {
      observeChild(shape, "key", key, place);
      observeChild(shape, "value", entry, place);
    }
  } else if (kind === "struct" && isRecord(value)) {
    for (const name of Object.keys(value)) observeChild(shape, name, value[name], place);
  }
}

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

interface InferOptions {
  readonly keepEmpty?: boolean | undefined;
  readonly hints?: Schema | undefined;
}

/** As `inferSchema`, for rows that come with the numbers that errors give them. */
export function schemaOfNumberedRows(
  rows: Iterable<readonly [number, unknown]>,
  known: Schema | undefined,
  options: InferOptions,
): Schema {
  const shape = newShape(known && structOf(known.fields));
  shape.hint = options.hints && newShape(structOf(options.hints.fields));
  let current = 0;
  const place: Place = { path: [], rowOf: () => current };
  for (const [row, value] of rows) {
    current = row;
    if (!isRecord(value))
      throw errorAt(place, 0, "INVALID_VALUE", `${describeValue(value)} is not a row. Expected an object.`);
    observe(shape, value, place);
  }
  return { fields: fieldsOf(shape, options.keepEmpty === true) };
}

function* numbered(rows: Iterable<unknown>): Generator<[number, unknown]> {
  let row = 0;
  for (const value of rows) yield [row++, value];
}

/**
 * A schema for some rows: `number` is a double, `bigint` a long, `Date` a timestamp, `Map` a map and an object a
 * struct. Every field is nullable, and one that holds only null or `[]` is left out, or with `keepEmpty` is a `void`.
 * The fields of `known` come first and keep their types, at every depth; only a `void` takes the type of its values.
 * Those of `hints` keep their types too, but are there only if a row names them.
 */
export function inferSchema(rows: Iterable<unknown>, known?: Schema, options: InferOptions = {}): Schema {
  checkOptions("inferSchema", options, ["keepEmpty", "hints"]);
  return schemaOfNumberedRows(numbered(rows), known, options);
}
