import { gzipSync } from "node:zlib";
import { batchFromRows, parseSchema, toArrowBytes } from "@varve/columnar";
import { writeParquet } from "@varve/parquet";
import { describe, expect, test } from "vitest";
import { file, imported, json, newTable, ok, rowsOf, varve } from "./harness.ts";

const SCHEMA = "id long, name string, day date, total double, paid boolean";
const HEADER = "id,name,day,total,paid\n";
const BODY = '1,"Zoë, €",2026-03-04,1234.5,true\n2,Bo,2026-12-25,,false\n3,Al,2026-01-02,-7.25,true\n';
const CLEAN = HEADER + BODY;
const ROWS = [
  { id: 1, name: "Zoë, €", day: "2026-03-04", total: 1234.5, paid: true },
  { id: 2, name: "Bo", day: "2026-12-25", total: null, paid: false },
  { id: 3, name: "Al", day: "2026-01-02", total: -7.25, paid: true },
];
const LINES = ROWS.map((row) => JSON.stringify(row));
const withDays = (...days) => CLEAN.replace(/2026-\d\d-\d\d/g, () => days.shift());

/** One raw block, after a header that states only a window (RFC 8878). */
function zstdFrame(text) {
  const block = Buffer.alloc(3);
  block.writeUIntLE(Buffer.byteLength(text) * 8 + 1, 0, 3);
  return Buffer.concat([Buffer.from("28b52ffd0020", "hex"), block, Buffer.from(text)]);
}

const SPELLINGS = {
  "a clean file": CLEAN,
  "a byte-order mark": `\ufeff${CLEAN}`,
  "UTF-16": Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
  "big-endian UTF-16": Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16(),
  gzip: gzipSync(CLEAN),
  "gzip in two members": Buffer.concat([gzipSync(HEADER), gzipSync(BODY)]),
  "zstd in two frames": Buffer.concat([zstdFrame(HEADER), zstdFrame(BODY)]),
  CRLF: CLEAN.replaceAll("\n", "\r\n"),
  CR: CLEAN.replaceAll("\n", "\r"),
  "blank rows": `\n${HEADER}\n,,,,\n${BODY}  \n\n`,
  "a title": `Orders, first quarter\nExported,2026-04-01,,,\n\n${CLEAN}`,
  comments: `# orders\n# id, name and so on\n${CLEAN}`,
  "two files joined": CLEAN.replace("2,Bo", `\ufeff${HEADER}2,Bo`),
  "spaces after separators": CLEAN.replace(/,(?! )/g, ", "),
  "a trailing separator": CLEAN.replaceAll("\n", ",\n"),
  "semicolons and decimal commas":
    "sep=;\nid;name;day;total;paid\n1;Zoë, €;04.03.2026;1.234,5;TRUE\n2;Bo;25.12.2026;;FALSE\n3;Al;02.01.2026;-7,25;TRUE",
  tabs: "id\tname\tday\ttotal\tpaid\n1\tZoë, €\t2026-03-04\t1234.5\tyes\n2\tBo\t2026-12-25\tNA\tno\n3\tAl\t2026-01-02\t-7.25\tyes\n",
  "accountants' numbers": CLEAN.replace("1234.5", '"1,234.50"').replace("-7.25", "(7.25)"),
  "days first": withDays("04/03/2026", "25/12/2026", "02/01/2026"),
  "months first": withDays("3/4/2026", "12/25/2026", "1/2/2026"),
  "month names": withDays("4 Mar 2026", '"December 25th, 2026"', "02-JAN-2026"),
  "a JSON array": JSON.stringify(ROWS, null, 2),
  "JSON Lines": `${LINES.join("\r\n\r\n")}\n`,
};

describe.each([
  ["inferred types", []],
  ["given types", ["--schema", SCHEMA]],
])("the same table, with %s, from", (_, flags) => {
  test.each(Object.entries(SPELLINGS))("%s", async (_, content) => {
    const { err, schema, rows } = await imported("orders", content, ...flags);
    expect({ schema, rows }, err).toEqual({ schema: SCHEMA, rows: ROWS });
  });
});

test("Parquet and Arrow are read from files, gzipped, and from standard input", async () => {
  const batch = batchFromRows(ROWS, parseSchema(SCHEMA));
  for (const bytes of [await writeParquet([batch]), await toArrowBytes([batch])]) {
    expect((await imported("a", bytes)).rows).toEqual(ROWS);
    const table = newTable();
    expect((await varve(["write", table, "-"], { input: gzipSync(bytes) })).err).toBe("");
    expect(await rowsOf(table)).toEqual(ROWS);
  }
});

test("headers match the table's in any case, order and spacing", async () => {
  const { table } = await imported("a.csv", "id,first_name\n1,Al\n");
  await ok("write", table, file("b.csv", " First Name , ID \nBo,2\n"));
  expect(await rowsOf(table)).toEqual([
    { id: 1, first_name: "Al" },
    { id: 2, first_name: "Bo" },
  ]);
});

test.each([
  ["007 8", "string", '"007"'],
  ["+4930123456 +4930123457", "string", '"+4930123456"'],
  ["12E3 1", "string", '"12E3"'],
  ["9223372036854775807 1", "long", "9223372036854775807"],
  ["-999999999999999 1", "long", "-999999999999999"],
  ["9223372036854775808 1", "decimal(38,0)", "9223372036854775808"],
  ["9007199254740993 0.5", "decimal(38,1)", "9007199254740993.0"],
  ["0.12345678901234567891 1", "decimal(38,20)", "0.12345678901234567891"],
  ["0.30000000000000004 1e-300", "double", "0.30000000000000004"],
  [`${"9".repeat(39)} 1`, "string", `"${"9".repeat(39)}"`],
  ["NaN 1", "double", '"NaN"'],
  ["NO NO", "string", '"NO"'],
  ["1.2.30 1.3.30", "string", '"1.2.30"'],
  ["1969-12-31T23:59:59.5 2026-01-01", "timestamp", '"1969-12-31T23:59:59.500000Z"'],
  ["2026-01-01T00:30:00+02:00 2026-01-01", "timestamp", '"2025-12-31T22:30:00.000000Z"'],
  ["2026-01-01T00:00:00.123456789Z 2026-01-01", "string", '"2026-01-01T00:00:00.123456789Z"'],
])("%s is inferred as %s", async (values, type, first) => {
  const { schema, text } = await imported("a.csv", `v\n${values.replace(" ", "\n")}\n`);
  expect([schema, text.split("\n")[0]]).toEqual([`v ${type}`, `{"v":${first}}`]);
});

test("the last row of a file of many chunks counts as much as the first", async () => {
  const filler = Array.from({ length: 6000 }, (_, i) => `${i},${i},01/02/2026,"${"x".repeat(60)}\n""y"""\n`).join("");
  const content = Buffer.from(`zip,n,day,note\n${filler}007,0.5,01/13/2026,Zoë\n`);
  const { schema, rows } = await imported("a.csv", content);
  expect(schema).toBe("zip string, n double, day date, note string");
  expect(rows).toHaveLength(6001);
  expect(
    rows.slice(0, -1).every((row, i) => row.n === i && row.day === "2026-01-02" && row.note.endsWith('x\n"y"')),
  ).toBe(true);
  expect(rows.at(-1)).toEqual({ zip: "007", n: 0.5, day: "2026-01-13", note: "Zoë" });
  expect((await imported("a.csv", content, "--types", "n int")).err).toContain("line 12002, column n");
});

test("JSON records and characters survive the ends of chunks", async () => {
  const rows = Array.from({ length: 3000 }, (_, id) => ({ id, text: `€😀\\"}{`.repeat(20 + (id % 7)) }));
  expect((await imported("a.json", JSON.stringify(rows))).rows).toEqual(rows);
});

test("several files share one schema and one commit", async () => {
  const table = newTable();
  await ok("write", table, file("a.csv", "id,v\n1,5\n"), file("b.jsonl", '{"V":0.5,"id":2,"tags":["a"]}'));
  expect(await rowsOf(table)).toEqual([
    { id: 1, v: 5, tags: null },
    { id: 2, v: 0.5, tags: ["a"] },
  ]);
  expect(await json("history", table)).toHaveLength(1);
});

test("JSON keeps digits, nests, and takes Python's NaN", async () => {
  const { schema, text } = await imported(
    "a.json",
    '{"id":9007199254740993,"s":{"x":NaN,"z":"01"}}\n{"id":1,"s":{"x":1.50},}',
  );
  expect(schema).toBe("id long, s struct<x: double, z: string>");
  expect(text).toBe('{"id":9007199254740993,"s":{"x":"NaN","z":"01"}}\n{"id":1,"s":{"x":1.5,"z":null}}\n');
});

test.each([
  ["NA beside empty cells is Namibia", "id,c\n,NA\n", [], "NA"],
  ["NA is null where numbers use it", "id,c\nNA,NA\n1,x\n", [], null],
  ['"NA" in quotes is text', 'id,c\nNA,"NA"\n1,x\n', [], "NA"],
  ["--null names the word", "id,c\n1,?\n", ["--null", "?"], null],
  ['"" is the empty string', 'id,c\n1,""\n', [], ""],
  ['"" is the empty string where only text is quoted', '"id","c"\n1,""\n2,"x"\n', [], ""],
  ['"" is null where it stands for a number too', '"id","c"\n1,""\n"","x"\n', [], null],
  ['"" is null where everything is quoted', '"id","c"\n"1",""\n', [], null],
  ["spaces in quotes stay", 'id,c\n1," a "\n', [], " a "],
  ["text keeps its spaces", "id,c\n1,  a \r\n", [], "  a "],
  ["so does text that is only spaces", "id,c\n1, \n2,b\n", [], " "],
  ["and text under a header in quotes", '"id","c"\n1, a\n', [], " a"],
  ["and a file of one column", "c\n a \n b\n", [], " a "],
  ["and text in the first column", "c,id\na ,1\n", [], "a "],
  ["and a given type", "id,c\n1, 7 \n", ["--schema", "id int, c string"], " 7 "],
  ["a number does not", "id,c\n1, 7 \n2,8\n", [], 7],
  ["nor text where a space follows every separator", "id, c\n1, a \n2,\n", [], "a"],
  ["or every one below the header", "id,n,c\n1, 5, a\n", [], "a"],
  ["one separator without a space is enough to keep them", "id, c\n1, a\n2,b\n", [], " a"],
  ["--keep-spaces keeps them anywhere", "id, c\n1, a \r\n", ["--keep-spaces"], " a "],
  ["a list of two is no decimal", "id\tc\n1\t12,5\n", [], "12,5"],
  ["unless another number proves the comma", "id\tc\n1,05\t12,5\n", [], 12.5],
  ["an address is no number", "id;c\n1;192.168.100.200\n", [], "192.168.100.200"],
  [
    "--time-zone places a time",
    "id,c\n1,7/31/2026 1:05 PM\n",
    ["--time-zone", "Europe/Paris"],
    "2026-07-31T11:05:00.000000Z",
  ],
  ["export details may be as wide as the table", "Exported,2026-01-01\nBy,Al\n\nid,c\n1,a\n", [], "a"],
  ["years may be names", "Title\nc,2025,2026\na,1,2\n", [], "a"],
  ["a name with a space gets column mapping", "my id,c\n1,a\n", [], "a"],
])("%s", async (_, content, flags, expected) => {
  const { rows, err } = await imported("a.csv", content, ...flags);
  expect(rows?.[0].c, err).toBe(expected);
});

test.each([
  ["id,c\n1,03/04/2026\n", /line 2, column c.*2026-04-03 or 2026-03-04/, ["--date-order", "mdy"], "2026-03-04"],
  ["id;c\n1;1.234\n", /line 2, column c.*1\.234 or 1234/, ["--decimal", ","], 1234],
  ['id,c\n1,"1,234"\n', /1234 or 1\.234/, ["--decimal", "."], 1234],
  ["id,c\n1,2\n2,3\nTotal,5\n", /line 4.*totals/, ["--skip-lines", "4"], 2],
  ["id,c\n,kg\n1,2\n2,3\n", /line 2.*units/, ["--skip-lines", "2"], 2],
  ["id,c\n,-\n1,2\n2,3\n", /line 2.*units/, ["--skip-lines", "2"], 2],
  ["Title\nid,c\na,b\nx,y\n", /--header 2 or --header 1/, ["--header", "2"], "b"],
  ["c\n1,5\n2,5\n", /line 2: the row has 2 cells/, ["--delimiter", ";"], 1.5],
  ["1,2\n3,4\n", /looks like data/, ["--no-header", "--schema", "id int, c int"], 2],
  ['id\tc\n1\t"Weird" Al\n2\t"b"\n', /line 2.*closing quote/, ["--no-quotes"], '"Weird" Al'],
  ...[
    ["\xcf\xf0\xe8\xe2\xe5\xf2", "windows-1251", "Привет"],
    ["\xa3\xf3d\x9f \x8c\x9c", "windows-1250", "Łódź Śś"],
    ["\x80 \x93\x8a\x9f\x94 \x96 \xc9\xa0\xe9", "windows-1252", "€ “ŠŸ” – É\u00a0é"],
    ["Zo\xeb", "latin1", "Zoë"],
  ].map(([bytes, name, text]) => [
    Buffer.from(`id,c\n1,${bytes}\n`, "latin1"),
    /not valid utf-8/,
    ["--encoding", name],
    text,
  ]),
  [Buffer.from("id,c\n1,a\n", "utf16le"), /zero bytes/, ["--encoding", "utf-16le"], "a"],
  [Buffer.from('{"c":"a"}', "utf16le").swap16(), /zero bytes/, ["--encoding", "utf-16be"], "a"],
])("a doubtful file is refused with the flag that settles it: %#", async (content, message, flags, expected) => {
  const { code, err } = await imported("a.csv", content);
  expect(code).toBe(1);
  expect(err).toMatch(message);
  expect(err).toContain(flags[0]);
  expect((await imported("a.csv", content, ...flags)).rows[0].c).toBe(expected);
});

test.each([
  ["id,n\n1,1\n2,2.7\n", /line 3, column n: "2\.7"/],
  ["id,n\n1,2147483648\n", /line 2, column n/],
  ['id,n\n"1\n",1\n\n,2\n', /line 5, column id/],
  ["id,x\n1,9007199254740993\n", /line 2, column x.*lose digits/],
  ["id,day\n1,45355\n", /line 2, column day.*serial/],
  ["id,day\n1,2026-02-30\n", /line 2, column day/],
  ["id,day\n1,2026-02-03 10:00\n", /line 2, column day/],
  ["id,day\n1,13/01/2026\n2,01/13/2026\n", /line 2.*line 3/],
  ["id,n\n1,1\n2", /line 3: the row has 1 cell/],
  ["id,n\n1,1\n2,2\n3,3,3\n", /line 4: the row has 3 cells/],
  ['id,n\n1,"2\n3,4\n', /line 2: a quote is never closed/],
  ["id,ID\n1,2\n", /both named/],
  ["id,other\n1,2\n", /column other.*--merge-schema/],
  ['[{"id":1},\n{"id":"x"}]', /line 2, column id: "x"/],
  ['[{"id":1},\n{"id":2}', /never closed/],
  ['{"id":1}\n{"id":\n2 3}', /line 3: invalid JSON/],
  ['{"id":1}\n{"id":2,"n":null,\n"n":3}', /line 3: .*key "n" twice/],
  ['{"id":1,"x":NaN,"x":2,}', /line 1: .*key "x" twice/],
  [gzipSync("id\n1\n2\n").subarray(0, -5), /cut short/],
  [zstdFrame("id\n1\n2\n").subarray(0, -2), /zstd data is damaged or cut short/],
  ["PK\x03\x04", /Excel/],
  ["", /empty/],
])("a bad file says where, and commits nothing: %#", async (content, message) => {
  const { table } = await imported("a.csv", "id\n0\n", "--schema", "id long not null, n int, x double, day date");
  const { code, err } = await varve(["write", table, file("good.csv", "id\n9\n"), file("bad.csv", content)]);
  expect(err).toMatch(message);
  expect(err).toContain("bad.csv");
  expect([code, (await json("history", table)).length]).toEqual([1, 1]);
});

test("a column that one value turns to text says which", async () => {
  const { schema, err } = await imported("a.csv", "id,n\n1,1\n2,2\n3,#DIV/0!\n");
  expect(schema).toBe("id long, n string");
  expect(err).toMatch(/line 4, column n.*#DIV\/0!/);
});

test("a repeated key is refused in a nested object and in a cell, but two objects may share one", async () => {
  expect((await imported("a.json", '{"s":{"a":1,"a":2}}')).err).toMatch(/line 1: .*key "a" twice/);
  const cell = await imported("a.csv", 'id,s\n1,"{""a"":1,""a"":2}"\n', "--schema", "id int, s map<string, int>");
  expect(cell.err).toMatch(/line 2, column s: .*key "a" twice/);
  expect((await imported("a.json", '{"a":{"a":1},"b":{"a":2}}')).rows).toEqual([{ a: { a: 1 }, b: { a: 2 } }]);
});

test("a row of empty cells is left out with a notice, or kept as nulls", async () => {
  const text = "a,b\n1,2\n,\n\n3,4\n";
  const [first, last] = [
    { a: 1, b: 2 },
    { a: 3, b: 4 },
  ];
  const plain = await imported("a.csv", text);
  expect(plain.rows).toEqual([first, last]);
  expect(plain.err).toContain("--keep-odd-rows");
  expect((await imported("a.csv", text, "--keep-odd-rows")).rows).toEqual([first, { a: null, b: null }, last]);
});

test("--types that contradicts a file's own type is refused", async () => {
  const bytes = await writeParquet([{ a: 1 }], { schema: "a int" });
  expect(await imported("a.parquet", bytes, "--types", "a long")).toMatchObject({
    code: 2,
    err: expect.stringContaining("--schema"),
  });
  expect((await imported("a.parquet", bytes, "--types", "a int")).schema).toBe("a int");
  expect((await imported("a.parquet", bytes, "--schema", "a long")).schema).toBe("a long");
});

test("a late code among numbers, and a late byte that is not UTF-8, are named by their lines", async () => {
  const lines = (odd) =>
    `id,name\n${Array.from({ length: 9000 }, (_, id) => (id === 8000 ? odd : `${id},row ${id}`)).join("\n")}\n`;
  expect((await imported("a.csv", lines("007,x"))).err).toContain('"007" on line 8002 is like a code');
  expect((await imported("a.csv", Buffer.from(lines("1,é"), "latin1"))).err).toContain(
    "on line 8002 are not valid utf-8",
  );
});

test("Excel's line that names the separator is no row of a file without a header", async () => {
  const { rows } = await imported("a.csv", "sep=;\na;b;c\nd;e;f\n", "--no-header");
  expect(rows.map(Object.values)).toEqual([
    ["a", "b", "c"],
    ["d", "e", "f"],
  ]);
});

test("--null takes a JSON number out of a column of doubles", async () => {
  const { rows } = await imported("a.jsonl", '{"x": 1.5}\n{"x": -999}\n', "--null=-999");
  expect(rows).toEqual([{ x: 1.5 }, { x: null }]);
});
