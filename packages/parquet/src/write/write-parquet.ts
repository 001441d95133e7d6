import { type ArrowTable, checkOptions, copyArrowTable, isArrowTable, isArrowVector, VarveError } from "@varve/base";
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
import { arrowReader, loadArrowReader, loadRowReader, rowReader } from "#input-readers";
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

/** Undefined if all that is needed is there. */
function loadReaders(runs: readonly Run[], hasText: boolean): Promise<unknown> | undefined {
  const lacksRows = rowReader === undefined && (hasText || runs.some(Array.isArray));
  const lacksArrow = arrowReader === undefined && runs.some(isArrowTable);
  return lacksRows || lacksArrow
    ? Promise.all([lacksRows && loadRowReader(), lacksArrow && loadArrowReader()])
    : undefined;
}

function copyRun(run: Run): Run {
  if (!Array.isArray(run)) return isArrowTable(run) ? copyArrowTable(run) : copyBatch(run);
  const copier = new ValueCopier();
  return run.map((row) => copier.copy(row));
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
  const batchesOf = (run: Run): Batch[] => {
    if (Array.isArray(run)) {
      schema ??= rowReader!.inferSchema(run, undefined, { keepEmpty: true });
      return [rowReader!.batchFromRows(run, schema)];
    }
    const batches = isArrowTable(run) ? arrowReader!.batchesOfArrow(run) : [run];
    schema ??= batches[0]!.schema;
    return copies ? batches.map((batch) => copyBatch(batch)) : batches;
  };
  const write = async (runs: readonly Run[]): Promise<void> => {
    for (const batch of runs.flatMap(batchesOf)) {
      writer ??= new ParquetWriter(sink, schema!, writerOptions);
      await writer.write(batch);
    }
  };
  try {
    // All of a collection is taken before the first `await`, after which the caller may change it.
    let runs: Run[] = [];
    if (isCollection(items)) for (const item of items) addToRuns(runs, item);
    const loading = loadReaders(runs, typeof given === "string");
    if (loading) {
      runs = runs.map((run) => (copies || Array.isArray(run) ? copyRun(run) : run));
      await loading;
    }
    if (typeof given === "string") schema = rowReader!.parseSchema(given);
    writer = schema && new ParquetWriter(sink, schema, writerOptions);
    await write(runs);
    if (!isCollection(items)) {
      for await (const run of pullRuns(items)) {
        await loadReaders([run], false);
        await write([run]);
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
