import { VALUE_BYTES, ValueCopier } from "./copy-value.ts";
import { JsonNumber } from "./json-number.ts";
import { isRecord } from "./place.ts";
import { type Allocate, ARRAY, DATE, HELD, MAP, NULL, NUMBER, OBJECT, Slots, UNDEFINED } from "./slots.ts";

const MAX_DEPTH = 16;
/** One value can have any number of parts, and each that is held apart takes room for every row. */
export const MAX_COLUMNS = 1024;
/** Objects with this many names between them, beyond twice the keys of one, are likely maps. */
const SPARE_MEMBERS = 16;
/** Within `for … in`, V8 makes this call free, as it does not `Object.hasOwn`. */
const isOwn = Object.prototype.hasOwnProperty;

/** A value that holds itself, in the place of one like it. */
function endless(like: object): object {
  const value: object = Array.isArray(like) ? [] : {};
  return Object.assign(value, { [Object.keys(like)[0] ?? 0]: value });
}

/** What the columns of some rows share. */
export class Copying extends ValueCopier {
  columnCount = 0;
  readonly allocate: Allocate;

  constructor(allocate: Allocate) {
    super();
    this.allocate = allocate;
  }
}

/** Copies of the values of one column. The parts of objects, arrays and Maps are held as columns in turn. */
export class ValueCopies extends Slots {
  readonly copying: Copying;
  /** At 0 the values are rows, which may have any number of keys, and whose order means nothing. */
  readonly depth: number;
  /** In the order in which they were met. */
  readonly names: string[] = [];
  readonly members: ValueCopies[] = [];
  readonly #places = new Map<string, number>();
  /** That of the first object. Those of another class are copied whole. */
  prototype: object | null | undefined;
  maker: unknown;
  hasManyNames = false;
  /** The elements of arrays; or the values of Maps, and then their keys. */
  readonly entries: ValueCopies[] = [];
  entryCount = 0;

  constructor(copying: Copying, expectedRows: number, depth: number) {
    super(expectedRows, copying.allocate);
    this.copying = copying;
    this.depth = depth;
    copying.columnCount++;
  }

  /** An empty column with the same parts, so that the code compiled for this one serves it too. */
  alike(copying: Copying, expectedRows: number): ValueCopies {
    const next = new ValueCopies(copying, expectedRows, this.depth);
    next.hasManyNames = this.hasManyNames;
    if (!this.hasManyNames)
      for (const [at, name] of this.names.entries())
        next.#addMember(name, this.members[at]!.alike(copying, expectedRows));
    const expectedEntries = this.entryCount + (this.entryCount >>> 3);
    for (const part of this.entries) next.entries.push(part.alike(copying, expectedEntries));
    return next;
  }

  /** Rows are set in rising order. */
  set(row: number, value: unknown): void {
    this.copying.bytes += typeof value === "string" ? VALUE_BYTES + value.length : VALUE_BYTES;
    if (typeof value === "number") this.setNumber(row, NUMBER, value);
    else if (value === undefined || value === null) this.setTag(row, value === null ? NULL : UNDEFINED);
    else if (typeof value !== "object" || this.copying.hasMetCycle) this.hold(row, HELD, value);
    else if (value instanceof Date) this.setNumber(row, DATE, value.getTime());
    else if (this.depth === MAX_DEPTH || !this.#takeApart(row, value)) this.setWhole(row, value);
  }

  setWhole(row: number, value: object): void {
    const copy = this.copying.copy(value);
    // The caller could yet undo its own cycle, and the rows would then be stored as they never were.
    this.hold(row, HELD, this.copying.hasMetCycle ? endless(value) : copy);
  }

  /** The place of a key of `owner` among the members, or -1 if there may be no more of them. */
  placeOf(name: string, owner: object): number {
    const place = this.#places.get(name);
    if (place !== undefined) return place;
    this.hasManyNames ||=
      this.depth > 0 &&
      (this.copying.columnCount >= MAX_COLUMNS || this.names.length >= SPARE_MEMBERS + 2 * Object.keys(owner).length);
    if (this.hasManyNames) return -1;
    // Rows that each bring new names must not set aside room without end.
    this.copying.bytes += this.expectedRows;
    return this.#addMember(name, this.#part());
  }

  /** Ends an object whose members are set. Where it stands for a map, the order of its keys counts. */
  endObject(row: number, value: object, isInOrder: boolean): void {
    if (isInOrder || this.depth === 0) this.setTag(row, OBJECT);
    else this.hold(row, OBJECT, Object.keys(value));
  }

  #part(): ValueCopies {
    return new ValueCopies(this.copying, this.expectedRows, this.depth + 1);
  }

  #addMember(name: string, copies: ValueCopies): number {
    this.#places.set(name, this.names.length);
    this.members.push(copies);
    return this.names.push(name) - 1;
  }

  #takeApart(row: number, value: object): boolean {
    const isArray = Array.isArray(value);
    if (!isArray && !(value instanceof Map)) return this.#takeMembers(row, value as Record<string, unknown>);
    const { entries } = this;
    const partCount = isArray ? 1 : 2;
    if (entries.length === 0 && this.copying.columnCount < MAX_COLUMNS)
      while (entries.length < partCount) entries.push(this.#part());
    if (entries.length !== partCount) return false;
    if (isArray) for (let at = 0; at < value.length; at++) entries[0]!.set(this.entryCount++, value[at]);
    else value.forEach(this.#addEntry, this);
    this.setNumber(row, isArray ? ARRAY : MAP, this.entryCount);
    return true;
  }

  #addEntry(value: unknown, key: unknown): void {
    this.entries[1]!.set(this.entryCount, key);
    this.entries[0]!.set(this.entryCount++, value);
  }

  #takeMembers(row: number, value: Record<string, unknown>): boolean {
    const prototype: object | null = Object.getPrototypeOf(value);
    if (this.prototype === undefined && isRecord(value) && !(value instanceof JsonNumber)) {
      this.prototype = prototype;
      this.maker = prototype?.constructor;
    }
    if (prototype !== this.prototype || this.hasManyNames) return false;
    const { names, members } = this;
    let next = 0;
    let isInOrder = true;
    for (const name in value) {
      if (!isOwn.call(value, name)) continue;
      const place = next < names.length && names[next] === name ? next : this.placeOf(name, value);
      if (place < 0) return false;
      members[place]!.set(row, value[name]);
      isInOrder &&= place >= next;
      next = place + 1;
    }
    this.endObject(row, value, isInOrder);
    return true;
  }
}
