import {
  type Batch,
  batchFromRows,
  checkOptions,
  concatBytes,
  inferSchema,
  isBatch,
  parseSchema,
  type Schema,
  VarveError,
} from "@varve/columnar";
import { WRITER_OPTIONS, type WriterOptions } from "./options.ts";
import { ParquetWriter } from "./writer.ts";

export interface WriteParquetOptions extends WriterOptions {
  /** A schema, or its text such as "id long, name string". Default: the first batch's, or inferred from the rows. */
  readonly schema?: Schema | string | undefined;
}

type Row = Readonly<Record<string, unknown>>;
type Input = Batch | Iterable<object> | AsyncIterable<object>;

/** Each batch, and each run of rows between batches. */
async function* runsOf(input: Input): AsyncIterable<Batch | Row[]> {
  const items = isBatch(input) ? [input] : input;
  if (typeof items !== "object" || items === null || !(Symbol.iterator in items || Symbol.asyncIterator in items)) {
    throw new VarveError("INVALID_VALUE", "writeParquet takes a batch, or an array or iterable of rows or batches.");
  }
  let rows: Row[] = [];
  const endRun = (batch: Batch): (Batch | Row[])[] => {
    const runs = rows.length > 0 ? [rows, batch] : [batch];
    rows = [];
    return runs;
  };
  // Two loops, since awaiting each row of an array would cost more than writing it.
  if (Symbol.iterator in items) {
    for (const item of items) {
      if (isBatch(item)) yield* endRun(item);
      else rows.push(item as Row);
    }
  } else {
    for await (const item of items) {
      if (isBatch(item)) yield* endRun(item);
      else rows.push(item as Row);
    }
  }
  if (rows.length > 0) yield rows;
}

/** Makes a whole file in memory from rows or batches. `ParquetWriter` streams one instead. */
export async function writeParquet(input: Input, options: WriteParquetOptions = {}): Promise<Uint8Array> {
  checkOptions("writeParquet", options, ["schema", ...WRITER_OPTIONS]);
  const { schema: given, ...writerOptions } = options;
  const parts: Uint8Array[] = [];
  const sink = { write: (bytes: Uint8Array): void => void parts.push(bytes) };
  let schema = typeof given === "string" ? parseSchema(given) : given;
  let writer = schema && new ParquetWriter(sink, schema, writerOptions);
  try {
    for await (const run of runsOf(input)) {
      schema ??= Array.isArray(run) ? inferSchema(run) : run.schema;
      writer ??= new ParquetWriter(sink, schema, writerOptions);
      await writer.write(Array.isArray(run) ? batchFromRows(run, schema) : run);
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
