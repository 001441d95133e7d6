// Dropping a feature takes two commits: one that removes its traces, and one that lowers the protocol.
import { VarveError } from "@varve/base";
import { CATALOG_ID_PROPERTY } from "../config/catalog-managed.ts";
import { dependentOf, downgradeProtocol, type Feature, upgradeProtocol } from "../config/features.ts";
import { UNIFORM_PROPERTY } from "../config/iceberg-rules.ts";
import { FEATURE_SWITCHES, TableConfig } from "../config/table-config.ts";
import { FIELD_KEYS } from "../schema/keys.ts";
import { FIRST_NESTED_IDS_KEY } from "../schema/nested-ids.ts";
import { allFields, mapFields, withMetadata } from "../schema/walk.ts";
import { knownFeature } from "./properties.ts";
import { MAX_COLUMN_ID, requiredFeatures, revise } from "./revise.ts";

const PROTECTED_BEFORE = "delta.requireCheckpointProtectionBeforeVersion";
const SUSPENDED = "delta.rowTrackingSuspended";

/** The properties that belong to a feature, beside its switch. */
const OWN_PROPERTIES: Partial<Record<Feature, readonly string[]>> = {
  changeDataFeed: ["delta.enableChangeDataCapture"],
  columnMapping: ["delta.columnMapping.mode", MAX_COLUMN_ID],
  inCommitTimestamp: ["delta.enableInCommitTimestamps-preview"],
  rowTracking: [
    "delta.rowTracking.materializedRowIdColumnName",
    "delta.rowTracking.materializedRowCommitVersionColumnName",
  ],
  v2Checkpoint: ["delta.checkpointPolicy"],
};

const OWN_FIELD_KEYS: Partial<Record<Feature, readonly string[]>> = {
  columnMapping: [FIELD_KEYS.id, FIELD_KEYS.physicalName, FIELD_KEYS.nestedIds, FIRST_NESTED_IDS_KEY],
  typeWidening: [FIELD_KEYS.typeChanges],
};

/** What holds on to a feature that stands for the caller's own rules or data, which are not dropped along with it. */
const USES: Partial<Record<Feature, string>> = {
  allowColumnDefaults: "a column has a default",
  checkConstraints: "the table has constraints",
  generatedColumns: "a column is generated",
  identityColumns: "the table has an identity column",
  invariants: "a column is NOT NULL, or has an invariant",
  timestampNtz: "a column is a timestamp_ntz",
  variantType: "a column is a variant",
};

function refuse(feature: string, why: string): VarveError {
  return new VarveError("INVALID_OPTION", `The feature ${feature} cannot be dropped: ${why}.`, { option: "feature" });
}

/** The feature that a name stands for, if the table can be rid of it. */
export function droppableFeature(config: TableConfig, name: string): Feature {
  const feature = knownFeature(name);
  if (!config.supports(feature)) throw refuse(feature, "the table does not have it");
  if (feature === "catalogManaged") throw refuse(feature, "only the catalog can give up a table");
  const dependent = dependentOf(config.protocol, feature);
  if (dependent) throw refuse(feature, `the feature ${dependent} needs it. Drop that first`);
  if (
    USES[feature] &&
    requiredFeatures({ schema: config.schema, configuration: config.metaData.configuration }).includes(feature)
  )
    throw refuse(feature, `${USES[feature]}. Change that first`);
  return feature;
}

/** The definition with nothing that uses a feature; the same object if it is so already. Files are the caller's to mend. */
export function withoutTraces(config: TableConfig, feature: Feature): TableConfig {
  const switches: Partial<Record<Feature, string>> = FEATURE_SWITCHES;
  const configuration = new Map(config.metaData.configuration);
  const properties = [switches[feature] ?? [], OWN_PROPERTIES[feature] ?? []].flat();
  if (feature === `icebergCompatV${config.icebergCompat}`) properties.push(UNIFORM_PROPERTY);
  const keys = OWN_FIELD_KEYS[feature] ?? [];
  const isMarked = allFields(config.schema).some(({ field }) => keys.some((key) => field.metadata?.has(key)));
  const isSet = properties.filter((key) => configuration.delete(key)).length > 0;
  // Until the feature is gone, only this keeps other writers from giving new files row ids.
  const mustSuspend = feature === "rowTracking" && config.assignsRowIds;
  if (mustSuspend) configuration.set(SUSPENDED, "true");
  if (!isMarked && !isSet && !mustSuspend) return config;
  const schema = mapFields(config.schema, (field) =>
    keys.reduce((rest, key) => withMetadata(rest, key, undefined), field),
  );
  return revise(config, { schema, configuration });
}

/**
 * The table without a feature, whose traces must be gone.
 * @param protectedBefore The version of this commit, if the history before it still needs the feature to be read.
 */
export function withoutFeature(config: TableConfig, feature: Feature, protectedBefore?: number): TableConfig {
  const configuration = new Map(config.metaData.configuration);
  if (feature === "rowTracking") configuration.delete(SUSPENDED);
  if (feature === "checkpointProtection") configuration.delete(PROTECTED_BEFORE);
  if (protectedBefore !== undefined) configuration.set(PROTECTED_BEFORE, String(protectedBefore));
  const lowered = downgradeProtocol(config.protocol, feature);
  const protocol = protectedBefore === undefined ? lowered : upgradeProtocol(lowered, ["checkpointProtection"]);
  return new TableConfig(protocol, { ...config.metaData, configuration });
}

/** The definition of a catalog-managed table, for a copy that is not that catalog's. */
export function withoutCatalog(config: TableConfig): TableConfig {
  if (!config.supports("catalogManaged")) return config;
  const configuration = new Map(config.metaData.configuration);
  configuration.delete(CATALOG_ID_PROPERTY);
  return new TableConfig(downgradeProtocol(config.protocol, "catalogManaged"), { ...config.metaData, configuration });
}
