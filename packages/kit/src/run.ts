import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Case, IDS, ids } from "./cases.ts";
import { TableMaker } from "./model/table-maker.ts";
import type { Adapter, Result, Verdict } from "./protocol.ts";
import { askReader } from "./readers/ask.ts";
import { CHANGE_CASES } from "./readers/changes.ts";
import { FEATURE_CASES } from "./readers/features.ts";
import { PARQUET_CASES, PARTITION_CASES, PATH_CASES } from "./readers/files.ts";
import { FILTER_CASES } from "./readers/filters.ts";
import { CHECKPOINT_CASES, LOG_CASES } from "./readers/log.ts";
import { MAPPING_CASES, SCHEMA_CASES } from "./readers/schemas.ts";
import { VECTOR_CASES } from "./readers/vectors.ts";
import { APPEND_CASES } from "./writers/append-cases.ts";
import { askWriter } from "./writers/ask.ts";
import { EDIT_CASES } from "./writers/change-cases.ts";
import { FEATURE_WRITER_CASES } from "./writers/feature-cases.ts";
import { UPKEEP_CASES } from "./writers/upkeep-cases.ts";

export const CASES: readonly Case[] = [
  ...[LOG_CASES, CHECKPOINT_CASES, PATH_CASES, PARTITION_CASES, PARQUET_CASES, SCHEMA_CASES].flat(),
  ...[MAPPING_CASES, VECTOR_CASES, FILTER_CASES, CHANGE_CASES, FEATURE_CASES].flat(),
  ...[APPEND_CASES, EDIT_CASES, UPKEEP_CASES, FEATURE_WRITER_CASES].flat(),
];

export interface RunOptions {
  /** All by default. */
  readonly cases?: readonly Case[] | undefined;
  /** A folder in which the table of each case that fails is left. */
  readonly keep?: string | undefined;
}

/** Any reply to the first question may say what else the engine can be asked. */
async function abilitiesOf(adapter: Adapter, folder: string): Promise<Set<string>> {
  const table = new TableMaker(join(folder, "table"));
  await table.define(IDS).append(ids(1));
  const reply = await adapter.answer({ ask: "rows", table: table.folder, output: join(folder, "answer.arrow") });
  return new Set(reply.can ?? ["state", "rows"]);
}

async function verdictOf(adapter: Adapter, own: Case, table: TableMaker, can: ReadonlySet<string>): Promise<Verdict> {
  try {
    if (own.kind === "writer") return await askWriter(adapter, own, table, can);
    return can.has(own.asks) ? await askReader(adapter, own, table, can) : { status: "skipped" };
  } catch (error) {
    return { status: "wrong", detail: String(error) };
  }
}

/** Makes each case's table, puts the case to an engine, and judges what it does. Throws if the engine cannot be asked at all. */
export async function* runKit(adapter: Adapter, { cases = CASES, keep }: RunOptions = {}): AsyncGenerator<Result> {
  if (keep) mkdirSync(keep, { recursive: true });
  const root = realpathSync(mkdtempSync(join(keep ?? tmpdir(), "varve-kit-")));
  try {
    const can = await abilitiesOf(adapter, join(root, "first"));
    rmSync(join(root, "first"), { recursive: true });
    for (const own of cases) {
      const [folder, start] = [join(root, own.id.replaceAll("/", "-")), performance.now()];
      mkdirSync(folder);
      const verdict = await verdictOf(adapter, own, new TableMaker(join(folder, "table")), can);
      const isKept = keep && verdict.detail !== undefined;
      if (!isKept) rmSync(folder, { recursive: true });
      const detail = isKept && { detail: `${verdict.detail}\nThe table is in ${folder}.` };
      yield {
        engine: adapter.name,
        id: own.id,
        features: own.needs,
        source: own.rule,
        ...verdict,
        ...detail,
        seconds: (performance.now() - start) / 1000,
      };
    }
  } finally {
    if (!keep) rmSync(root, { recursive: true, force: true });
  }
}
