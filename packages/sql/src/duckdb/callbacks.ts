import type { DuckDBConnection } from "@duckdb/node-api";
import { type Column, type DataType, type FixedColumn, formatType } from "@varve/columnar";
import type { DuckDb } from "./load.ts";
import { readVector } from "./read-vector.ts";
import { duckTypeOf } from "./types.ts";
import { writeVector } from "./write-vector.ts";

/** A function of a query that runs here, on one of DuckDB's vectors at a time. */
export interface Callback {
  readonly parameters: readonly DataType[];
  readonly result: DataType;
  /** Keeps DuckDB from computing it once, or ahead of time. */
  readonly isVolatile: boolean;
  compute(columns: readonly Column[], length: number): Column;
}

/** A callback, and how SQL calls it: by `name`, with `id` before the arguments. */
export interface NamedCallback extends Callback {
  readonly name: string;
  readonly id: number;
}

/** The scalar functions through which queries reach their callbacks: one for each type of result. */
export class Callbacks {
  readonly #duckdb: DuckDb;
  /** A function is registered for the whole database, which other sessions may share. */
  readonly #prefix = `varve_${crypto.randomUUID().slice(0, 8)}`;
  readonly #names = new Map<string, string>();
  readonly #registered = new Set<string>();
  readonly #running = new Map<number, { readonly callback: Callback; runs: number; failure?: unknown }>();
  #count = 0;

  constructor(duckdb: DuckDb) {
    this.#duckdb = duckdb;
  }

  name(callback: Callback): NamedCallback {
    const key = `${callback.isVolatile} ${formatType(callback.result)}`;
    if (!this.#names.has(key)) this.#names.set(key, `${this.#prefix}_${this.#names.size}`);
    return { ...callback, name: this.#names.get(key)!, id: ++this.#count };
  }

  /** Serves the callbacks until the returned function is called. The connection must be idle. */
  attach(connection: DuckDBConnection, callbacks: readonly NamedCallback[]): () => void {
    for (const callback of callbacks) this.#register(connection, callback);
    for (const callback of callbacks) {
      const entry = this.#running.get(callback.id) ?? { callback, runs: 0 };
      this.#running.set(callback.id, entry);
      entry.runs++;
    }
    return () => {
      for (const { id } of callbacks) if (--this.#running.get(id)!.runs === 0) this.#running.delete(id);
    };
  }

  /** DuckDB passes on only the text of an error, and passes over some. This is the error behind one that it reports. */
  causeOf(error: unknown): unknown {
    const id = new RegExp(`${this.#prefix} (\\d+)`).exec(String(error))?.[1];
    return this.#running.get(Number(id))?.failure;
  }

  #register(connection: DuckDBConnection, { name, result, isVolatile }: NamedCallback): void {
    if (this.#registered.has(name)) return;
    const { api, bindings } = this.#duckdb;
    const scalar = new api.DuckDBScalarFunction();
    scalar.setName(name);
    scalar.setReturnType(duckTypeOf(this.#duckdb, result));
    scalar.setVarArgs(api.ANY);
    scalar.setSpecialHandling();
    if (isVolatile) scalar.setVolatile();
    bindings.scalar_function_set_function(scalar.scalar_function, (info, input, output) => {
      const length = bindings.data_chunk_get_size(input);
      const read = (type: DataType, at: number, rows: number): Column =>
        readVector(bindings, bindings.data_chunk_get_vector(input, at), type, rows);
      if (length === 0) return;
      const id = (read({ kind: "int32" }, 0, 1) as FixedColumn).values[0] as number;
      const entry = this.#running.get(id);
      try {
        const { parameters, compute } = entry!.callback;
        writeVector(
          bindings,
          output,
          compute(
            parameters.map((type, at) => read(type, at + 1, length)),
            length,
          ),
        );
      } catch (failure) {
        if (entry) entry.failure = failure;
        bindings.scalar_function_set_error(info, `${this.#prefix} ${id}`);
      }
    });
    connection.registerScalarFunction(scalar);
    this.#registered.add(name);
  }
}
