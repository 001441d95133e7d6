// Quick tests of single values, for those who must know before a batch is built whether it will take them.
import { newValues } from "./build.ts";
import { scalarWriter } from "./from-scalars.ts";
import { type FromValuesOptions, holdsNothing } from "./from-values.ts";
import { plainMicros } from "./plain-values.ts";
import { findField } from "./schema.ts";
import type { DataType, Field, MapType } from "./types.ts";
import { encodeVariant } from "./variant/index.ts";

export type ValueTest = (value: unknown) => boolean;

/** Several times as quick as asking for the prototype. It is wrong only for an object that inherits from a plain one. */
const isPlain = (value: unknown): value is Record<string, unknown> => (value as object).constructor === Object;

function fieldTest({ type, nullable }: Field, options: FromValuesOptions): ValueTest {
  const test = valueTest(type, options);
  return (value) => (value === null || value === undefined ? nullable : test(value));
}

function structTest(fields: readonly Field[], options: FromValuesOptions): ValueTest {
  const tests = fields.map(({ type }) => valueTest(type, options));
  const required = fields.map(({ nullable }) => Number(!nullable));
  const requiredCount = required.reduce((sum, one) => sum + one, 0);
  // As keys they are interned, and so compare at once.
  const names = fields.map(({ name }) => Object.keys({ [name]: 0 })[0]!);
  const positions = new Map(names.map((name, position) => [name, position]));
  return (value) => {
    if (!isPlain(value)) return false;
    let [position, given] = [-1, 0];
    for (const name in value) {
      const member = value[name];
      if (member === undefined) continue;
      const found = names[position + 1] === name ? position + 1 : (positions.get(name) ?? findField(fields, name));
      if (found < 0) {
        if (options.ignoreEmpty && holdsNothing(member)) continue;
        return false;
      }
      position = found;
      if (names[found] !== name && Object.hasOwn(value, names[found]!)) return false;
      if (member === null) continue;
      if (!tests[found]!(member)) return false;
      given += required[found]!;
    }
    return given === requiredCount;
  };
}

function listTest(element: Field, options: FromValuesOptions): ValueTest {
  const test = fieldTest(element, options);
  return (value) => {
    if (!Array.isArray(value)) return false;
    for (const entry of value) if (!test(entry)) return false;
    return true;
  };
}

function mapTest(type: MapType, options: FromValuesOptions): ValueTest {
  const [keyTest, entryTest] = [fieldTest(type.key, options), fieldTest(type.value, options)];
  // Keys of other types can differ here and be the same once they are converted.
  if (type.key.type.kind !== "string") return () => false;
  return (value) => {
    if (!(value instanceof Map) && !isPlain(value)) return false;
    for (const [key, entry] of value instanceof Map ? value : Object.entries(value))
      if (!keyTest(key) || !entryTest(entry)) return false;
    return true;
  };
}

function isVariant(value: unknown): boolean {
  try {
    encodeVariant(value);
    return true;
  } catch {
    return false;
  }
}

/** True means that a column of this type takes the value, which must not be null, unless it inherits fields. False means only that it may not. */
export function valueTest(type: DataType, options: FromValuesOptions = {}): ValueTest {
  switch (type.kind) {
    case "null":
      return () => false;
    case "boolean":
      return (value) => typeof value === "boolean";
    case "string":
      return (value) => typeof value === "string" && value.isWellFormed();
    case "binary":
      return (value) => value instanceof Uint8Array;
    case "variant":
      return isVariant;
    case "struct":
      return structTest(type.fields, options);
    case "list":
      return listTest(type.element, options);
    case "map":
      return mapTest(type, options);
    default:
  }
  const { write } = scalarWriter(type, newValues(type, 1), options.timeZone);
  if (type.kind === "float64") return (value) => typeof value === "number" || write(value, 0);
  if (type.kind === "int64") return (value) => Number.isSafeInteger(value) || write(value, 0);
  if (type.kind !== "timestamp" || !type.utc || type.unit !== "micro") return (value) => write(value, 0);
  return (value) =>
    (value instanceof Date
      ? !Number.isNaN(value.getTime())
      : typeof value === "string" && !Number.isNaN(plainMicros(value))) || write(value, 0);
}
