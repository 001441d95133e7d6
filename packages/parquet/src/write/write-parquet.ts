import { type ArrowTable, checkOptions, isArrowTable, isArrowVector, VarveError } from "@varve/base";
import {
  type Batch,
  concatBytes,
  copyBatch,
  copyOptions,
  isBatch,
  isCollection,
  isFresh,
  type Schema,
  ValueCopier,
} from "@varve/columnar";
import { loadRowReader, rowReader } from "#write-rows";
import { batchesOfArrow } from "./arrow-tables.ts";
import { flag, WRITER_OPTIONS, type WriterOptions } from "./options.ts";
import { ParquetWriter } from "./writer.ts";

export interface WriteParquetOptions extends WriterOptions {
  /** A schema, or its text such as "id long, name string". Default: the first batch's, or inferred from the rows. */
  readonly schema?: Schema | string | undefined;
}

type Input = Batch | ArrowTable | Iterable<object> | AsyncIterable<object>;
/** A batch, or the rows between two. */
type Run = Batch | ArrowTable | unknown[];

function addToRuns(runs: Run[], item: unknown): void {
  const last = runs.at(-1);
  if (isBatch(item) || isArrowTable(item)) runs.push(item);
  else if (Array.isArray(last)) last.push(item);
  else runs.push([item]);
}

/** The runs of a stream. Its rows are copied as they come, since it may refill them. */
async function* pullRuns(items: Iterable<object> | AsyncIterable<object>): AsyncIterable<Run> {
  if (typeof items !== "object" || items === null || !(Symbol.iterator in items || Symbol.asyncIterator in items)) {
    throw new VarveError("INVALID_VALUE", "writeParquet takes a batch, or an array or iterable of rows or batches.");
  }
  const copier = new ValueCopier();
  const runs: Run[] = [];
  const endsRun = (item: object): boolean => {
    const isRow = !isBatch(item) && !isArrowTable(item);
    addToRuns(runs, isRow ? copier.copy(item) : item);
    return !isRow;
  };
  // Two loops, since awaiting each row would cost more than writing it.
  if (Symbol.iterator in items) {
    for (const item of items) if (endsRun(item)) yield* runs.splice(0);
  } else {
    for await (const item of items) if (endsRun(item)) yield* runs.splice(0);
  }
  yield* runs;
}

/** Makes a whole file in memory from rows or batches. `ParquetWriter` streams one instead. */
export async function writeParquet(input: Input, options: WriteParquetOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
  checkOptions("writeParquet", options, ["schema", ...WRITER_OPTIONS]);
  const { schema: given, borrow, ...rest } = options;
  const writerOptions = copyOptions({ ...rest, borrow: true }, ["kernels", "codecs", "signal"]);
  if (isArrowVector(input)) throw new VarveError("INVALID_VALUE", "An Arrow vector is one column. Put it in a table.");
  const items = isBatch(input) || isArrowTable(input) ? [input] : input;
  const copies = !flag("borrow", borrow) && !isFresh(items);
  const parts: Uint8Array[] = [];
  const sink = { write: (bytes: Uint8Array): void => void parts.push(bytes) };
  let schema = typeof given === "string" ? undefined : copyOptions(given);
  let writer: ParquetWriter | undefined;
  const start = (): void => {
    if (typeof given === "string") schema = rowReader!.parseSchema(given);
    writer = schema && new ParquetWriter(sink, schema, writerOptions);
  };
  const batchOf = (run: Run): Batch | ArrowTable => {
    if (isArrowTable(run)) return run;
    schema ??= Array.isArray(run) ? rowReader!.inferSchema(run, undefined, { keepEmpty: true }) : run.schema;
    if (Array.isArray(run)) return rowReader!.batchFromRows(run, schema);
    return copies ? copyBatch(run) : run;
  };
  const write = async (given: Batch | ArrowTable): Promise<void> => {
    for (const batch of isArrowTable(given) ? await batchesOfArrow(given) : [given]) {
      schema ??= batch.schema;
      writer ??= new ParquetWriter(sink, schema, writerOptions);
      await writer.write(batch);
    }
  };
  try {
    // All of a collection is taken before the first `await`, after which the caller may change it.
    let runs: Run[] = [];
    if (isCollection(items)) for (const item of items) addToRuns(runs, item);
    if (rowReader === undefined && (typeof given === "string" || runs.some(Array.isArray))) {
      const copier = new ValueCopier();
      runs = runs.map((run) =>
        Array.isArray(run) ? run.map((row) => copier.copy(row)) : copies && isBatch(run) ? copyBatch(run) : run,
      );
      await loadRowReader();
    }
    start();
    for (const batch of runs.map(batchOf)) await write(batch);
    if (!isCollection(items)) {
      for await (const run of pullRuns(items)) {
        if (Array.isArray(run)) await loadRowReader();
        await write(batchOf(run));
      }
    }
    if (writer === undefined) {
      throw new VarveError("INVALID_SCHEMA", "There are no rows to infer a schema from. Pass the option schema.");
    }
    await writer.close();
    return concatBytes(parts);
  } catch (error) {
    await writer?.abort();
    throw error;
  }
}
