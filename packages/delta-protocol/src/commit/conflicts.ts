import { type ConflictKind, VarveError } from "@varve/base";
import { type Field, formatSchema } from "@varve/columnar";
import { commitInfoOf, toJson } from "../actions/json.ts";
import { canonicalPath } from "../actions/paths.ts";
import type { Action, Commit } from "../actions/types.ts";
import { ROW_TRACKING_DOMAIN } from "../config/domains.ts";
import { featuresOf } from "../config/features.ts";
import type { TableConfig } from "../config/table-config.ts";
import { FileBatch } from "../files/file-batch.ts";
import { ERASED_AT_PROPERTY, isErased } from "../log/erased.ts";
import { LogTail } from "../log/tail.ts";
import { formatSchemaString } from "../schema/json.ts";
import { FIELD_KEYS } from "../schema/keys.ts";
import { findFields, mapFields, withMetadata } from "../schema/walk.ts";

export type IsolationLevel = "Serializable" | "WriteSerializable";

type Definition = Pick<TableConfig, "metaData" | "schema">;

/** What a transaction's changes depend on. */
export interface Reads {
  readonly wholeTable?: boolean | undefined;
  /** Whether any of these files may hold a row that the transaction looked for. Give it even if nothing matched. */
  readonly mayMatch?: ((files: FileBatch) => boolean) | undefined;
  /** The logged paths of the files that were read. */
  readonly paths?: ReadonlySet<string> | undefined;
  /** Applications whose progress was read. Those with a staged `txn` count without being listed. */
  readonly appIds?: ReadonlySet<string> | undefined;
}

export interface StagedTransaction {
  readonly reads: Reads;
  readonly actions: readonly Action[];
  /** Default Serializable. */
  readonly isolation?: IsolationLevel | undefined;
}

/** Whether the transaction read no data and only adds files. */
export function isBlindAppend({ reads, actions }: StagedTransaction): boolean {
  if (reads.wholeTable || reads.mayMatch !== undefined || reads.paths?.size) return false;
  return actions.every(
    ({ add, remove, cdc }) => remove === undefined && cdc === undefined && add?.dataChange !== false,
  );
}

function onlyRearranges(actions: readonly Action[]): boolean {
  if (actions.some(({ metaData, protocol, txn }) => metaData ?? protocol ?? txn)) return false;
  const files = actions.flatMap(({ add, remove }) => add ?? remove ?? []);
  return files.length > 0 && files.every((file) => !file.dataChange);
}

/** Properties that only count what has happened, and ask nothing of a writer. */
const BOOKKEEPING = ["delta.columnMapping.maxColumnId", ERASED_AT_PROPERTY];

/** Whether files written for `before` suit `after`: only identity marks moved, or plain nullable columns arrived. */
function isHarmless(before: TableConfig, after: Definition, mayAddColumns: boolean): boolean {
  const isPlainAddition = ({ nullable, metadata }: Field): boolean =>
    mayAddColumns &&
    nullable &&
    ![FIELD_KEYS.default, FIELD_KEYS.generation, FIELD_KEYS.identityStart, FIELD_KEYS.invariant].some((key) =>
      metadata?.has(key),
    );
  const describe = ({ metaData, schema }: Definition): string => {
    const old = (fields: readonly Field[], parent: readonly string[]): Field[] =>
      fields.filter(
        (field) => findFields(before.schema, [...parent, field.name]) !== undefined || !isPlainAddition(field),
      );
    const comparable = mapFields({ fields: old(schema.fields, []) }, (field, path) => {
      const type =
        field.type.kind === "struct" ? { kind: field.type.kind, fields: old(field.type.fields, path) } : field.type;
      return withMetadata({ ...field, type }, FIELD_KEYS.identityMark, undefined);
    });
    const configuration = [...metaData.configuration]
      .filter(([key, value]) => !BOOKKEEPING.includes(key) && !(key === "delta.columnMapping.mode" && value === "none"))
      .sort();
    return toJson([metaData.id, metaData.partitionColumns, configuration, formatSchemaString(comparable)]);
  };
  return describe(before) === describe(after);
}

/** Whether the table still has the same columns, but for new nullable ones that ask nothing of a writer. */
export function keepsColumns(before: TableConfig, after: TableConfig): boolean {
  const { configuration } = before.metaData;
  const columnsOf = ({ schema }: TableConfig): string => formatSchema(schema);
  if (columnsOf(before) === columnsOf(after))
    return toJson(before.metaData.partitionColumns) === toJson(after.metaData.partitionColumns);
  return isHarmless(before, { schema: after.schema, metaData: { ...after.metaData, configuration } }, true);
}

/** Whether two versions have one definition, but for how far their identity columns have come. */
export function isSameDefinition(before: TableConfig, after: TableConfig): boolean {
  if (before === after) return true;
  const rest = ({ protocol, metaData }: TableConfig): string => toJson([protocol, metaData.description]);
  return rest(before) === rest(after) && isHarmless(before, after, false);
}

/**
 * Checks a transaction that lost a race against one commit that won. Call it for each winner, in order.
 * @param config The table just before the winner, or undefined if the transaction creates it.
 * @returns The table just after the winner.
 * @throws {VarveError} COMMIT_CONFLICT, with the `kind` of conflict and the winner's `version`.
 */
export function checkConflicts(
  transaction: StagedTransaction,
  config: TableConfig | undefined,
  winner: Commit,
): TableConfig {
  const { reads, actions, isolation = "Serializable" } = transaction;
  const { version } = winner;
  const info = commitInfoOf(winner.actions);
  const conflict = (kind: ConflictKind, what: string, facts: Record<string, string> = {}): VarveError => {
    const operation = typeof info?.operation === "string" ? info.operation : undefined;
    const rival = `Version ${version}${operation ? ` (${operation})` : ""} was committed meanwhile`;
    const message = `${rival} and ${what}. Nothing was changed; run the operation again.`;
    return new VarveError("COMMIT_CONFLICT", message, { kind, version, operation, ...facts });
  };
  if (config === undefined) throw conflict("protocolChanged", "created the table");

  if (isErased(winner.actions)) throw conflict("historyExpired", "has since been erased");

  const won = LogTail.after(version - 1).extend(winner);
  const after = won.config([], config);
  const changesMetadata = actions.some((action) => action.metaData);
  if (won.protocol !== undefined) {
    after.checkWritable();
    const dropsFeature = [...featuresOf(config.protocol)].some((feature) => !after.supports(feature));
    if (dropsFeature || actions.some((action) => action.protocol))
      throw conflict("protocolChanged", "changed the protocol");
  }
  const mayAddColumns = isBlindAppend(transaction) || onlyRearranges(actions);
  if (won.metaData !== undefined && (changesMetadata || !isHarmless(config, after, mayAddColumns))) {
    throw conflict("metadataChanged", "changed the table's schema or properties");
  }

  for (const { txn, domainMetadata } of winner.actions) {
    if (txn && (reads.appIds?.has(txn.appId) || actions.some((action) => action.txn?.appId === txn.appId))) {
      throw conflict("concurrentTransaction", `recorded progress for the application "${txn.appId}"`, {
        appId: txn.appId,
      });
    }
    const domain = domainMetadata?.domain;
    if (domain === undefined || domain === ROW_TRACKING_DOMAIN) continue;
    if (actions.some((action) => action.domainMetadata?.domain === domain)) {
      throw conflict("concurrentDomain", `changed the domain "${domain}"`, { domain });
    }
  }

  const added = winner.actions.flatMap(({ add }) => add ?? []);
  const excused = isolation === "WriteSerializable" && !changesMetadata && info?.isBlindAppend === true;
  if (added.length > 0 && !excused && !onlyRearranges(actions)) {
    if (reads.wholeTable || reads.mayMatch?.(FileBatch.fromAdds(added))) {
      throw conflict("concurrentAppend", "added files that this operation should have read");
    }
  }

  const removed = new Set(winner.actions.flatMap(({ remove }) => (remove ? canonicalPath(remove.path) : [])));
  if (removed.size === 0) return after;
  const isRemoved = (path: string): boolean => removed.has(canonicalPath(path));
  const read = [...(reads.paths ?? [])].find(isRemoved) ?? (reads.wholeTable ? [...removed][0] : undefined);
  if (read !== undefined)
    throw conflict("concurrentDeleteRead", `removed ${read}, which this operation read`, { path: read });
  // Adding a path again, as with new statistics, would bring back what the winner removed.
  const path = actions.flatMap(({ add, remove }) => (remove ?? add)?.path ?? []).find(isRemoved);
  if (path !== undefined)
    throw conflict("concurrentDeleteDelete", `removed ${path}, which this operation also changes`, { path });
  return after;
}
