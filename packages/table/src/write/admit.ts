// The step from the caller's rows or batches to batches that the table accepts.
import {
  type Batch,
  type Bitmap,
  conformBatch,
  type FromValuesOptions,
  findField,
  newBitmap,
  notBits,
  RowCopies,
  type Schema,
  sliceBatch,
} from "@varve/columnar";
import type { Steps } from "../support/steps.ts";
import type { Chunk } from "./input.ts";
import type { RowRules } from "./rules.ts";

export function schemaOfChunk(chunk: Chunk, known: Schema | undefined, hints: Schema | undefined): Schema {
  if ("batch" in chunk) return chunk.batch.schema;
  return RowCopies.inferSchema(chunk.allRows ?? [chunk.rows], known, { hints, firstRow: chunk.firstRow });
}

/** The rows that say nothing of a column, as opposed to giving it null. */
export function rowsOmitting(chunk: Chunk, name: string): Bitmap {
  if ("batch" in chunk) return newBitmap(chunk.batch.rowCount, findField(chunk.batch.schema.fields, name) < 0);
  return notBits(chunk.rows.rowsGiving(name), chunk.rows.length);
}

/** Converts input to the table's types, fills the columns that it omits, and checks the table's rules. */
export function admitChunk(chunk: Chunk, rules: RowRules, options: FromValuesOptions): Promise<Batch> {
  const { firstRow } = chunk;
  const batch =
    "batch" in chunk
      ? conformBatch(chunk.batch, rules.schema, firstRow)
      : chunk.rows.toBatch(rules.inputSchema, { ...options, firstRow });
  return rules.admit(batch, (name) => rowsOmitting(chunk, name), firstRow);
}

export function sliceRows(rows: RowCopies, start: number, end: number): RowCopies {
  if (end - start === rows.length) return rows;
  const slice = new RowCopies(end - start);
  for (const row of rows.toArray().slice(start, end)) slice.add(row);
  return slice;
}

/** Admits a chunk in parts, each small enough for the memory budget. */
export async function* inSteps(
  chunk: Chunk,
  steps: Steps,
  admit: (part: Chunk) => Promise<Batch>,
): AsyncGenerator<Batch> {
  const count = "batch" in chunk ? chunk.batch.rowCount : chunk.rows.length;
  if (count === 0) return yield admit(chunk);
  const admitRange = (start: number, end: number): Promise<Batch> => {
    const part =
      "batch" in chunk ? { batch: sliceBatch(chunk.batch, start, end) } : { rows: sliceRows(chunk.rows, start, end) };
    return admit({ ...part, firstRow: chunk.firstRow + start });
  };
  for await (const { made } of steps.over(count, admitRange)) yield made;
}
