import { ARRAY, type Copies, compiledCopy, DATE, MAP, OBJECT, type SetValue } from "./compiled-copy.ts";
import { VALUE_BYTES, type ValueCopier } from "./copy-value.ts";

const MAX_DEPTH = 16;
/** An object with more keys is likely a map, whose neighbours have others. */
const MAX_MEMBERS = 256;
/** Within `for … in`, V8 makes this call free, as it does not `Object.hasOwn`. */
const isOwn = Object.prototype.hasOwnProperty;

let blank: unknown[] = [undefined];

/** A slice is a copy of memory, where `fill` goes a slot at a time. Both give the kind of array that holds any value. */
function emptySlots(count: number): unknown[] {
  while (blank.length < count) blank = blank.concat(blank);
  return blank.slice(0, count);
}

/** Copies of the values of one column. Arrays, Maps, and objects shaped like the first, are held as columns in turn. */
export class ValueCopies implements Copies {
  /** A row that was never set is undefined, or lies past the end. */
  readonly slots: unknown[];
  /** How many of them are not null. */
  present = 0;
  readonly #copier: ValueCopier;
  readonly #depth: number;
  /** How many columns there would be at its depth, were all its ancestors as wide as its own. */
  readonly #breadth: number;
  names: string[] | undefined;
  memberCopies: ValueCopies[] = [];
  objectCount = 0;
  /** The elements of arrays; or the values of Maps, and then their keys. */
  readonly entryCopies: ValueCopies[] = [];
  /** For each array and Map in turn, where its entries end. */
  readonly ends: number[] = [];
  listKind: symbol | undefined;
  entryCount = 0;
  /** Of each Date in turn. Making a Date costs more than all else that is done with it. */
  readonly dateTimes: number[] = [];
  #quickSet: SetValue | undefined;

  constructor(copier: ValueCopier, expectedRows = 0, depth = 0, breadth = 1) {
    this.slots = emptySlots(expectedRows);
    this.#copier = copier;
    this.#depth = depth;
    this.#breadth = breadth;
  }

  /** Rows are set in rising order. */
  set(row: number, value: unknown): void {
    if (this.#quickSet === undefined || typeof value !== "object") this.setAny(row, value);
    else this.#quickSet(row, value);
  }

  /** Goes on by code for the shape that the values have had so far, if they have parts. */
  specialize(): void {
    if (this.names !== undefined || this.listKind !== undefined) this.#quickSet = compiledCopy(this, this.#copier);
  }

  setAny(row: number, value: unknown): void {
    this.#copier.bytes += typeof value === "string" ? VALUE_BYTES + value.length : VALUE_BYTES;
    if (value !== null && value !== undefined) this.present++;
    this.slots[row] = typeof value === "object" && value !== null ? this.#takeApart(row, value) : value;
  }

  /** The first `length` values, whole. */
  toArray(length: number): unknown[] {
    this.slots.length = length;
    if (this.names === undefined && this.listKind === undefined && this.dateTimes.length === 0) return this.slots;
    const members = this.memberCopies.map((member) => member.toArray(length));
    const [values, keys] = this.entryCopies.map((entries) => entries.toArray(this.entryCount));
    let [list, date] = [0, 0];
    return Array.from(this.slots, (slot, row) => {
      if (slot === OBJECT) return Object.fromEntries(this.names!.map((name, at) => [name, members[at]![row]]));
      if (slot === DATE) return new Date(this.dateTimes[date++]!);
      if (slot !== ARRAY && slot !== MAP) return slot;
      const start = this.ends[list - 1] ?? 0;
      const own = values!.slice(start, this.ends[list++]);
      return slot === ARRAY ? own : new Map(own.map((value, at) => [keys![start + at], value]));
    });
  }

  /** Each key with its values, if every value is null or an object that was taken apart. */
  members(): Map<string, ValueCopies> | undefined {
    const names = this.objectCount === this.present ? this.names : undefined;
    return names && new Map(names.map((name, at) => [name, this.memberCopies[at]!]));
  }

  /** The offsets and the entries, if every value is null or of that kind, and was taken apart. */
  entries(kind: "list" | "map", length: number): { offsets: Int32Array; parts: ValueCopies[] } | undefined {
    if (this.listKind !== (kind === "list" ? ARRAY : MAP) || this.ends.length < this.present) return undefined;
    const offsets = new Int32Array(length + 1);
    for (let row = 0, list = 0; row < length; row++)
      offsets[row + 1] = this.slots[row] === this.listKind ? this.ends[list++]! : offsets[row]!;
    return { offsets, parts: this.entryCopies.toReversed() };
  }

  /** The epoch milliseconds of the values that are not null, if each of those is a Date. */
  times(): readonly number[] | undefined {
    return this.dateTimes.length > 0 && this.dateTimes.length === this.present ? this.dateTimes : undefined;
  }

  /** One value can have any number of parts, so only so many get room for every row. */
  #child(siblings: number): ValueCopies {
    const breadth = this.#breadth * siblings;
    return new ValueCopies(this.#copier, breadth <= MAX_MEMBERS ? this.slots.length : 0, this.#depth + 1, breadth);
  }

  #takeApart(row: number, value: object): unknown {
    const copier = this.#copier;
    if (copier.hasMetCycle) return value;
    // The constructor is several times as quick to ask for as the prototype.
    const made = this.#depth < MAX_DEPTH && value.constructor;
    if (made === Object && this.#isShapedAlike(value)) {
      const members = this.memberCopies;
      let at = 0;
      for (const name in value) members[at++]!.setAny(row, (value as Record<string, unknown>)[name]);
      this.objectCount++;
      return OBJECT;
    }
    if (made && Array.isArray(value) && this.#isListOf(ARRAY)) {
      const values = this.entryCopies[0]!;
      for (let at = 0; at < value.length; at++) values.setAny(this.entryCount++, value[at]);
      this.ends.push(this.entryCount);
      return ARRAY;
    }
    if (made === Map && value instanceof Map && this.#isListOf(MAP)) {
      value.forEach(this.#addEntry, this);
      this.ends.push(this.entryCount);
      return MAP;
    }
    if (!(value instanceof Date)) return copier.copy(value);
    this.dateTimes.push(value.getTime());
    return DATE;
  }

  #addEntry(value: unknown, key: unknown): void {
    this.entryCopies[1]!.setAny(this.entryCount, key);
    this.entryCopies[0]!.setAny(this.entryCount++, value);
  }

  #isListOf(kind: symbol): boolean {
    if (this.listKind === undefined) {
      this.listKind = kind;
      this.entryCopies.push(...(kind === MAP ? [this.#child(2), this.#child(2)] : [this.#child(1)]));
    }
    return this.listKind === kind;
  }

  #isShapedAlike(value: object): boolean {
    if (this.names === undefined) {
      const names = Object.keys(value);
      if (names.length > MAX_MEMBERS || Object.getPrototypeOf(value) !== Object.prototype) return false;
      this.names = names;
      this.memberCopies = names.map(() => this.#child(names.length));
    }
    const names = this.names;
    let at = 0;
    for (const name in value) if (names[at++] !== name || !isOwn.call(value, name)) return false;
    return at === names.length;
  }
}
