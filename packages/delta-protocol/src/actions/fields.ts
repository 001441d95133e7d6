import type { VarveError } from "@varve/base";
import { isRecord, JsonNumber } from "@varve/columnar";
import { corruptLog } from "../errors.ts";

/** Checked readers for the fields of an action, whether they come from JSON or from a Parquet reader's rows. */
export type Reader<T> = (value: unknown, name: string) => T;
export type Fields = Readonly<Record<string, unknown>>;

function wrong(value: unknown, name: string, expected: string): VarveError {
  const problem = value === undefined || value === null ? "is missing" : `is not ${expected}`;
  return corruptLog(`${name} ${problem}`, { field: name });
}

export function optional<T>(read: Reader<T>, value: unknown, name: string): T | undefined {
  return value === undefined || value === null ? undefined : read(value, name);
}

export function record(value: unknown, name: string): Fields {
  if (!isRecord(value)) throw wrong(value, name, "an object");
  return value;
}

export function text(value: unknown, name: string): string {
  if (typeof value !== "string") throw wrong(value, name, "a string");
  return value;
}

export function flag(value: unknown, name: string): boolean {
  if (typeof value !== "boolean") throw wrong(value, name, "true or false");
  return value;
}

export function integer(value: unknown, name: string): number {
  const number = typeof value === "bigint" ? Number(value) : value instanceof JsonNumber ? Number(value.text) : value;
  if (typeof number !== "number" || !Number.isSafeInteger(number)) throw wrong(value, name, "an integer below 2^53");
  return number;
}

export function byteCount(value: unknown, name: string): number {
  const count = integer(value, name);
  if (count < 0) throw wrong(value, name, "a number of bytes");
  return count;
}

export function long(value: unknown, name: string): bigint {
  if (typeof value !== "bigint") return BigInt(integer(value, name));
  if (BigInt.asIntN(64, value) !== value) throw wrong(value, name, "a 64-bit integer");
  return value;
}

export function list(value: unknown, name: string): readonly unknown[] {
  if (!Array.isArray(value)) throw wrong(value, name, "an array");
  return value;
}

export function texts(value: unknown, name: string): string[] {
  return list(value, name).map((item) => text(item, name));
}

/** Takes a Map, an object, or an array of pairs. Some writers log numbers and booleans unquoted. */
export function textMap(value: unknown, name: string): Map<string, string | null> {
  const map = new Map<string, string | null>();
  const pairs = value instanceof Map || Array.isArray(value) ? value : Object.entries(record(value, name));
  for (const pair of pairs) {
    const [key, item]: unknown[] = Array.isArray(pair) ? pair : [record(pair, name).key, record(pair, name).value];
    map.set(text(key, name), item === null || item === undefined ? null : scalarText(item, name));
  }
  return map;
}

function scalarText(value: unknown, name: string): string {
  if (typeof value === "number" || typeof value === "bigint" || typeof value === "boolean") return String(value);
  return value instanceof JsonNumber ? value.text : text(value, name);
}

/** A map of settings, in which null means unset. */
export function settings(value: unknown, name: string): Map<string, string> {
  const map = new Map<string, string>();
  for (const [key, item] of optional(textMap, value, name) ?? []) if (item !== null) map.set(key, item);
  return map;
}
