import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { ids, type ReaderCase, reader, upTo, VECTORS } from "../cases.ts";
import { checkpoint, cleanUp } from "../model/checkpoints.ts";
import type { FileOptions } from "../model/table-maker.ts";
import { addedWith, type LogicalFile, type TableMaker } from "../model/table-maker.ts";

type Storage = Parameters<TableMaker["without"]>[1];

/** Two versions: a file of `count` rows, and then the same without some. */
async function deleting(
  table: TableMaker,
  count: number,
  positions: readonly number[],
  storage?: Storage,
  options?: FileOptions,
): Promise<LogicalFile> {
  const removed = await table.define(VECTORS).append(ids(...upTo(count)), options);
  const [file] = table.without([[removed, positions]], storage);
  table.commit({ removed }, file!);
  return file!;
}

const simply =
  (
    ...how: [count: number, positions: readonly number[], storage?: Storage, options?: FileOptions]
  ): ReaderCase["make"] =>
  async (table) => {
    await deleting(table, ...how);
  };

const vectorFile = ({ folder }: TableMaker): string => readdirSync(folder).find((name) => name.endsWith(".bin"))!;

export const VECTOR_CASES: readonly ReaderCase[] = [
  reader("deletionVectors/in-a-file", "Positions count from 0.", simply(5, [0, 3])),
  reader("deletionVectors/inline", "A vector may be in the log, padded for Z85.", simply(5, [4], { inline: true })),
  reader("deletionVectors/prefix", "A vector's file may be in a folder.", simply(5, [1], { prefix: "ab" })),
  reader(
    "deletionVectors/row-groups",
    "Positions count through the whole file, not through each row group.",
    simply(9, [1, 5, 8], {}, { parquet: { rowGroupRows: 3 } }),
  ),
  reader(
    "deletionVectors/whole-row-group",
    "A row group may lose all its rows.",
    simply(9, [0, 1, 2, 7], {}, { parquet: { rowGroupRows: 3 } }),
  ),
  reader(
    "deletionVectors/containers",
    "A vector has bitsets, runs and arrays, and positions count on past every batch.",
    async (table) => {
      // Few rows are left, so that they are soon compared.
      const isKept = (at: number): boolean =>
        at < 65_536 ? at % 13 === 0 : at < 131_072 ? at % 9000 === 0 : at % 2 === 0;
      const removed = await table.define(VECTORS).append(upTo(131_100).map((id) => ({ id })));
      table.commit({ removed }, ...table.without([[removed, upTo(131_100).filter((at) => !isKept(at))]]));
    },
  ),
  reader(
    "deletionVectors/shared-file",
    "Vectors share a file, each at its offset, and each is for one data file.",
    async (table) => {
      const files = [await table.define(VECTORS).append(ids(0, 1, 2)), await table.append(ids(3, 4, 5))];
      await table.append(ids(6, 7, 8));
      table.commit(
        ...files.map((removed) => ({ removed })),
        ...table.without([
          [files[0]!, [0]],
          [files[1]!, [1, 2]],
        ]),
      );
    },
  ),
  reader("deletionVectors/absolute absolutePaths", "A vector's file may be named by a whole URL.", async (table) => {
    const removed = await table.define(VECTORS).append(ids(0, 1, 2));
    const [file] = table.without([[removed, [1]]]);
    table.put("../else where/vector.bin", readFileSync(join(table.folder, vectorFile(table))));
    table.erase(vectorFile(table));
    const pathOrInlineDv = pathToFileURL(resolve(table.folder, "../else where/vector.bin")).href;
    table.commit(
      { removed },
      addedWith(file!, {
        deletionVector: { ...(file!.add.deletionVector as object), storageType: "p", pathOrInlineDv },
      }),
    );
  }),
  reader(
    "deletionVectors/add-before-remove",
    "A file is its path and its vector, and the order of a commit's lines means nothing.",
    async (table) => {
      const removed = await deleting(table, 5, [0]);
      table.commit(...table.without([[removed, [0, 2]]]), { removed });
    },
  ),
  reader("deletionVectors/replaced", "A new vector replaces the old one, and is not added to it.", async (table) => {
    const removed = await deleting(table, 5, [0, 1]);
    table.commit({ removed }, ...table.without([[removed, [1, 4]]]));
  }),
  reader(
    "deletionVectors/property-off",
    "Vectors count even when the property that allows new ones is off.",
    async (table) => {
      await deleting(table, 5, [2]);
      table.define({ ...VECTORS, properties: { "delta.enableDeletionVectors": "false" } }).commit();
    },
  ),
  reader(
    "deletionVectors/in-a-checkpoint checkpoint",
    "A checkpoint has a file's add and the tombstone of its old vector.",
    async (table) => {
      await deleting(table, 5, [2]);
      await checkpoint(table);
      cleanUp(table);
    },
  ),
  reader(
    "deletionVectors/after-a-checkpoint checkpoint",
    "A commit replaces the vector of a checkpoint's file.",
    async (table) => {
      const removed = await deleting(table, 5, [2]);
      await checkpoint(table);
      table.commit({ removed }, ...table.without([[removed, [2, 3]]]));
    },
  ),
  reader("deletionVectors/earlier-version timeTravel", "An earlier version has its own vector.", async (table) => {
    const removed = await deleting(table, 5, [2]);
    table.commit({ removed }, ...table.without([[removed, [2, 3]]]));
    return { version: 1 };
  }),
  reader(
    "deletionVectors/partitioned partitions",
    "A vector's folder is from the table, not from its data file.",
    async (table) => {
      const rows = upTo(3).map((id) => ({ id, p: "a" }));
      const removed = await table
        .define({ ...VECTORS, schema: "id int, p string", partitionBy: ["p"] })
        .append(rows, { at: "p=a/x.parquet" });
      table.commit({ removed }, ...table.without([[removed, [1]]]));
    },
  ),
  reader(
    "deletionVectors/skipped-row-groups filters",
    "Positions do not shift when a filter skips rows.",
    async (table) => {
      await deleting(table, 9, [0, 1, 7], {}, { parquet: { rowGroupRows: 3 } });
      return { filters: ["id >= 6", "id <> 2"] };
    },
  ),
  reader(
    "deletionVectors/missing refusals",
    "A missing vector is an error, and its rows do not come back.",
    async (table) => {
      await deleting(table, 5, [2]);
      table.erase(vectorFile(table));
      return { isRefused: true };
    },
  ),
  reader("deletionVectors/damaged refusals", "A vector's checksum is checked.", async (table) => {
    await deleting(table, 5, [2]);
    const bytes = readFileSync(join(table.folder, vectorFile(table)));
    bytes[bytes.length - 6] = 3;
    table.put(vectorFile(table), bytes);
    return { isRefused: true };
  }),
];
