import type { LeafBuffers } from "./chunks.ts";

/**
 * Cells that a kernel may take for what they look like. A survey knows of the first five: `longs` are whole numbers of
 * 16 to 19 digits, and `text` is any cell that is not blank. A timestamp may be `zoned` or `local`. An `empty` string
 * in quotes is otherwise null.
 */
export type PlainKind = "wholes" | "longs" | "fractions" | "times" | "text" | "zoned" | "local" | "empty";

export interface TextColumn {
  /** A type builds the column. If some cell is not plain, the column is spelled instead. */
  readonly task:
    | "skip"
    | "survey"
    | "spell"
    | "string"
    | "nested"
    | "boolean"
    | "int32"
    | "int64"
    | "float64"
    | "decimal"
    | "date"
    | "timestamp";
  /** The keys of JSON that name it. */
  readonly keys?: readonly string[] | undefined;
  /** A survey never takes these as plain, and in a built column they are null. */
  readonly words?: readonly string[] | undefined;
  readonly wordsInQuotes?: boolean | undefined;
  readonly plain?: readonly PlainKind[] | undefined;
  readonly precision?: number | undefined;
  readonly scale?: number | undefined;
  /**
   * For "survey" and "nested": the members of JSON objects, or the element of arrays, which has no keys. They are left
   * aside in a block where some cell is anything else but null.
   */
  readonly parts?: readonly TextColumn[] | undefined;
}

export interface TextRequest {
  /** End to end they are UTF-8 that starts with a record and ends with a line feed. */
  readonly parts: readonly Uint8Array[];
  /** Without it, the text is JSON Lines. A record with the header's name in that column is not clean. */
  readonly csv?: {
    readonly delimiter: number;
    readonly quotes: boolean;
    readonly headerColumn?: number;
    readonly headerName?: string;
  };
  readonly columns: readonly TextColumn[];
  /** For surveyed columns in turn, a task to do as well. It may give `values`, and never spells. */
  readonly guesses?: readonly TextColumn[];
}

/** The plain cells of a surveyed column. */
export interface TextTally {
  readonly wholes: number;
  readonly fractions: number;
  readonly times: number;
  readonly texts: number;
  /** Those whose parts were surveyed. */
  readonly objects: number;
  readonly lists: number;
  /** The most characters before the point, among wholes and among fractions. */
  readonly wholeDigits: readonly [number, number];
  readonly scale: number;
  readonly hasClock: boolean;
}

/** Distinct cells as they are written, quotes and all, in order of first appearance. A missing member is empty. */
export interface Spellings {
  readonly offsets: Int32Array;
  readonly data: Uint8Array;
  /** Counted in records. */
  readonly firstRows: Int32Array;
  readonly counts: Int32Array;
  /** Which of them each cell is. */
  readonly numbers: Int32Array;
}

export interface ReadColumn {
  /** Those of a nested column are only its validity, and its offsets. It has them only if all its parts do. */
  readonly values?: LeafBuffers;
  readonly tally?: TextTally;
  /** A survey spells the cells that its tally leaves out. */
  readonly spellings?: Spellings;
  readonly parts?: readonly ReadColumn[];
}

export interface TextBlock {
  /** The line of each record, from 0. */
  readonly lines: Int32Array;
  readonly lineCount: number;
  readonly lastRecord: Uint8Array;
  /** What follows those lines: a record that the block ends in the middle of. */
  readonly rest: Uint8Array;
  /** The last column in which some cell is filled and has no quotes, or -1. */
  readonly lastBareColumn: number;
  readonly columns: readonly ReadColumn[];
}
