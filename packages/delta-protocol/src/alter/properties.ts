import { VarveError } from "@varve/base";
import { formatPath, type Schema } from "@varve/columnar";
import { isIdleObligation } from "../commit/obligations.ts";
import { CONSTRAINT_PREFIX } from "../config/column-rules.ts";
import { type Feature, featureNamed, type MinimumVersions, supportedFeatures } from "../config/features.ts";
import { icebergVersionsIn } from "../config/iceberg-rules.ts";
import { propertyNamed, readProperty } from "../config/properties.ts";
import type { TableConfig } from "../config/table-config.ts";
import { invalidProperty } from "../errors.ts";
import { findFields } from "../schema/walk.ts";
import { type ChangeContext, revise, withMapping } from "./revise.ts";

export type Properties = ReadonlyMap<string, string> | Readonly<Record<string, string>>;

const MODE = "delta.columnMapping.mode";
const FEATURE_PREFIX = "delta.feature.";
/** Properties that the table keeps for itself. */
const INTERNAL =
  /^delta\.(?:columnMapping\.maxColumnId|inCommitTimestampEnablement|rowTracking\.materialized|requireCheckpointProtection)/;

export function knownFeature(name: string): Feature {
  const feature = featureNamed(name);
  if (feature !== undefined) return feature;
  const message = `Varve does not support the feature "${name}". It supports: ${supportedFeatures().join(", ")}.`;
  throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: name });
}

export interface AppliedProperties {
  readonly configuration: Map<string, string>;
  readonly features: Feature[];
  readonly minimum: MinimumVersions;
}

function storedName(key: string, value: string): string {
  const name = propertyNamed(key);
  if (name === undefined) {
    if (/^delta\./i.test(key) && !isIdleObligation(key, value))
      throw invalidProperty(
        key,
        'is not one that Varve supports. Check its spelling; your own must not start with "delta."',
      );
    return key;
  }
  if (INTERNAL.test(name)) throw invalidProperty(name, "is kept by the table itself and cannot be set");
  const parsed = readProperty(new Map([[name, value]]), name);
  if (name === "delta.isolationLevel" && parsed !== "Serializable") {
    throw invalidProperty(name, "can only be Serializable, since Spark refuses a table with another value");
  }
  return name;
}

/** Validates a user's properties and lays them over a configuration. Those that ask for a protocol are not stored. */
export function applyProperties(
  current: ReadonlyMap<string, string>,
  properties: Properties,
  context: ChangeContext,
): AppliedProperties {
  const configuration = new Map(current);
  const features: Feature[] = [];
  const minimum: { reader?: number; writer?: number } = {};
  const entries: Iterable<[string, unknown]> = properties instanceof Map ? properties : Object.entries(properties);
  for (const [key, value] of entries) {
    if (typeof value !== "string") throw invalidProperty(key, "must be a string");
    // JSON could hold it, but every later checkpoint would fail.
    if (!key.isWellFormed() || !value.isWellFormed()) throw invalidProperty(key, "holds half of a surrogate pair");
    const lower = key.toLowerCase();
    if (lower.startsWith(CONSTRAINT_PREFIX))
      throw invalidProperty(key, "is a constraint. Add it as one, so that the rows are checked");
    if (lower.startsWith(FEATURE_PREFIX)) {
      if (!/^(?:supported|enabled)$/i.test(value)) throw invalidProperty(key, 'must be "supported"');
      features.push(knownFeature(key.slice(FEATURE_PREFIX.length)));
    } else if (lower === "delta.minreaderversion" || lower === "delta.minwriterversion") {
      const side = lower.includes("reader") ? "reader" : "writer";
      const highest = side === "reader" ? 3 : 7;
      if (!/^[1-9]$/.test(value) || Number(value) > highest) throw invalidProperty(key, `must be from 1 to ${highest}`);
      minimum[side] = Number(value);
    } else {
      const name = storedName(key, value);
      // Other engines match these words exactly.
      const isWord =
        name.startsWith("delta.") &&
        /^(?:true|false|name|id|none|v2|classic|iceberg)$/i.test(value) &&
        !name.endsWith("Columns");
      configuration.set(name, isWord ? value.toLowerCase() : value);
    }
  }
  if (features.includes("clustering"))
    throw invalidProperty("delta.feature.clustering", "comes with clustering columns. Set those instead");
  // As in Spark, Iceberg compatibility brings what it needs, unless the caller has said otherwise.
  for (const version of icebergVersionsIn(configuration)) {
    if (!configuration.has(MODE)) configuration.set(MODE, "name");
    if (version === 3 && !configuration.has("delta.enableRowTracking"))
      configuration.set("delta.enableRowTracking", "true");
  }
  if (readProperty(configuration, "delta.enableRowTracking")) {
    for (const [part, prefix] of [
      ["RowId", "_row-id-col-"],
      ["RowCommitVersion", "_row-commit-version-col-"],
    ]) {
      const key = `delta.rowTracking.materialized${part}ColumnName`;
      if (!configuration.has(key)) configuration.set(key, `${prefix}${context.newId()}`);
    }
  }
  return { configuration, features, minimum };
}

export function checkStatsColumns(
  schema: Schema,
  configuration: ReadonlyMap<string, string>,
  partitionColumns: readonly string[],
): void {
  const key = "delta.dataSkippingStatsColumns";
  for (const path of readProperty(configuration, key) ?? []) {
    const top = findFields(schema, path)?.[0];
    if (top === undefined || partitionColumns.some((name) => name.toLowerCase() === top.name.toLowerCase())) {
      throw invalidProperty(key, `names ${formatPath(path)}, which is no column of the data files`);
    }
  }
}

/**
 * Sets properties, with the features and further properties that they need.
 * If this enables row tracking, the same commit must add every live file that has no `baseRowId` again. If it enables
 * Iceberg compatibility, the same commit must rewrite the files that were not written for that.
 */
export function setProperties(config: TableConfig, properties: Properties, context: ChangeContext): TableConfig {
  const current = new Map(config.metaData.configuration);
  if (!config.supports("columnMapping")) current.delete(MODE);
  const applied = applyProperties(current, properties, context);
  const { configuration } = applied;
  if (configuration.get("delta.dataSkippingStatsColumns") !== current.get("delta.dataSkippingStatsColumns")) {
    checkStatsColumns(config.schema, configuration, config.metaData.partitionColumns);
  }
  const mode = readProperty(configuration, MODE);
  if (mode === config.mappingMode) return revise(config, applied);
  if (config.mappingMode !== "none" || mode !== "name") {
    throw invalidProperty(
      MODE,
      `cannot change from ${config.mappingMode} to ${mode}. An existing table can only go from none to name`,
    );
  }
  // The files that exist know their columns by today's names.
  return revise(config, { ...applied, ...withMapping(config.schema, configuration, ({ name }) => name) });
}

export function unsetProperties(
  config: TableConfig,
  keys: readonly string[],
  options: { readonly ifExists?: boolean | undefined } = {},
): TableConfig {
  const configuration = new Map(config.metaData.configuration);
  for (const key of keys) {
    const name = configuration.has(key) ? key : (propertyNamed(key) ?? key);
    if (INTERNAL.test(name) || (name === MODE && config.mappingMode !== "none")) {
      throw invalidProperty(name, "is needed to read the table's files and cannot be unset");
    }
    if (!configuration.delete(name) && !options.ifExists) throw invalidProperty(key, "is not set");
  }
  if (!config.supports("columnMapping")) configuration.delete(MODE);
  return revise(config, { configuration });
}

export function addFeature(config: TableConfig, name: string): TableConfig {
  const feature = knownFeature(name);
  if (feature === "clustering" && !config.supports(feature)) {
    throw new VarveError("INVALID_OPTION", "The feature clustering comes with clustering columns. Set those instead.", {
      feature,
    });
  }
  return revise(config, { features: [feature] });
}
