import type { Row } from "@varve/columnar";
import { IDS, ids, mapping, type ReaderCase, reader, upTo, VECTORS } from "../cases.ts";
import { mapped } from "../model/schemas.ts";
import type { Definition, Line } from "../model/table-maker.ts";
import { addedWith, type TableMaker } from "../model/table-maker.ts";

const FEED = { "delta.enableChangeDataFeed": "true" };
const PLAIN: Definition = { ...IDS, properties: FEED, protocol: { minReaderVersion: 1, minWriterVersion: 4 } };
const WITH_VECTORS: Definition = {
  ...VECTORS,
  writerFeatures: ["changeDataFeed"],
  properties: { ...VECTORS.properties, ...FEED },
};

/** `schema` and `rows` are the file's own. */
async function changeFile(
  table: TableMaker,
  schema: string,
  rows: readonly Row[],
  partitionValues: Record<string, string> = {},
): Promise<Line> {
  const at = `_change_data/${crypto.randomUUID()}.parquet`;
  const { add } = await table.file(rows, {
    at,
    partitionValues,
    stored: { schema: `${schema}, _change_type string`, rows },
  });
  return { action: { cdc: { path: at, partitionValues, size: add.size, dataChange: false } } };
}

const changes = (name: string, rule: string, make: ReaderCase["make"]): ReaderCase =>
  reader(`changeFeed/${name}`, rule, make, "changes");

export const CHANGE_CASES: readonly ReaderCase[] = [
  changes("range", "Both ends of a range count, and an add is an insert.", async (table) => {
    table.define(PLAIN);
    for (const id of upTo(4)) await table.append(ids(id));
    return {
      changes: {
        from: 1,
        to: 2,
        rows: [
          ["insert", 1, { id: 1 }],
          ["insert", 2, { id: 2 }],
        ],
      },
    };
  }),
  changes("removed-file", "A remove is a delete.", async (table) => {
    const removed = await table.define(PLAIN).append(ids(1));
    table.commit({ removed });
    return {
      changes: {
        from: 0,
        to: 1,
        rows: [
          ["insert", 0, { id: 1 }],
          ["delete", 1, { id: 1 }],
        ],
      },
    };
  }),
  changes("change-files", "A commit with change files is read from those alone.", async (table) => {
    const removed = await table.define(PLAIN).append(ids(1, 2));
    const images = [
      { id: 2, _change_type: "update_preimage" },
      { id: 3, _change_type: "update_postimage" },
    ];
    table.commit({ removed }, await table.file(ids(1, 3)), await changeFile(table, "id int", images));
    await table.append(ids(4));
    return {
      changes: {
        from: 1,
        to: 2,
        rows: [
          ["update_preimage", 1, { id: 2 }],
          ["update_postimage", 1, { id: 3 }],
          ["insert", 2, { id: 4 }],
        ],
      },
    };
  }),
  changes("rearranged", "Files that only rearrange rows are no changes.", async (table) => {
    const removed = await table.define(PLAIN).append(ids(1));
    table.commit({ removed, with: { dataChange: false } }, addedWith(await table.file(ids(1)), { dataChange: false }));
    return { changes: { from: 0, to: 1, rows: [["insert", 0, { id: 1 }]] } };
  }),
  changes("partitions partitions", "Changes have their partition values.", async (table) => {
    const removed = await table.define({ ...PLAIN, schema: "id int, p int", partitionBy: ["p"] }).append([
      { id: 1, p: 7 },
      { id: 2, p: 7 },
    ]);
    const rest = await table.file([{ id: 2, p: 7 }]);
    table
      .commit({ removed }, rest, await changeFile(table, "id int", [{ id: 1, _change_type: "delete" }], { p: "7" }))
      .commit({ removed: rest });
    return {
      changes: {
        from: 1,
        to: 2,
        rows: [
          ["delete", 1, { id: 1, p: 7 }],
          ["delete", 2, { id: 2, p: 7 }],
        ],
      },
    };
  }),
  changes("mapped columnMapping", "Change files have physical names.", async (table) => {
    const { properties, protocol } = mapping("name");
    const removed = await table
      .define({ schema: mapped("id int"), protocol, properties: { ...properties, ...FEED } })
      .append(ids(1));
    table.commit({ removed }, await changeFile(table, "`col-1` int", [{ "col-1": 1, _change_type: "delete" }]));
    return {
      changes: {
        from: 0,
        to: 1,
        rows: [
          ["insert", 0, { id: 1 }],
          ["delete", 1, { id: 1 }],
        ],
      },
    };
  }),
  changes(
    "vector-grows deletionVectors",
    "When a file's vector changes, only the difference is a change.",
    async (table) => {
      const whole = await table.define(WITH_VECTORS).append(ids(0, 1, 2));
      const [first, second] = table.without([
        [whole, [1]],
        [whole, [1, 2]],
      ]);
      table.commit({ removed: whole }, first!).commit({ removed: first! }, second!);
      return {
        changes: {
          from: 1,
          to: 2,
          rows: [
            ["delete", 1, { id: 1 }],
            ["delete", 2, { id: 2 }],
          ],
        },
      };
    },
  ),
  changes("vector-shrinks deletionVectors", "Rows that a vector lets go are inserts.", async (table) => {
    const [first, second] = table.without([
      [await table.define(WITH_VECTORS).file(ids(0, 1, 2)), [1, 2]],
      [await table.file(ids(0, 1, 2), { at: "part-1.parquet" }), [1]],
    ]);
    table.commit(first!).commit({ removed: first! }, second!);
    return {
      changes: {
        from: 0,
        to: 1,
        rows: [
          ["insert", 0, { id: 0 }],
          ["insert", 1, { id: 2 }],
        ],
      },
    };
  }),
  changes(
    "removed-with-vector deletionVectors",
    "A removed file's deleted rows are not deleted twice.",
    async (table) => {
      const [removed] = table.without([[await table.define(WITH_VECTORS).file(ids(0, 1)), [0]]]);
      table.commit(removed!).commit({ removed: removed! });
      return { changes: { from: 1, to: 1, rows: [["delete", 1, { id: 1 }]] } };
    },
  ),
  changes("was-off refusals", "A range in which the feed was off is refused.", async (table) => {
    await table.define(PLAIN).append(ids(1));
    await table.define({ ...PLAIN, properties: {} }).append(ids(2));
    await table.define(PLAIN).append(ids(3));
    return { changes: { from: 0, to: 2, rows: [] }, isRefused: true };
  }),
];
