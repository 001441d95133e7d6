import { VarveError } from "@varve/base";
import type { Action } from "../actions/types.ts";
import { checkIcebergRules, UNIFORM_PROPERTY } from "../config/iceberg-rules.ts";
import type { TableConfig } from "../config/table-config.ts";
import { invalidProperty } from "../errors.ts";
import { recordCountOf } from "../stats/counts.ts";

export const MANIFEST_PROPERTY = "delta.compatibility.symlinkFormatManifest.enabled";

/** Properties that ask every writer for something that Varve does not do, whatever the protocol lists. */
const UNMET = new Map([
  ["delta.enableIcebergWriterCompatV1", "keep to what an Iceberg writer could do"],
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

function unmet(property: string, duty: string): VarveError {
  const message =
    `Varve cannot write this table, whose property ${property} asks every writer to ${duty}. ` +
    "Use an engine that does, or unset the property; reading still works.";
  return new VarveError("UNSUPPORTED_FEATURE", message, { access: "write", feature: property, property });
}

function checkIceberg(config: TableConfig, actions: readonly Action[]): void {
  if (config.property(UNIFORM_PROPERTY).includes("hudi"))
    throw unmet(UNIFORM_PROPERTY, "keep its Hudi metadata current");
  checkIcebergRules(config);
  const version = config.icebergCompat;
  if (version === undefined) return;
  if (version === 3 && config.hasUniForm) throw unmet(UNIFORM_PROPERTY, "keep metadata of Iceberg's version 3 current");
  for (const { add } of actions) {
    if (add === undefined || (recordCountOf(add) !== undefined && (version === 3 || !add.deletionVector))) continue;
    const what = add.deletionVector ? "with a deletion vector" : "without numRecords";
    const message = `The commit adds ${add.path} ${what}, which icebergCompatV${version} does not allow. Nothing was written.`;
    throw new VarveError("INVALID_COMMIT", message, { path: add.path });
  }
}

/** Refuses a commit after which the table's properties would promise what is not so. `config` is the table then. */
export function checkObligations(config: TableConfig, actions: readonly Action[]): void {
  for (const [property, value] of config.metaData.configuration) {
    const duty = UNMET.get(property);
    if (duty !== undefined && !isIdleObligation(property, value)) throw unmet(property, duty);
  }
  checkIceberg(config, actions);
  if (!config.property(MANIFEST_PROPERTY)) return;
  if (config.mappingMode !== "none") throw manifestCannotExpress("mapped columns");
  if (actions.some(({ add, metaData }) => add?.deletionVector ?? (metaData && config.isEnabled("deletionVectors"))))
    throw manifestCannotExpress("deletion vectors");
}
