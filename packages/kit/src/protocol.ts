// What the kit and an adapter say to each other. The README describes each part.

/** A condition, for an engine that reads no SQL. `value` is as a row holds it, with a long as text. */
export type Filter =
  | {
      readonly op: "=" | "<>" | "<" | "<=" | ">" | ">=";
      readonly column: readonly string[];
      readonly type: string;
      readonly value: string;
    }
  | { readonly op: "isNull"; readonly column: readonly string[] }
  | { readonly op: "not" | "and" | "or"; readonly of: readonly Filter[] };

export const WRITES = ["create", "append", "delete", "update", "merge", "checkpoint", "vacuum"] as const;
export type Ask = "state" | "rows" | "changes" | (typeof WRITES)[number];
/** `timestamp` is that field of `rows`. */
export type Ability = Ask | "timestamp";

export interface Question {
  readonly ask: Ask;
  /** The table's folder. Only a write may change it. */
  readonly table: string;
  /** Absent for the latest. */
  readonly version?: number | undefined;
  /** In ISO text, in place of `version`. */
  readonly timestamp?: string | undefined;
  /** For `rows`, the rows that must not be lost. For a write, those to change. */
  readonly where?: string | undefined;
  readonly filter?: Filter | undefined;
  /** The first and the last version of `changes`. */
  readonly from?: number | undefined;
  readonly to?: number | undefined;
  /** An Arrow IPC stream, with the rows to write. */
  readonly input?: string | undefined;
  readonly partitionBy?: readonly string[] | undefined;
  readonly properties?: Readonly<Record<string, string>> | undefined;
  /** SQL for the new value of each column. */
  readonly set?: Readonly<Record<string, string>> | undefined;
  /** The column by which `merge` matches. */
  readonly key?: string | undefined;
  /** Where the adapter writes an Arrow IPC stream: the rows, or for `state` the schema alone. */
  readonly output: string;
}

export interface Reply {
  /** The engine's own message, if it would not answer. */
  readonly refused?: string | undefined;
  readonly version?: number | undefined;
  /** With no percent-encoding left; absolute, or relative to the table. */
  readonly files?: readonly string[] | undefined;
  /** In the first reply, what the engine may be asked. By default, `state` and `rows`. */
  readonly can?: readonly string[] | undefined;
}

/** Joins an engine to the kit. If `answer` throws, the case fails, even one that calls for a refusal. */
export interface Adapter {
  readonly name: string;
  answer(question: Question): Promise<Reply>;
  close?(): Promise<void>;
}

export interface Verdict {
  /** `refused`: the engine declined what has an answer. `wrong`: a false answer, a bad table or a crash. `skipped`: not asked. */
  readonly status: "passed" | "refused" | "wrong" | "skipped";
  readonly detail?: string;
}

export interface Result extends Verdict {
  readonly engine: string;
  readonly id: string;
  /** What an engine must have to pass. */
  readonly features: readonly string[];
  /** The rule that the case is about, or where its answer is from. */
  readonly source: string;
  readonly seconds: number;
}
