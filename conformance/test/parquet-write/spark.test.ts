import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { concatBytes, parseSchema } from "@varve/columnar";
import { openParquet, ParquetWriter, writeParquet } from "@varve/parquet";
import { afterAll, expect, test } from "vitest";
import { spark } from "../../src/spark.ts";
import { backEnds } from "./back-ends.ts";

const directory = await mkdtemp(join(tmpdir(), "varve-parquet-"));
afterAll(() => rm(directory, { recursive: true }));

test.each(backEnds())(
  "K7: Spark skips by the page indexes and bloom filters of $name and loses no row",
  async ({ name, kernels }) => {
    const rows = Array.from({ length: 600 }, (_, id) => ({
      id,
      s: `${"€".repeat(50)}${id % 100}`,
      d: id === 7 ? Number.NaN : id / 10,
      money: `${id - 300}.25`,
      v: { id },
    }));
    const path = join(directory, `${name.replace(" ", "-")}.parquet`);
    const columns = ["id", "s", "money"].map((column) => ({ column, bloomFilter: true }));
    const schema = "id int, s string, d double, money decimal(30,2), v variant";
    const options = { schema, kernels, columns, rowGroupRows: 250, pageRows: 20, checksums: true };
    await writeFile(path, await writeParquet(rows, options));
    const cases = [
      ["id = 333", [333]],
      [`s = '${rows[99].s}'`, [99, 199, 299, 399, 499, 599]],
      ["d > 100", [7]],
      ["money < -298", [0, 1, 2]],
      ["money = -1.25", [299]],
      ["variant_get(v, '$.id', 'int') = 5", [5]],
    ] as const;
    for (const [where, ids] of cases) {
      const found = await spark.sql(`SELECT id FROM parquet.\`${path}\` WHERE ${where} ORDER BY id`);
      expect(
        found.map((row) => row.id),
        where,
      ).toEqual(ids);
    }
  },
);

test.each(backEnds().filter(({ kernels }) => kernels))(
  "Spark reads pages that $name compresses with one match a value",
  async ({ kernels }) => {
    const count = 200_000;
    const rows = Array.from({ length: count }, (_, row) => ({ id: BigInt(row * 3), name: `user_${row}` }));
    const expected = `SELECT id * 3, 'user_' || id FROM range(${count})`;
    for (const codec of ["snappy", "zstd"]) {
      const path = join(directory, `one-match-${codec}.parquet`);
      await writeFile(path, await writeParquet(rows, { schema: "id long, name string", kernels, compression: codec }));
      const stored = `SELECT id, name FROM parquet.\`${path}\``;
      const query = `SELECT (SELECT count(*) FROM (${stored})) AS total, count(*) AS same FROM (${stored} INTERSECT ${expected})`;
      expect(await spark.sql(query), codec).toEqual([{ total: BigInt(count), same: BigInt(count) }]);
    }
  },
);

test("Spark reads its own column chunks from a copy", async () => {
  const folder = join(directory, "source");
  const query = `SELECT nullif(id, 3) AS id, nullif('n' || id % 7, '') AS name, if(id = 5, null, array(nullif(id, 4))) AS ids FROM range(0, 500, 1, 1)`;
  await spark.python(`spark.sql(input["query"]).write.parquet(input["folder"]); result = None`, { query, folder });
  const [name] = (await readdir(folder)).filter((entry) => entry.endsWith(".parquet"));
  const source = await openParquet(await readFile(join(folder, name)));
  const parts: Uint8Array[] = [];
  const schema = parseSchema("id long, name string, ids array<long>");
  const writer = new ParquetWriter({ write: (bytes) => void parts.push(bytes) }, schema);
  const fields = await Promise.all(schema.fields.map((field) => source.readRawField(0, field.name)));
  for (const _ of [1, 2]) await writer.writeRowGroup(500, fields);
  await writer.close();
  const copy = join(directory, "copy.parquet");
  await writeFile(copy, concatBytes(parts));
  const last = { id: 499n, name: "n2", ids: [499n] };
  expect(await spark.sql(`SELECT * FROM parquet.\`${copy}\` WHERE id > 498`)).toEqual([last, last]);
});
