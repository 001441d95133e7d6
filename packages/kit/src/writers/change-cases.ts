import { upTo, type WriterCase, writer } from "../cases.ts";
import { FEED, on, PAIRS, pairs, RAISE, refused, UPSERT, withRowIds, withVector } from "./beginnings.ts";

export const EDIT_CASES: readonly WriterCase[] = [
  writer(
    "delete/null-stays",
    "A row goes only where the condition is TRUE.",
    on({ schema: PAIRS }, pairs(1, 2, null), { ask: "delete", where: "v <> 1" }),
  ),
  writer(
    "delete/all-and-none",
    "A file may lose no row, or all.",
    on({ schema: PAIRS }, pairs(1, 2), { ask: "delete", where: "v > 5" }, { ask: "delete", where: "v < 5" }),
  ),
  writer("delete/same-path", "A remove spells a path as its add did.", async (table) => {
    table.define({ schema: "id int, p string", partitionBy: ["p"] });
    await table.append(
      upTo(2).map((id) => ({ id, p: "New York+é" })),
      { at: "p=New York+é/x.parquet", logged: "p=New%20York+é/x.parquet" },
    );
    return [{ ask: "delete", where: "id = 0" }];
  }),
  writer(
    "delete/over-a-vector deletionVectors",
    "A further delete keeps the earlier ones, and positions are the file's own.",
    async (table) => {
      await withVector(table);
      return [
        { ask: "delete", where: "id = 3" },
        { ask: "delete", where: "id = 0" },
        { ask: "delete", where: "v is null" },
      ];
    },
  ),
  writer(
    "delete/vectors-off deletionVectors",
    "No vector is written unless the property is on, and a rewrite applies the old one.",
    async (table) => {
      await withVector(table, {});
      return [{ ask: "delete", where: "id = 3" }];
    },
  ),
  writer(
    "update/swap",
    "Each new value is made from the old row.",
    on({ schema: PAIRS }, pairs(7, 8, null), {
      ask: "update",
      where: "v > 7",
      set: { id: "v", v: "id" },
      change: ({ id, v }) => ({ id: v, v: id }),
    }),
  ),
  writer(
    "update/moves-partition partitions",
    "A row whose partition value changes moves.",
    on({ schema: PAIRS, partitionBy: ["v"] }, pairs(1, 1, 1), RAISE),
  ),
  writer("update/over-a-vector deletionVectors", "A deleted row does not come back.", async (table) => {
    await withVector(table);
    return [RAISE];
  }),
  writer(
    "merge/upsert",
    "A match is updated, another row is inserted, and the rest stay.",
    on({ schema: PAIRS }, pairs(1, 2, 3), UPSERT, UPSERT),
  ),
  writer(
    "merge/null-keys",
    "A NULL key matches nothing.",
    on({ schema: PAIRS }, [{ id: null, v: 1 }], {
      ask: "merge",
      rows: [
        { id: null, v: 2 },
        { id: 5, v: 3 },
        { id: 5, v: 4 },
      ],
    }),
  ),
  writer(
    "merge/two-matches",
    "Two source rows for one target row are refused.",
    on(
      { schema: PAIRS },
      pairs(1),
      refused({
        ask: "merge",
        rows: [
          { id: 0, v: 2 },
          { id: 0, v: 3 },
        ],
      }),
      UPSERT,
    ),
  ),
  writer("merge/over-a-vector deletionVectors", "A deleted row matches nothing.", async (table) => {
    await withVector(table);
    return [
      {
        ask: "merge",
        rows: [
          { id: 1, v: 20 },
          { id: 2, v: 30 },
        ],
      },
    ];
  }),
  writer(
    "changeFeed/delete",
    "Rows that are only copied are no changes.",
    on(FEED, pairs(1, 2, 3), { ask: "delete", where: "v = 2" }),
  ),
  writer("changeFeed/update", "An update has both images.", on(FEED, pairs(1, 2, 3), RAISE)),
  writer(
    "changeFeed/merge",
    "Change files hold all of a commit's changes, its inserts too.",
    on(FEED, pairs(1, 2, 3), UPSERT),
  ),
  writer(
    "changeFeed/partitions partitions",
    "Change files have their partition values.",
    on({ ...FEED, partitionBy: ["v"] }, pairs(1, 1, 1), RAISE),
  ),
  writer("delete/row-ids rowTracking", "A file that a delete writes has row ids too.", async (table) => {
    await withRowIds(table);
    return [{ ask: "delete", where: "id = 1" }];
  }),
  writer("delete/in-commit-timestamp inCommitTimestamp", "Every kind of commit has its time.", async (table) => {
    table.define({
      schema: PAIRS,
      writerFeatures: ["inCommitTimestamp"],
      properties: { "delta.enableInCommitTimestamps": "true" },
    });
    table.commit(
      { action: { commitInfo: { inCommitTimestamp: Date.now(), timestamp: Date.now() } } },
      await table.file(pairs(1, 2, 3)),
    );
    return [{ ask: "delete", where: "id = 1" }, RAISE, UPSERT];
  }),
];
