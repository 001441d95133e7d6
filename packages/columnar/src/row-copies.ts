import type { Batch, Bitmap } from "./column.ts";
import { compiledCopy, type SetValue } from "./compiled-copy.ts";
import { batchFromCopies } from "./from-copies.ts";
import type { FromValuesOptions } from "./from-values.ts";
import { schemaOfNumberedRows } from "./infer.ts";
import { isRecord } from "./place.ts";
import { restorer, restoreValues } from "./restore-copies.ts";
import { type Allocate, newZeros } from "./slots.ts";
import { rowsGiving, tellingRows } from "./survey-copies.ts";
import type { Schema } from "./types.ts";
import { Copying, MAX_COLUMNS, ValueCopies } from "./value-copies.ts";

/** Fewer rows are copied sooner than code is compiled for them. Where more are expected, a few show their shape. */
const [MIN_COMPILED_ROWS, SAMPLE_ROWS] = [1000, 50];

/** Copies of rows. They are kept by column, which spares making an object for each and taking it apart again. */
export class RowCopies {
  length = 0;
  #copies: ValueCopies;
  #compilesAt: number;
  #quickSet: SetValue | undefined;
  #rows: unknown[] | undefined;

  constructor(expectedRows = 1, allocate: Allocate = newZeros) {
    this.#copies = new ValueCopies(new Copying(allocate), expectedRows, 0);
    this.#compilesAt = expectedRows < MIN_COMPILED_ROWS ? MIN_COMPILED_ROWS : SAMPLE_ROWS;
  }

  /** As `inferSchema`, for the rows of all of `parts`. Errors count rows from `firstRow`. */
  static inferSchema(
    parts: readonly RowCopies[],
    known?: Schema,
    { hints, firstRow = 0 }: { readonly hints?: Schema | undefined; readonly firstRow?: number } = {},
  ): Schema {
    function* telling(): Generator<[number, unknown]> {
      for (const part of parts) {
        const restore = restorer(part.#copies);
        for (const row of tellingRows(part.#copies)) yield [firstRow + row, restore(row)];
        firstRow += part.length;
      }
    }
    return schemaOfNumberedRows(telling(), known, { hints });
  }

  /** About how much memory the rows take as columns. */
  get bytes(): number {
    return this.#copies.copying.bytes;
  }

  /** An empty one, for as many rows again of the same kind. */
  next(): RowCopies {
    const { allocate, columnCount } = this.#copies.copying;
    const next = new RowCopies(this.length, allocate);
    if (columnCount >= MAX_COLUMNS) return next;
    next.#copies = this.#copies.alike(new Copying(allocate), this.length);
    next.#compilesAt = this.#quickSet ? 0 : Math.max(0, this.#compilesAt - this.length);
    return next;
  }

  add(row: unknown): void {
    const at = this.length++;
    this.#rows = undefined;
    if (at === this.#compilesAt) this.#quickSet = compiledCopy(this.#copies);
    if (this.#quickSet === undefined) this.#copies.set(at, row);
    else this.#quickSet(at, row);
  }

  /** The rows as objects. */
  toArray(): readonly unknown[] {
    this.#rows ??= restoreValues(this.#copies, this.length);
    return this.#rows;
  }

  /** A few of the rows, which between them show each name and each kind of value, at every depth. */
  samples(): unknown[] {
    return tellingRows(this.#copies).map(restorer(this.#copies));
  }

  /** The rows as objects that are not kept. */
  *values(): Generator<unknown> {
    yield* this.#rows ?? restoreValues(this.#copies, this.length);
  }

  /** The names to which a row gives a value or null, in the order in which they first do. */
  names(): Set<string> {
    const rows = this.samples().filter(isRecord);
    return new Set(rows.flatMap((row) => Object.keys(row).filter((name) => row[name] !== undefined)));
  }

  /** The rows that give a name, in any case, a value or null. */
  rowsGiving(name: string): Bitmap {
    return rowsGiving(this.#copies, this.length, name);
  }

  /** As `batchFromRows`. */
  toBatch(schema: Schema, options: FromValuesOptions = {}): Batch {
    return batchFromCopies(this.#copies, this.length, schema, options);
  }
}
