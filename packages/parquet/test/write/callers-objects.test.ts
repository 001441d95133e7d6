import { batchFromRows, batchToRows, concatBytes, fromArrow, parseSchema, toArrowBytes } from "@varve/columnar";
import { expect, test } from "vitest";
import { ParquetWriter, readParquet, writeParquet } from "../../src/index.ts";

const schema = parseSchema("id int");
const ROWS = 20_000;
const newBatch = (id) => batchFromRows(new Array(ROWS).fill({ id }), schema);
const distinct = (rows) => [...new Set(rows.map(({ id }) => id))];

function* refilledBatches() {
  const batch = newBatch(0);
  for (const id of [1, 2, 3]) {
    batch.columns[0].values.fill(id);
    yield batch;
  }
}

const FORMATS = {
  writeParquet: async (input) => readParquet(await writeParquet(input)),
  toArrowBytes: async (input) => fromArrow(await toArrowBytes(input)).flatMap((batch) => batchToRows(batch)),
};

test.each(Object.keys(FORMATS))("%s takes batches as they were when given", async (name) => {
  expect(distinct(await FORMATS[name](refilledBatches()))).toEqual([1, 2, 3]);
  const batches = [1, 2, 3].map(newBatch);
  const written = FORMATS[name](batches);
  for (const batch of batches.splice(0)) batch.columns[0].values.fill(9);
  expect(distinct(await written)).toEqual([1, 2, 3]);
});

test("writeParquet takes rows as they were when given", async () => {
  function* refilledRows() {
    for (const row = { id: 1 }; row.id <= 3; row.id++) yield row;
  }
  expect(distinct(await FORMATS.writeParquet(refilledRows()))).toEqual([1, 2, 3]);
  const rows = [{ id: 1 }, { id: 2 }];
  const written = FORMATS.writeParquet(rows);
  rows.pop().id = rows[0].id = 9;
  expect(distinct(await written)).toEqual([1, 2]);
});

test("a writer lets its caller refill a batch or a column", async () => {
  const parts = [];
  const writer = new ParquetWriter({ write: (bytes) => void parts.push(bytes) }, schema);
  for (const batch of refilledBatches()) await writer.write(batch);
  const [column] = newBatch(4).columns;
  const written = writer.writeRowGroup(ROWS, [column]);
  column.values.fill(9);
  await written;
  await writer.close();
  expect(distinct(await readParquet(concatBytes(parts)))).toEqual([1, 2, 3, 4]);
});
