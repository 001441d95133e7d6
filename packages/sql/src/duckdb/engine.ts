import type { DuckDBConnection, DuckDBInstance, DuckDBResult } from "@duckdb/node-api";
import { VarveError } from "@varve/base";
import { type Batch, batchBytes, concatBatches, type Field, type Schema, sameType, timeZoneOf } from "@varve/columnar";
import { quoteText } from "../text/duckdb-dialect.ts";
import { Callbacks, type NamedCallback } from "./callbacks.ts";
import { queryError } from "./errors.ts";
import { Feed, FeedFunction, type Relation } from "./feed.ts";
import { type DuckDb, loadDuckDb, nodeModules } from "./load.ts";
import { bindParameters } from "./parameters.ts";
import { readVector } from "./read-vector.ts";
import { newScratchPath } from "./scratch.ts";
import { Turns, withPoolThread } from "./turns.ts";
import { outbound, storedAs } from "./types.ts";

export interface EngineOptions {
  /** The caller's connection. Without one, the engine opens a database of its own. */
  readonly connection?: object | undefined;
  /** Where that database is kept; by default, in memory. */
  readonly file?: string | undefined;
  readonly timeZone?: string | undefined;
}

export interface Request {
  readonly sql: string;
  readonly parameters?: readonly unknown[] | undefined;
  /** What `engine.feeds.sql` refers to by index. */
  readonly relations?: readonly Relation[] | undefined;
  readonly callbacks?: readonly NamedCallback[] | undefined;
  readonly signal?: AbortSignal | undefined;
}

const BATCH_ROWS = 1 << 16;
const BATCH_BYTES = 8 << 20;

/** In DuckDB 2.0.0 it drops an `IS NULL` from the ON of a left join to a subquery with a limit, as every feed is. */
const WRONG_OPTIMIZER = "outer_join_simplification";

/** DuckDB has no fixed offsets, but for the zones of whole hours, whose names have the opposite sign. */
function zoneName(timeZone: string): string {
  const zone = timeZoneOf(timeZone);
  if (!zone.isFixed) return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  const hours = zone.offsetAt(0) / 3600;
  if (hours === 0) return "UTC";
  if (Number.isInteger(hours)) return `Etc/GMT${hours > 0 ? "-" : "+"}${Math.abs(hours)}`;
  const message = `DuckDB cannot use the offset ${timeZone} as a time zone. Name a region, such as Asia/Kolkata.`;
  throw new VarveError("INVALID_OPTION", message, { option: "timeZone" });
}

/** A statement that has begun. Its connection serves no other until it is closed. */
interface Cursor {
  readonly result: DuckDBResult;
  step<Value>(call: () => Promise<Value>): Promise<Value>;
  close(): Promise<void>;
}

/** A DuckDB database that can read Varve's relations. */
export class Engine {
  readonly duckdb: DuckDb;
  readonly feeds: FeedFunction;
  readonly callbacks: Callbacks;
  readonly #connection: DuckDBConnection;
  readonly #instance: DuckDBInstance | undefined;
  /** Queries on a database in memory each have a connection. Otherwise they take turns on the one. */
  readonly #turns: Turns | undefined;
  readonly #timeZone: string;
  readonly #scratch: string;
  readonly #stop = new AbortController();
  readonly #cursors = new Set<Cursor>();
  /** Reads the rest of the result that holds the one connection into memory, so that another query can run. */
  #giveWay: (() => void) | undefined;

  private constructor(
    duckdb: DuckDb,
    connection: DuckDBConnection,
    instance: DuckDBInstance | undefined,
    options: EngineOptions,
    scratch: string,
  ) {
    this.duckdb = duckdb;
    this.feeds = new FeedFunction(duckdb, connection);
    this.callbacks = new Callbacks(duckdb);
    this.#connection = connection;
    this.#instance = instance;
    this.#turns = instance && options.file === undefined ? undefined : new Turns(1);
    this.#timeZone = options.timeZone ?? "UTC";
    this.#scratch = scratch;
  }

  static async open(given: EngineOptions): Promise<Engine> {
    const duckdb = await loadDuckDb();
    const options = { ...given, timeZone: given.timeZone && zoneName(given.timeZone) };
    const scratch = await newScratchPath();
    const { connection, file } = options;
    if (connection instanceof duckdb.api.DuckDBConnection)
      return new Engine(duckdb, connection, undefined, options, scratch);
    if (connection !== undefined) {
      const message =
        "The option duckdb must be a DuckDBConnection, from the copy of @duckdb/node-api that Varve uses.";
      throw new VarveError("INVALID_OPTION", message, { option: "duckdb" });
    }
    try {
      const instance = await duckdb.api.DuckDBInstance.create(file ?? ":memory:", {
        // It reads only local files, for which threads that read ahead cost more than they save.
        async_threads: "0",
        autoinstall_known_extensions: "false",
        autoload_known_extensions: "false",
        disabled_optimizers: WRONG_OPTIMIZER,
        temp_directory: `${scratch}-spill`,
      });
      const own = await instance.connect();
      await own.run(`SET GLOBAL TimeZone = ${quoteText(options.timeZone ?? "UTC")}`);
      return new Engine(duckdb, own, instance, options, scratch);
    } catch (error) {
      throw queryError(error);
    }
  }

  /** Whether the connection is the caller's, whose settings may be anything. */
  get isBorrowed(): boolean {
    return this.#instance === undefined;
  }

  /** Whether text compares by its bytes. */
  async comparesBytes(): Promise<boolean> {
    if (!this.isBorrowed) return true;
    return this.run(
      { sql: "SELECT current_setting('default_collation')" },
      async (result) => (await result.getRows())[0]![0] === "",
    );
  }

  /** A path for a new file that lasts until the engine closes. */
  async scratchFile(suffix: string): Promise<string> {
    const { fs, path } = nodeModules();
    await fs.mkdir(this.#scratch, { recursive: true, mode: 0o700 });
    return path.join(this.#scratch, crypto.randomUUID() + suffix);
  }

  /** Runs a statement to its end, and gives what `read` makes of its result. */
  async run<Value>(request: Request, read: (result: DuckDBResult) => Value | Promise<Value>): Promise<Value> {
    const cursor = await this.#begin(request, "run");
    try {
      return await cursor.step(async () => read(cursor.result));
    } finally {
      await cursor.close();
    }
  }

  /** Streams the result of a query whose columns are laid out as `schema`. */
  async *stream(request: Request, schema: Schema): AsyncGenerator<Batch> {
    const cursor = await this.#begin(request, "stream");
    const batches = this.#batches(cursor, schema);
    const early: Promise<IteratorResult<Batch>>[] = [];
    const drain = async (): Promise<void> => {
      this.#giveWay = undefined;
      for (let done = false; !done; ) {
        const next = batches.next();
        early.push(next);
        // The consumer meets any error when it reaches this entry.
        done = await next.then(
          (step) => step.done === true,
          () => true,
        );
      }
    };
    if (this.#turns?.hasWaiters) void drain();
    else if (this.#turns) this.#giveWay = drain;
    try {
      for (;;) {
        const next = await (early.shift() ?? batches.next());
        if (next.done) return;
        yield next.value;
      }
    } finally {
      if (this.#giveWay === drain) this.#giveWay = undefined;
      await batches.return(undefined);
    }
  }

  /** Batches that come from elsewhere, and end when the engine closes, as those of its own queries do. */
  async *whileOpen(batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
    this.#stop.signal.throwIfAborted();
    for await (const batch of batches) {
      this.#stop.signal.throwIfAborted();
      yield batch;
    }
  }

  /** Ends the queries that are running, and frees all but the caller's connection. */
  async close(): Promise<void> {
    this.#stop.abort(new VarveError("SESSION_CLOSED", "The session is closed. Open another."));
    await Promise.all([...this.#cursors].map((cursor) => cursor.close()));
    if (this.#instance) this.#connection.closeSync();
    this.#instance?.closeSync();
    await nodeModules().fs.rm(this.#scratch, { recursive: true, force: true });
  }

  async *#batches(cursor: Cursor, schema: Schema): AsyncGenerator<Batch, undefined> {
    const { bindings } = this.duckdb;
    let [pieces, rows, bytes]: [Batch[], number, number] = [[], 0, 0];
    try {
      this.#checkLayout(cursor.result, schema);
      for (;;) {
        const chunk = await cursor.step(() => cursor.result.fetchChunk());
        const rowCount = chunk?.rowCount ?? 0;
        if (chunk === null || rowCount === 0) break;
        const columns = schema.fields.map(({ type }, index) =>
          readVector(bindings, bindings.data_chunk_get_vector(chunk.chunk, index), type, rowCount),
        );
        // The collector cannot see how much a chunk holds, and would let thousands pile up.
        chunk.reset();
        pieces.push({ schema, rowCount, columns });
        rows += rowCount;
        bytes += batchBytes(pieces.at(-1)!);
        if (rows < BATCH_ROWS && bytes < BATCH_BYTES) continue;
        yield concatBatches(schema, pieces);
        [pieces, rows, bytes] = [[], 0, 0];
      }
    } finally {
      await cursor.close();
    }
    if (rows > 0) yield concatBatches(schema, pieces);
  }

  /** A file or one of the caller's tables may have changed since the query was bound. */
  #checkLayout(result: DuckDBResult, { fields }: Schema): void {
    const types = result.columnTypes().map((type) => outbound(this.duckdb, type));
    const fits = ({ type }: Field, index: number): boolean =>
      types[index] !== undefined && !types[index].rewrite && sameType(types[index].type, storedAs(type));
    if (fields.every(fits)) return;
    throw new VarveError(
      "SCHEMA_MISMATCH",
      "The query's columns have changed since it was executed. Execute it again.",
    );
  }

  /** A connection in the session's time zone, and the way to give it back. */
  async #lease(): Promise<[DuckDBConnection, () => Promise<void>]> {
    if (this.#turns === undefined) {
      const connection = await this.#instance!.connect();
      return [connection, async () => connection.closeSync()];
    }
    this.#giveWay?.();
    const endTurn = await this.#turns.take();
    const connection = this.#connection;
    if (!this.isBorrowed) return [connection, async () => endTurn()];
    try {
      const current = await connection.runAndReadAll(
        "SELECT current_setting('TimeZone'), current_setting('disabled_optimizers')",
      );
      const disabled = String(current.value(1, 0));
      // The setting is the whole database's, so putting it back could spoil another session's query.
      if (!disabled.includes(WRONG_OPTIMIZER))
        await connection.run(`SET disabled_optimizers = ${quoteText(`${disabled},${WRONG_OPTIMIZER}`)}`);
      const theirs = String(current.value(0, 0));
      if (theirs === this.#timeZone) return [connection, async () => endTurn()];
      await connection.run(`SET TimeZone = ${quoteText(this.#timeZone)}`);
      return [connection, () => restoreZone(connection, theirs).finally(endTurn)];
    } catch (error) {
      endTurn();
      throw queryError(error);
    }
  }

  async #begin(
    { sql, parameters = [], relations = [], callbacks = [], signal }: Request,
    how: "run" | "stream",
  ): Promise<Cursor> {
    const signals = signal ? [this.#stop.signal, signal] : [this.#stop.signal];
    for (const each of signals) each.throwIfAborted();
    const [values, types] = bindParameters(this.duckdb, parameters);
    const [connection, release] = await this.#lease();
    const feed = new Feed(relations);
    const detach = this.feeds.attach(connection, feed);
    let endCallbacks: (() => void) | undefined;
    let running: Promise<unknown> | undefined;
    let result: DuckDBResult | undefined;
    let closing: Promise<void> | undefined;
    const step = async <Value>(call: () => Promise<Value>): Promise<Value> => {
      const check = (): void => {
        for (const each of signals) each.throwIfAborted();
        feed.throwIfFailed();
      };
      // An interrupt that comes between two of DuckDB's own steps is lost, so it is repeated.
      const watch = setInterval(() => signals.some((each) => each.aborted) && connection.interrupt(), 20);
      try {
        const work = withPoolThread(async () => {
          check();
          return call();
        });
        running = work;
        return await work;
      } catch (error) {
        check();
        throw this.callbacks.causeOf(error) ?? queryError(error);
      } finally {
        clearInterval(watch);
      }
    };
    const close = async (): Promise<void> => {
      await Promise.allSettled([running]);
      await feed.close();
      if (result && how === "stream") await runDown(connection, result);
      result?.closeSync();
      detach();
      endCallbacks?.();
      this.#cursors.delete(cursor);
      await release();
    };
    const cursor: Cursor = {
      get result() {
        return result!;
      },
      step,
      close: () => {
        closing ??= close();
        return closing;
      },
    };
    this.#cursors.add(cursor);
    try {
      await step(async () => {
        endCallbacks = this.callbacks.attach(connection, callbacks);
        result = await (values.length > 0 ? connection[how](sql, values, types) : connection[how](sql));
      });
      return cursor;
    } catch (error) {
      await cursor.close();
      throw error;
    }
  }
}

async function restoreZone(connection: DuckDBConnection, timeZone: string): Promise<void> {
  try {
    await connection.run(`SET TimeZone = ${quoteText(timeZone)}`);
  } catch (error) {
    // The query's own error has spoilt the caller's transaction, and is the one to report.
    if (!/transaction is aborted/i.test(String(error))) throw queryError(error);
  }
}

/**
 * Ends a stream from one of libuv's threads. Closing it here instead would wait for DuckDB's threads, one of which may
 * be waiting for this thread to give it rows.
 */
async function runDown(connection: DuckDBConnection, result: DuckDBResult): Promise<void> {
  try {
    do connection.interrupt();
    while ((await result.fetchChunk())?.rowCount);
  } catch {
    // The interrupt, or the error that the reader has already had.
  }
}
