import type { Action, AddFile, FileBatch, TableConfig } from "@varve/delta-protocol";

/** One version of a Delta table, and the ways to its files. */
export interface DeltaVersion {
  readonly config: TableConfig;
  readonly version: number;
  /** In epoch milliseconds. */
  readonly timestamp: number;
  /** The table's URL. Like every URL here, it is whole and not percent-encoded. */
  readonly location: string;
  /** The zone of partition values that state none. */
  readonly timeZone: string;
  urlOf(loggedPath: string): string;
  /** Every live file. It may be called several times. */
  files(): AsyncIterable<FileBatch>;
  /** The actions of the commits after a version, up to this one; undefined if they are gone, or too many to be worth it. */
  actionsSince(version: number): Promise<readonly Action[] | undefined>;
  /** Asked only of a file whose rows the log does not count. */
  countRows(add: AddFile): Promise<number>;
}

/** The table's `metadata/` folder. */
export interface MetadataFolder {
  /** Undefined if there is no such file. */
  get(name: string): Promise<Uint8Array | undefined>;
  put(name: string, bytes: Uint8Array): Promise<void>;
  /** Gives a fresh UUID. */
  newId(): string;
}
