import { VarveError } from "@varve/base";
import { LOG_DIRECTORY, partitionDirectory, type TableConfig } from "@varve/delta-protocol";
import type { ReadScope } from "../../context.ts";
import type { LongOptions } from "../../support/options.ts";
import type { NeededFiles } from "./needed-files.ts";

export interface UnneededFile {
  /** Relative to the table, and not encoded. */
  readonly name: string;
  readonly size: number;
}

/** Tells whether a folder, given with its last slash, holds only what the table's writers put there. */
function folderTest(config: TableConfig): (folder: string) => boolean {
  const columns = config.partitionFields.flatMap(({ name }) => [name, config.physicalPath([name])[0]!]);
  const starts = columns.map((column) => partitionDirectory(new Map([[column, "v"]])).slice(0, -"v/".length));
  const isOpen = (part: string): boolean =>
    !/^[_.]/.test(part) ||
    part === "_change_data" ||
    part === "_delta_index" ||
    starts.some((start) => part.startsWith(start));
  return (folder) => folder.split("/").every(isOpen) && !(config.hasUniForm && folder.startsWith("metadata/"));
}

/** Lists the table for files that nothing needs and that were last written at or before the cutoff. */
export async function listUnneededFiles(
  { context, config }: ReadScope,
  needed: NeededFiles,
  cutoff: number,
  { signal, onProgress }: LongOptions,
): Promise<UnneededFile[]> {
  const { store, root, location } = context;
  if (store.list === undefined) {
    throw new VarveError(
      "UNSUPPORTED_FEATURE",
      `VACUUM must list ${location}, which its store cannot do. Open the table by its bucket's URL.`,
      { feature: "listing", location },
    );
  }
  const isOpen = folderTest(config);
  const found: UnneededFile[] = [];
  const innerTables = new Set<string>();
  let listed = 0;
  for await (const page of store.list(root, { temporary: true, signal })) {
    for (const { key, size, modifiedAt, isTemporary } of page) {
      if (!key.startsWith(root)) continue;
      const name = key.slice(root.length);
      const innerLog = name.indexOf(`/${LOG_DIRECTORY}/`);
      if (innerLog >= 0) innerTables.add(name.slice(0, innerLog + 1));
      if (!(modifiedAt <= cutoff)) continue;
      const folder = name.slice(0, name.lastIndexOf("/") + 1);
      const isOurs = isTemporary
        ? isOpen(folder) || folder.startsWith(`${LOG_DIRECTORY}/`)
        : isOpen(folder) && !/^[_.]/.test(name.slice(folder.length));
      if (isOurs && !needed.has(name)) found.push({ name, size });
    }
    listed += page.length;
    onProgress?.({ phase: "list", rows: 0, files: listed });
  }
  // A table kept in a folder of this one is no part of it.
  const others = [...innerTables];
  return others.length === 0 ? found : found.filter(({ name }) => !others.some((folder) => name.startsWith(folder)));
}
