import type { Stats } from "node:fs";
import { compareKeys } from "../keys.ts";
import type { ListOptions, ObjectInfo } from "../store.ts";
import { inReadSlot } from "./descriptors.ts";
import { type Disk, isMissing } from "./disk.ts";
import { isStagedName } from "./staged-file.ts";

const PAGE_SIZE = 256;

export function infoOf(key: string, stats: Stats): ObjectInfo {
  return { key, size: stats.size, modifiedAt: Math.floor(stats.mtimeMs) };
}

/** Lists the files under a folder in key order. Only the names that it returns cost a `stat`. */
export async function* walk(disk: Disk, prefix: string, options: ListOptions): AsyncGenerator<ObjectInfo[]> {
  let page: ObjectInfo[] = [];
  for (const key of await childrenOf(disk, prefix, options)) {
    const isFolder = key.endsWith("/");
    const info = isFolder ? undefined : statListed(disk, key, options);
    if (info)
      page.push(options.temporary && isStagedName(disk.path.basename(key)) ? { ...info, isTemporary: true } : info);
    if (page.length === PAGE_SIZE || (isFolder && page.length > 0)) {
      yield page;
      page = [];
      await disk.shareTurn();
      options.signal?.throwIfAborted();
    }
    if (isFolder) yield* walk(disk, key, options);
  }
  if (page.length > 0) yield page;
}

/** The keys directly under a folder. Those of folders end in "/", so that they sort where their contents do. */
async function childrenOf(
  disk: Disk,
  prefix: string,
  { after, shallow, temporary, signal }: ListOptions,
): Promise<string[]> {
  const entries = await inReadSlot(() => disk.fs.promises.readdir(disk.pathOf(prefix), { withFileTypes: true })).catch(
    (error) => {
      if (isMissing(error)) return [];
      throw error;
    },
  );
  signal?.throwIfAborted();
  // Comparing names alone spares a long common prefix for each file of a large log.
  const inside = after?.startsWith(prefix) ? after.slice(prefix.length) : undefined;
  if (after !== undefined && inside === undefined && compareKeys(prefix, after) < 0) return [];
  const names: string[] = [];
  for (const entry of entries) {
    // A link is never a directory here, so the walk cannot leave the folder through one.
    const isFolder = entry.isDirectory();
    if (isFolder ? shallow : !temporary && isStagedName(entry.name)) continue;
    const name = isFolder ? `${entry.name}/` : entry.name;
    if (inside === undefined || compareKeys(name, inside) > 0 || (isFolder && inside.startsWith(name))) {
      names.push(name);
    }
  }
  return names.sort(compareKeys).map((name) => prefix + name);
}

/** A link to a file counts as that file. A broken link is listed too: a gap in a log must not pass for its end. */
function statListed(disk: Disk, key: string, { folderLinks }: ListOptions): ObjectInfo | undefined {
  const path = disk.pathOf(key);
  const stats = disk.fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isSymbolicLink()) return stats?.isFile() ? infoOf(key, stats) : undefined;
  if (!disk.fs.existsSync(path)) return infoOf(key, stats);
  const target = disk.fs.statSync(path);
  if (folderLinks && target.isDirectory()) return { ...infoOf(key, stats), isFolderLink: true };
  return target.isFile() ? infoOf(key, target) : undefined;
}
