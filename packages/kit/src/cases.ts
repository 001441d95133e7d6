import type { Row } from "@varve/columnar";
import type { TableMaker } from "./model/table-maker.ts";
import type { Filter } from "./protocol.ts";

interface Described {
  readonly id: string;
  /** What an engine must have to pass, which may be less than the table enables. */
  readonly needs: readonly string[];
  readonly rule: string;
}

/** What a reader is asked. With none of these, it is every row of the latest version. */
export interface Asked {
  /** It is asked for its state too. */
  readonly state?: true;
  readonly version?: number;
  /** Asked in place of `version`, which is then the answer. */
  readonly timestamp?: string;
  /** Each is asked by itself. Text is a term, such as "id > 3". */
  readonly filters?: readonly (string | ((term: (text: string) => Filter) => Filter))[];
  /** Each change is its type, its version and its row. */
  readonly changes?: {
    readonly from: number;
    readonly to: number;
    readonly rows: readonly (readonly [string, number, Row])[];
  };
  /** In place of the model's. */
  readonly rows?: readonly Row[];
  readonly isRefused?: true;
}

export interface ReaderCase extends Described {
  readonly kind: "reader";
  readonly asks: "rows" | "changes" | "timestamp";
  make(table: TableMaker): Promise<Asked | undefined> | Promise<void>;
}

/** A write, and what the model needs to carry it out. */
export type Step = { readonly isRefused?: true } & (
  | {
      readonly ask: "create";
      readonly schema: string;
      readonly rows: readonly Row[];
      readonly partitionBy?: readonly string[];
      readonly properties?: Readonly<Record<string, string>>;
    }
  /** `merge` matches by the column id. */
  | { readonly ask: "append" | "merge"; readonly rows: readonly Row[] }
  | { readonly ask: "delete"; readonly where: string }
  | {
      readonly ask: "update";
      readonly where: string;
      readonly set: Readonly<Record<string, string>>;
      change(row: Row): Row;
    }
  | { readonly ask: "checkpoint" }
  | { readonly ask: "vacuum"; readonly stay: readonly string[]; readonly go: readonly string[] }
);

export interface WriterCase extends Described {
  readonly kind: "writer";
  /** Makes the table to begin from, unless the first step creates it. */
  make(table: TableMaker): Promise<readonly Step[]>;
}

export type Case = ReaderCase | WriterCase;

/** "group/name need need": the group is a need too. */
function described(name: string, rule: string): Described {
  const [id = "", ...needs] = name.split(" ");
  return { id, needs: [id.split("/")[0]!, ...needs], rule };
}

export function reader(
  name: string,
  rule: string,
  make: ReaderCase["make"],
  asks: ReaderCase["asks"] = "rows",
): ReaderCase {
  return { kind: "reader", ...described(name, rule), asks, make };
}

export function writer(name: string, rule: string, make: WriterCase["make"]): WriterCase {
  const { id, needs } = described(name, rule);
  return { kind: "writer", id: `write/${id}`, needs: needs.map((need) => `write ${need}`), rule, make };
}

export const ids = (...values: readonly number[]): Row[] => values.map((id) => ({ id }));
export const upTo = (count: number): number[] => Array.from({ length: count }, (_, at) => at);
export const IDS = { schema: "id int" };
export const VECTORS = {
  schema: "id int",
  features: ["deletionVectors"],
  properties: { "delta.enableDeletionVectors": "true" },
};

export function mapping(mode: "name" | "id"): { properties: Record<string, string>; protocol: Record<string, number> } {
  return {
    properties: { "delta.columnMapping.mode": mode, "delta.columnMapping.maxColumnId": "99" },
    protocol: { minReaderVersion: 2, minWriterVersion: 5 },
  };
}
