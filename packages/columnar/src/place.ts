import { type ErrorCode, VarveError } from "@varve/base";
import { JsonNumber } from "./json-number.ts";
import { formatPath } from "./schema.ts";
import type { ColumnPath } from "./types.ts";

/** Where a nested column lies in the caller's data, so that an error can name the column and the row. */
export interface Place {
  readonly path: ColumnPath;
  rowOf(index: number): number;
}

export function topPlace(path: ColumnPath, firstRow = 0): Place {
  return { path, rowOf: (index) => firstRow + index };
}

export function fieldPlace(place: Place, name: string): Place {
  return { path: [...place.path, name], rowOf: place.rowOf };
}

/** The place of the child of a list, sliced to begin at the list's first offset. */
export function entryPlace(place: Place, offsets: Int32Array): Place {
  const rowOf = (index: number): number => place.rowOf(offsets.findLastIndex((start) => start - offsets[0]! <= index));
  return { path: place.path, rowOf };
}

export function errorAt(place: Place, index: number, code: ErrorCode, reason: string, facts: object = {}): VarveError {
  const column = formatPath(place.path);
  const row = place.rowOf(index);
  return new VarveError(code, `${column ? `Column ${column}, row` : "Row"} ${row}: ${reason}`, {
    column,
    row,
    reason,
    ...facts,
  });
}

/** A short, readable form of any value, for a message. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value);
  if (Array.isArray(value)) return "an array";
  if (value instanceof Date && Number.isNaN(value.getTime())) return "an invalid Date";
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null || value instanceof JsonNumber) return String(value);
  const name: unknown = Object.getPrototypeOf(value)?.constructor?.name;
  return typeof name === "string" && name !== "Object" ? `a ${name}` : "an object";
}

/** An object of properties, of any class, as opposed to an array, a Map, a Date and the like. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}
