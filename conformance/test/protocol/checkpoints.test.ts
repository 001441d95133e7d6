import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  CheckpointBuilder,
  checkpointName,
  commitName,
  LogTail,
  logSegment,
  nonFileActions,
  parseActions,
  setProperties,
} from "@varve/delta-protocol";
import { openParquet, writeParquet } from "@varve/parquet";
import { expect, onTestFinished, test } from "vitest";
import { corpusPath } from "../../src/corpus.ts";
import { deltaRs } from "../../src/delta-rs.ts";

const data = join(await corpusPath("delta-rs"), "crates/test/tests/data");
const FILES = `
adds = pa.table(deltalake.DeltaTable(input).get_add_actions(flatten=True)).to_pylist()
result = sorted([str(sorted((k, str(v)) for k, v in add.items() if v is not None)) for add in adds])`;
const tables = [
  "simple_table_with_checkpoint",
  "checkpoint_with_partitions",
  "checkpoints",
  "table_with_deletion_logs",
  "delta-checkpoint-stats-optional",
  "table_with_column_mapping",
];

test.each(
  tables.flatMap((name) => [
    [name, "false"],
    [name, "true"],
  ]),
)("L5, L6: delta-rs finds the same files in a new checkpoint of %s (stats as struct: %s)", async (name, asStruct) => {
  const log = join(data, name, "_delta_log");
  const segment = logSegment((await readdir(log)).map((name) => ({ name, size: 1, modifiedAt: 0 })));
  const old = [];
  for (const file of segment.checkpoint?.files ?? []) {
    for await (const batch of (await openParquet(await readFile(join(log, file.name)))).read()) old.push(batch);
  }
  let tail = LogTail.after(segment.checkpoint?.version);
  for (const { version, name } of segment.commits)
    tail = tail.extend({ version, actions: parseActions(await readFile(join(log, name))) });
  const base = old.flatMap(nonFileActions);
  const properties = { "delta.checkpoint.writeStatsAsStruct": asStruct, "delta.checkpoint.writeStatsAsJson": "true" };
  const builder = new CheckpointBuilder(setProperties(tail.config(base), properties, { newId: () => "" }), tail, {
    now: 0,
  });

  const copy = await mkdtemp(join(tmpdir(), "varve-checkpoint-"));
  onTestFinished(() => rm(copy, { recursive: true }));
  await mkdir(join(copy, "_delta_log"));
  const batches = [builder.state(base), ...old.map((batch) => builder.carry(batch)), builder.tailFiles()];
  await writeFile(join(copy, "_delta_log", checkpointName(segment.version)), await writeParquet(batches));
  await writeFile(
    join(copy, "_delta_log", commitName(segment.version)),
    await readFile(join(log, commitName(segment.version))),
  );
  expect(await deltaRs.python(FILES, copy)).toEqual(await deltaRs.python(FILES, join(data, name)));
});
