import { type ColumnPath, decodeUtf8, encodeUtf8 } from "@varve/columnar";
import { bytesEqual } from "../columns.ts";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN = 0x7b;
const CLOSE = 0x7d;

/** The values that a scan looks for. */
export const RECORDS = 0;
export const TIGHT = 1;
export const MIN = 2;
export const MAX = 3;
export const NULLS = 4;

interface Key {
  readonly name: string;
  readonly bytes: Uint8Array;
  /** Where the value goes, unless the search goes on among `members`. */
  readonly slot: number;
  readonly members: readonly Key[] | undefined;
}

function keyFor([name = "", ...rest]: ColumnPath, slot: number): Key {
  return { name, bytes: encodeUtf8(name), slot, members: rest.length === 0 ? undefined : [keyFor(rest, slot)] };
}

/** Decodes a JSON string, quotes included. */
export function unquote(data: Uint8Array, start: number, end: number): string | undefined {
  try {
    return String(JSON.parse(decodeUtf8(data, start, end)));
  } catch {
    return undefined;
  }
}

/** Finds one column's statistics in the bytes of `stats` JSON, stepping over all else and allocating nothing. */
export class StatsScanner {
  /** V8 discards the code compiled for a class at any full collection that finds no instance of it. */
  static readonly specimen: StatsScanner = new StatsScanner(new Uint8Array(0), undefined);
  /** After a scan, where each value's JSON starts, or -1. */
  readonly starts = new Int32Array(5);
  readonly ends = new Int32Array(5);
  readonly #data: Uint8Array;
  readonly #keys: readonly Key[];
  #end = 0;
  #escaped = false;

  constructor(data: Uint8Array, path: ColumnPath | undefined) {
    this.#data = data;
    const columnKeys = path
      ? [
          keyFor(["minValues", ...path], MIN),
          keyFor(["maxValues", ...path], MAX),
          keyFor(["nullCount", ...path], NULLS),
        ]
      : [];
    this.#keys = [keyFor(["numRecords"], RECORDS), ...columnKeys, keyFor(["tightBounds"], TIGHT)];
  }

  /** False if the text is not a whole JSON object, and so proves nothing. */
  scan(start: number, end: number): boolean {
    for (let slot = 0; slot < 5; slot++) this.starts[slot] = -1;
    this.#end = end;
    const at = this.#skipSpace(start);
    return at < end && this.#data[at] === OPEN && this.#object(at, this.#keys) >= 0;
  }

  // Each method below takes the position where something starts, and returns the one after it, or -1.

  #skipSpace(from: number): number {
    let at = from;
    while (at < this.#end && this.#data[at]! <= 0x20) at++;
    return at;
  }

  #string(from: number): number {
    const data = this.#data;
    const end = this.#end;
    for (let at = from + 1; at < end; at++) {
      const byte = data[at];
      if (byte === QUOTE) return at + 1;
      if (byte === BACKSLASH) {
        this.#escaped = true;
        at++;
      }
    }
    return -1;
  }

  #value(from: number): number {
    const data = this.#data;
    const end = this.#end;
    if (data[from] === QUOTE) return this.#string(from);
    let depth = 0;
    for (let at = from; at < end; at++) {
      const byte = data[at]!;
      if (byte === QUOTE) {
        at = this.#string(at) - 1;
        if (at < 0) return -1;
      } else if ((byte | 0x20) === OPEN) {
        // Setting that bit turns a bracket into a brace.
        depth++;
      } else if ((byte | 0x20) === CLOSE) {
        if (depth === 0) return at;
        if (--depth === 0) return at + 1;
      } else if (depth === 0 && (byte === COMMA || byte <= 0x20)) return at;
    }
    return -1;
  }

  #object(from: number, keys: readonly Key[]): number {
    const data = this.#data;
    let at = this.#skipSpace(from + 1);
    if (at < this.#end && data[at] === CLOSE) return at + 1;
    while (at < this.#end && data[at] === QUOTE) {
      this.#escaped = false;
      const keyEnd = this.#string(at);
      if (keyEnd < 0) return -1;
      const name = this.#escaped ? unquote(data, at, keyEnd) : undefined;
      let key: Key | undefined;
      for (let index = 0; index < keys.length && key === undefined; index++) {
        const candidate = keys[index]!;
        if (name === undefined ? bytesEqual(data, at + 1, keyEnd - 1, candidate.bytes) : name === candidate.name)
          key = candidate;
      }
      at = this.#skipSpace(keyEnd);
      if (data[at] !== COLON) return -1;
      const start = this.#skipSpace(at + 1);
      at = key?.members !== undefined && data[start] === OPEN ? this.#object(start, key.members) : this.#value(start);
      if (at <= start) return -1;
      if (key !== undefined && key.members === undefined) {
        this.starts[key.slot] = start;
        this.ends[key.slot] = at;
      }
      at = this.#skipSpace(at);
      if (at >= this.#end) return -1;
      if (data[at] === CLOSE) return at + 1;
      if (data[at] !== COMMA) return -1;
      at = this.#skipSpace(at + 1);
    }
    return -1;
  }
}

/** A plain integer of at most 15 digits, or NaN. */
export function smallInteger(data: Uint8Array, start: number, end: number): number {
  if (start < 0) return Number.NaN;
  const first = data[start] === 0x2d ? start + 1 : start;
  if (first >= end || end - first > 15) return Number.NaN;
  let value = 0;
  for (let at = first; at < end; at++) {
    const digit = data[at]! - 0x30;
    if (digit < 0 || digit > 9) return Number.NaN;
    value = value * 10 + digit;
  }
  return first === start ? value : -value;
}
