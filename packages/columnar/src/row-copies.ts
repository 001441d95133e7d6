import type { Batch } from "./column.ts";
import { compiledCopy, type SetValue } from "./compiled-copy.ts";
import { batchFromCopies } from "./from-copies.ts";
import type { FromValuesOptions } from "./from-values.ts";
import { restoreValues } from "./restore-copies.ts";
import type { Allocate } from "./slots.ts";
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

  constructor(expectedRows = 1, allocate: Allocate = (byteLength) => new Uint8Array(byteLength)) {
    this.#copies = new ValueCopies(new Copying(allocate), expectedRows, 0);
    this.#compilesAt = expectedRows < MIN_COMPILED_ROWS ? MIN_COMPILED_ROWS : SAMPLE_ROWS;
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

  /** As `batchFromRows`. */
  toBatch(schema: Schema, options: FromValuesOptions = {}): Batch {
    return batchFromCopies(this.#copies, this.length, schema, options);
  }
}
