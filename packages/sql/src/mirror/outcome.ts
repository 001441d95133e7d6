// Apart from the code that makes it, so that the public types do not need DuckDB's.
export interface MirrorSync {
  /** The copy's name in the DuckDB file. */
  readonly name: string;
  /** The version that the copy now holds. */
  readonly version: number;
  /** Whether the table was copied whole, its changes were applied, or the copy was already fresh. */
  readonly mode: "copy" | "changes" | "none";
  /** An updated row counts once in each. */
  readonly inserted: number;
  readonly deleted: number;
  /** How many rows the copy now has. */
  readonly rows: number;
}
