import type { AddFile } from "@varve/delta-protocol";
import type { LongOptions } from "../support/options.ts";
import type { Filter, SkipCounts } from "./skipping.ts";

/** One of a file's equal shares of rows, counted from 0. A row group belongs to the share in which it starts. */
export interface FilePart {
  readonly part: number;
  readonly parts: number;
}

/** A file that a filter may match. */
export interface PlannedFile {
  readonly add: AddFile;
  /** Whether the log alone proves that every row matches. */
  readonly allMatch: boolean;
  /** The whole file by default. */
  readonly share?: FilePart | undefined;
}

export interface ReadOptions extends LongOptions {
  readonly filter?: Filter | undefined;
  readonly offset?: number | undefined;
  readonly limit?: number | undefined;
  readonly counts?: SkipCounts | undefined;
}
