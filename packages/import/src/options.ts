import type { Kernels } from "@varve/base";
import type { Schema } from "@varve/columnar";
import type { StorageSettings } from "@varve/storage";

export type InputFormat = "csv" | "tsv" | "json" | "ndjson" | "parquet" | "arrow";
export type DecimalMark = "." | ",";
export type DateOrder = "dmy" | "mdy";

/** What the command's flags say about how files are spelled. */
export interface Spelling {
  readonly inputFormat?: InputFormat | undefined;
  readonly encoding?: string | undefined;
  readonly delimiter?: string | undefined;
  /** The header's line, or false if there is none. */
  readonly header?: number | false | undefined;
  readonly quotes?: boolean | undefined;
  readonly skipLines?: readonly number[] | undefined;
  readonly keepOddRows?: boolean | undefined;
  readonly keepSpaces?: boolean | undefined;
  readonly ignoreExtraColumns?: boolean | undefined;
  readonly decimal?: DecimalMark | undefined;
  readonly dateOrder?: DateOrder | undefined;
  /** Replaces the usual words for a missing value. */
  readonly null?: readonly string[] | undefined;
  readonly timeZone?: string | undefined;
}

export interface ImportOptions extends Spelling {
  /** The columns of the table, or of `--schema`. */
  readonly target?: Schema | undefined;
  /** Whether columns that `target` lacks are inferred, or else refused. */
  readonly allowNewColumns?: boolean | undefined;
  /** Types for some of the columns that would be inferred. */
  readonly types?: Schema | undefined;
  readonly kernels?: Partial<Kernels> | undefined;
  /** About how many bytes of columns may be kept from the survey, so as not to parse them again. 256 MiB by default. */
  readonly memoryBudget?: number | undefined;
  readonly stdin?: AsyncIterable<Uint8Array> | Iterable<Uint8Array> | undefined;
  readonly storageFor?: ((location: string) => Promise<StorageSettings>) | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Hears of each decision that the user may want to overrule. */
  readonly notice: (message: string) => void;
  readonly onProgress?: ((label: string, fraction: number) => void) | undefined;
}

/** The most characters in one record. An unclosed quote would otherwise pull the rest of the file into memory. */
export const MAX_RECORD_LENGTH = 1 << 26;
