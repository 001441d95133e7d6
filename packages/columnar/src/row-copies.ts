import type { Batch } from "./column.ts";
import { ValueCopier } from "./copy-value.ts";
import { batchFromCopies, byField } from "./from-copies.ts";
import { batchFromRows, type FromValuesOptions } from "./from-values.ts";
import type { Schema } from "./types.ts";
import { ValueCopies } from "./value-copies.ts";

/** Fewer rows are copied sooner than code is compiled for them. Where more are expected, a few show their shape. */
const [MIN_COMPILED_ROWS, SAMPLE_ROWS] = [1000, 50];

/** Copies of rows. Plain objects are kept by column, which spares making an object for each and taking it apart again. */
export class RowCopies {
  length = 0;
  readonly #copier = new ValueCopier();
  readonly #names: string[] = [];
  readonly #places = new Map<string, number>();
  readonly #columns: ValueCopies[] = [];
  /** Whatever is no plain object, by row. */
  readonly #others = new Map<number, unknown>();
  readonly #expectedRows: number;
  /** `for … in` would also list what a program has added to every object. */
  readonly #plainPrototype = Object.keys(Object.prototype).length === 0 ? Object.prototype : undefined;
  #rows: unknown[] | undefined;

  constructor(expectedRows = 1) {
    this.#expectedRows = Math.max(1, expectedRows);
  }

  /** About how much memory the rows take as columns. */
  get bytes(): number {
    return this.#copier.bytes;
  }

  add(row: unknown): void {
    const at = this.length++;
    this.#rows = undefined;
    if (typeof row !== "object" || row === null || Object.getPrototypeOf(row) !== this.#plainPrototype) {
      this.#others.set(at, this.#copier.copy(row));
      return;
    }
    const names = this.#names;
    const columns = this.#columns;
    let place = 0;
    for (const name in row) {
      if (names[place] !== name) place = this.#placeOf(name);
      columns[place++]!.set(at, (row as Record<string, unknown>)[name]);
    }
    if (at === (this.#expectedRows < MIN_COMPILED_ROWS ? MIN_COMPILED_ROWS : SAMPLE_ROWS))
      for (const column of columns) column.specialize();
  }

  /** The rows as objects. A name that a row lacked is undefined in it. */
  toArray(): readonly unknown[] {
    if (this.#rows) return this.#rows;
    const [names, columns] = [this.#names, this.#columns.map((column) => column.toArray(this.length))];
    const template: Record<string, unknown> = Object.fromEntries(names.map((name) => [name, undefined]));
    this.#rows = Array.from({ length: this.length }, (_, at) => {
      if (this.#others.has(at)) return this.#others.get(at);
      const row = { ...template };
      for (let place = 0; place < names.length; place++) row[names[place]!] = columns[place]![at];
      return row;
    });
    return this.#rows;
  }

  /** As `batchFromRows`. */
  toBatch(schema: Schema, options: FromValuesOptions = {}): Batch {
    const members = byField(new Map(this.#names.map((name, at) => [name, this.#columns[at]!])), schema.fields);
    if (this.#others.size > 0 || members === undefined) return batchFromRows(this.toArray(), schema, options);
    return batchFromCopies(members, this.length, schema, options);
  }

  #placeOf(name: string): number {
    if (!this.#places.has(name)) {
      this.#places.set(name, this.#names.push(name) - 1);
      this.#columns.push(new ValueCopies(this.#copier, this.#expectedRows));
      // Rows that each bring new names must not set aside room without end.
      this.#copier.bytes += this.#expectedRows;
    }
    return this.#places.get(name)!;
  }
}
