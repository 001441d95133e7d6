import { hasCode, VarveError } from "@varve/base";
import { isNested, type Schema } from "@varve/columnar";
import type { Progress, Snapshot, Table } from "@varve/table";
import type { Engine } from "../duckdb/engine.ts";
import type { Relation } from "../duckdb/feed.ts";
import { changesRelation, snapshotRelation } from "../sources/relations.ts";
import { quoteName } from "../text/duckdb-dialect.ts";
import type { MirrorSync } from "./outcome.ts";

export interface SyncTask {
  readonly engine: Engine;
  readonly table: Table;
  readonly name: string;
  readonly signal: AbortSignal | undefined;
  readonly onProgress: ((progress: Progress) => void) | undefined;
}

interface State {
  readonly location: string;
  readonly table_id: string;
  readonly version: bigint;
  readonly schema: string;
  readonly row_count: bigint;
}

type Counts = Pick<MirrorSync, "inserted" | "deleted">;

export const STATE_TABLE = "_varve_mirror";
/** The errors that mean that the table can no longer say what changed, as after VACUUM or log cleanup. */
const HISTORY_GONE = ["VERSION_NOT_FOUND", "FILE_NOT_FOUND", "NOT_FOUND", "SCHEMA_CHANGED", "TABLE_REPLACED"] as const;

function run<Shape>(
  { engine, signal }: SyncTask,
  sql: string,
  parameters: unknown[] = [],
  relations: Relation[] = [],
): Promise<Shape[]> {
  return engine.run({ sql, parameters, relations, signal }, (result) => result.getRowObjects() as Promise<Shape[]>);
}

async function count(
  task: SyncTask,
  sql: string,
  parameters: unknown[] = [],
  relations: Relation[] = [],
): Promise<number> {
  const [row] = await run<Record<string, bigint | null>>(task, sql, parameters, relations);
  return Number(Object.values(row!)[0]);
}

/** Qualified, since the temporary tables would otherwise hide a copy of the same name. */
async function copyName(task: SyncTask): Promise<string> {
  const [row] = await run<{ name: string }>(task, "SELECT current_database() AS name");
  return `${quoteName(row!.name)}.main.${quoteName(task.name)}`;
}

/** What the file says of the copy, or undefined if there is no copy. Refuses to replace what is not this table's. */
async function readState(task: SyncTask, snapshot: Snapshot): Promise<State | undefined> {
  const { name, table } = task;
  const columns = "name VARCHAR, location VARCHAR, table_id VARCHAR, version BIGINT, schema VARCHAR, row_count BIGINT";
  await run(task, `CREATE TABLE IF NOT EXISTS ${STATE_TABLE} (${columns})`);
  const named =
    "SELECT count(*) FROM information_schema.tables WHERE table_schema = 'main' AND lower(table_name) = lower($1)";
  if ((await count(task, named, [name])) === 0) return undefined;
  const [state] = await run<State>(task, `FROM ${STATE_TABLE} WHERE lower(name) = lower($1)`, [name]);
  if (state && (state.table_id === snapshot.metadata.id || state.location === table.location)) return state;
  const message = `The file already has a table called ${name}, which ${state ? `mirrors ${state.location}` : "is not a mirror"}. Choose another name, or drop it.`;
  throw new VarveError("MIRROR_CONFLICT", message, { table: name });
}

async function copyWhole(task: SyncTask, copy: string, snapshot: Snapshot): Promise<number> {
  const rows = task.engine.feeds.sql(0, snapshot.schema);
  return count(task, `CREATE OR REPLACE TABLE ${copy} AS ${rows}`, [], [snapshotRelation(snapshot, undefined, task)]);
}

/**
 * A table has no key, so a row is known by all its values and may occur many times. The text tells apart what SQL
 * calls equal, such as 0 and -0. The hash is far cheaper, and picks the few rows whose text is needed.
 */
function identity({ fields }: Schema): { hash: string; text: string } {
  const columns = fields.map((_, index) => `c${index}`);
  const flat = columns.filter((_, index) => !isNested(fields[index]!.type));
  return { hash: `hash(${[0, ...flat].join(", ")})`, text: `to_json(row(${columns.join(", ")}))::VARCHAR` };
}

/** Applies the net change from one version to another. Gives undefined if the copy lacks a row that was deleted. */
async function applyChanges(
  task: SyncTask,
  copy: string,
  from: number,
  snapshot: Snapshot,
): Promise<Counts | undefined> {
  const { fields } = snapshot.schema;
  const range = { from, to: snapshot.version, derive: true };
  const changes = changesRelation(
    task.table,
    range,
    await task.table.changes({ ...range, signal: task.signal }).schema,
  );
  const columns = fields.map((_, index) => `c${index}`).join(", ");
  const { hash, text } = identity(snapshot.schema);
  await run(
    task,
    `CREATE TEMP TABLE varve_changes AS
    SELECT ${columns}, ${hash} AS hash, ${text} AS text, CASE WHEN change IN ('insert', 'update_postimage') THEN 1 ELSE -1 END AS sign
    FROM (${task.engine.feeds.sql(0, changes.schema)}) AS changes(${columns}, change)`,
    [],
    [changes],
  );
  await run(
    task,
    "CREATE TEMP TABLE varve_net AS SELECT hash, text, sum(sign)::BIGINT AS net FROM varve_changes GROUP BY ALL HAVING net <> 0",
  );
  const deleted = await count(task, "SELECT coalesce(-sum(net), 0) FROM varve_net WHERE net < 0");
  const deletion = `DELETE FROM ${copy} WHERE rowid IN (
    SELECT id FROM (
      SELECT rowid AS id, ${text} AS text FROM ${copy} AS copy(${columns})
      WHERE ${hash} IN (SELECT hash FROM varve_net WHERE net < 0)
    ) JOIN varve_net USING (text) QUALIFY row_number() OVER (PARTITION BY text) <= -net)`;
  if (deleted > 0 && (await count(task, deletion)) !== deleted) return undefined;
  const insertion = `INSERT INTO ${copy} SELECT ${columns} FROM varve_changes WHERE rowid IN (
    SELECT varve_changes.rowid FROM varve_changes JOIN varve_net USING (text)
    WHERE sign > 0 QUALIFY row_number() OVER (PARTITION BY text) <= net)`;
  return { inserted: await count(task, insertion), deleted };
}

/**
 * Brings the copy to the table's latest version. Its rows and its version change in one transaction, which closing
 * the engine rolls back if this fails.
 */
export async function sync(task: SyncTask): Promise<MirrorSync> {
  const { name, table, signal } = task;
  // The file is locked by now, so no other mirror can have put a later version there.
  const snapshot = await table.snapshot({ signal });
  const { version, metadata, schema } = snapshot;
  const copy = await copyName(task);
  const state = await readState(task, snapshot);
  const before = state ? await count(task, `SELECT count(*) FROM ${copy}`) : 0;
  const isSame =
    state?.table_id === metadata.id && state.schema === metadata.schemaString && Number(state.row_count) === before;
  const held = isSame ? Number(state.version) : Number.NaN;
  if (held === version) return { name, version, mode: "none", inserted: 0, deleted: 0, rows: before };

  await run(task, "BEGIN");
  let changed: Counts | undefined;
  // A column called rowid would hide DuckDB's own, by which single rows are deleted.
  if (
    held < version &&
    schema.fields.length > 0 &&
    !schema.fields.some((field) => field.name.toLowerCase() === "rowid")
  ) {
    changed = await applyChanges(task, copy, held + 1, snapshot).catch((error) =>
      hasCode(error, ...HISTORY_GONE) ? undefined : Promise.reject(error),
    );
    if (!changed) await run(task, "ROLLBACK; BEGIN");
  }
  const { inserted, deleted } = changed ?? { inserted: await copyWhole(task, copy, snapshot), deleted: before };
  const rows = before + inserted - deleted;
  await run(task, `DELETE FROM ${STATE_TABLE} WHERE lower(name) = lower($1)`, [name]);
  await run(task, `INSERT INTO ${STATE_TABLE} VALUES ($1, $2, $3, $4, $5, $6)`, [
    name,
    table.location,
    metadata.id,
    version,
    metadata.schemaString,
    rows,
  ]);
  await run(task, "COMMIT");
  return { name, version, mode: changed ? "changes" : "copy", inserted, deleted, rows };
}
