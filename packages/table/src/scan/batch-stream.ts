import { type Batch, batchToRows, type Convert, markFresh, type Row, type Schema, sliceBatch } from "@varve/columnar";
import { pacer } from "../support/streams.ts";

/** Rows are made a few at a time, so that streaming them holds little. */
const ROWS_AT_ONCE = 4096;

/** Batches of one schema, which can also be had as rows. Nothing is read until it is iterated. */
export abstract class BatchStream<Shape = Row> implements AsyncIterable<Batch> {
  readonly #convert: Convert;

  protected constructor(convert: Convert) {
    this.#convert = convert;
    markFresh(this);
  }

  /** The schema of every batch, which is known even when there are none. */
  abstract get schema(): Promise<Schema>;

  abstract [Symbol.asyncIterator](): AsyncIterator<Batch>;

  async *rows(): AsyncGenerator<Shape> {
    for await (const rows of this.#rowChunks()) yield* rows;
  }

  async toArray(): Promise<Shape[]> {
    const all: Shape[] = [];
    for await (const rows of this.#rowChunks()) for (const row of rows) all.push(row);
    return all;
  }

  async *#rowChunks(): AsyncGenerator<Shape[]> {
    const pace = pacer(undefined);
    for await (const batch of this) {
      for (let start = 0; start < batch.rowCount; start += ROWS_AT_ONCE) {
        await pace();
        yield batchToRows<Shape>(
          sliceBatch(batch, start, Math.min(batch.rowCount, start + ROWS_AT_ONCE)),
          this.#convert,
        );
      }
    }
  }
}
