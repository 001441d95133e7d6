import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { decodeDeletionVector, locateDeletionVector } from "@varve/deletion-vectors";
import { actionsFromRows, decodePath, LogTail, logSegment, parseActions, sidecarName } from "@varve/delta-protocol";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";

const readParquet = async (path) => parquetReadObjects({ file: await asyncBufferFromFile(path), compressors });

export async function openLog(root) {
  const log = join(root, "_delta_log");
  const read = async (name) =>
    name.endsWith(".json")
      ? parseActions(await readFile(join(log, name)), name)
      : actionsFromRows(await readParquet(join(log, name)));
  const listing = [];
  for (const name of await readdir(log)) {
    const { size, mtimeMs } = await stat(join(log, name));
    listing.push({ name, size, modifiedAt: mtimeMs });
  }
  const { checkpoint, commits, version } = logSegment(listing);
  let base = [];
  for (const { name } of checkpoint?.files ?? []) base = base.concat(await read(name));
  for (const { sidecar } of base) if (sidecar) base = base.concat(await read(sidecarName(sidecar)));
  let tail = LogTail.after(checkpoint?.version);
  for (const commit of commits) tail = tail.extend({ version: commit.version, actions: await read(commit.name) });
  return { version, config: tail.config(base), batches: [tail.checkpointFiles(base), tail.files()] };
}

/** The rows of a file that its deletion vector leaves, by physical column names. */
export async function readRows(root, { path, deletionVector }) {
  const rows = await readParquet(join(root, decodePath(path)));
  if (!deletionVector) return rows;
  const place = deletionVector.storageType === "i" ? undefined : locateDeletionVector(deletionVector);
  const bytes = place && (await readFile(join(root, place.path))).subarray(place.start, place.end);
  const deleted = decodeDeletionVector(deletionVector, bytes);
  return rows.filter((_, row) => !deleted.has(row));
}
