import type { AppTransaction, CommitOptions, Kernels, Progress } from "@varve/table";
import type { Catalog } from "./catalog.ts";
import type { Engine } from "./duckdb/engine.ts";

/** What one statement runs with. */
export interface Context {
  readonly catalog: Catalog;
  /** Loads DuckDB on first use. */
  readonly engine: () => Promise<Engine>;
  /** Whether the caller has passed a connection, which may hold tables of its own. */
  readonly hasConnection: boolean;
  readonly txn: AppTransaction | readonly AppTransaction[] | undefined;
  readonly timeZone: string;
  readonly kernels: () => Partial<Kernels>;
  readonly memoryBudget: number | undefined;
  readonly signal: AbortSignal | undefined;
  readonly onProgress: ((progress: Progress) => void) | undefined;
}

/** The options of a statement's one commit. */
export function commitOptions({ signal, onProgress, txn }: Context): CommitOptions {
  return { signal, onProgress, ...(txn !== undefined && { txn }) };
}
