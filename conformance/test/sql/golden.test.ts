import { batchToRows, concatBatches, formatSchema, mapChildFields, rowComparator, sliceBatch } from "@varve/columnar";
import { openSession } from "@varve/sql";
import { openTable } from "@varve/table";
import { afterAll, expect, test } from "vitest";
import { corpusTables } from "../../src/kit/cases.ts";

/** Rows beyond these are compared as columns, which is far quicker. */
const ROWS_AS_VALUES = 5000;

const tables = await corpusTables();
const session = openSession();
afterAll(() => session.close());

/** A query's columns carry no NOT NULL and no comment. */
const bare = ({ name, type }) => ({ name, type: mapChildFields(type, bare), nullable: true });

async function outcomeOf(opening) {
  try {
    const stream = await opening;
    const schema = await stream.schema;
    const batches = [];
    for await (const batch of stream) batches.push(batch);
    const { columns, rowCount } = concatBatches(schema, batches);
    const rows = batchToRows(sliceBatch({ schema, columns, rowCount }, 0, Math.min(rowCount, ROWS_AS_VALUES)));
    return { columns, summary: { schema: formatSchema({ fields: schema.fields.map(bare) }), rowCount, rows } };
  } catch (error) {
    if (!error.code) throw error;
    return { summary: { refused: error.code } };
  }
}

// The scans themselves are judged against other engines in ../golden.test.ts.
test.each(tables)("SELECT * gives what a scan of $id does", async ({ path }) => {
  const scanned = await outcomeOf(openTable(path).then((table) => table.scan()));
  session.register("t", path);
  const selected = await outcomeOf(session.execute("SELECT * FROM t"));
  expect(selected.summary).toEqual(scanned.summary);
  if (!(scanned.summary.rowCount > ROWS_AS_VALUES)) return;
  const compare = rowComparator(selected.columns, scanned.columns);
  let row = ROWS_AS_VALUES;
  while (row < scanned.summary.rowCount && compare(row, row) === 0) row++;
  expect(row, "the first row that differs").toBe(scanned.summary.rowCount);
});
