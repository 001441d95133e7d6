import { checkOptions, VarveError } from "@varve/base";
import { type Convert, checkConvert, copyOptions, isRecord, type Row, type Schema, timeZoneOf } from "@varve/columnar";
import { type AppTransaction, chooseKernels, type Progress, TABLE_OPTIONS, type TableOptions } from "@varve/table";
import { Catalog, type StorageFor, type TableSource } from "./catalog.ts";
import { Engine } from "./duckdb/engine.ts";
import { checkOption } from "./options.ts";
import { StatementResult } from "./result.ts";
import { parseStatement } from "./statements/parse.ts";
import { type DialectOption, dialectOf } from "./text/outline.ts";
import type { StatementParameters } from "./text/parameters.ts";

export interface SessionOptions extends TableOptions, DialectOption {
  /** Delta tables, Parquet, CSV or JSON files, and rows, by name. None is opened until a statement uses it. */
  readonly tables?: Readonly<Record<string, TableSource>> | undefined;
  /** A DuckDBConnection of yours for queries to run on, so that they see its tables. It is never closed. */
  readonly duckdb?: object | undefined;
  /** Gives the settings or the store for one location, in place of `storage`, unless it gives undefined. */
  readonly storageFor?: StorageFor | undefined;
}

export interface ExecuteOptions {
  readonly parameters?: StatementParameters | undefined;
  /** How `rows` and `toArray` give values. Batches are always exact. */
  readonly convert?: Convert | undefined;
  /** Makes a repeat of this write do nothing. */
  readonly txn?: AppTransaction | readonly AppTransaction[] | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** Named tables, and statements on them. Statements may overlap. */
export class Session {
  readonly #options: SessionOptions;
  readonly #catalog: Catalog;
  #engine: Promise<Engine> | undefined;
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(options: SessionOptions) {
    checkOptions("openSession", options, ["tables", "duckdb", "storageFor", "dialect", ...TABLE_OPTIONS]);
    const { tables = {}, duckdb, dialect, storageFor, ...tableOptions } = options;
    checkOption("tables", isRecord(tables), "an object of locations or tables by name");
    checkOption("storageFor", storageFor === undefined || typeof storageFor === "function", "a function");
    dialectOf({ dialect });
    timeZoneOf(options.timeZone ?? "UTC");
    this.#options = { ...options };
    this.#catalog = new Catalog(tableOptions, storageFor, duckdb !== undefined);
    for (const [name, source] of Object.entries(tables)) {
      checkOption("tables", !this.#catalog.unregister(name), `free of names that differ only in case, as ${name} does`);
      this.register(name, source);
    }
  }

  /** Gives a name, in any case, to a table, a file or some rows. It replaces what had that name. */
  register(name: string, source: TableSource, options: { readonly schema?: string | Schema | undefined } = {}): void {
    checkOptions("register", options, ["schema"]);
    this.#catalog.register(name, source, options.schema);
  }

  /** Runs one statement. A write has been committed when this resolves; a query runs as its result is read. */
  async execute<Shape = Row>(statement: string, options: ExecuteOptions = {}): Promise<StatementResult<Shape>> {
    checkOptions("execute", options, ["parameters", "convert", "txn", "signal", "onProgress"]);
    // A query binds its parameters only when it is read.
    const { parameters, convert = "exact", txn, onProgress } = copyOptions(options, ["signal"]);
    if (typeof statement !== "string")
      throw new VarveError("INVALID_VALUE", "A statement is text. Bind its values with parameters.");
    checkConvert(convert);
    const isCollection = Array.isArray(parameters) || parameters instanceof Map || isRecord(parameters);
    checkOption("parameters", parameters === undefined || isCollection, "an array for ?, or an object for :name");
    const signals = [options.signal, this.#options.signal].filter((signal) => signal !== undefined);
    const signal = signals.length > 1 ? AbortSignal.any(signals) : signals[0];
    signal?.throwIfAborted();
    this.#checkOpen();
    const { timeZone = "UTC", duckdb } = this.#options;
    const engine = (): Promise<Engine> => {
      this.#checkOpen();
      this.#engine ??= Engine.open({ connection: duckdb, timeZone });
      return this.#engine;
    };
    const action = parseStatement(statement, {
      parameters,
      dialect: dialectOf(this.#options),
      hasTxn: txn !== undefined,
    });
    const rows = await action({
      catalog: this.#catalog,
      engine,
      hasConnection: duckdb !== undefined,
      txn,
      timeZone,
      kernels: () => chooseKernels(this.#options),
      memoryBudget: this.#options.memoryBudget,
      signal,
      onProgress,
    });
    return new StatementResult<Shape>(rows, convert);
  }

  /** Ends the queries that are still running, and frees DuckDB. */
  close(): Promise<void> {
    // If DuckDB never opened, the statement that needed it has reported that.
    this.#closing ??= Promise.allSettled([this.#engine]).then(([opened]) =>
      opened.status === "fulfilled" ? opened.value?.close() : undefined,
    );
    return this.#closing;
  }

  #checkOpen(): void {
    if (this.#closing) throw new VarveError("SESSION_CLOSED", "The session is closed. Open another.");
  }
}

export function openSession(options: SessionOptions = {}): Session {
  return new Session(options);
}
