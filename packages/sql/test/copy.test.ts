import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { writeParquet } from "@varve/parquet";
import { MemoryStore } from "@varve/storage";
import { expect, test } from "vitest";
import { sessionWith } from "./support.ts";

async function setUp(files) {
  const made = sessionWith();
  const put = (name, content) => {
    mkdirSync(dirname(made.at(`in/${name}`)), { recursive: true });
    writeFileSync(made.at(`in/${name}`), content);
  };
  for (const [name, content] of Object.entries(files)) put(name, content);
  await made.run("CREATE TABLE t (id BIGINT, day DATE)");
  const copy = async (rest = "", path = "in") => (await made.run(`COPY INTO t FROM ? ${rest}`, [made.at(path)]))[0];
  return { ...made, put, copy, ids: () => made.column("SELECT int(id) FROM t ORDER BY 1") };
}

test("each file is loaded once, by whatever path", async () => {
  const { run, at, put, copy, ids } = await setUp({
    "a.csv": "id\n1\n",
    "deep/b.jsonl": '{"id": 2}',
    _SUCCESS: "",
    ".a.crc": "x",
  });
  expect(await copy()).toMatchObject({ version: 1n, numLoadedFiles: 2n, numSkippedFiles: 0n, numOutputRows: 2n });
  expect(await copy()).toMatchObject({ committed: false, numLoadedFiles: 0n, numSkippedFiles: 2n });
  put("c.parquet", await writeParquet([{ id: 3n }]));
  await run("COPY INTO t FROM ?", [`${relative(".", at("in"))}/`]);
  await copy("", "in/deep/../a.csv");
  expect(await ids()).toEqual([1, 2, 3]);
  await copy("FILEFORMAT = CSV FILES = ('a.csv') COPY_OPTIONS ('force' = 'true')");
  expect(await ids()).toEqual([1, 1, 2, 3]);
});

test("a file of no rows counts as loaded, and one that has changed or is empty gets a warning", async () => {
  const { session, at, put, copy, ids } = await setUp({ "a.csv": "id\n", "b.csv": "" });
  await copy();
  put("a.csv", "id\n1\n");
  const { warnings } = await session.execute("COPY INTO t FROM ?", { parameters: [at("in")] });
  expect(warnings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/a.csv has changed/),
    expect.stringMatching(/b.csv is empty/),
  ]);
  put("b.csv", "id\n2\n");
  await copy();
  expect(await ids()).toEqual([2]);
});

test("patterns pick files", async () => {
  const { copy, ids } = await setUp({
    "a1.csv": "id\n1",
    "a2.csv": "id\n2",
    "b.csv": "id\n3",
    "c.txt": "id\n4",
    "x/d.csv": "id\n5",
  });
  await copy("PATTERN = '{a[^1],z}.csv'");
  expect(await ids()).toEqual([2]);
  await copy("", "in/*.csv");
  expect(await ids()).toEqual([1, 2, 3]);
});

test("one bad file loads none, and all load once it is mended", async () => {
  const { put, copy, ids } = await setUp({ "a.csv": "id\n1\n", "b.csv": "id\n2\nx\n" });
  await expect(copy()).rejects.toThrow(/b.csv, line 3/);
  put("b.csv", "id\n2\n");
  await copy();
  expect(await ids()).toEqual([1, 2]);
});

test("options settle what a file does not", async () => {
  const { run, copy } = await setUp({ "a.csv": "id;day;note\n1;03/04/2026;x\n" });
  await expect(copy()).rejects.toThrow(/COPY_OPTIONS/);
  await expect(copy("FORMAT_OPTIONS ('quote' = 'x')")).rejects.toMatchObject({ code: "INVALID_OPTION" });
  await copy(
    "FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true', 'sep' = ';', 'date-order' = 'dmy') COPY_OPTIONS ('mergeSchema' = 'true')",
  );
  expect(await run("FROM t")).toEqual([{ id: 1n, day: "2026-04-03", note: "x" }]);
});

test("a query shapes the rows", async () => {
  const { run, at } = await setUp({ "day=2026-01-02/a.csv": "n\n1\n2\n" });
  await expect(run(`COPY INTO t FROM (SELECT n AS id FROM '${at("in")}')`)).rejects.toThrow(/partition folders/);
  const statement = `COPY INTO t FROM (SELECT n * 10 AS id, '2026-01-02' AS day FROM '${at("in")}' WHERE n > 1)`;
  await run(statement);
  await run(statement);
  expect(await run("FROM t")).toEqual([{ id: 20n, day: "2026-01-02" }]);
});

test("a table's own files are refused", async () => {
  const { copy } = await setUp({});
  await expect(copy("", "t")).rejects.toThrow(/Delta table/);
});

test("rivals load each file once between them", async () => {
  const storage = new MemoryStore();
  const sessions = [1, 2, 3].map(() => sessionWith([], { storage, tables: { t: "t" } }));
  await sessions[0].run("CREATE TABLE t (id INT)");
  for (const id of [1, 2, 3]) await storage.put(`in/${id}.csv`, Buffer.from(`id\n${id}\n`));
  await Promise.all(sessions.map(({ run }, at) => run(`COPY INTO t FROM 'in' PATTERN = '[1-${at + 1}].csv'`)));
  expect(await sessions[0].column("SELECT id FROM t ORDER BY id")).toEqual([1, 2, 3]);
});

test("a query over files whose types differ converts each, or refuses it", async () => {
  const { run, column, at, put } = await setUp({
    "a.parquet": await writeParquet([{ id: 1n, price: "2.5" }], { schema: "id long, price decimal(9,1)" }),
    "b.parquet": await writeParquet([{ ID: 2, price: "1.50" }], { schema: "ID int, price decimal(9,2)" }),
  });
  await run("ALTER TABLE t ADD COLUMNS (price DECIMAL(9,2))");
  const copy = () => run(`COPY INTO t FROM (SELECT id, price FROM '${at("in")}')`);
  await copy();
  expect(await column("SELECT price FROM t ORDER BY id")).toEqual(["2.50", "1.50"]);
  put("c.parquet", await writeParquet([{ id: 3n, price: "2.5" }], { schema: "id long, price decimal(9,1)" }));
  put("d.parquet", await writeParquet([{ id: 4n, price: "1.25" }], { schema: "id long, price decimal(9,2)" }));
  await expect(copy()).rejects.toThrow(/price/);
  expect(await column("SELECT int(count(*)) FROM t")).toEqual([2]);
});
