import { batchFromRows, batchToRows, hasCode, parseSchema } from "@varve/columnar";
import type { CommitResult, CreateOptions, Snapshot, Table } from "@varve/table";
import { type Attempt, expectSame, FILE_RETENTION_HOURS, type History, LOG_RETENTION_HOURS } from "./history.ts";
import { canonical } from "./model.ts";
import { type Condition, matches, type Scenario, type Trait } from "./scenario.ts";
import { Violation } from "./scheduler.ts";

const COLUMNS = "id int not null, part string, val int";
const CONSTRAINT = "below_limit";

const TRAIT_PROPERTIES: Partial<Record<Trait, Record<string, string>>> = {
  vectors: { "delta.enableDeletionVectors": "true" },
  changeFeed: { "delta.enableChangeDataFeed": "true" },
  columnMapping: { "delta.columnMapping.mode": "name" },
  rowTracking: { "delta.enableRowTracking": "true" },
  inCommitTimestamps: { "delta.enableInCommitTimestamps": "true" },
  v2Checkpoints: { "delta.checkpointPolicy": "v2" },
  autoCompact: { "delta.autoOptimize.autoCompact": "true" },
};

export function definitionOf({ traits, checkpointInterval }: Scenario): CreateOptions {
  const properties = {
    "delta.checkpointInterval": String(checkpointInterval),
    "delta.deletedFileRetentionDuration": `interval ${FILE_RETENTION_HOURS} hours`,
    "delta.logRetentionDuration": `interval ${LOG_RETENTION_HOURS} hours`,
  };
  return {
    schema: COLUMNS,
    partitionBy: traits.includes("partitioned") ? ["part"] : [],
    clusterBy: traits.includes("clustered") ? ["id"] : [],
    properties: Object.assign(properties, ...traits.map((trait) => TRAIT_PROPERTIES[trait])),
  };
}

function sqlOf(condition: Condition): string {
  if ("part" in condition) return `part = '${condition.part}'`;
  if ("idBelow" in condition) return `id < ${condition.idBelow}`;
  return "valAbove" in condition ? `val > ${condition.valAbove}` : `id % 3 = ${condition.idModulo3}`;
}

/** A handle, and what to judge its answers by. */
export interface Client {
  readonly table: Table;
  readonly history: History;
  readonly traits: readonly Trait[];
  readonly signal?: AbortSignal | undefined;
}

export async function checkSnapshot({ history, signal }: Client, snapshot: Snapshot, where?: Condition): Promise<void> {
  const rule = "the history is serializable";
  const { added, rows, txn } = history.contents(snapshot.version);
  const what = `version ${snapshot.version}`;
  const names = snapshot.schema.fields.map(({ name }) => name);
  expectSame(rule, `the schema of ${what}`, names, ["id", "part", "val", ...added]);
  const found = await snapshot.scan({ signal, ...(where && { where: sqlOf(where) }) }).toArray();
  expectSame(
    rule,
    `a scan of ${what}`,
    canonical(found),
    canonical(rows.filter((row) => !where || matches(where, row))),
  );
  expectSame(rule, `txnVersion at ${what}`, [`${await snapshot.txnVersion("app", { signal })}`], [`${txn}`]);
}

export async function checkFeed({ table, history, traits, signal }: Client, from: number, to: number): Promise<void> {
  const derive = !traits.includes("changeFeed");
  let next = from;
  for await (const commit of table.changes({ from, to, derive, signal }).commits()) {
    if (commit.version !== next++)
      throw new Violation("the change feed adds up", `it gave version ${commit.version} in place of ${next - 1}`);
    try {
      const rows: Record<string, unknown>[] = [];
      for await (const batch of commit.batches) rows.push(...batchToRows(batch));
      history.checkChanges(commit.version, rows);
    } catch (error) {
      if (!hasCode(error, "SCHEMA_CHANGED") || !history.versions[commit.version]!.mayChangeColumns) throw error;
    }
  }
  if (next !== to + 1) throw new Violation("the change feed adds up", `it ended at version ${next - 1}, not ${to}`);
}

/** Runs an operation that commits nothing, and checks what it reads. */
async function look(client: Client, { operation, startVersion, target }: Attempt): Promise<void> {
  const { table, history, signal } = client;
  switch (operation.kind) {
    case "vacuum":
    case "checkpoint":
    case "cleanupLog":
      return void (await table[operation.kind]({ signal }));
    case "compactLog":
      return target < startVersion ? table.compactLog({ from: target, to: startVersion, signal }) : undefined;
    case "changes":
      return checkFeed(client, target, startVersion);
    case "readVersion":
    case "readAtTime": {
      const timestamp = new Date(history.versions[target]!.time);
      const snapshot = await table.snapshot({
        signal,
        ...(operation.kind === "readVersion" ? { version: target } : { timestamp }),
      });
      expectSame("time travel is exact", operation.kind, [`${snapshot.version}`], [`${target}`]);
      return checkSnapshot(client, snapshot);
    }
    default: {
      const snapshot = await table.snapshot({ signal });
      if (snapshot.version < startVersion)
        throw new Violation(
          "acknowledged commits last",
          `a read saw version ${snapshot.version} after ${startVersion}`,
        );
      return checkSnapshot(client, snapshot, "where" in operation ? operation.where : undefined);
    }
  }
}

/** Runs an operation on the real table. One that could not have committed gives undefined. */
export async function perform(client: Client, attempt: Attempt): Promise<CommitResult<object> | undefined> {
  const { table, traits, signal } = client;
  const { operation } = attempt;
  const options = { signal, userMetadata: attempt.label };
  switch (operation.kind) {
    case "append": {
      const txn = operation.txn === undefined ? undefined : { appId: "app", version: operation.txn };
      if (!operation.fileEach) return table.append(operation.rows, { txn, ...options });
      const batches = operation.rows.map((row) => batchFromRows([row], parseSchema(COLUMNS)));
      return table.append(batches, { txn, targetSize: 1, ...options });
    }
    case "appendNewColumn": {
      const rows = operation.rows.map((row) => ({ ...row, [operation.column]: row.val }));
      return table.append(rows, { mergeSchema: true, ...options });
    }
    case "overwrite":
      return table.overwrite(operation.rows, options);
    case "overwritePartitions":
      return table.overwrite(operation.rows, { partitions: "dynamic", ...options });
    case "overwriteWhere":
      return table.overwrite(operation.rows, { where: sqlOf(operation.where), ...options });
    case "delete":
      return table.delete({ where: sqlOf(operation.where), ...options });
    case "increment":
      return table.update({ where: sqlOf(operation.where), set: { val: "val + 7" }, ...options });
    case "copy": {
      const scan = table.scan({ columns: ["id", "part", "val"], where: sqlOf(operation.where), signal });
      return table.append(scan, options);
    }
    case "note":
      return (await table.transaction({ signal })).commit({ operation: "NOTE", userMetadata: attempt.label });
    case "move":
      return table.update({ where: sqlOf(operation.where), set: { part: `'${operation.to}'` }, ...options });
    case "upsert":
    case "insertMissing":
    case "synchronize": {
      const update = { part: "source.part", val: "source.val" };
      return table.merge(operation.rows, {
        on: "target.id = source.id",
        sourceSchema: COLUMNS,
        whenNotMatched: [{ insert: { id: "source.id", ...update } }],
        ...(operation.kind !== "insertMissing" && { whenMatched: [{ update }] }),
        ...(operation.kind === "synchronize" && { whenNotMatchedBySource: [{ delete: true }] }),
        ...options,
      });
    }
    case "addColumn":
      return table.addColumns(`${operation.column} double`, options);
    case "dropColumn":
      return table.dropColumns([operation.column], options);
    case "renameColumn":
      return table.renameColumn(operation.column, operation.to, options);
    case "addConstraint":
      return table.addConstraint(CONSTRAINT, `val < ${operation.limit}`, options);
    case "dropConstraint":
      return table.dropConstraint(CONSTRAINT, options);
    case "setVectors":
      return table.setProperties({ "delta.enableDeletionVectors": String(operation.enabled) }, options);
    case "enable":
      return table.setProperties(TRAIT_PROPERTIES[operation.trait]!, options);
    case "optimize": {
      const order = traits.includes("clustered") ? { full: true } : { zOrderBy: ["id", "val"] };
      return table.optimize({ ...{ compact: {}, purge: { purge: true }, order }[operation.mode], ...options });
    }
    case "restore":
      return table.restore({ version: attempt.target, ...options });
    default:
      return void (await look(client, attempt));
  }
}
