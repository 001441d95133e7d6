import { type ArrowTable, checkOptions, copyArrowTable, isArrowTable, VarveError } from "@varve/base";
import {
  type Batch,
  type Column,
  checkNotNull,
  copyColumn,
  type Field,
  isRecord,
  LONG_ENTRY_BYTES,
  type Schema,
  spelledOutBytes,
} from "@varve/columnar";
import { arrowReader, loadArrowReader } from "#input-readers";
import type { RawField, RawRows, StoredField } from "../raw-field.ts";
import { describeCopied, type ReadyChunk } from "./chunk-metadata.ts";
import { encodeLeaf } from "./encode-leaf.ts";
import { type ByteSink, FileLayout } from "./file-layout.ts";
import { flag, type Settings, settle, WRITER_OPTIONS, type WriterOptions } from "./options.ts";
import { checkColumn, mismatch, newDictionaryBytes, rangeBytes } from "./pieces.ts";
import { type FieldPiece, RowGroupBuffer } from "./row-group-buffer.ts";
import { type FieldPlan, isCopyable, matchesSchema, planSchema } from "./schema.ts";
import { type Destination, destinationOf, type NodeSink } from "./sinks.ts";
import { type RowGroupSummary, summarize, type WrittenFile } from "./summary.ts";

/** A row group on its way to the sink. */
interface Job {
  readonly rowCount: number;
  /** For each top-level field: pieces to encode, or chunks to copy. */
  readonly fields: readonly (FieldPiece[] | RawField)[];
  readonly heldBytes: number;
  /** The size in memory of the rows to encode. */
  readonly rowBytes: number;
  readonly copiedBytes: number;
}

/** Stored size over size in memory, until a row group has shown the true figure. */
const ASSUMED_RATIO = 0.5;

function isRaw(field: Column | FieldPiece[] | RawField): field is RawField {
  return "chunks" in field;
}

/** `writeRowGroup` cannot cut its rows short, so a column that is too large spelled out keeps its whole dictionary. */
function keptDictionaryBytes([only, ...others]: readonly FieldPiece[], { rowGroupBytes }: Settings): number {
  if (others.length > 0 || !("layout" in only!)) return 0;
  const isTooLarge = spelledOutBytes(only, 0, only.length, LONG_ENTRY_BYTES) > 2 * rowGroupBytes;
  return isTooLarge ? Math.ceil(newDictionaryBytes(only, new Set())) : 0;
}

function sum<T>(items: Iterable<T>, size: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += size(item);
  return total;
}

/**
 * Writes one Parquet file to a sink. It holds the row group that is filling and at most two that are being encoded or
 * sent. It copies each batch, unless told to `borrow`. A batch that does not fit the schema is refused
 * whole; any other failure ends the writer, and every later call reports it.
 */
export class ParquetWriter {
  readonly #fields: readonly FieldPlan[];
  readonly #settings: Settings;
  readonly #signal: AbortSignal | undefined;
  readonly #destination: Destination;
  readonly #layout: FileLayout;
  readonly #summaries: RowGroupSummary[] = [];
  readonly #jobs = new Set<Job>();
  #buffer = new RowGroupBuffer();
  // Neither rejects: a failure is kept until a call reports it.
  #lastStep: Promise<void> = Promise.resolve();
  #stepBefore: Promise<void> = Promise.resolve();
  #failure: { readonly error: unknown } | undefined;
  #closed = false;
  /** A call that came meanwhile would pass the table that waits. */
  #isLoading = false;
  #hasEnded = false;
  #rowCount = 0;
  #encodedFrom = 0;
  #encodedTo = 0;

  constructor(sink: ByteSink | WritableStream<Uint8Array> | NodeSink, schema: Schema, options: WriterOptions = {}) {
    checkOptions("ParquetWriter", options, WRITER_OPTIONS);
    this.#fields = planSchema(schema, flag("variantAnnotation", options.variantAnnotation) ?? true);
    this.#settings = settle(
      options,
      this.#fields.flatMap((field) => field.leaves),
    );
    this.#signal = options.signal;
    this.#destination = destinationOf(sink);
    const write = (bytes: Uint8Array): void | Promise<void> => {
      this.#throwIfFailed();
      return this.#destination.write(bytes);
    };
    this.#layout = new FileLayout({ write }, this.#settings.pageIndex);
  }

  /** Rows taken so far. */
  get rowCount(): number {
    return this.#rowCount;
  }

  /** The memory of the rows that have not reached the sink. */
  get bufferedBytes(): number {
    return this.#buffer.bytes + sum(this.#jobs, (job) => job.heldBytes);
  }

  /** Bytes that the sink has taken. */
  get writtenBytes(): number {
    return this.#layout.sentBytes;
  }

  /** About how large the file would be if closed now, from how well its row groups have compressed. */
  get estimatedBytes(): number {
    const ratio = this.#encodedFrom > 0 ? this.#encodedTo / this.#encodedFrom : ASSUMED_RATIO;
    const pending = this.#buffer.rowBytes * ratio + sum(this.#jobs, (job) => job.rowBytes * ratio + job.copiedBytes);
    return Math.ceil(this.#layout.settledBytes + pending);
  }

  /** Adds rows. Awaiting it is the backpressure. */
  async write(batch: Batch | ArrowTable): Promise<void> {
    this.#throwUnlessOpen();
    if (isArrowTable(batch)) return this.#writeArrow(batch);
    this.#checkBatch(batch);
    const { rowGroupRows, rowGroupBytes } = this.#settings;
    const columns = batch.columns.map((column) => this.#keep(column));
    for (let start = 0; start < batch.rowCount; ) {
      start = this.#buffer.fill(columns, start, rowGroupRows, rowGroupBytes);
      if (this.#buffer.rowCount >= rowGroupRows || this.#buffer.dataBytes >= rowGroupBytes) this.#endRowGroup();
    }
    this.#rowCount += batch.rowCount;
    await this.#stepBefore;
    this.#throwIfFailed();
  }

  /** Whether a writer of `schema` can `recode` the rows of a file with these `storedFields`: the same, stored alike. */
  static canRecode(schema: Schema, storedFields: readonly StoredField[]): boolean {
    return matchesSchema(planSchema(schema, true), storedFields);
  }

  /**
   * Adds a small row group of another file to the one that is filling. Kernels then decode and encode it in one step,
   * which spares making columns of it. Damage in it ends the writer.
   */
  async recode(rows: RawRows): Promise<void> {
    this.#throwUnlessOpen();
    if (!matchesSchema(this.#fields, rows.storedFields))
      throw mismatch("The rows are stored differently. Decode them, and write the batch.");
    const { rowGroupRows, rowGroupBytes } = this.#settings;
    if (this.#buffer.rowCount + rows.rowCount > rowGroupRows) this.#endRowGroup();
    this.#buffer.addRaw(rows);
    if (this.#buffer.rowCount >= rowGroupRows || this.#buffer.dataBytes >= rowGroupBytes) this.#endRowGroup();
    this.#rowCount += rows.rowCount;
    await this.#stepBefore;
    this.#throwIfFailed();
  }

  /** Ends the row group, and resolves once the sink has everything so far. */
  async flush(): Promise<void> {
    this.#throwUnlessOpen();
    this.#endRowGroup();
    await this.#queue(() => this.#layout.drain());
    this.#throwIfFailed();
  }

  /** Whether `writeRowGroup` can take the field as it is stored. If not, decode it and pass the column. */
  canCopy(field: RawField): boolean {
    const plan = this.#fields.find((own) => own.field.name === field.field.name);
    return plan !== undefined && isCopyable(plan, field);
  }

  /** Writes one row group after the rows so far, from a column or a stored field for each top-level field. */
  async writeRowGroup(rowCount: number, fields: readonly (Column | RawField)[]): Promise<void> {
    this.#throwUnlessOpen();
    this.#checkFieldCount(fields.length);
    let rowBytes = 0;
    let copiedBytes = 0;
    for (const [index, field] of fields.entries()) {
      const plan = this.#fields[index]!;
      const column = plan.field.name;
      if (!isRecord(field)) throw mismatch(`Column ${column} needs a column or a stored field.`, { column });
      if (!isRaw(field)) {
        this.#checkColumn(plan.field, field, rowCount);
        rowBytes += rangeBytes(field, 0, rowCount);
      } else if (field.rowCount !== rowCount) {
        throw mismatch(`Column ${column} has ${field.rowCount} rows where ${rowCount} are expected.`, { column });
      } else if (!isCopyable(plan, field)) {
        throw mismatch(`Column ${column} is stored differently, so it cannot be copied. Decode it instead.`, {
          column,
        });
      } else {
        copiedBytes += sum(field.chunks, (chunk) => chunk.bytes.length);
      }
    }
    if (rowCount === 0) return;
    this.#endRowGroup();
    const sources = fields.map((field) => (isRaw(field) ? field : [this.#keep(field)]));
    this.#submit({ rowCount, fields: sources, heldBytes: Math.ceil(rowBytes + copiedBytes), rowBytes, copiedBytes });
    this.#rowCount += rowCount;
    await this.#stepBefore;
    this.#throwIfFailed();
  }

  /** Writes the remaining rows and the footer. It ends a stream, but no other sink. */
  async close(): Promise<WrittenFile> {
    if (this.#failure !== undefined || this.#signal?.aborted) await this.#lastStep;
    this.#throwUnlessOpen();
    this.#endRowGroup();
    this.#closed = true;
    await this.#queue(async () => {
      await this.#layout.finish(this.#fields, this.#settings.keyValueMetadata);
      await this.#destination.close?.();
      this.#hasEnded = true;
    });
    if (this.#failure !== undefined) throw this.#failure.error;
    const leaves = this.#fields.flatMap((field) => field.leaves);
    return { byteLength: this.writtenBytes, rowCount: this.#rowCount, columns: summarize(leaves, this.#summaries) };
  }

  /** Gives up the file. Once it resolves, nothing is running and the sink is not called again. It never rejects. */
  async abort(): Promise<void> {
    this.#fail(new VarveError("WRITER_CLOSED", "This Parquet writer was aborted. Start a new one."));
    await this.#lastStep;
    if (!this.#hasEnded) await Promise.allSettled([this.#destination.abort?.()]);
  }

  async #writeArrow(given: ArrowTable): Promise<void> {
    const table = arrowReader || this.#settings.borrow ? given : copyArrowTable(given);
    if (arrowReader === undefined) {
      this.#isLoading = true;
      await loadArrowReader().finally(() => {
        this.#isLoading = false;
      });
    }
    await Promise.all(arrowReader!.batchesOfArrow(table).map((batch) => this.write(batch)));
  }

  #keep(column: Column): Column {
    return this.#settings.borrow ? column : copyColumn(column);
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    this.#buffer = new RowGroupBuffer();
  }

  #throwIfFailed(): void {
    if (this.#signal?.aborted) this.#fail(this.#signal.reason);
    if (this.#failure !== undefined) throw this.#failure.error;
  }

  #throwUnlessOpen(): void {
    this.#throwIfFailed();
    if (this.#closed) throw new VarveError("WRITER_CLOSED", "This Parquet writer is closed. Start a new one.");
    if (this.#isLoading)
      throw new VarveError("INVALID_VALUE", "Await the first write of an Arrow table before the next call.");
  }

  #checkFieldCount(count: number): void {
    if (count !== this.#fields.length) throw mismatch(`Got ${count} columns, but the file has ${this.#fields.length}.`);
  }

  #checkBatch(batch: Batch): void {
    if (!Array.isArray(batch?.columns)) {
      throw new VarveError("INVALID_VALUE", "ParquetWriter writes batches. Make one from rows with batchFromRows.");
    }
    this.#checkFieldCount(batch.columns.length);
    for (const [index, { field }] of this.#fields.entries()) {
      const name = batch.schema.fields[index]?.name;
      if (name !== field.name) {
        throw mismatch(`The batch has column ${name} where the file has ${field.name}.`, { column: field.name });
      }
      this.#checkColumn(field, batch.columns[index]!, batch.rowCount);
    }
  }

  #checkColumn(field: Field, column: Column, rowCount: number): void {
    checkColumn(field, column, rowCount);
    checkNotNull({ schema: { fields: [field] }, rowCount, columns: [column] }, this.#rowCount);
  }

  #endRowGroup(): void {
    const { rowCount, pieces, bytes, rowBytes } = this.#buffer;
    if (rowCount === 0) return;
    this.#buffer = new RowGroupBuffer();
    this.#submit({ rowCount, fields: pieces, heldBytes: bytes, rowBytes, copiedBytes: 0 });
  }

  /** Runs a step after all earlier ones. */
  #queue(step: () => Promise<void>): Promise<void> {
    this.#stepBefore = this.#lastStep;
    this.#lastStep = this.#lastStep.then(step).catch((error: unknown) => this.#fail(error));
    return this.#lastStep;
  }

  /** Encoding starts while the step before is still running; the file is written in order. */
  #submit(job: Job): void {
    this.#jobs.add(job);
    const encoding = this.#stepBefore.then(() => this.#encode(job));
    this.#queue(async () => {
      try {
        const chunks = await encoding;
        this.#throwIfFailed();
        await this.#layout.addRowGroup(job.rowCount, chunks);
        this.#summaries.push({ rowCount: job.rowCount, statistics: chunks.map((chunk) => chunk.known) });
        this.#encodedFrom += job.rowBytes;
        this.#encodedTo += sum(chunks, (chunk) => chunk.bytes.length) - job.copiedBytes;
      } finally {
        this.#jobs.delete(job);
      }
    });
  }

  /** Waits for every chunk even when one fails, so that nothing runs on unseen. */
  async #encode(job: Job): Promise<ReadyChunk[]> {
    const chunks = this.#fields.flatMap(({ leaves }, index) => {
      const source = job.fields[index]!;
      return leaves.map(async (plan, leaf) => {
        try {
          this.#throwIfFailed();
          return [
            isRaw(source)
              ? describeCopied(plan, source.chunks[leaf]!)
              : await encodeLeaf(this.#settings, plan, leaf, source, keptDictionaryBytes(source, this.#settings)),
          ];
        } catch (error) {
          this.#fail(error);
          return [];
        }
      });
    });
    return (await Promise.all(chunks)).flat();
  }
}
