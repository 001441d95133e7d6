// What the features icebergCompatV1 to V3, and UniForm, ask of a table's definition.
import { type DataType, formatPath, formatType, isJsonObject } from "@varve/columnar";
import { invalidProperty, invalidSchema } from "../errors.ts";
import { parseDeltaType } from "../schema/json.ts";
import { allFields } from "../schema/walk.ts";
import { typeChangesOf } from "../schema/widening.ts";
import { readProperty } from "./properties.ts";
import type { TableConfig } from "./table-config.ts";

export const UNIFORM_PROPERTY = "delta.universalFormat.enabledFormats";
/** Marks a data file with the version of compatibility that it was written for. */
export const ICEBERG_TAG = "ICEBERG_COMPAT_VERSION";

/** The field ids that Iceberg reserves for what Delta calls row tracking. */
export const LINEAGE_IDS = { rowId: 2_147_483_540, rowCommitVersion: 2_147_483_539 } as const;

export function icebergVersionsIn(configuration: ReadonlyMap<string, string>): (1 | 2 | 3)[] {
  return ([1, 2, 3] as const).filter((version) => readProperty(configuration, `delta.enableIcebergCompatV${version}`));
}

function isAllowed({ kind }: DataType, version: number): boolean {
  if (kind === "list" || kind === "map") return version > 1;
  return kind === "variant" ? version > 2 : !["null", "yearMonthInterval", "dayTimeInterval"].includes(kind);
}

function isIcebergPromotion(from: DataType, to: DataType): boolean {
  if (to.kind === "decimal") return from.kind === "decimal" && from.scale === to.scale;
  return to.kind === "float64" ? from.kind === "float32" : to.kind !== "timestamp";
}

function checkTypes({ schema }: TableConfig, version: number): void {
  for (const { field, path } of allFields(schema)) {
    const column = formatPath(path);
    const refuse = (what: string): Error =>
      invalidSchema(`Column ${column} ${what}, which icebergCompatV${version} does not allow.`, { column });
    if (!isAllowed(field.type, version)) throw refuse(`is of type ${formatType(field.type)}`);
    for (const { fromType, toType } of typeChangesOf(field).filter(isJsonObject)) {
      if (!isIcebergPromotion(parseDeltaType(fromType!), parseDeltaType(toType!)))
        throw refuse(`changes from ${fromType} to ${toType}`);
    }
  }
}

export function checkIcebergRules(config: TableConfig): void {
  const [version, other] = icebergVersionsIn(config.metaData.configuration);
  if (version === undefined) {
    if (!config.hasUniForm) return;
    throw invalidProperty(UNIFORM_PROPERTY, "names iceberg, so delta.enableIcebergCompatV2 must be true as well");
  }
  const refuse = (problem: string): Error => invalidProperty(`delta.enableIcebergCompatV${version}`, problem);
  if (other !== undefined) throw refuse(`cannot be true while delta.enableIcebergCompatV${other} is`);
  if (!config.supports(`icebergCompatV${version}`))
    throw refuse("is true, but the protocol lacks that feature. Set it again");
  if (config.mappingMode === "none") throw refuse('needs delta.columnMapping.mode to be "name" or "id"');
  if (version === 1 && config.supports("deletionVectors"))
    throw refuse("cannot be true in a table with the feature deletionVectors. Drop that, or use V2");
  if (version === 2 && config.isEnabled("deletionVectors"))
    throw refuse("cannot be true while delta.enableDeletionVectors is. Set that to false");
  if (version === 3 && !config.isEnabled("rowTracking")) throw refuse("needs delta.enableRowTracking to be true");
  checkTypes(config, version);
}

/** Iceberg would take other partition columns for an evolution of the table's layout, which Delta cannot have. */
export function checkIcebergPartitions(before: TableConfig, after: TableConfig): void {
  if (before.icebergCompat === undefined || after.icebergCompat === undefined) return;
  const names = ({ metaData }: TableConfig): string => JSON.stringify(metaData.partitionColumns);
  const stored = (config: TableConfig): string =>
    JSON.stringify(config.partitionFields.map(({ name }) => config.physicalPath([name])));
  if (before.partitionFields.length === 0 || names(before) === names(after) || stored(before) === stored(after)) return;
  throw invalidSchema("A table with Iceberg compatibility cannot change its partition columns. Create another table.");
}
