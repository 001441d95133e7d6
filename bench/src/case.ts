import type { Dataset } from "./datasets.ts";

export type Params = Readonly<Record<string, string | number>>;

export interface RemoteTable {
  readonly location: string;
  /** The `AWS_*` variables that reach it. */
  readonly variables: Readonly<Record<string, string>>;
}

/** The value of the option `native`. */
export type BackEnd = "require" | "wasm" | "off";

/** What the harness tells a side about one run. */
export interface RunRequest {
  /** The folder of each of the case's data sets. They are shared, so a side only reads them. */
  readonly inputs: Readonly<Record<string, string>>;
  /** Where the result goes. It starts empty, or as a copy of the input that `Case.copies` names. */
  readonly folder: string;
  readonly params: Params;
  /** What Varve opens its tables with. */
  readonly options: { readonly native: BackEnd; readonly fsync: boolean };
  /** In a case with `latencyMs`, the copy of the input `table`. */
  readonly remote?: RemoteTable | undefined;
}

export interface Figures {
  seconds: number;
  /** The process's peak resident memory when the clock stopped, its input included. */
  peakBytes: number;
  /** The longest that the event loop was held. */
  eventLoopMs?: number;
  /** The time of the last fifth of a series over that of the first. */
  slowdown?: number;
  /** The CPU time of all threads for each event of a stream, in microseconds. */
  cpuPerEvent?: number;
  /** The peak of resident memory in the last fifth of a stream, over that in the second. */
  growth?: number;
}

export interface Run extends RunRequest {
  /** Times `work`. Call it once; what comes before and after is free. */
  time<T>(work: () => T | Promise<T>): Promise<T>;
  readonly figures: Partial<Figures>;
}

export type Side = (run: Run) => Promise<void>;

export interface Peer {
  readonly name: string;
  /** The least that the peer's time over Varve's should be. */
  readonly target?: number;
  /** The same, for the first call of a new process. */
  readonly firstCallTarget?: number;
  /** The peer's ways to do the work, of which the fastest counts. A string names `MODULE.FUNCTION` in Python. */
  readonly routes: readonly (string | Side)[];
}

/** How `judge.py` checks a run's folder. `sql` is DuckDB's, over the case's inputs of rows, by their names. */
export type Check =
  | { readonly kind: "rows" | "parquet"; readonly sql: string }
  | { readonly kind: "table"; readonly sql: string; readonly rewritesAll?: boolean }
  | { readonly kind: "log"; readonly checkpoints: number; readonly appends: number };

export interface Case {
  readonly name: string;
  /** For a row of everyday work, which counts towards the headline and is charted: what it does. */
  readonly everyday?: string;
  /** Where the two sides give different things. */
  readonly note?: string | undefined;
  /** Varve syncs what it writes unless told not to, and delta-rs never does, so such a row is timed both ways. */
  readonly syncs?: boolean;
  readonly inputs: Readonly<Record<string, Dataset>>;
  readonly copies?: string;
  /** Puts the input `table` on MinIO, and adds this much to each request. */
  readonly latencyMs?: number;
  readonly params?: Params;
  readonly varve: Side;
  /** The row measures this path, whatever `--native` says. */
  readonly backEnd?: BackEnd;
  readonly peers: readonly Peer[];
  readonly check: Check;
  /** Varve should write one file for each partition. */
  readonly filePerPartition?: boolean;
  /** The most that Varve's figures should be. The event loop's limit holds with the addon only. */
  readonly limits?: Partial<Figures>;
}

/** The cases of a module at a size, where 1 is the published size. */
export type Cases = (size: number) => Case[];

export const GIGABYTE = 1e9;
export const EVENT_LOOP_LIMIT_MS = 50;

export const KEEPS_DICTIONARIES = "Varve leaves dictionary-encoded text as dictionaries; the peers spell it out.";

/** Peak memory has no limit here, since it counts the input and the rows that are kept. */
export const EVERYDAY_LIMITS: Partial<Figures> = { eventLoopMs: EVENT_LOOP_LIMIT_MS };
