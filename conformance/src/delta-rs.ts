import type { ExactRow } from "./exact.ts";
import { PeerServer } from "./peer-server.ts";
import { installPeers } from "./python.ts";

const server = new PeerServer("delta-rs", async (stateFile) => ({
  program: await installPeers(),
  args: ["-m", "varve_peers.delta_rs", stateFile],
}));

export interface DeltaRsQuery {
  readonly version?: number;
  /** DataFusion SQL, in which the table is `t`. All rows by default. */
  readonly sql?: string;
}

function query<Result>(path: string, options: DeltaRsQuery, encoder: "exact_rows" | "ipc_bytes"): Promise<Result> {
  const source = `
table = deltalake.DeltaTable(input["path"], version=input["version"])
result = ${encoder}(query(table, input["sql"]))`;
  return server.request(source, { path, version: options.version ?? null, sql: options.sql ?? "SELECT * FROM t" });
}

/** One delta-rs process, shared by every test process. A failure has code `PEER_ERROR` and an `errorClass`. */
export const deltaRs = {
  /** A table's rows as exact values, with deletion vectors and column mapping applied. */
  rows<Row = ExactRow>(path: string, options: DeltaRsQuery = {}): Promise<Row[]> {
    return query(path, options, "exact_rows");
  },

  /** Like `rows`, but gives an Arrow IPC stream. */
  arrow(path: string, options: DeltaRsQuery = {}): Promise<Uint8Array> {
    return query(path, options, "ipc_bytes");
  },

  /**
   * Runs Python text that sets `result`. It has `deltalake`, `pa`, `input`, `query(table, sql)`,
   * `exact_rows(table)` and `ipc_bytes(table)`, and may import polars, duckdb and numpy.
   */
  python<Result = unknown>(source: string, input: unknown = null): Promise<Result> {
    return server.request(source, input);
  },

  stop(): Promise<void> {
    return server.stop();
  },
};
