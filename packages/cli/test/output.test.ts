import { batchToRows, fromArrow, JsonNumber } from "@varve/columnar";
import { createTable, openTable } from "@varve/table";
import { expect, test } from "vitest";
import { file, newTable, ok, varve } from "./harness.ts";

async function tableOf(schema, data) {
  const table = newTable();
  await createTable(table, { schema, data });
  return table;
}

const EVERY_TYPE =
  "id long, d decimal(38,10), f float, x double, s string, b binary, t timestamp, w timestamp_ntz, l array<long>, m map<int, string>, o map<string, date>, r struct<n: decimal(5,2)>, v variant";
const EXTREMES = [
  {
    id: -(2n ** 63n),
    d: "1234567890123456789012345678.0123456789",
    f: Math.fround(0.1),
    x: -0,
    s: ' a,"b"\r\n=c ',
    b: Uint8Array.of(0, 255),
    t: "0001-01-01T00:00:00.000001Z",
    w: "9999-12-31T23:59:59.999999",
    l: [9007199254740993n, null],
    m: new Map([[1, "a"]]),
    o: new Map([["__proto__", "2026-03-04"]]),
    r: { n: "1.50" },
    v: { n: new JsonNumber("0.12345678901234567891") },
  },
  { id: 1n, x: Number.NEGATIVE_INFINITY, s: "", b: new Uint8Array(0), l: [], v: "text" },
  { id: 2n, s: "NULL" },
  {},
];

test("J1: JSON output keeps every digit", async () => {
  const table = await tableOf(EVERY_TYPE, EXTREMES);
  expect(await ok("scan", table, "--format", "ndjson", "--limit", "1")).toBe(
    '{"id":-9223372036854775808,"d":1234567890123456789012345678.0123456789,"f":0.1,"x":-0.0,"s":" a,\\"b\\"\\r\\n=c ","b":"AP8=",' +
      '"t":"0001-01-01T00:00:00.000001Z","w":"9999-12-31T23:59:59.999999","l":[9007199254740993,null],"m":[[1,"a"]],' +
      '"o":{"__proto__":"2026-03-04"},"r":{"n":1.50},"v":{"n":0.12345678901234567891}}\n',
  );
  const [quoted] = JSON.parse(await ok("scan", table, "--json", "--quote-numbers"));
  expect([quoted.id, quoted.l, quoted.r, quoted.f]).toEqual([
    "-9223372036854775808",
    ["9007199254740993", null],
    { n: "1.50" },
    0.1,
  ]);
});

test.each(["csv", "json", "ndjson", "arrow"])("%s output is imported as the same rows", async (format) => {
  const schema = format === "arrow" ? EVERY_TYPE.replace(", v variant", "") : EVERY_TYPE;
  const rows = EXTREMES.slice(0, format === "csv" ? 3 : 4).map((row) =>
    format === "arrow" ? { ...row, v: undefined } : row,
  );
  const [source, copy] = [await tableOf(schema, rows), newTable()];
  const { bytes } = await varve(["scan", source, "--format", format]);
  await ok("write", copy, file("rows", bytes), "--schema", schema);
  expect(await (await openTable(copy)).scan().toArray()).toEqual(await (await openTable(source)).scan().toArray());
});

test("with no rows, every format still gives its frame", async () => {
  const table = await tableOf("id long, t timestamp", []);
  expect(await ok("scan", table, "--format", "json")).toBe("[]\n");
  expect(await ok("scan", table, "--format", "csv")).toBe("id,t\n");
  const [batch] = fromArrow((await varve(["scan", table, "--format", "arrow"])).bytes);
  expect([batchToRows(batch), batch.schema.fields[1].type]).toEqual([
    [],
    { kind: "timestamp", unit: "micro", utc: true },
  ]);
});

test("CSV guards formulas with one notice, unless --raw", async () => {
  const table = await tableOf(
    "`+n` int, s string",
    ["=1+1", "@x", "-2+3", "-5"].map((s) => ({ "+n": -1, s })),
  );
  const { out, err } = await varve(["scan", table, "--format", "csv"]);
  expect(out).toBe("'+n,s\n-1,'=1+1\n-1,'@x\n-1,'-2+3\n-1,-5\n");
  expect(err.match(/--raw/g)).toHaveLength(1);
  expect(await varve(["scan", table, "--format", "csv", "--raw"])).toMatchObject({
    out: "+n,s\n-1,=1+1\n-1,@x\n-1,-2+3\n-1,-5\n",
    err: "",
  });
});

test("a table lines up numbers, nulls and wide characters", async () => {
  const table = await tableOf("name string, n int", [
    { name: "東京都", n: 5 },
    { name: null, n: 100 },
  ]);
  expect(await ok("scan", table)).toBe("name      n\n──────  ───\n東京都    5\nnull    100\n");
});

test("a terminal gets no control character from data, and no colour under NO_COLOR", async () => {
  const table = await tableOf("s string", [{ s: "\x1b[2J\x9b\u202e\x07" }]);
  for (const format of ["table", "csv", "json", "ndjson"]) {
    const { out } = await varve(["scan", table, "--format", format], { screen: true, env: { NO_COLOR: "1" } });
    expect(out).toContain("\\u001b[2J\\u009b\\u202e\\u0007");
    expect(out).not.toContain("\x1b");
  }
  expect((await varve(["scan", table], { screen: true })).out).toContain("\x1b[1m");
  expect((await varve(["scan", table, "--format", "arrow"], { screen: true })).code).toBe(2);
});

test("long text is cut on a terminal, and never in a pipe", async () => {
  const table = await tableOf("s string", [{ s: "x".repeat(200) }]);
  expect((await varve(["scan", table], { screen: true })).out).toContain(`\n${"x".repeat(79)}…\n`);
  expect(await ok("scan", table)).toContain("x".repeat(200));
});

test("rows too wide for a terminal are stacked, not wrapped", async () => {
  const [a, b, c] = ["a", "b", "c"].map((letter) => letter.repeat(40));
  const table = await tableOf("a string, bb string, c string", [{ a, bb: b, c }]);
  const { out } = await varve(["scan", table], { screen: true, env: { NO_COLOR: "1" } });
  expect(out).toContain(`─\na   ${a}\nbb  ${b}\nc   ${c}\n1 row\n`);
});
