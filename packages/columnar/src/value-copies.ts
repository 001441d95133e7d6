import { VALUE_BYTES, type ValueCopier } from "./copy-value.ts";

/** Stand in a slot for a value whose parts are held apart. */
const [OBJECT, ARRAY, MAP, DATE] = [Symbol("object"), Symbol("array"), Symbol("map"), Symbol("date")];
const MAX_DEPTH = 16;
/** An object with more keys is likely a map, whose neighbours have others. */
const MAX_MEMBERS = 256;

/** Copies of the values of one column. Arrays, Maps, and objects shaped like the first, are held as columns in turn. */
export class ValueCopies {
  /** A row that was never set is undefined, or lies past the end. */
  readonly slots: unknown[];
  readonly #copier: ValueCopier;
  readonly #depth: number;
  #names: string[] | undefined;
  #members: ValueCopies[] = [];
  /** The elements of arrays; or the values of Maps, and then their keys. */
  readonly #entries: ValueCopies[] = [];
  /** For each array and Map in turn, where its entries end. */
  readonly #ends: number[] = [];
  #listKind: symbol | undefined;
  /** Of each Date in turn. Making a Date costs more than all else that is done with it. */
  readonly #times: number[] = [];

  constructor(copier: ValueCopier, expectedRows = 0, depth = 0) {
    this.slots = new Array(expectedRows).fill(undefined);
    this.#copier = copier;
    this.#depth = depth;
  }

  /** Rows are set in rising order. */
  set(row: number, value: unknown): void {
    this.#copier.bytes += typeof value === "string" ? VALUE_BYTES + value.length : VALUE_BYTES;
    this.slots[row] = typeof value === "object" && value !== null ? this.#takeApart(row, value) : value;
  }

  /** The first `length` values, whole. */
  toArray(length: number): unknown[] {
    this.slots.length = length;
    if (this.#names === undefined && this.#listKind === undefined && this.#times.length === 0) return this.slots;
    const members = this.#members.map((member) => member.toArray(length));
    const [values, keys] = this.#entries.map((entries) => entries.toArray(this.#entryCount));
    let [list, date] = [0, 0];
    return Array.from(this.slots, (slot, row) => {
      if (slot === OBJECT) return Object.fromEntries(this.#names!.map((name, at) => [name, members[at]![row]]));
      if (slot === DATE) return new Date(this.#times[date++]!);
      if (slot !== ARRAY && slot !== MAP) return slot;
      const start = this.#ends[list - 1] ?? 0;
      const own = values!.slice(start, this.#ends[list++]);
      return slot === ARRAY ? own : new Map(own.map((value, at) => [keys![start + at], value]));
    });
  }

  /** Each key with its values, if every value is null or an object that was taken apart. */
  members(): Map<string, ValueCopies> | undefined {
    const names = this.#holdsOnly(OBJECT) ? this.#names : undefined;
    return names && new Map(names.map((name, at) => [name, this.#members[at]!]));
  }

  /** The offsets and the entries, if every value is null or of that kind, and was taken apart. */
  entries(kind: "list" | "map", length: number): { offsets: Int32Array; parts: ValueCopies[] } | undefined {
    if (this.#listKind !== (kind === "list" ? ARRAY : MAP) || !this.#holdsOnly(this.#listKind)) return undefined;
    const offsets = new Int32Array(length + 1);
    for (let row = 0, list = 0; row < length; row++)
      offsets[row + 1] = this.slots[row] === this.#listKind ? this.#ends[list++]! : offsets[row]!;
    return { offsets, parts: this.#entries.toReversed() };
  }

  /** The epoch milliseconds of the values that are not null, if each of those is a Date. */
  times(): readonly number[] | undefined {
    return this.#times.length > 0 && this.#holdsOnly(DATE) ? this.#times : undefined;
  }

  get #entryCount(): number {
    return this.#ends[this.#ends.length - 1] ?? 0;
  }

  #holdsOnly(kind: symbol): boolean {
    return this.slots.every((slot) => slot === kind || slot === null || slot === undefined);
  }

  #child(expectedRows: number): ValueCopies {
    return new ValueCopies(this.#copier, expectedRows, this.#depth + 1);
  }

  #takeApart(row: number, value: object): unknown {
    if (this.#copier.hasMetCycle) return value;
    if (value instanceof Date) {
      this.#times.push(value.getTime());
      return DATE;
    }
    const prototype: unknown =
      this.#depth < MAX_DEPTH && (Array.isArray(value) ? Array.prototype : Object.getPrototypeOf(value));
    if (prototype === Object.prototype && this.#isShapedAlike(value)) {
      let at = 0;
      for (const name in value) this.#members[at++]!.set(row, (value as Record<string, unknown>)[name]);
      return OBJECT;
    }
    const kind = prototype === Array.prototype ? ARRAY : prototype === Map.prototype ? MAP : undefined;
    if (kind === undefined || kind !== (this.#listKind ?? kind)) return this.#copier.copy(value);
    if (this.#listKind === undefined) this.#entries.push(this.#child(0), ...(kind === MAP ? [this.#child(0)] : []));
    this.#listKind = kind;
    const values = this.#entries[0]!;
    let end = this.#entryCount;
    if (Array.isArray(value)) for (let at = 0; at < value.length; at++) values.set(end++, value[at]);
    else {
      for (const [key, entry] of value as Map<unknown, unknown>) {
        this.#entries[1]!.slots[end] = this.#copier.copy(key);
        values.set(end++, entry);
      }
    }
    this.#ends.push(end);
    return kind;
  }

  #isShapedAlike(value: object): boolean {
    if (this.#names === undefined) {
      const names = Object.keys(value);
      if (names.length > MAX_MEMBERS) return false;
      this.#names = names;
      this.#members = names.map(() => this.#child(this.#depth === 0 ? this.slots.length : 0));
    }
    let at = 0;
    for (const name in value) if (this.#names[at++] !== name) return false;
    return at === this.#names.length;
  }
}
