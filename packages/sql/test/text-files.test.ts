import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { sessionsIn } from "./support.ts";

const sessionWith = sessionsIn("duckdb");

async function read(name, content, select = "v, typeof(v) AS type") {
  const { run, at } = sessionWith([]);
  writeFileSync(at(name), content);
  return run(`SELECT ${select} FROM ${name.split(".")[1]}.\`${at(name)}\``);
}

test.each([
  ["12345678901234567.89", "1", "DECIMAL(38,2)", "12345678901234567.89"],
  ["-0.12345678901234567891", "1.5e-7", "DECIMAL(38,20)", "-0.12345678901234567891"],
  ["9007199254740993", "0.5", "DECIMAL(38,1)", "9007199254740993.0"],
  ["9007199254740993", "1", "BIGINT", 9007199254740993n],
  ["0.30000000000000004", "1e-300", "DOUBLE", 0.30000000000000004],
  ["1.000000000000000056e-01", "1", "DOUBLE", 0.1],
  ["9".repeat(39), "1", "VARCHAR", "9".repeat(39)],
  ["0.12345678901234567891", "1e300", "VARCHAR", "0.12345678901234567891"],
])("%s beside %s is a %s", async (text, other, type, v) => {
  expect((await read("a.csv", `n,v\n1,${text}\n2,${other}\n3,\n`))[0]).toEqual({ v, type });
  expect((await read("a.json", `{"n":1,"v":${text}}\n{"v":${other}}\n{"v":null}`))[0]).toEqual({ v, type });
});

test.each(["007", "-007", "00.5", "+4930123", "12E3", "0x1F", "1e999"])("%s in a CSV file stays text", async (v) => {
  expect((await read("a.csv", `n,v\n1,${v}\n2,1\n`))[0]).toEqual({ v, type: "VARCHAR" });
});

test("so does a time finer than a microsecond", async () => {
  const v = "2026-01-01 00:00:00.123456789";
  expect(await read("a.csv", `n,v\n1,${v}\n`)).toEqual([{ v, type: "VARCHAR" }]);
});

test("the last row counts", async () => {
  const v = "123456789012345678901234.5";
  const last = "max(v) AS v";
  expect(await read("a.csv.gz", gzipSync(`v\n${"1\n".repeat(50_000)}${v}\n`), last)).toEqual([{ v }]);
  expect(await read("a.json.gz", gzipSync(`${'{"v":1}\n'.repeat(50_000)}{"v":${v}}`), last)).toEqual([{ v }]);
});

test("nested JSON keeps its digits, and the rest of the record stays as it is", async () => {
  const content = `[
    {"s": {"a b": [[0.12345678901234567891]], "x": 0.30000000000000004}, "id": 9007199254740993,
     "big": 123456789012345678901234, "day": "2026-01-02", "text": "é \\" 1.2345678901234567891,\\n", "any": 1},
    {"any": "x"}
  ]`;
  expect((await read("a.json", content, "*"))[0]).toEqual({
    s: { "a b": [["0.12345678901234567891"]], x: 0.30000000000000004 },
    id: 9007199254740993n,
    big: "123456789012345678901234",
    day: "2026-01-02",
    text: 'é " 1.2345678901234567891,\n',
    any: "1",
  });
  expect(await read("a.json", "[0.12345678901234567891]", "*")).toEqual([{ json: "0.12345678901234567891" }]);
});

test("a # starts no comment in a CSV file, and apostrophes are no quotes", async () => {
  expect(await read("a.csv", "a,b\n#1,x\n2,y\n3,z\n", "a")).toEqual([{ a: "#1" }, { a: "2" }, { a: "3" }]);
  expect(await read("a.csv", "a,b\n'x',1\n'y',2\n", "a")).toEqual([{ a: "'x'" }, { a: "'y'" }]);
});

test.each(["a,b\n1,x\n2,y,e\n3,z,f\n4,z,f\n", "a,b\n1,x\n2,y,e\n3,z\n", "a\tb\n1\tx\n2\n"])(
  "rows of different lengths are refused, not skipped or left unsplit: %j",
  async (content) => {
    await expect(read("a.csv", content, "*")).rejects.toThrow(/different numbers of cells/);
  },
);

test.each(["Title\n\na,b\nx,1\ny,2\n", "\n\na,b\nx,1\ny,2\n", "a\nx\ny\n"])("but %j is read", async (content) => {
  expect(await read("a[1].csv", content, "a")).toEqual([{ a: "x" }, { a: "y" }]);
});
