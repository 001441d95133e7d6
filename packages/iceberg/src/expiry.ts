import type { MetadataFolder } from "./contract.ts";
import { readManifestList, readMetadata } from "./convert.ts";
import { isOwnAvro, lastPart, versionInName } from "./names.ts";

export interface StoredFile {
  readonly name: string;
  readonly modifiedAt: number;
}

/**
 * Those of Varve's own files in `metadata/` that no reader has needed since the cutoff.
 * @param current The metadata file that readers are sent to now.
 */
export async function expiredFiles<File extends StoredFile>(
  folder: MetadataFolder,
  files: readonly File[],
  cutoff: number,
  current: string | undefined,
): Promise<File[]> {
  const isOld = ({ modifiedAt }: File): boolean => modifiedAt <= cutoff;
  const versions = files.filter(({ name }) => versionInName(name) !== undefined);
  const atCutoff = versions.filter(isOld).reduce((last, { name }) => Math.max(last, versionInName(name)!), -1);
  const kept = versions.filter(
    (file) => !isOld(file) || versionInName(file.name) === atCutoff || file.name === current,
  );
  const needed = new Set<string>();
  for (const { name } of kept) {
    const metadata = await readMetadata(folder, name);
    const manifests = metadata && (await readManifestList(folder, metadata));
    // What a damaged file needs cannot be told.
    if (manifests === undefined) return [];
    for (const url of [name, metadata!.snapshots[0]["manifest-list"], ...manifests.map((each) => each.manifest_path)])
      needed.add(lastPart(url));
  }
  return files.filter(
    (file) => isOld(file) && !needed.has(file.name) && (isOwnAvro(file.name) || versionInName(file.name) !== undefined),
  );
}
