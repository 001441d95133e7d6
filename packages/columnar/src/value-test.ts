// Quick tests of single values, for those who must know before a batch is built whether it will take them.
import { newValues } from "./build.ts";
import { type Check, compiledTest, type ValueTest } from "./compiled-test.ts";
import { scalarWriter } from "./from-scalars.ts";
import { type FromValuesOptions, holdsNothing } from "./from-values.ts";
import { plainMicros } from "./plain-values.ts";
import { findField, interned } from "./schema.ts";
import type { DataType, Field, MapType } from "./types.ts";
import { variantEncoder } from "./variant/encode.ts";

export type { ValueTest };

/** Fewer values are tested sooner than code is compiled for them. */
const MIN_COMPILED_TESTS = 1000;

/** Several times as quick as asking for the prototype. It holds too for an object that inherits from a plain one. */
const isPlain = (value: unknown): value is Record<string, unknown> => (value as object).constructor === Object;

function formOf(type: DataType): Check["form"] {
  if (type.kind === "struct" || type.kind === "list") return type.kind;
  if (type.kind === "timestamp") return type.utc && type.unit === "micro" ? "instant" : "other";
  if (type.kind === "int32" || type.kind === "int64") return "integer";
  return type.kind === "string" ? "text" : type.kind === "float64" ? "double" : "other";
}

function checkOf({ type, nullable }: Pick<Field, "type" | "nullable">, options: FromValuesOptions): Check {
  const fields = type.kind === "struct" ? type.fields : type.kind === "list" ? [type.element] : [];
  return {
    form: formOf(type),
    nullable,
    test: otherTest(type, options),
    children: fields.map((field) => checkOf(field, options)),
    fields,
    names: fields.map(({ name }) => interned(name)),
    positions: new Map(fields.map(({ name }, position) => [name, position])),
    requiredCount: fields.filter((field) => !field.nullable).length,
    ignoresEmpty: options.ignoreEmpty === true,
  };
}

function passes(check: Check, value: unknown): boolean {
  if (value === null || value === undefined) return check.nullable;
  switch (check.form) {
    case "text":
      return typeof value === "string" && value.isWellFormed();
    case "integer":
      return (typeof value === "number" && (value | 0) === value) || check.test(value);
    case "double":
      return typeof value === "number" || check.test(value);
    case "instant":
      return value instanceof Date ? !Number.isNaN(value.getTime()) : check.test(value);
    case "struct":
      return isPlain(value) && membersPass(check, value);
    case "list":
      return Array.isArray(value) && entriesPass(check.children[0]!, value);
    default:
      return check.test(value);
  }
}

function entriesPass(check: Check, entries: readonly unknown[]): boolean {
  for (let at = 0; at < entries.length; at++) if (!passes(check, entries[at])) return false;
  return true;
}

function hasTwin(value: object, name: string): boolean {
  const folded = name.toLowerCase();
  return Object.keys(value).some((other) => other !== name && other.toLowerCase() === folded);
}

function membersPass(check: Check, value: Record<string, unknown>): boolean {
  const { names, children } = check;
  let position = -1;
  let given = 0;
  let seen = 0;
  for (const name in value) {
    const member = value[name];
    if (!Object.hasOwn(value, name)) return false;
    if (member === undefined) continue;
    if (position + 1 < names.length && names[position + 1] === name) position++;
    else {
      const found = check.positions.get(name) ?? findField(check.fields, name);
      if (found < 0 && check.ignoresEmpty && holdsNothing(member)) continue;
      if (found < 0 || (names[found] !== name && hasTwin(value, name))) return false;
      position = found;
    }
    seen++;
    if (member === null) continue;
    const child = children[position]!;
    if (!passes(child, member)) return false;
    if (!child.nullable) given++;
  }
  // A field that it lacks could be one that it inherits.
  return given === check.requiredCount && (seen === names.length || Object.getPrototypeOf(value) === Object.prototype);
}

/** True means that a column of this field takes the value. False means only that it may not. */
export function valueTest(field: Pick<Field, "type" | "nullable">, options: FromValuesOptions = {}): ValueTest {
  const check = checkOf(field, options);
  let tests = 0;
  let quick: ValueTest | undefined;
  return (value) => {
    if (quick) return quick(value);
    if (++tests === MIN_COMPILED_TESTS && check.children.length > 0) quick = compiledTest(check, passes);
    return passes(check, value);
  };
}

function mapTest(type: MapType, options: FromValuesOptions): ValueTest {
  const [keyTest, entryTest] = [valueTest(type.key, options), valueTest(type.value, options)];
  // Keys of other types can differ here and be the same once they are converted.
  if (type.key.type.kind !== "string") return () => false;
  return (value) => {
    if (!(value instanceof Map) && !isPlain(value)) return false;
    for (const [key, entry] of value instanceof Map ? value : Object.entries(value))
      if (!keyTest(key) || !entryTest(entry)) return false;
    return true;
  };
}

function variantTest(): ValueTest {
  const encode = variantEncoder();
  return (value) => {
    try {
      encode(value);
      return true;
    } catch {
      return false;
    }
  };
}

function otherTest(type: DataType, options: FromValuesOptions): ValueTest {
  switch (type.kind) {
    case "null":
    case "string":
    case "struct":
    case "list":
      return () => false;
    case "boolean":
      return (value) => typeof value === "boolean";
    case "binary":
      return (value) => value instanceof Uint8Array;
    case "variant":
      return variantTest();
    case "map":
      return mapTest(type, options);
    default:
  }
  const { write } = scalarWriter(type, newValues(type, 1), options.timeZone);
  if (type.kind === "int64") return (value) => Number.isSafeInteger(value) || write(value, 0);
  if (formOf(type) !== "instant") return (value) => write(value, 0);
  return (value) => (typeof value === "string" && !Number.isNaN(plainMicros(value))) || write(value, 0);
}
