import type { DuckDBConnection, DuckDBDataChunk } from "@duckdb/node-api";
import { type Batch, batchBytes, type Column, nullColumn, type Schema, sliceColumn } from "@varve/columnar";
import { quoteName } from "../text/duckdb-dialect.ts";
import type { DuckDb } from "./load.ts";
import { duckTypeOf, inboundSql } from "./types.ts";
import { writeVector } from "./write-vector.ts";

/** Rows that DuckDB can read as a table. */
export interface Relation {
  readonly schema: Schema;
  /** A guess, by which DuckDB orders joins. */
  readonly estimatedRows?: number | undefined;
  /** Gives exactly these columns, in this order. */
  read(columns: readonly string[], signal: AbortSignal): AsyncIterable<Batch>;
}

const READ_AHEAD_BYTES = 16 << 20;

/** Reads batches a little ahead of a consumer that cannot wait. */
class ReadAhead {
  readonly finished: Promise<void>;
  readonly #batches: { batch: Batch; bytes: number }[] = [];
  #bytes = 0;
  #offset = 0;
  #hasEnded = false;
  #resume = (): void => {};

  constructor(batches: () => AsyncIterable<Batch>, signal: AbortSignal, fail: (error: unknown) => void) {
    signal.addEventListener("abort", () => this.#resume(), { once: true });
    this.finished = this.#fill(batches, signal).catch(fail);
  }

  /** True only once every row has been taken, and never after a failure. */
  get isExhausted(): boolean {
    return this.#hasEnded && this.#batches.length === 0;
  }

  /** Up to `most` of the rows that have arrived. */
  take(most: number): { batch: Batch; start: number; end: number } | undefined {
    const first = this.#batches[0];
    if (first === undefined) return undefined;
    const start = this.#offset;
    const end = Math.min(first.batch.rowCount, start + most);
    this.#offset = end;
    if (end === first.batch.rowCount) {
      this.#offset = 0;
      this.#bytes -= first.bytes;
      this.#batches.shift();
      this.#resume();
    }
    return { batch: first.batch, start, end };
  }

  async #fill(batches: () => AsyncIterable<Batch>, signal: AbortSignal): Promise<void> {
    for await (const batch of batches()) {
      if (batch.rowCount === 0) continue;
      const bytes = batchBytes(batch) + batch.rowCount;
      this.#batches.push({ batch, bytes });
      this.#bytes += bytes;
      while (this.#bytes > READ_AHEAD_BYTES && this.#batches.length > 1 && !signal.aborted) {
        await new Promise<void>((resolve) => {
          this.#resume = resolve;
        });
      }
      signal.throwIfAborted();
    }
    this.#hasEnded = true;
  }
}

interface Scan {
  readonly feed: Feed;
  readonly rows: ReadAhead;
  /** For each column that DuckDB asked for, its place in a batch, or -1 for the one that marks a filler row. */
  readonly places: readonly number[];
  /** One row of nulls. */
  readonly filler: readonly Column[];
}

/** The relations of one run of one statement, and the scans that DuckDB has begun on them. */
export class Feed {
  readonly relations: readonly Relation[];
  readonly #stop = new AbortController();
  readonly #scans: { rows: ReadAhead; stop: AbortController }[] = [];

  constructor(relations: readonly Relation[]) {
    this.relations = relations;
  }

  /** DuckDB passes on only the text of an error, so the error itself is kept here. */
  fail(error: unknown): void {
    this.#stop.abort(error);
    for (const { stop } of this.#scans) stop.abort(error);
  }

  throwIfFailed(): void {
    this.#stop.signal.throwIfAborted();
  }

  begin(relation: Relation, indexes: readonly number[]): Scan {
    this.throwIfFailed();
    const wanted = indexes.map((index) => relation.schema.fields[index]);
    const fields = [...new Set(wanted)].filter((field) => field !== undefined);
    const columns = fields.map(({ name }) => name);
    const stop = new AbortController();
    const rows = new ReadAhead(
      () => relation.read(columns, stop.signal),
      stop.signal,
      (error) => this.fail(error),
    );
    this.#scans.push({ rows, stop });
    const places = wanted.map((field) => (field ? fields.indexOf(field) : -1));
    return { feed: this, rows, places, filler: fields.map(({ type }) => nullColumn(type, 1)) };
  }

  /** Stops the scans that a LIMIT or an error left unfinished. */
  async close(): Promise<void> {
    this.fail(new Error("The query has ended."));
    await Promise.all(this.#scans.map(({ rows }) => rows.finished));
  }
}

const FILLER = "varve filler";
/** DuckDB has no table without columns, so such a table gets this one, which results leave out. */
export const NO_COLUMN = "varve no column";

/**
 * The table function through which a connection reads relations.
 *
 * Its callback cannot wait, and a chunk of no rows would end the scan. So while the next batch is on its way, it
 * gives one filler row, on which the SQL around it sleeps for a millisecond before dropping it. The event loop is
 * free meanwhile. OFFSET 0 keeps the query's own filters above that step, so nothing else sees a filler row.
 */
export class FeedFunction {
  readonly #duckdb: DuckDb;
  /** A function is registered for the whole database, which other sessions may share. */
  readonly #name = `varve_${crypto.randomUUID().replaceAll("-", "")}`;
  /** The feed of the statement that is running on each connection. */
  readonly #feeds = new Map<number, Feed>();
  readonly #noFillers: ArrayBuffer;
  readonly #oneFiller = Uint8Array.of(1).buffer;

  constructor(duckdb: DuckDb, connection: DuckDBConnection) {
    this.#duckdb = duckdb;
    this.#noFillers = new ArrayBuffer(duckdb.bindings.vector_size());
    const { api } = duckdb;
    const guarded = (feed: Feed, work: () => void): void => {
      try {
        work();
      } catch (error) {
        feed.fail(error);
        throw error;
      }
    };
    const tableFunction = api.DuckDBTableFunction.create({
      name: this.#name,
      parameterTypes: [api.INTEGER],
      supportsProjectionPushdown: true,
      bindFunction: (info) => {
        const feed = this.#feeds.get(info.clientContext.connectionId)!;
        const relation = feed.relations[info.getParameter(0) as number]!;
        guarded(feed, () => {
          for (const [index, { type }] of relation.schema.fields.entries()) {
            info.addResultColumn(`c${index}`, duckTypeOf(duckdb, type));
          }
          info.addResultColumn(FILLER, api.BOOLEAN);
          if (relation.estimatedRows !== undefined) info.setCardinality(relation.estimatedRows, false);
          info.setBindData({ feed, relation });
        });
      },
      initFunction: (info) => {
        const { feed, relation } = info.bindData as { feed: Feed; relation: Relation };
        guarded(feed, () => info.setInitData(feed.begin(relation, info.getColumnIndexes())));
      },
      mainFunction: (info, chunk) => {
        const scan = info.initData as Scan;
        guarded(scan.feed, () => this.#fill(scan, chunk));
      },
    });
    connection.registerTableFunction(tableFunction);
  }

  /** A query that gives the rows of a feed's `index`th relation. */
  sql(index: number, { fields }: Schema): string {
    const columns = fields.map(({ name, type }, at) => `${inboundSql(`c${at}`, type)} AS ${quoteName(name)}`);
    const isReal = `CASE WHEN ${quoteName(FILLER)} THEN sleep_ms(1) IS NOT NULL ELSE true END`;
    return `SELECT ${columns.join(", ") || `NULL AS ${quoteName(NO_COLUMN)}`} FROM (FROM ${this.#name}(${index}) WHERE ${isReal} OFFSET 0)`;
  }

  /** Serves `feed` to the connection's statements until the returned function is called. */
  attach(connection: DuckDBConnection, feed: Feed): () => void {
    const id = connection.clientContext.connectionId;
    this.#feeds.set(id, feed);
    return () => this.#feeds.delete(id);
  }

  #fill({ feed, rows, places, filler }: Scan, output: DuckDBDataChunk): void {
    const { bindings } = this.#duckdb;
    feed.throwIfFailed();
    if (rows.isExhausted) {
      output.rowCount = 0;
      return;
    }
    const taken = rows.take(bindings.vector_size());
    const count = taken ? taken.end - taken.start : 1;
    output.rowCount = count;
    for (const [index, place] of places.entries()) {
      const vector = bindings.data_chunk_get_vector(output.chunk, index);
      if (place < 0) bindings.copy_data_to_vector(vector, 0, taken ? this.#noFillers : this.#oneFiller, 0, count);
      else if (taken) writeVector(bindings, vector, sliceColumn(taken.batch.columns[place]!, taken.start, taken.end));
      else writeVector(bindings, vector, filler[place]!);
    }
  }
}
