import { IDS, ids, type ReaderCase, reader, upTo } from "../cases.ts";
import { checkpoint, cleanUp } from "../model/checkpoints.ts";
import { addedWith, type LogicalFile, logName, type TableMaker } from "../model/table-maker.ts";

const DAY = 86_400_000;

/** Three versions, of one, two and one rows. */
async function history(table: TableMaker, features: readonly string[] = []): Promise<LogicalFile> {
  const first = await table.define({ ...IDS, features }).append(ids(1));
  const second = await table.append(ids(2));
  table.commit({ removed: first });
  return second;
}

function travel(times: readonly number[], asked: number, version: number): ReaderCase["make"] {
  return async (table) => {
    const start = Math.floor(Date.now() / 1000) * 1000 - DAY;
    table.define(IDS);
    for (const [at, seconds] of times.entries()) {
      table.commit(await table.file(ids(at)), {
        action: { commitInfo: { timestamp: start - DAY, operation: "WRITE" } },
      });
      table.touch(logName(at), start + seconds * 1000);
    }
    return { timestamp: new Date(start + asked * 1000).toISOString(), version };
  };
}

export const LOG_CASES: readonly ReaderCase[] = [
  reader("log/line-separators partitions", "Only a line feed ends a line of a commit.", async (table) => {
    await table
      .define({ schema: "id int, p string", partitionBy: ["p"] })
      .append([{ id: 1, p: "a\u2028b\u2029c\u0085d" }]);
  }),
  reader("refusals/broken-line", "A line that is not JSON is an error, and is not skipped.", async (table) => {
    const removed = await table.define(IDS).append(ids(1));
    table.commit({ removed }).put(logName(1), `{"remove":{"path":"${removed.at}","dataCha\n{"commitInfo":{}}\n`);
    return { isRefused: true };
  }),
  reader("log/removed-file", "A removed file is no part of the table.", async (table) => {
    await history(table);
    return { state: true };
  }),
  reader("log/no-files", "A table with no files has its columns and no rows.", async (table) => {
    table.define(IDS).commit();
    return { state: true };
  }),
  reader(
    "log/added-again",
    "A later add brings a removed file back, and a second add of a live file does not double it.",
    async (table) => {
      const [first, second] = [await table.define(IDS).append(ids(1, 1)), await table.append(ids(2))];
      table
        .commit({ removed: first })
        .commit(first)
        .commit(addedWith(second, { dataChange: false }));
      return { state: true };
    },
  ),
  reader("log/rearranged", "Files are added and removed whatever their dataChange.", async (table) => {
    const old = [await table.define(IDS).append(ids(1)), await table.append(ids(2))];
    table.commit(
      addedWith(await table.file(ids(1, 2)), { dataChange: false }),
      ...old.map((removed) => ({ removed, with: { dataChange: false } })),
    );
    return { state: true };
  }),
  reader("log/bare-remove", "A remove needs only its path.", async (table) => {
    const second = await history(table);
    const bare = {
      extendedFileMetadata: undefined,
      partitionValues: undefined,
      size: undefined,
      deletionTimestamp: undefined,
    };
    table.commit({ removed: second, with: bare }, await table.file(ids(3)));
  }),
  reader(
    "log/unknown-fields",
    "Unknown actions and fields are ignored, null means absent, and commitInfo may hold anything.",
    async (table) => {
      const file = addedWith(await table.define(IDS).file(ids(1)), {
        later: { a: [1] },
        tags: null,
        deletionVector: null,
      });
      table.commit(
        { action: { commitInfo: { add: { path: "no.parquet" }, note: [1, {}] } } },
        { action: { laterAction: { path: "no.parquet" } } },
        file,
      );
    },
  ),
  reader("log/stray-files", "Only commits count, and only the files that they add.", async (table) => {
    await history(table);
    const stray = JSON.stringify({ add: (await table.file(ids(9))).add });
    const version = "3".padStart(20, "0");
    for (const name of [
      `.${version}.json.tmp`,
      `${version}.json.tmp`,
      `_staged_commits/${version}.${crypto.randomUUID()}.json`,
    ])
      table.put(`_delta_log/${name}`, stray);
    return { state: true };
  }),
  reader("log/many-commits", "Commits apply in the order of their versions, all of them.", async (table) => {
    let last = await table.define(IDS).append(ids(0));
    for (const id of upTo(12)) {
      const removed = last;
      last = await table.file(ids(id + 1));
      table.commit({ removed }, last);
    }
    return { state: true };
  }),
  reader("log/compacted", "A compacted log stands in for its commits, and does not add to them.", async (table) => {
    const second = await history(table);
    table.put(
      logName(1, `${"2".padStart(20, "0")}.compacted.json`),
      [{ add: second.add }, ...[...table.kept.values()].filter((action) => "remove" in action)]
        .map((action) => JSON.stringify(action))
        .join("\n"),
    );
    table.commit({ removed: second }, await table.file(ids(3)));
  }),
  reader("refusals/gap", "A log with a missing commit has no latest version.", async (table) => {
    await history(table);
    await table.append(ids(3));
    table.erase(logName(2));
    return { isRefused: true };
  }),
  reader(
    "refusals/no-start",
    "A log that has lost its first commits, and has no checkpoint, cannot be read.",
    async (table) => {
      await history(table);
      await table.define(IDS).append(ids(3));
      cleanUp(table);
      return { isRefused: true };
    },
  ),
  reader("refusals/missing-file", "A missing data file is an error, not fewer rows.", async (table) => {
    const second = await history(table);
    await table.append(ids(3));
    table.erase(second.at);
    return { isRefused: true };
  }),
  reader("refusals/later-version timeTravel", "A version that does not exist yet is not the latest.", async (table) => {
    await history(table);
    return { version: 7, isRefused: true };
  }),
  reader("refusals/reader-feature", "A reader must have every reader feature.", async (table) => {
    await table.define(IDS).append(ids(1));
    table.define({ ...IDS, features: ["laterFeature"] }).commit();
    return { isRefused: true };
  }),
  reader("refusals/reader-version", "A reader must have the reader version.", async (table) => {
    await table.define({ ...IDS, protocol: { minReaderVersion: 4, minWriterVersion: 8 } }).append(ids(1));
    return { isRefused: true };
  }),
  reader("protocol/writer-feature", "An unknown writer feature does not stop a reader.", async (table) => {
    await table.define({ ...IDS, writerFeatures: ["laterFeature"] }).append(ids(1));
  }),
  reader("protocol/vacuum-check", "vacuumProtocolCheck asks nothing of a reader.", async (table) => {
    await history(table, ["vacuumProtocolCheck"]);
  }),
  reader("timeTravel/version", "An earlier version has its own files and its own schema.", async (table) => {
    await history(table);
    await table.define({ schema: "id int, note string" }).append([{ id: 3, note: "x" }]);
    return { version: 1, state: true };
  }),
  reader("timeTravel/first-version", "Version 0 is a version.", async (table) => {
    await history(table);
    return { version: 0 };
  }),
  reader(
    "timeTravel/between-commits",
    "A time means the last commit before it, by the times of the log's files.",
    travel([0, 100, 200], 190, 1),
    "timestamp",
  ),
  reader(
    "timeTravel/at-a-commit",
    "A commit's own time means that commit.",
    travel([0, 100, 200], 100, 1),
    "timestamp",
  ),
  reader(
    "timeTravel/clock-went-back",
    "The times of commits are made to rise.",
    travel([0, 100, 50, 200], 70, 0),
    "timestamp",
  ),
  reader(
    "timeTravel/in-commit-timestamps inCommitTimestamp",
    "In-commit timestamps overrule the times of files.",
    async (table) => {
      const start = Date.now() - DAY;
      table.define({
        ...IDS,
        writerFeatures: ["inCommitTimestamp"],
        properties: { "delta.enableInCommitTimestamps": "true" },
      });
      for (const at of upTo(3)) {
        table.commit(await table.file(ids(at)), {
          action: { commitInfo: { inCommitTimestamp: start + at * 60_000, timestamp: start } },
        });
        table.touch(logName(at), start + at * 1000);
      }
      return { timestamp: new Date(start + 90_000).toISOString(), version: 1 };
    },
    "timestamp",
  ),
];

function checkpointed(options: Parameters<typeof checkpoint>[1], features: readonly string[] = []): ReaderCase["make"] {
  return async (table) => {
    const second = await history(table, features);
    table.commit(await table.file(ids(3)), await table.file(ids(4)), await table.file(ids(5)));
    await checkpoint(table, options);
    cleanUp(table);
    table.commit({ removed: second }, await table.file(ids(6)));
    return { state: true };
  };
}

const V2 = ["v2Checkpoint"];

export const CHECKPOINT_CASES: readonly ReaderCase[] = [
  reader(
    "checkpoint/in-place-of-commits",
    "A checkpoint's tombstones are not live, and later commits remove its files.",
    checkpointed({}),
  ),
  reader("checkpoint/no-hint", "A checkpoint is found without _last_checkpoint.", checkpointed({ hint: false })),
  reader("checkpoint/parts multiPartCheckpoint", "A checkpoint is all its parts.", checkpointed({ parts: 3 })),
  reader(
    "checkpoint/v2-json v2Checkpoint",
    "A V2 checkpoint may be JSON, with its files in sidecars.",
    checkpointed({ v2: "json", sidecars: 2 }, V2),
  ),
  reader(
    "checkpoint/v2-parquet v2Checkpoint",
    "A V2 checkpoint may be Parquet, with its files in sidecars.",
    checkpointed({ v2: "parquet", sidecars: 2 }, V2),
  ),
  reader(
    "checkpoint/v2-classic-name v2Checkpoint",
    "A checkpoint of the classic name may have sidecars.",
    checkpointed({ v2: "classic", sidecars: 2 }, V2),
  ),
  reader(
    "checkpoint/v2-inline v2Checkpoint",
    "A V2 checkpoint may hold its files itself.",
    checkpointed({ v2: "json" }, V2),
  ),
  reader(
    "checkpoint/stale-hint",
    "Commits after the checkpoint that the hint names count, past a later checkpoint too.",
    async (table) => {
      const second = await history(table);
      await checkpoint(table);
      table.commit({ removed: second }, await table.file(ids(3)));
      await checkpoint(table, { hint: false });
      await table.append(ids(4));
    },
  ),
  reader("checkpoint/garbled-hint", "_last_checkpoint is only a hint.", async (table) => {
    await history(table);
    await checkpoint(table);
    table.put("_delta_log/_last_checkpoint", '{"version":');
  }),
  reader("checkpoint/missing-part multiPartCheckpoint", "A checkpoint that lacks a part is ignored.", async (table) => {
    await history(table);
    table.commit(await table.file(ids(3)), await table.file(ids(4)), await table.file(ids(5)));
    table.erase((await checkpoint(table, { parts: 3, hint: false }))[2]!);
  }),
  reader(
    "checkpoint/two-of-one-version multiPartCheckpoint",
    "Two checkpoints of one version are not added together.",
    async (table) => {
      await history(table);
      await checkpoint(table, { parts: 2 });
      await checkpoint(table);
      cleanUp(table);
    },
  ),
  reader(
    "checkpoint/later-than-asked timeTravel",
    "A checkpoint after the version that is asked for is not used.",
    async (table) => {
      await history(table);
      await checkpoint(table);
      return { version: 1 };
    },
  ),
  reader("checkpoint/later-metadata", "A later metaData replaces the checkpoint's.", async (table) => {
    await history(table);
    await checkpoint(table);
    await table.define({ schema: "note string, id int" }).append([{ id: 3, note: "x" }]);
  }),
  reader(
    "checkpoint/partition-values partitions",
    "A checkpoint keeps partition values, null ones too.",
    async (table) => {
      table
        .define({ schema: "id int, p string", partitionBy: ["p"] })
        .commit(await table.file([{ id: 1, p: "a" }]), await table.file([{ id: 2, p: null }]));
      await table.append([{ id: 3, p: "b" }]);
      await checkpoint(table);
      cleanUp(table);
    },
  ),
  reader("refusals/missing-sidecar v2Checkpoint", "A missing sidecar is an error, not fewer files.", async (table) => {
    await history(table, V2);
    await table.append(ids(3));
    table.erase((await checkpoint(table, { v2: "parquet", sidecars: 2 })).at(-1)!);
    cleanUp(table);
    return { isRefused: true };
  }),
  reader("refusals/feature-in-checkpoint checkpoint", "The protocol of a checkpoint is checked too.", async (table) => {
    await history(table, ["laterFeature"]);
    await checkpoint(table);
    cleanUp(table);
    return { isRefused: true };
  }),
];
