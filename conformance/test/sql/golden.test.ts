import { formatSchema, mapChildFields } from "@varve/columnar";
import { openSession } from "@varve/sql";
import { openTable } from "@varve/table";
import { afterAll, expect, test } from "vitest";
import { corpusTables } from "../../src/kit/cases.ts";

const tables = await corpusTables();
const session = openSession();
afterAll(() => session.close());

/** A query's columns carry no NOT NULL and no comment. */
const bare = ({ name, type }) => ({ name, type: mapChildFields(type, bare), nullable: true });
const outcomeOf = (rows) => rows.catch((error) => ({ refused: error.code ?? error }));

// The scans themselves are judged against other engines in ../golden.test.ts.
test.each(tables)("SELECT * gives what a scan of $id does", async ({ path }) => {
  const read = async (stream) => ({
    schema: formatSchema({ fields: (await stream.schema).fields.map(bare) }),
    rows: await stream.toArray(),
  });
  const scanned = await outcomeOf(openTable(path).then((table) => read(table.scan())));
  session.register("t", path);
  const selected = await outcomeOf(session.execute("SELECT * FROM t").then(read));
  expect(selected).toEqual(scanned);
});
