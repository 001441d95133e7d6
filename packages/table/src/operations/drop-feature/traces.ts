// What a feature leaves in a table's files and domains, and in its history.
import { childFields, type Field, fieldAt, isJsonObject, sameType } from "@varve/columnar";
import {
  type AddFile,
  CLUSTERING_DOMAIN,
  type Commit,
  commitInfoOf,
  type Feature,
  FIELD_KEYS,
  LogTail,
  ROW_TRACKING_DOMAIN,
  setClusteringColumns,
  type TableConfig,
  withoutTraces,
  withVettedStats,
} from "@varve/delta-protocol";
import type { Draft } from "../../commit/draft.ts";
import { rewriteFiles } from "../../edit/rewrite-files.ts";
import { readCommits, versionsBetween } from "../../log/commits.ts";
import type { TableState } from "../../log/state.ts";
import { DataFile } from "../../scan/data-file.ts";
import { hasShreddedVariant } from "../../scan/shredded-files.ts";

type Based = Draft & { readonly base: TableState };

export const CLEANUP_OPERATION = "PREPARE DROP FEATURE";

function wasWidened({ metadata, type }: Field): boolean {
  return metadata?.has(FIELD_KEYS.typeChanges) === true || childFields(type).some(wasWidened);
}

async function rewriteNarrowFiles(draft: Based): Promise<void> {
  const { base } = draft;
  const { schema, physicalSchema } = base.config;
  const widened = schema.fields.flatMap((field, index) => (wasWidened(field) ? { field, index } : []));
  if (widened.length === 0) return;
  await rewriteFiles(draft, async (add, signal) => {
    const file = await DataFile.open(base, add, signal);
    return widened.some(({ field, index }) => {
      // A partition value is text in the spelling of the type that it had.
      if (file.partitionValue(field.name)) return true;
      const stored = file.storedPath([field.name]);
      return stored && !sameType(fieldAt(file.parquet.schema, stored)!.type, physicalSchema.fields[index]!.type);
    });
  });
}

async function removeDomains(draft: Based, isDue: (domain: string) => boolean): Promise<void> {
  for (const domain of (await draft.base.domains(draft.signal)).values())
    if (isDue(domain.domain)) draft.stage({ domainMetadata: { ...domain, removed: true } });
}

const CLEANUPS: Partial<Record<Feature, (draft: Based) => Promise<void>>> = {
  clustering: (draft) => removeDomains(draft, (domain) => domain === CLUSTERING_DOMAIN),
  async columnMapping(draft) {
    if (draft.base.config.mappingMode === "none") return;
    if (draft.clusteringColumns.length > 0) draft.apply(setClusteringColumns(draft.config, draft.clusteringColumns));
    await rewriteFiles(draft, () => true);
  },
  deletionVectors: (draft) => rewriteFiles(draft, (add) => add.deletionVector !== undefined),
  domainMetadata: (draft) => removeDomains(draft, () => true),
  async rowTracking(draft) {
    const untracked = (add: AddFile): AddFile => ({ ...add, baseRowId: undefined, defaultRowCommitVersion: undefined });
    for await (const { add } of draft.files()) {
      if ((add.baseRowId ?? add.defaultRowCommitVersion) !== undefined)
        draft.addFiles([untracked(withVettedStats(draft.config, add))], false);
    }
    await removeDomains(draft, (domain) => domain === ROW_TRACKING_DOMAIN);
  },
  typeWidening: rewriteNarrowFiles,
  variantShredding: (draft) =>
    rewriteFiles(draft, async (add, signal) =>
      hasShreddedVariant((await DataFile.open(draft.base, add, signal)).parquet),
    ),
};

/** Stages all that it takes for the latest version not to use a feature. */
export async function removeTraces(draft: Based, feature: Feature): Promise<void> {
  draft.config = withoutTraces(draft.config, feature);
  await CLEANUPS[feature]?.(draft);
}

function showsUse({ actions }: Commit, feature: Feature): boolean {
  const { operation, operationParameters: parameters } = commitInfoOf(actions) ?? {};
  if (operation === CLEANUP_OPERATION && isJsonObject(parameters) && parameters.featureName === feature) return true;
  return feature === "deletionVectors" && actions.some(({ add, remove }) => (add ?? remove)?.deletionVector);
}

/** Whether any version from `first` on needs the feature to be read, given that the latest does not. */
export async function historyUses(
  first: TableState,
  latest: number,
  feature: Feature,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const uses = (config: TableConfig): boolean => config.supports(feature) && withoutTraces(config, feature) !== config;
  let { config } = first;
  if (uses(config)) return true;
  for await (const commit of readCommits(first.context, versionsBetween(first.version + 1, latest), signal)) {
    const before = config;
    config = LogTail.after(commit.version - 1)
      .extend(commit)
      .config([], before);
    if (showsUse(commit, feature) || (config !== before && uses(config))) return true;
  }
  return false;
}
