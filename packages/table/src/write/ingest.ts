import {
  type Batch,
  type Bitmap,
  batchFromRows,
  conformBatch,
  findField,
  inferSchema,
  isRecord,
  newBitmap,
  type Schema,
  setBit,
  sliceBatch,
} from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { ClusteredSink } from "../layout/clustered-sink.ts";
import { Steps } from "../support/steps.ts";
import { pacer } from "../support/streams.ts";
import type { Draft } from "../transaction/draft.ts";
import { BorrowedBatches } from "./borrow.ts";
import { DataWriter, type DataWriterOptions } from "./data-writer.ts";
import type { Chunk } from "./input.ts";
import { RowRules } from "./rules.ts";

/** What takes checked rows and turns them into files. */
export interface RowSink {
  write(batch: Batch): Promise<void>;
  finish(): Promise<AddFile[]>;
}

export interface IngestOptions extends DataWriterOptions {
  /** Gives the table the columns of some input that it lacks. Without it they are errors. */
  readonly evolve?: ((incoming: Schema) => void) | undefined;
  /** Passes over unknown names that hold only null or `[]`, as `evolve` does. */
  readonly ignoreEmpty?: boolean | undefined;
  /** Sees each batch once it has passed the table's rules, and may refuse it. */
  readonly inspect?: ((batch: Batch, firstRow: number) => void) | undefined;
}

export function schemaOfChunk(chunk: Chunk, known?: Schema): Schema {
  return "batch" in chunk ? chunk.batch.schema : inferSchema(chunk.rows, known);
}

/** The rows that say nothing of a column, as opposed to giving it null. */
function rowsOmitting(chunk: Chunk, name: string): Bitmap {
  if ("batch" in chunk) return newBitmap(chunk.batch.rowCount, findField(chunk.batch.schema.fields, name) < 0);
  const folded = name.toLowerCase();
  const omitted = newBitmap(chunk.rows.length);
  for (const [index, row] of chunk.rows.entries()) {
    if (isRecord(row) && !Object.keys(row).some((key) => row[key] !== undefined && key.toLowerCase() === folded))
      setBit(omitted, index);
  }
  return omitted;
}

/** Converts input to the table's types, fills the columns that it omits, and checks the table's rules. */
function admitChunk(chunk: Chunk, rules: RowRules, timeZone: string, ignoreEmpty: boolean): Batch {
  const { firstRow } = chunk;
  const batch =
    "batch" in chunk
      ? conformBatch(chunk.batch, rules.schema, firstRow)
      : batchFromRows(chunk.rows, rules.inputSchema, { firstRow, timeZone, ignoreEmpty });
  return rules.admit(batch, (name) => rowsOmitting(chunk, name), firstRow);
}

function* inSteps(chunk: Chunk, steps: Steps, admit: (part: Chunk) => Batch): Generator<Batch> {
  const count = "batch" in chunk ? chunk.batch.rowCount : chunk.rows.length;
  if (count === 0) return yield admit(chunk);
  const admitRange = (start: number, end: number): Batch => {
    const part =
      "batch" in chunk ? { batch: sliceBatch(chunk.batch, start, end) } : { rows: chunk.rows.slice(start, end) };
    return admit({ ...part, firstRow: chunk.firstRow + start });
  };
  for (const { made } of steps.over(count, admitRange)) yield made;
}

/** Writes input to new data files, which it leaves to the caller to stage. */
export async function ingest(
  draft: Draft,
  chunks: AsyncIterable<Chunk>,
  { evolve, ignoreEmpty = evolve !== undefined, inspect, ...options }: IngestOptions,
): Promise<{ files: AddFile[]; rows: number }> {
  const Sink = draft.clusteringColumns.length > 0 ? ClusteredSink : DataWriter;
  const pace = pacer(draft.signal);
  let files: AddFile[] = [];
  let rows = 0;
  let stage: { rules: RowRules; sink: RowSink } | undefined;
  const steps = new Steps(draft.context.memoryBudget);
  const borrowed = new BorrowedBatches();
  for await (const chunk of chunks) {
    borrowed.note(chunk);
    evolve?.(schemaOfChunk(chunk, draft.config.schema));
    if (stage?.rules.schema !== draft.config.schema) {
      // Files written before the schema grew stay valid: the new columns read as null in them.
      files = files.concat((await stage?.sink.finish()) ?? []);
      stage = { rules: new RowRules(draft), sink: new Sink(draft, options) };
    }
    const { rules, sink } = stage;
    const admit = (part: Chunk): Batch => admitChunk(part, rules, draft.context.timeZone, ignoreEmpty);
    // A generated column can make rows of any size.
    for (const batch of draft.config.generatedColumns.length > 0 ? inSteps(chunk, steps, admit) : [admit(chunk)]) {
      inspect?.(batch, rows);
      await sink.write(batch);
      rows += batch.rowCount;
    }
    draft.onProgress?.({ phase: "write", rows, files: draft.createdFileCount });
    await pace();
  }
  files = files.concat((await stage?.sink.finish()) ?? []);
  await borrowed.checkUnchanged(pace);
  return { files, rows };
}
