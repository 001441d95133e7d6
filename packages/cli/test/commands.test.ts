import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { writeParquet } from "@varve/parquet";
import { MemoryStore } from "@varve/storage";
import { expect, onTestFinished, test, vi } from "vitest";
import { file, imported, json, newFolder, newTable, ok, rowsOf, varve } from "./harness.ts";

const CSV = "id,city,n\n1,Oslo,10\n2,Cork,20\n3,Oslo,30\n";
const [ONE, TWO, THREE] = [
  { id: 1, city: "Oslo", n: 10 },
  { id: 2, city: "Cork", n: 20 },
  { id: 3, city: "Oslo", n: 30 },
];
const ON = ["--on", "target.id = source.id"];

async function orders(...flags) {
  return (await imported("orders.csv", CSV, ...flags)).table;
}

test("write creates version 0, appends, skips a repeat and overwrites", async () => {
  const [table, rows] = [newTable(), file("a.csv", CSV)];
  const flags = ["--partition-by", "city", "--property", "owner=a=b", "--schema", "id int, city string, n int"];
  expect(await json("write", table, rows, ...flags)).toMatchObject({
    version: 0,
    metrics: { numOutputRows: 3, numFiles: 2 },
  });
  expect(await json("write", table, rows, ...flags, "--txn", "a:b:7")).toMatchObject({ version: 1, committed: true });
  expect(await ok("write", table, rows, "--txn", "a:b:7")).toContain("already has");
  expect(await ok("scan", table, "--count")).toBe("6\n");
  await ok("write", table, file("b.csv", "id,city,n\n9,Oslo,90\n"), "--mode", "overwrite", "--where", "city = 'Oslo'");
  expect((await rowsOf(table)).map(({ id }) => id)).toEqual([2, 2, 9]);
  expect(await rowsOf(table, "--version", "0", "--columns", "id", "--where", "n > 10")).toEqual([{ id: 2 }, { id: 3 }]);
  expect(await json("describe", table)).toMatchObject({ partitionColumns: ["city"], properties: { owner: "a=b" } });
});

test.each([
  ["--partition-by", "city"],
  ["--cluster-by", "id"],
  ["--property", "a=b"],
  ["--schema", "id string"],
])("write refuses %s %s on a table that differs", async (...flags) => {
  const { code, err } = await varve(["write", await orders(), file("a.csv", CSV), ...flags]);
  expect([code, err]).toEqual([1, expect.stringContaining(flags[0])]);
});

test("write adds, ignores or replaces columns when told to", async () => {
  const [table, extra] = [await orders(), file("a.csv", "id,zip\n4,007\n")];
  await ok("write", table, extra, "--ignore-extra-columns");
  await ok("write", table, extra, "--merge-schema");
  expect((await rowsOf(table, "--where", "id = 4")).map(({ zip }) => zip).sort()).toEqual(["007", null]);
  await ok("write", table, extra, "--mode", "overwrite", "--overwrite-schema");
  expect(await rowsOf(table)).toEqual([{ id: 4, zip: "007" }]);
});

test("writers that race to create a table all land", async () => {
  const table = newTable();
  await Promise.all([1, 2, 3].map((id) => ok("write", table, file("a.csv", `id\n${id}\n`))));
  expect(await rowsOf(table)).toEqual([{ id: 1 }, { id: 2 }, { id: 3 }]);
});

test("delete, update and merge show in history, changes and diff, and restore undoes them", async () => {
  const table = await orders("--property", "delta.enableChangeDataFeed=true");
  expect(await ok("delete", table, "--where", "id = 2")).toBe("Deleted 1 row, as version 1.\n");
  expect(await ok("delete", table, "--where", "id = 2")).toContain("stays at version 1");
  await ok("update", table, "--set", "n = n + 1", "--set", "city = 'a=b'", "--where", "id = 1");
  expect(await ok("merge", table, file("a.csv", "id,city,n\n3,Rome,31\n4,Bern,40\n"), ...ON)).toBe(
    "Updated 1 row and inserted 1 row, as version 3.\n",
  );
  expect(await rowsOf(table)).toEqual([
    { id: 1, city: "a=b", n: 11 },
    { id: 3, city: "Rome", n: 31 },
    { id: 4, city: "Bern", n: 40 },
  ]);

  expect((await json("history", table, "--limit", "3")).map(({ operation }) => operation)).toEqual([
    "MERGE",
    "UPDATE",
    "DELETE",
  ]);
  expect(await ok("history", table, "--format", "csv")).toMatch(/^version,timestamp,operation.*\n3,.*,MERGE,/);
  expect(await json("changes", table, "--from", "1", "--to", "1")).toMatchObject([
    { ...TWO, _change_type: "delete", _commit_version: 1 },
  ]);
  expect(await json("diff", table, "0", "1")).toMatchObject({
    from: 0,
    to: 1,
    schema: [],
    rows: [{ ...TWO, _change_type: "delete" }],
  });
  expect(await ok("diff", table, "0", "--limit", "1")).toMatch(/0 to 3.*More rows differ/s);
  await ok("restore", table, "--version", "0");
  expect(await rowsOf(table)).toEqual([ONE, TWO, THREE]);
});

test("merge never drops or blanks a column unasked", async () => {
  const [table, feed] = [await orders(), file("a.csv", "id,n,op\n1,11,U\n2,,D\n8,,D\n9,90,\n")];
  expect((await varve(["merge", table, feed, ...ON, "--partial"])).err).toContain("no column op");
  expect((await varve(["merge", table, feed, ...ON, "--ignore-extra-columns"])).err).toMatch(/city.*--partial/);
  await ok("merge", table, feed, ...ON, "--partial", "--delete-where", "source.op = 'D'");
  expect(await rowsOf(table)).toEqual([{ ...ONE, n: 11 }, THREE, { id: 9, city: null, n: 90 }]);
});

test("changes --follow prints commits as they land, until it is interrupted", async () => {
  const [table, stop] = [await orders("--property", "delta.enableChangeDataFeed=true"), new AbortController()];
  const onOutput = (text) => text.includes("delete") && stop.abort();
  const following = varve(["changes", table, "--from", "1", "--follow", "--interval", "5ms"], {
    signal: stop.signal,
    onOutput,
  });
  await ok("delete", table, "--where", "id = 2");
  expect(await following).toMatchObject({ code: 130, out: expect.stringContaining("Cork") });
});

test("optimize, checkpoint, clone, vacuum and verify look after a table", async () => {
  const [table, copy] = [newFolder(), newFolder()];
  await ok("write", table, file("a.csv", CSV));
  await ok("write", table, file("a.csv", "id\n4\n"));
  expect(await json("scan", table, "--where", "id = 4", "--explain")).toMatchObject({
    files: { total: 2, skipped: 1 },
  });
  expect(await json("files", table, "--where", "id = 4")).toMatchObject([{ numRecords: 1 }]);
  expect(await ok("optimize", table, "--zorder-by", "id,n", "--target-size", "1MB")).toMatch(
    /^Rewrote 2 files .* into 1 /,
  );
  expect(await json("checkpoint", table)).toEqual({ version: 2 });
  await ok("clone", table, copy, "--version", "0");
  expect(await rowsOf(copy)).toEqual([ONE, TWO, THREE]);

  const dataFiles = () => readdirSync(table).filter((name) => name.endsWith(".parquet"));
  const vacuum = ["vacuum", table, "--retention", "0"];
  expect((await varve(vacuum)).err).toContain("--allow-short-retention");
  expect((await json(...vacuum, "--allow-short-retention", "--dry-run")).files).toHaveLength(2);
  expect(dataFiles()).toHaveLength(3);
  await ok(...vacuum, "--allow-short-retention");
  expect(dataFiles()).toHaveLength(1);
  expect(await json("verify", table, "--deep")).toMatchObject({ ok: true });
  const [last] = dataFiles();
  rmSync(join(table, last));
  expect(await varve(["verify", table])).toMatchObject({ code: 1, out: expect.stringContaining(last) });
});

test("parquet shows a file, and convert makes its folder a table", async () => {
  const folder = newFolder();
  const path = join(folder, "year=2026", "a.parquet");
  mkdirSync(join(path, ".."), { recursive: true });
  writeFileSync(
    path,
    await writeParquet([
      { id: 1n, tags: ["a"] },
      { id: 7n, tags: null },
    ]),
  );
  expect(await json("parquet", "cat", path, "--columns", "ID", "--limit", "1")).toEqual([{ id: 1 }]);
  expect(await json("parquet", "meta", path)).toMatchObject({
    rowCount: 2,
    rowGroups: [{ columns: [{ path: "id", min: "1", max: "7" }, { min: null }] }],
  });
  await ok("convert", folder, "--partition-by", "year int");
  expect(await rowsOf(folder, "--columns", "id,year")).toEqual([
    { id: 1, year: 2026 },
    { id: 7, year: 2026 },
  ]);
});

test.each([
  "scna t",
  "scan",
  "scan t --limit -1",
  "scan t --format xml",
  "scan t --version 1 --timestamp 2026-01-01",
  "delete t",
  "delete t --where a --where b",
  "update t --set a=1",
  "write t a.csv --where true",
  "vacuum t --retention 7",
  "restore t",
  "--version 3 scan t",
])("varve %s is wrong usage", async (line) => {
  expect(await varve(line.split(" "))).toMatchObject({ code: 2, out: "", err: expect.stringMatching(/^error: /) });
});

test("a failure is one message with its code, and no stack", async () => {
  const { code, err } = await varve(["scan", newTable()]);
  expect([code, err]).toEqual([1, expect.stringMatching(/^error: .*\[TABLE_NOT_FOUND\]\n$/)]);
});

test("every command's help has an example of it", async () => {
  const names = [...(await ok("--help")).matchAll(/^ {2}(\w+) \[options\]/gm)].map((match) => [match[1]]);
  expect(names).toHaveLength(29);
  for (const name of [...names, ["parquet", "cat"], ["parquet", "meta"]]) {
    expect(await ok(...name, "--help")).toContain(`Examples:\n  varve ${name.join(" ")} `);
  }
});

test("--version says which path is in use, and why", async () => {
  expect((await varve(["--version"], { env: { VARVE_NATIVE: "0" } })).out).toMatch(
    /^varve \d+\.\d+\.\d+\n.*TypeScript.*VARVE_NATIVE=0/,
  );
  expect((await varve(["--version"], { env: { VARVE_NATIVE: "off" } })).err).toMatch(/VARVE_NATIVE is "off"/);
});

test("a failure after the commit that creates a table is a warning", async () => {
  const { put } = MemoryStore.prototype;
  const failing = vi.spyOn(MemoryStore.prototype, "put").mockImplementation(function (key, ...rest) {
    return key.endsWith(".crc") ? Promise.reject(new Error("disk full")) : put.call(this, key, ...rest);
  });
  onTestFinished(() => failing.mockRestore());
  const table = newTable();
  const warned = { code: 0, err: "warning: Version 0 is committed, but its checksum failed: disk full\n" };
  const written = await varve(["write", table, file("a.csv", CSV), "--json"]);
  expect(written).toMatchObject(warned);
  expect(JSON.parse(written.out)).toMatchObject({ version: 0, warnings: [{ code: "CHECKSUM_FAILED" }] });
  expect(await varve(["clone", table, `${table}-clone`])).toMatchObject(warned);
  expect(await varve(["sql", "CREATE TABLE t (id int)", "--table", `t=${newTable()}`])).toMatchObject(warned);
});

test("every --txn is recorded", async () => {
  const [table, rows] = [newTable(), file("a.csv", "id\n1\n")];
  await ok("write", table, rows, "--txn", "a:1", "--txn", "b:1");
  for (const txn of ["a:1", "b:1"])
    expect(await json("write", table, rows, "--txn", txn)).toMatchObject({ committed: false });
});

test("a version that is too large, or flags that contradict each other, are explained", async () => {
  const table = newTable();
  await ok("write", table, file("a.csv", "id\n1\n"));
  expect(await varve(["diff", table, "9".repeat(20)])).toMatchObject({
    code: 2,
    err: expect.stringContaining("whole number"),
  });
  expect(await varve(["scan", table, "--count", "--explain"])).toMatchObject({ code: 2, out: "" });
});

test("erase says what will be lost, and needs that confirmed", async () => {
  const table = newTable();
  await ok("write", table, file("people.csv", "id,name\n1,Ada\n2,Grace\n"));
  const erase = ["erase", table, "--where", "name = :name", "--param", "name=Grace"];
  expect(await varve(erase)).toMatchObject({ code: 1, err: expect.stringMatching(/versions 0 to 0.*--confirm/s) });
  const answering = (answer) => varve(erase, { stdin: Object.assign(Readable.from([`${answer}\n`]), { isTTY: true }) });
  expect(await answering("no")).toMatchObject({ code: 1, err: expect.stringContaining("1 row from 1 file") });
  expect((await answering("erase")).out).toContain("begins at version 2");
  expect((await varve(["scan", table, "--format", "csv", "--order-by", "id desc", "--limit", "5"])).out).toBe(
    "id,name\n1,Ada\n",
  );
});

test("describe --format ts prints the type of a row", async () => {
  const table = newTable();
  await ok("create", table, "--schema", "id long not null, `a-b` array<struct<at: date>>");
  expect((await varve(["describe", table, "--format", "ts"])).out).toContain(
    'export interface Row {\n  id: bigint;\n  "a-b": Array<{\n    at: string | null;\n  } | null> | null;\n}',
  );
});

test.each(["source", "target", "d"])("merge does not drop a new column named %s", async (name) => {
  const table = await orders();
  const changes = file("changes.csv", `id,city,n,op,${name}\n1,Oslo,11,U,kept\n`);
  const { code, err } = await varve(["merge", table, changes, ...ON, "--delete-where", "source.op = 'D'"]);
  expect([code === 0, err]).toEqual([false, expect.stringContaining(`The table has no column ${name}.`)]);
});
