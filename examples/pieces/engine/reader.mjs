// A reader of local Delta tables, made of the pieces alone.
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { bitsToIndices, filterBatch } from "varve/columnar";
import { readDeletionVector } from "varve/deletion-vectors";
import {
  actionsFromRows,
  FileReading,
  LogTail,
  logSegment,
  parseActions,
  resolvePath,
  sidecarName,
} from "varve/delta-protocol";
import { openParquet, readParquet } from "varve/parquet";

/** A version of a table, by default the latest: its definition and its live files. */
export async function openVersion(root, version) {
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
  const { checkpoint, commits } = logSegment(listing, { version });
  let base = [];
  for (const { name } of checkpoint?.files ?? []) base = base.concat(await read(name));
  for (const { sidecar } of base) if (sidecar) base = base.concat(await read(sidecarName(sidecar)));
  let tail = LogTail.after(checkpoint?.version);
  for (const commit of commits) tail = tail.extend({ version: commit.version, actions: await read(commit.name) });
  const files = [tail.checkpointFiles(base), tail.files()].flatMap((batch) =>
    Array.from(bitsToIndices(batch.live, batch.length), (row) => batch.addAt(row)),
  );
  return { root, version: tail.version, config: tail.config(base), files, tail, base };
}

export async function* readBatches({ root, config, files }) {
  const readRange = async (path, start, end) => (await readFile(resolvePath(root, path))).subarray(start, end);
  for (const add of files) {
    const parquet = await openParquet(resolvePath(root, add.path));
    const { columns, toTable } = new FileReading(config, add, parquet.schema).plan();
    const deleted = add.deletionVector && (await readDeletionVector(add.deletionVector, readRange));
    let firstRow = 0;
    for await (const stored of parquet.read({ columns })) {
      const keep = deleted?.keepMask(firstRow, stored.rowCount);
      firstRow += stored.rowCount;
      yield toTable(keep ? filterBatch(stored, keep) : stored);
    }
  }
}
