import { checkOptions, VarveError } from "@varve/base";
import { type ColumnPath, formatPath, formatType, type Schema, sameType } from "@varve/columnar";
import type { Action, DomainMetadata, MetaData } from "../actions/types.ts";
import { CATALOG_ID_PROPERTY } from "../config/catalog-managed.ts";
import { CONSTRAINT_PREFIX } from "../config/column-rules.ts";
import { clusteringColumns, clusteringDomain } from "../config/domains.ts";
import { featuresOf, upgradeProtocol } from "../config/features.ts";
import { readProperty } from "../config/properties.ts";
import { TableConfig } from "../config/table-config.ts";
import { invalidSchema } from "../errors.ts";
import { FIELD_KEYS } from "../schema/keys.ts";
import { highestColumnId } from "../schema/mapping.ts";
import { fieldsAlong, findFields, mapFields, withMetadata } from "../schema/walk.ts";
import { hasBounds } from "../stats/bound-builder.ts";
import type { Dependents } from "./columns.ts";
import { applyProperties, checkStatsColumns, type Properties } from "./properties.ts";
import {
  buildConfig,
  type ChangeContext,
  type ColumnName,
  changeActions,
  importSchema,
  MAX_COLUMN_ID,
  pathOf,
  revise,
  reviseSchema,
  withMapping,
} from "./revise.ts";

/** A change that involves a domain as well: the table after it, and all the actions to stage. */
export interface TableChange {
  readonly config: TableConfig;
  readonly actions: readonly Action[];
}

export interface TableDefinition {
  /** Generation expressions, identities and defaults go in field metadata, under `FIELD_KEYS`. */
  readonly schema: Schema;
  readonly partitionBy?: readonly string[] | undefined;
  readonly clusterBy?: readonly ColumnName[] | undefined;
  /** `delta.constraints.NAME` is allowed here, since the table has no rows to check yet. */
  readonly properties?: Properties | undefined;
  readonly name?: string | undefined;
  readonly description?: string | undefined;
  readonly createdTime?: number | undefined;
}

const DEFINITION_KEYS = ["schema", "partitionBy", "clusterBy", "properties", "name", "description", "createdTime"];
const MAX_CLUSTERING_COLUMNS = 4;

function storable(option: string, text: string | undefined): string | undefined {
  if (text?.isWellFormed() !== false) return text;
  throw new VarveError("INVALID_VALUE", `The ${option} holds half of a surrogate pair, which UTF-8 cannot store.`, {
    option,
  });
}

/** The configuration and the actions of a table's version 0. */
export function defineTable(definition: TableDefinition, context: ChangeContext): TableChange {
  checkOptions("defineTable", definition, DEFINITION_KEYS);
  const { partitionBy = [], clusterBy = [], properties = {}, name, description, createdTime } = definition;
  const given: [string, string][] = properties instanceof Map ? [...properties] : Object.entries(properties);
  const isConstraint = ([key]: [string, string]): boolean => key.toLowerCase().startsWith(CONSTRAINT_PREFIX);
  const constraints = new Map(given.filter(isConstraint).map(([key, expression]) => [key.toLowerCase(), expression]));
  const applied = applyProperties(constraints, new Map(given.filter((entry) => !isConstraint(entry))), context);
  const schema = importSchema(definition.schema, true);
  checkStatsColumns(schema, applied.configuration, partitionBy);
  const blank: MetaData = {
    id: context.newId(),
    name: storable("name", name),
    description: storable("description", description),
    format: { provider: "parquet", options: new Map() },
    schemaString: "",
    partitionColumns: [],
    configuration: new Map(),
    createdTime,
  };
  const config = buildConfig({ minReaderVersion: 1, minWriterVersion: 2 }, blank, {
    ...applied,
    ...withMapping(schema, applied.configuration, () => `col-${context.newId()}`),
    partitionColumns: partitionBy,
    features: clusterBy.length > 0 ? [...applied.features, "clustering"] : applied.features,
  });
  const clustering = clusterBy.length > 0 ? setClusteringColumns(config, clusterBy).actions : [];
  return { config, actions: [...changeActions(undefined, config), ...clustering] };
}

/** Sets the clustering columns, or with none stops clustering. No file needs to change. */
export function setClusteringColumns(before: TableConfig, columns: readonly ColumnName[]): TableChange {
  if (columns.length === 0 && !before.supports("clustering")) return { config: before, actions: [] };
  if (before.partitionFields.length > 0)
    throw invalidSchema("A table cannot be both partitioned and clustered. Choose one.");
  if (columns.length > MAX_CLUSTERING_COLUMNS)
    throw invalidSchema(`A table can be clustered by at most ${MAX_CLUSTERING_COLUMNS} columns.`);
  const paths: ColumnPath[] = columns.map((name) => {
    const field = fieldsAlong(before.schema, pathOf(name)).at(-1)!;
    const column = formatPath(pathOf(name));
    if (!hasBounds(field.type))
      throw invalidSchema(`A table cannot be clustered by ${column}, a ${formatType(field.type)}.`, { column });
    const stats = before.statsColumns.find((known) => known.field === field);
    if (stats !== undefined) return stats.path;
    throw invalidSchema(`Clustering column ${column} has no statistics. Name it in delta.dataSkippingStatsColumns.`, {
      column,
    });
  });
  if (new Set(paths).size < paths.length) throw invalidSchema("A clustering column is listed twice.");
  const config = revise(before, { features: ["clustering"] });
  return { config, actions: [...changeActions(before, config), { domainMetadata: clusteringDomain(config, paths) }] };
}

export function setTableDescription(config: TableConfig, description: string | undefined): TableConfig {
  config.checkWritable();
  return new TableConfig(config.protocol, { ...config.metaData, description: storable("description", description) });
}

/**
 * Replaces the schema, and the partitioning if that is given. The same commit must remove every file.
 * Properties and constraints stay, and a column that keeps its name and type keeps its physical name.
 */
export function overwriteSchema(
  config: TableConfig,
  incoming: Schema,
  context: ChangeContext & Dependents,
  partitionBy: readonly string[] = config.metaData.partitionColumns,
): TableConfig {
  const schema = mapFields(importSchema(incoming, true), (field, path) => {
    const old = findFields(config.schema, path)?.at(-1);
    if (old === undefined || config.mappingMode === "none") return field;
    if (old.type.kind !== field.type.kind || (hasBounds(old.type) && !sameType(old.type, field.type))) return field;
    const keep = (into: typeof field, key: string): typeof field => withMetadata(into, key, old.metadata?.get(key));
    return keep(keep(field, FIELD_KEYS.id), FIELD_KEYS.physicalName);
  });
  if (partitionBy.length > 0 && config.supports("clustering"))
    throw invalidSchema("A clustered table cannot be partitioned.");
  const needs = [
    ...config.constraints.map(({ name, expression }) => ({
      user: `constraint "${name}"`,
      paths: context.columnsIn(expression),
    })),
    { user: "clustering", paths: context.clusteringColumns ?? [] },
  ];
  for (const { user, paths } of needs) {
    const lost = paths.find((path) => findFields(schema, path) === undefined);
    if (lost !== undefined)
      throw invalidSchema(
        `The new schema lacks ${formatPath(lost)}, which the table's ${user} needs. Drop that first.`,
      );
  }
  checkStatsColumns(schema, config.metaData.configuration, partitionBy);
  const after = reviseSchema(config, schema, context, { partitionColumns: partitionBy });
  const retyped = context.clusteringColumns?.find(
    (path) =>
      !hasBounds(fieldsAlong(schema, path).at(-1)!.type) ||
      formatPath(after.physicalPath(path)) !== formatPath(config.physicalPath(path)),
  );
  if (retyped !== undefined)
    throw invalidSchema(
      `Clustering column ${formatPath(retyped)} cannot change its type. Change the clustering first.`,
    );
  return after;
}

/**
 * The table with an old version's schema, properties and clustering columns. Nothing that only ever rises falls:
 * the protocol, identity marks and the highest column id.
 * @param clustering The old version's `delta.clustering` domain.
 */
export function restoreMetadata(
  current: TableConfig,
  old: TableConfig,
  clustering: DomainMetadata | undefined,
): TableChange {
  current.checkWritable();
  old.checkWritable();
  const marks = new Map(
    current.identityColumns.map((identity) => [current.physicalPath([identity.column])[0], identity]),
  );
  const schema = mapFields(old.schema, (field, path) => {
    const was = path.length === 1 ? old.identityColumns.find(({ column }) => column === field.name) : undefined;
    const mark = was && marks.get(old.physicalPath(path)[0])?.highWaterMark;
    if (was === undefined || mark === undefined) return field;
    const isAhead = was.highWaterMark === undefined || (mark - was.highWaterMark) * was.step > 0n;
    return isAhead ? withMetadata(field, FIELD_KEYS.identityMark, mark) : field;
  });
  const configuration = new Map(old.metaData.configuration);
  const now = current.metaData.configuration;
  if (!old.supports("columnMapping")) configuration.delete("delta.columnMapping.mode");
  const highest = Math.max(
    readProperty(now, MAX_COLUMN_ID),
    readProperty(configuration, MAX_COLUMN_ID),
    highestColumnId(current.schema),
  );
  if (highest > 0) configuration.set(MAX_COLUMN_ID, String(highest));
  // These describe the log's own history, which a restore does not undo.
  for (const key of [
    "delta.enableInCommitTimestamps",
    "delta.inCommitTimestampEnablementVersion",
    "delta.inCommitTimestampEnablementTimestamp",
    "delta.requireCheckpointProtectionBeforeVersion",
    CATALOG_ID_PROPERTY,
  ]) {
    const value = now.get(key);
    if (value === undefined) configuration.delete(key);
    else configuration.set(key, value);
  }
  const protocol = upgradeProtocol(current.protocol, featuresOf(old.protocol));
  const { partitionColumns } = old.metaData;
  const config = buildConfig(
    protocol,
    { ...old.metaData, id: current.metaData.id },
    { schema, configuration, partitionColumns },
  );
  const domains = config.supports("clustering")
    ? [{ domainMetadata: clusteringDomain(config, clusteringColumns(old, clustering)) }]
    : [];
  return { config, actions: [...changeActions(current, config), ...domains] };
}

/**
 * The table with a whole new definition from `defineTable`. The same commit must remove every file.
 * As in a restore, the id and the protocol stay; but identity columns start again.
 */
export function replaceDefinition(current: TableConfig, fresh: TableChange): TableChange {
  const clustering = fresh.actions.find((action) => action.domainMetadata)?.domainMetadata;
  const restored = restoreMetadata(current, fresh.config, clustering);
  const configuration = new Map(restored.config.metaData.configuration);
  const timed = "delta.enableInCommitTimestamps";
  const asked = fresh.config.metaData.configuration.get(timed);
  if (asked !== undefined) configuration.set(timed, asked);
  const config = revise(restored.config, { schema: fresh.config.schema, configuration });
  const domains = restored.actions.filter((action) => action.domainMetadata);
  return { config, actions: [...changeActions(current, config), ...domains] };
}
