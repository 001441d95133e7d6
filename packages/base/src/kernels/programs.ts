import type { CachedDecodeRequest, DecodeRequest, LeafBuffers } from "./chunks.ts";

// A bound expression as plain data. A kernel raises no error about a value: where a row would fail, or needs more than
// the kernel does, it gives null, and the TypeScript evaluator finds the result or the error.

/** Dates are `int32`, and times `int64`. A decimal has 16 bytes. */
export type ValueKind =
  "boolean" | "int8" | "int16" | "int32" | "int64" | "decimal" | "float32" | "float64" | "string" | "binary";

/**
 * Each means what it does in Spark SQL. Some take a `setting` or `values`:
 * - `column`: the number of an input. `constant`: one value.
 * - `compare`: bit 0 accepts less, bit 1 equal and bit 2 greater.
 * - `in`: the members in order, and 1 if the list also holds NULL.
 * - `like`: 16-bit steps, each a byte, -1 for `%` or -2 for `_`.
 * - `length`: 1 to count bytes. `trim`: bit 0 for the start, and bit 1 for the end.
 * - `round`, of a float: the places. `extreme` is the greatest or the least, by the bit of `compare` that wins.
 * - `hour`, `minute`, `second`, `toDays`, `toMicros` and `truncate`: the zone's offset in seconds.
 * - `truncate` takes a time and a span: microseconds, or 0 for a week, or -1, -3 or -12 for that many months.
 * - `case` takes its conditions, then their values, then perhaps a default.
 */
export type Operation =
  | ("column" | "constant" | "and" | "or" | "not" | "isnull" | "isnotnull" | "case" | "coalesce")
  | ("compare" | "in" | "like" | "+" | "-" | "*" | "/" | "%" | "div" | "pmod" | "negative" | "abs" | "cast")
  | ("round" | "floor" | "ceil" | "sqrt" | "extreme")
  | ("lower" | "upper" | "length" | "substring" | "concat" | "trim" | "replace" | "instr" | "split_part")
  | ("year" | "quarter" | "month" | "day" | "dayofyear" | "dayofweek" | "weekday")
  | ("hour" | "minute" | "second" | "toDays" | "toMicros" | "truncate");

export interface Step {
  readonly operation: Operation;
  /** Earlier steps. */
  readonly args: readonly number[];
  readonly kind: ValueKind;
  /** Of a decimal; else 0. */
  readonly precision: number;
  readonly scale: number;
  readonly setting: number;
  readonly values: LeafBuffers | null;
}

export interface EvaluateRequest {
  /** The last gives the result. */
  readonly steps: readonly Step[];
  readonly inputs: readonly LeafBuffers[];
  readonly rowCount: number;
}

/** Conditions that must all be TRUE. A row reaches each only if it has passed those before. */
export interface FilterProgram {
  readonly steps: readonly Step[];
  readonly terms: readonly number[];
  /** How many of the first terms cannot fail, and so may run in any order. */
  readonly safeTerms: number;
}

/** A leaf with no list above it. Its own selection marks the same rows as the request's. */
export interface ChunkInput {
  readonly chunk: DecodeRequest | CachedDecodeRequest;
  /** Whether to give its values in the matching rows too. */
  readonly isKept: boolean;
}

export interface FilterRequest extends FilterProgram {
  /** A column has one value for all the selected rows, or one for each. */
  readonly inputs: readonly (ChunkInput | LeafBuffers)[];
  readonly rowCount: number;
  readonly selection: Uint8Array | null;
}

export interface Filtered {
  /** One bit for each row, selected or not. */
  readonly matches: Uint8Array;
  readonly matchCount: number;
  /** For each input that is kept, unless no row matches. */
  readonly kept: readonly (LeafBuffers | null)[];
}

export interface ProgramKernels {
  evaluate(request: EvaluateRequest): Promise<LeafBuffers | null>;
  /** Gives "uncached" where `decodeCachedChunk` would give null. Only a kernel that has that is given paths. */
  filter(request: FilterRequest): Promise<Filtered | "uncached" | null>;
}
