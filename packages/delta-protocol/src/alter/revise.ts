import { type ColumnPath, type Field, findField, formatPath, formatType, type Schema } from "@varve/columnar";
import { toJson } from "../actions/json.ts";
import { isPartitionType } from "../actions/partition-values.ts";
import type { Action, MetaData, Protocol } from "../actions/types.ts";
import { constraintsOf, identityColumnsOf } from "../config/column-rules.ts";
import { type Feature, type MinimumVersions, upgradeProtocol } from "../config/features.ts";
import { checkIcebergRules, icebergVersionsIn } from "../config/iceberg-rules.ts";
import { readProperty } from "../config/properties.ts";
import { FEATURE_SWITCHES, TableConfig } from "../config/table-config.ts";
import { invalidProperty, invalidSchema } from "../errors.ts";
import { checkSchemaNames, toDeltaSchema } from "../schema/delta-schema.ts";
import { formatSchemaString } from "../schema/json.ts";
import { FIELD_KEYS } from "../schema/keys.ts";
import { assignMapping, highestColumnId } from "../schema/mapping.ts";
import { assignNestedIds, FIRST_NESTED_IDS_KEY } from "../schema/nested-ids.ts";
import { allFields, mapFields } from "../schema/walk.ts";

export const MAX_COLUMN_ID = "delta.columnMapping.maxColumnId";
const CHANGE_COLUMNS = ["_change_type", "_commit_version", "_commit_timestamp"];

/** What a change needs from outside, since this package has no randomness. */
export interface ChangeContext {
  /** Gives a fresh UUID. */
  readonly newId: () => string;
}

export interface Revision {
  readonly schema: Schema;
  readonly configuration: ReadonlyMap<string, string>;
  readonly partitionColumns: readonly string[];
  readonly features?: readonly Feature[] | undefined;
  readonly minimum?: MinimumVersions | undefined;
}

/** The features that metadata cannot do without. */
export function requiredFeatures({ schema, configuration }: Pick<Revision, "schema" | "configuration">): Feature[] {
  const features: Feature[] = [];
  for (const [feature, property] of Object.entries(FEATURE_SWITCHES)) {
    if (readProperty(configuration, property)) features.push(feature as Feature);
  }
  if (constraintsOf(configuration).length > 0) features.push("checkConstraints");
  if (readProperty(configuration, "delta.columnMapping.mode") !== "none") features.push("columnMapping");
  if (readProperty(configuration, "delta.checkpointPolicy") === "v2") features.push("v2Checkpoint");
  for (const { field, named } of allFields(schema)) {
    const { type, metadata, nullable } = field;
    if (type.kind === "timestamp" && !type.utc) features.push("timestampNtz");
    if (type.kind === "variant") features.push("variantType");
    if (metadata?.has(FIELD_KEYS.invariant) || (named && !nullable)) features.push("invariants");
    if (metadata?.has(FIELD_KEYS.generation)) features.push("generatedColumns");
    if (metadata?.has(FIELD_KEYS.identityStart)) features.push("identityColumns");
    if (metadata?.has(FIELD_KEYS.default)) features.push("allowColumnDefaults");
    if (metadata?.has(FIELD_KEYS.typeChanges)) features.push("typeWidening");
  }
  return features;
}

function checkPartitioning({ schema, partitionColumns }: Revision): string[] {
  const names = partitionColumns.map((column) => {
    const field = schema.fields[findField(schema.fields, column)];
    if (field === undefined) throw invalidSchema(`Partition column "${column}" is not in the schema.`, { column });
    if (!isPartitionType(field.type)) {
      throw invalidSchema(`A table cannot be partitioned by "${column}", a ${formatType(field.type)}.`, { column });
    }
    return field.name;
  });
  if (new Set(names).size < names.length) throw invalidSchema("A partition column is listed twice.");
  if (names.length === schema.fields.length) throw invalidSchema("At least one column must not be a partition column.");
  return names;
}

function checkColumnRules({ schema, configuration, partitionColumns }: Revision): void {
  const rules = [FIELD_KEYS.generation, FIELD_KEYS.identityStart, FIELD_KEYS.default];
  for (const { field, path } of allFields(schema)) {
    const column = formatPath(path);
    const count = rules.filter((key) => field.metadata?.has(key)).length;
    if (count > (path.length === 1 ? 1 : 0)) {
      throw invalidSchema(
        `Only a top-level column can be generated, an identity or have a default, and only one of these: see ${column}.`,
        { column },
      );
    }
    if (
      field.type.kind === "variant" &&
      count > 0 &&
      !/^null$/i.test(String(field.metadata?.get(FIELD_KEYS.default)))
    ) {
      throw invalidSchema(`The variant column ${column} cannot be generated, and can default only to NULL.`, {
        column,
      });
    }
  }
  for (const { column, step } of identityColumnsOf(schema)) {
    const { type } = schema.fields[findField(schema.fields, column)]!;
    if (type.kind !== "int64" || step === 0n || partitionColumns.includes(column)) {
      throw invalidSchema(
        `Identity column ${column} must be a long, with a step other than 0, and no partition column.`,
        { column },
      );
    }
  }
  const reserved = schema.fields.find(({ name }) => CHANGE_COLUMNS.includes(name.toLowerCase()));
  if (reserved !== undefined && readProperty(configuration, "delta.enableChangeDataFeed")) {
    throw invalidSchema(`The change data feed needs the name ${reserved.name} for itself. Rename that column.`, {
      column: reserved.name,
    });
  }
  for (const key of [
    "delta.rowTracking.materializedRowIdColumnName",
    "delta.rowTracking.materializedRowCommitVersionColumnName",
  ]) {
    const column = configuration.get(key);
    if (column !== undefined && findField(schema.fields, column) >= 0) {
      throw invalidSchema(`Row tracking needs the name ${column} for itself.`, { column });
    }
  }
  if (
    readProperty(configuration, "delta.enableRowTracking") &&
    readProperty(configuration, "delta.rowTrackingSuspended")
  ) {
    throw invalidProperty("delta.rowTrackingSuspended", "cannot be true while delta.enableRowTracking is");
  }
}

function withIcebergIds({ schema, configuration }: Revision): Pick<Revision, "schema" | "configuration"> {
  const isMapped = readProperty(configuration, "delta.columnMapping.mode") !== "none";
  if (!isMapped || !icebergVersionsIn(configuration).some((version) => version > 1)) return { schema, configuration };
  const highest = Math.max(readProperty(configuration, MAX_COLUMN_ID), highestColumnId(schema));
  const numbered = assignNestedIds(schema, highest);
  const maxColumnId = String(Math.max(highest, highestColumnId(numbered)));
  return { schema: numbered, configuration: new Map(configuration).set(MAX_COLUMN_ID, maxColumnId) };
}

/** Checks a whole new definition, and gives it the lowest protocol from `protocol` up that serves it. */
export function buildConfig(protocol: Protocol, metaData: MetaData, revision: Revision): TableConfig {
  const { features = [], minimum } = revision;
  const { schema, configuration } = withIcebergIds(revision);
  checkSchemaNames(schema, readProperty(configuration, "delta.columnMapping.mode") !== "none");
  const partitionColumns = checkPartitioning(revision);
  checkColumnRules({ ...revision, partitionColumns });
  const revised = { ...metaData, schemaString: formatSchemaString(schema), partitionColumns, configuration };
  const config = new TableConfig(
    upgradeProtocol(protocol, [...requiredFeatures(revision), ...features], minimum),
    revised,
  );
  checkIcebergRules(config);
  return config;
}

/** The table with some parts replaced. All else is carried over. */
export function revise(config: TableConfig, parts: Partial<Revision>): TableConfig {
  config.checkWritable();
  const { protocol, metaData, schema } = config;
  const configuration = new Map(metaData.configuration);
  // A mode that the protocol never supported was ignored, and must not come alive by an upgrade.
  if (!config.supports("columnMapping")) configuration.delete("delta.columnMapping.mode");
  return buildConfig(protocol, metaData, {
    schema,
    configuration,
    partitionColumns: metaData.partitionColumns,
    ...parts,
  });
}

/** Gives new fields their ids and physical names, where the configuration maps columns. */
export function withMapping(
  schema: Schema,
  configuration: ReadonlyMap<string, string>,
  physicalName: (field: Field) => string,
): Pick<Revision, "schema" | "configuration"> {
  if (readProperty(configuration, "delta.columnMapping.mode") === "none") return { schema, configuration };
  const highest = readProperty(configuration, MAX_COLUMN_ID);
  const mapped = assignMapping(schema, highest, physicalName);
  const maxColumnId = String(Math.max(highest, highestColumnId(mapped)));
  return { schema: mapped, configuration: new Map(configuration).set(MAX_COLUMN_ID, maxColumnId) };
}

/** Like `revise`, for a schema that may have new fields. */
export function reviseSchema(
  config: TableConfig,
  schema: Schema,
  context: ChangeContext,
  parts: Partial<Revision> = {},
): TableConfig {
  if (config.mappingMode === "none") return revise(config, { ...parts, schema });
  const configuration = parts.configuration ?? config.metaData.configuration;
  return revise(config, { ...parts, ...withMapping(schema, configuration, () => `col-${context.newId()}`) });
}

/**
 * A schema from outside in Delta's types, without the metadata that belongs to the table it came from.
 * @param keepRules Whether to keep generation expressions, identities, defaults and invariants.
 */
export function importSchema(schema: Schema, keepRules: boolean): Schema {
  const isKept = (key: string): boolean =>
    key === FIRST_NESTED_IDS_KEY
      ? false
      : keepRules
        ? !key.startsWith("delta.columnMapping.") && key !== FIELD_KEYS.typeChanges && key !== FIELD_KEYS.identityMark
        : !key.startsWith("delta.") && key !== FIELD_KEYS.default && key !== "EXISTS_DEFAULT";
  return mapFields(toDeltaSchema(schema), (field) =>
    field.metadata === undefined
      ? field
      : { ...field, metadata: new Map([...field.metadata].filter(([key]) => isKept(key))) },
  );
}

/** The `protocol` and `metaData` actions, if any, that turn one configuration into another. */
export function changeActions(before: TableConfig | undefined, after: TableConfig): Action[] {
  const spell = (config: TableConfig): string =>
    toJson({ ...config.metaData, schemaString: formatSchemaString(config.schema) });
  const actions: Action[] = [];
  if (before === after) return actions;
  if (before === undefined || toJson(before.protocol) !== toJson(after.protocol))
    actions.push({ protocol: after.protocol });
  if (before === undefined || spell(before) !== spell(after)) actions.push({ metaData: after.metaData });
  return actions;
}

export type ColumnName = string | ColumnPath;

/** A string is the name of one top-level column, dots and all. */
export function pathOf(column: ColumnName): ColumnPath {
  return typeof column === "string" ? [column] : column;
}
