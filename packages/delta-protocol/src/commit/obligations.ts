import { VarveError } from "@varve/base";
import type { Action } from "../actions/types.ts";
import type { TableConfig } from "../config/table-config.ts";
import { invalidProperty } from "../errors.ts";

export const MANIFEST_PROPERTY = "delta.compatibility.symlinkFormatManifest.enabled";

/** Properties that ask every writer for something that Varve does not do, whatever the protocol lists. */
const UNMET = new Map([
  ["delta.universalFormat.enabledFormats", "keep its Iceberg or Hudi metadata current"],
  ["delta.enableIcebergCompatV1", "write files that Iceberg can read"],
  ["delta.enableIcebergCompatV2", "write files that Iceberg can read"],
  ["delta.enableIcebergCompatV3", "write files that Iceberg can read"],
  ["delta.enableIcebergWriterCompatV1", "write files that Iceberg can read"],
  ["delta.enableMaterializePartitionColumnsFeature", "store partition columns in the data files"],
  ["delta.enableAdaptiveMetadata", "write its metadata as a tree"],
  ["delta.coordinatedCommits.commitCoordinator-preview", "commit through its coordinator"],
  ["delta.managedCommit.commitOwner-preview", "commit through its coordinator"],
  ["delta.redirectReaderWriter-preview", "write to the table that it redirects to"],
  ["delta.redirectWriterOnly-preview", "write to the table that it redirects to"],
]);

/** Whether a property that Varve cannot honour is given a value that asks for nothing. */
export function isIdleObligation(property: string, value: string): boolean {
  return UNMET.has(property) && /^\s*(?:false)?\s*$/i.test(value);
}

/** A manifest is a plain list of files, whose readers know nothing of vectors or of physical names. */
export function manifestCannotExpress(what: string): VarveError {
  return invalidProperty(
    MANIFEST_PROPERTY,
    `is true, but a symlink manifest cannot express ${what}, so its readers would get wrong rows. Set it to false, or do without them`,
  );
}

/** Refuses a commit after which the table's properties would promise what is not so. `config` is the table then. */
export function checkObligations(config: TableConfig, actions: readonly Action[]): void {
  for (const [property, value] of config.metaData.configuration) {
    const duty = UNMET.get(property);
    if (duty === undefined || isIdleObligation(property, value)) continue;
    const message =
      `Varve cannot write this table, whose property ${property} asks every writer to ${duty}. ` +
      "Use an engine that does, or unset the property; reading still works.";
    throw new VarveError("UNSUPPORTED_FEATURE", message, { access: "write", feature: property, property });
  }
  if (!config.property(MANIFEST_PROPERTY)) return;
  if (config.mappingMode !== "none") throw manifestCannotExpress("mapped columns");
  if (actions.some(({ add, metaData }) => add?.deletionVector ?? (metaData && config.isEnabled("deletionVectors"))))
    throw manifestCannotExpress("deletion vectors");
}
