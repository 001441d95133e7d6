import type { ErrorCode } from "@varve/table";
import type { Random } from "../random.ts";

/** One damaged input, and the calls that parse and use it. */
export interface Case {
  readonly input: Uint8Array | string;
  run(): unknown;
}

export interface Target {
  /** The codes that an input may be refused with. Any other error is a fault. */
  readonly codes: readonly ErrorCode[];
  /** The share that CI runs. */
  readonly quickCases: number;
  /** Makes the valid inputs, and gives the function that draws a case from them. */
  prepare(): Promise<(random: Random) => Case>;
}

export const DATA_CODES: readonly ErrorCode[] = ["CORRUPT_DATA", "UNSUPPORTED_FEATURE", "LIMIT_EXCEEDED"];
/** Damage can give two columns one name, which a batch holds but a row cannot. */
export const COLUMN_CODES: readonly ErrorCode[] = [...DATA_CODES, "INVALID_SCHEMA"];
/** What readers are told that they may allocate. */
export const DECODED_BYTES = 8 << 20;
