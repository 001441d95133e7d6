import { batchToRows, formatSchema, parseSchema } from "@varve/columnar";
import { importFiles } from "@varve/import";
import { loadNative, loadWasm } from "@varve/native";
import { describe, expect, test } from "vitest";
import { file } from "./harness.ts";

const implementations = [loadNative(), await loadWasm()].flatMap(({ kernels }) => kernels ?? []);

function generator(seed) {
  let state = seed * 2654435761 + 1;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  return { next, below, pick: (items) => items[below(items.length)] };
}

const iso = ({ below }) => new Date(below(8e12) - 3e12).toISOString();

/** Each kind: a cell, whether JSON writes it bare, and the types that a table might hold it in. */
const KINDS = [
  [(random) => String(random.below(2e6) - 1e6), true, ["int", "long", "double", "decimal(12,2)", "short", "string"]],
  [(random) => String(BigInt(random.below(9e15)) * 1021n + 7n), true, ["long", "decimal(38,0)", "double"]],
  [(random) => (random.next() * 2000 - 1000).toFixed(2), true, ["double", "decimal(9,2)", "decimal(9,1)", "float"]],
  [(random) => (random.next() * 100).toFixed(3), true, ["double", "decimal(20,4)"]],
  [(random) => String(random.next() * 10 ** (random.below(14) - 7)), true, ["double"]],
  [(random) => (random.next() * 90).toFixed(2).replace(".", ","), false, ["double", "decimal(9,2)"]],
  [(random) => iso(random).slice(0, 10), false, ["date", "timestamp", "string"]],
  [(random) => iso(random).slice(0, 10).split("-").reverse().join("/"), false, ["date"]],
  [(random) => iso(random), false, ["timestamp", "timestamp_ntz"]],
  [(random) => iso(random).slice(0, 19).replace("T", " "), false, ["timestamp", "timestamp_ntz"]],
  [(random) => iso(random).slice(0, 22) + random.pick(["+00", "-05:30", "+14:00", "123+01:00"]), false, ["timestamp"]],
  [(random) => random.pick(["true", "false"]), true, ["boolean"]],
  [(random) => random.pick(["Zoë", " a b ", "x,y", 'say "hi"', "back\\slash", "NA", "€ 5", "東京"]), false, ["string"]],
  [(random) => random.pick(["one\ntwo", "a\r\nb", "plain", "\n"]) + random.below(99), false, ["string"]],
  [(random) => JSON.stringify({ a: random.below(9), b: [random.next()] }), true, ["variant", "string"]],
  [(random) => (random.next() * 10 ** (random.below(40) - 30)).toExponential(), true, ["double", "decimal(38,30)"]],
  [(random) => String(Math.fround(random.next() * 9)), true, ["double", "float"]],
];
const ODD_CELLS = [
  "",
  "NA",
  "\\N",
  "NULL",
  "-",
  "-0",
  "-0.0",
  "007",
  "+5",
  "1e3",
  "1.",
  "NaN",
  " 12 ",
  "\u00a0",
  "-999",
  "x",
]
  .concat(["2147483648", "9223372036854775808", "0.1234567890123456789", "2026-02-30", "0000-01-01", "1,234.5"])
  .concat(["2026-03-04T24:00:00", "2026-03-04T10:15:00.1234567Z", "2026-03-04T10:15:00+19:00", "9999-12-31 23:59:59"]);
const ODD_LINES = [
  "",
  "  ",
  "```",
  ",,",
  'a"b,c',
  '"a"b,c',
  '"open',
  "\r",
  "\ufeff",
  "Total,5",
  "// note",
  "[1]",
  "{}",
].concat(['{"c0":1,"C0":2}', '{"new":1}', '{"c0":NaN}', '{"c0":"\\ud800"}', '{"c1":{"a":1,"a":2}}', "{", "HEADER"]);

/** A kind whose cells are objects or arrays of other kinds, in which `odd` gives any odd cell. */
function nestedKind(random, depth) {
  const inner = () => (depth > 0 && random.below(3) === 0 ? nestedKind(random, depth - 1) : random.pick(KINDS));
  const [isList, parts] = [random.below(3) === 0, [inner(), inner(), inner()]];
  const late = random.pick([
    ...ODD_CELLS.map((cell) => JSON.stringify(cell)),
    "1e400",
    "[]",
    "{}",
    '{"n":1}',
    '{"a":1,"A":2}',
  ]);
  const rate = random.pick([0, 0, 0, 0.002]);
  const valueFor = ([cell, isBare], isLate) => {
    if (isLate && random.next() < rate) return late;
    return random.below(9) === 0 ? "null" : isBare ? cell(random, isLate) : JSON.stringify(cell(random));
  };
  const cell = (_, isLate) =>
    isList
      ? `[${Array.from({ length: random.below(4) }, () => valueFor(parts[0], isLate)).join(", ")}]`
      : `{${parts.flatMap((part, at) => (random.below(9) === 0 ? [] : `"${"abc"[at]}":${valueFor(part, isLate)}`))}}`;
  const [a, b, c] = parts.map(([, , types]) => random.pick(types));
  const types = isList
    ? [`array<${a}>`]
    : [`struct<C: ${c}, a: ${a}, more: int, b: ${b}>`, `struct<a: ${a} not null, b: ${b}>`];
  return [cell, true, [...types, types[0], "string"]];
}

function sample(seed) {
  const random = generator(seed);
  const { below, pick, next } = random;
  const isJson = seed % 3 === 0;
  const kinds = Array.from({ length: 2 + below(3) }, () => (isJson && below(2) ? nestedKind(random, 2) : pick(KINDS)));
  const [delimiter, newline, quotesAll] = [pick([",", ",", ";", "\t"]), pick(["\n", "\r\n"]), below(5) === 0];
  const odd = kinds.map(() => [pick(ODD_CELLS), pick([0, 0, 0.0005, 0.1])]);
  const quote = (cell) =>
    quotesAll || cell.includes(delimiter) || /["\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const member = (cell, at) =>
    cell === ""
      ? "null"
      : kinds[at][1] && /^(true|false|[{[].*|-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?)$/.test(cell)
        ? cell
        : JSON.stringify(cell);
  const lineOf = (cells) =>
    isJson
      ? `{${cells.flatMap((cell, at) => (at > 0 && below(20) === 0 ? [] : `"c${at}": ${member(cell, at)}`))}}`
      : cells.map(quote).join(delimiter);
  const lines = isJson ? [] : [lineOf(kinds.map((_, at) => `c${at}`))];
  // The first 32 KiB never reach the kernel, so what is odd comes after them.
  const size = seed % 50 < 2 ? 2.5e6 : 6e4;
  for (let length = 0; length < size; length += lines.at(-1).length)
    lines.push(
      lineOf(
        kinds.map(([cell], at) => (length > 4e4 && next() < odd[at][1] ? odd[at][0] : cell(random, length > 4e4))),
      ),
    );
  if (below(4) === 0) lines.splice(lines.length - below(2) * 9, 0, pick(ODD_LINES).replace("HEADER", lines[0]));
  const options = {
    ...pick([
      {},
      {},
      {},
      { null: ["-999", "x"] },
      { keepSpaces: true },
      { timeZone: "Asia/Tokyo" },
      { decimal: "," },
      { skipLines: [lines.length - 9] },
    ]),
    target: below(2) ? parseSchema(kinds.map(([, , types], at) => `c${at} ${pick(types)}`).join()) : undefined,
  };
  return {
    path: file(isJson ? "rows.ndjson" : "rows.csv", lines.join(newline) + pick([newline, newline, ""])),
    options,
  };
}

async function outcome(path, options) {
  const notices = [];
  let imported = null;
  try {
    imported = await importFiles([path], { ...options, notice: (message) => notices.push(message) });
    const rows = [];
    const show = (_, value) =>
      typeof value === "bigint" || typeof value === "number"
        ? `${typeof value} ${Object.is(value, -0) ? "-0" : value}`
        : value;
    for await (const batch of imported) for (const row of batchToRows(batch)) rows.push(JSON.stringify(row, show));
    return { schema: formatSchema(imported.schema), notices, rows: rows.join("\n") };
  } catch (error) {
    if (error.code === undefined || error.code === "INVALID_OPTION") throw error;
    return { code: error.code, message: error.message };
  } finally {
    await imported?.close();
  }
}

describe.each(implementations)("text in kernels (%#)", (kernels) => {
  test("gives the types, rows, notices and errors of the full reader", async () => {
    let [rowsRead, nestedRead, refusals] = [0, 0, 0];
    const readText = async (request) => {
      const block = await kernels.readText(request);
      rowsRead += block?.columns.some(({ values }) => values) ? 1 : 0;
      nestedRead += block?.columns.some(({ values, parts }) => values && parts) ? 1 : 0;
      return block;
    };
    const count = Number(process.env.VARVE_SEEDS ?? 150);
    for (let seed = 1; seed <= count; seed++) {
      const { path, options } = sample(seed);
      const expected = await outcome(path, options);
      const { rows, ...rest } = await outcome(path, {
        ...options,
        kernels: { readText },
        memoryBudget: [undefined, undefined, 0, 2.7e6][(seed >> 1) % 4],
      });
      expect({ ...rest, rows: expected.rows }, `seed ${seed}`).toEqual({ rows: undefined, ...expected });
      const lines = expected.rows?.split("\n");
      const at = rows?.split("\n").findIndex((row, index) => row !== lines[index]);
      expect([rows?.length, rows?.split("\n")[at]], `seed ${seed}`).toEqual([expected.rows?.length, lines?.[at]]);
      if (expected.code) refusals++;
    }
    expect(rowsRead).toBeGreaterThan(count / 3);
    expect(nestedRead).toBeGreaterThan(count / 30);
    expect(refusals).toBeGreaterThan(count / 20);
  }, 300_000);

  test.each([
    ["clean", "7,x", undefined, 1],
    ["over the budget", "7,x", 1 << 20, 2],
    ["with a late fraction", "7.5,x", undefined, 2],
    ["with a late word for null", "NA,NA", undefined, 2],
  ])(
    "a file that is %s gives its rows, and is read again only if it must be",
    async (_, last, memoryBudget, passes) => {
      const lines = [...Array.from({ length: 200_000 }, (_, id) => `${id},name ${id % 977}`), last];
      const bytes = Buffer.from(`id,name\n${lines.join("\n")}\n`);
      let endsRead = 0;
      const read = async (offset, size) => {
        endsRead += offset + size === bytes.length ? 1 : 0;
        return bytes.subarray(offset, offset + size);
      };
      const input = { name: "rows.csv", length: bytes.length, readSize: 1 << 20, read, close: async () => {} };
      const imported = await importFiles([input], { kernels, memoryBudget, notice: () => {} });
      const readRows = async () => {
        const rows = [];
        for await (const batch of imported)
          for (const { id, name } of batchToRows(batch)) rows.push(`${id ?? "NA"},${name ?? "NA"}`);
        return rows.join("\n") === lines.join("\n");
      };
      expect([await readRows(), endsRead, await readRows()]).toEqual([true, passes, true]);
    },
  );

  test.each([
    ['"7"', null],
    ["7", ""],
  ])("a late %s settles whether a file quotes everything", async (late, empty) => {
    const path = file("rows.csv", `"id","text"\n${'"1",""\n'.repeat(9000)}${late},"x"\n`);
    for (const options of [{}, { kernels }])
      expect(JSON.parse((await outcome(path, options)).rows.split("\n")[0]).text).toBe(empty);
  });

  test("names the line of a bad cell, past quoted line breaks and blank lines", async () => {
    const rows = Array.from({ length: 150_000 }, (_, id) => `${id === 140_000 ? "oops" : id},"a\nb"\n\n`);
    const path = file("rows.csv", `id,text\n${rows.join("")}`);
    const { message } = await outcome(path, { kernels, target: parseSchema("id long, text string") });
    expect(message).toContain(`line ${2 + 140_000 * 3}, column id`);
  });

  test("a number is no struct, however it is spelled", async () => {
    for (const cell of ["1", "1.0", '"1e3"']) {
      const path = file("rows.ndjson", `{"v":${cell}}\n`);
      expect((await outcome(path, { kernels, target: parseSchema("v struct<a: int>") })).code).toBe("INVALID_VALUE");
    }
  });

  test("a stated null word is null in quotes too, in a column of numbers", async () => {
    const path = file("rows.csv", 'id,depth\n1,"-999"\n2,5\n3,\n');
    const { rows } = await outcome(path, { null: ["-999"], target: parseSchema("id int, depth int") });
    expect(rows.split("\n").map((row) => JSON.parse(row).depth)).toEqual([null, "number 5", null]);
  });
});
