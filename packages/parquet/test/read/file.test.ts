import { batchToRows, columnFromValues, columnToValues, formatSchema, getBit, parseSchema } from "@varve/columnar";
import { describe, expect, test } from "vitest";
import { decodeChunk } from "../../src/decode/chunk.ts";
import { openParquet, readParquet, unshredVariant, writeParquet } from "../../src/index.ts";
import { Random } from "../write/random-files.ts";
import { counted, dataPage, editFooter, fileOf, int32 } from "./handmade.ts";

async function collect(batches) {
  const all = [];
  for await (const batch of batches) all.push(batch);
  return all;
}

const schema =
  "id int, s struct<x: int, y: string>, l array<struct<p: int, q: int>>, m map<string, struct<u: int, v: int>>";
const nested = await writeParquet(
  [
    { id: 1, s: { x: 1, y: "a" }, l: [{ p: 1, q: 2 }, null], m: new Map([["k", { u: 3, v: 4 }]]) },
    { id: 2, s: { x: null, y: null }, l: [], m: new Map() },
    { id: 3, s: null, l: null, m: null },
  ],
  { schema },
);

const random = new Random(1);
const wideRows = Array.from({ length: 60_000 }, (_, a) => ({ a, b: random.below(2 ** 31), c: random.below(2 ** 31) }));
const wide = await writeParquet(wideRows, {
  schema: "a int, b int, c int",
  compression: "uncompressed",
  dictionary: false,
  rowGroupRows: 15_000,
  pageRows: 1000,
  columns: [{ column: "a", bloomFilter: true }],
});

describe("columns", () => {
  test("K5: nested fields are pruned, in the order first named, and keep their parents' nulls", async () => {
    const columns = [
      ["m", "value", "v"],
      ["s", "y"],
      ["l", "element", "q"],
      ["s", "x"],
    ];
    const [batch] = await (await openParquet(nested)).readRowGroup(0, { columns });
    const pruned = "m map<string, struct<v: int>>, s struct<y: string, x: int>, l array<struct<q: int>>";
    expect(formatSchema(batch.schema)).toBe(formatSchema(parseSchema(pruned)));
    expect(batchToRows(batch)).toEqual([
      { m: new Map([["k", { v: 4 }]]), s: { y: "a", x: 1 }, l: [{ q: 2 }, null] },
      { m: new Map(), s: { y: null, x: null }, l: [] },
      { m: null, s: null, l: null },
    ]);
  });

  test("an id finds a field at any depth", async () => {
    const bytes = editFooter(nested, (footer) => {
      footer.schema.find(({ name }) => name === "q").fieldId = 7;
    });
    expect((await readParquet(bytes, { columns: [{ fieldId: 7 }] }))[0]).toEqual({ l: [{ q: 2 }, null] });
    await expect(readParquet(bytes, { columns: [{ fieldId: 8 }] })).rejects.toMatchObject({ code: "UNKNOWN_COLUMN" });
  });

  test("J4: a column may be named __proto__, and no name is inherited", async () => {
    const bytes = fileOf({ name: "__proto__", type: "INT32" }, 1, [dataPage(1, int32(5))]);
    expect(Object.entries((await readParquet(bytes, { columns: ["__proto__"] }))[0])).toEqual([["__proto__", 5]]);
    await expect(readParquet(bytes, { columns: ["toString"] })).rejects.toMatchObject({ code: "UNKNOWN_COLUMN" });
  });

  test("a group without the variant annotation can be unshredded", () => {
    const { type } = parseSchema("v struct<typed_value: int, value: binary, metadata: binary>").fields[0];
    const metadata = Uint8Array.of(1, 0, 0);
    const stored = [
      { metadata, value: null, typed_value: 34 },
      { metadata, value: Uint8Array.of(4), typed_value: null },
      null,
    ];
    expect(columnToValues(unshredVariant(columnFromValues(type, stored)))).toEqual([34, true, null]);
  });
});

describe("requests", () => {
  async function opened(options) {
    const source = counted(wide);
    const file = await openParquet(source, options);
    expect(source.requests.splice(0)).toHaveLength(1);
    return { file, requests: source.requests };
  }

  test("a small file costs one", async () => {
    const source = counted(nested);
    expect(await readParquet(source)).toEqual(await readParquet(new Blob([nested])));
    expect(source.requests).toEqual([{ offset: 0, length: nested.length }]);
  });

  test("a scan costs one for each row group, and fetches no byte twice", async () => {
    const source = counted(wide);
    expect(await readParquet(source)).toEqual(wideRows);
    expect(source.requests).toHaveLength(5);
    const sorted = source.requests.toSorted((a, b) => a.offset - b.offset);
    expect(sorted.filter((request, i) => request.offset + request.length > sorted[i + 1]?.offset)).toEqual([]);
  });

  test("near chunks share one, and a count needs none", async () => {
    for (const [coalesceBytes, expected] of [
      [undefined, 1],
      [100, 2],
    ]) {
      const { file, requests } = await opened({ coalesceBytes });
      expect((await file.readRowGroup(0, { columns: [] }))[0].rowCount).toBe(15_000);
      await file.readRowGroup(0, { columns: ["c", "a"] });
      expect(requests).toHaveLength(expected);
    }
  });

  test("a few rows cost only their pages", async () => {
    const { file, requests } = await opened({ coalesceBytes: 0 });
    const rows = [
      { start: 20_500, end: 20_502 },
      { start: 14_999, end: 15_001 },
      { start: 20_501, end: 20_502 },
    ];
    const batches = await collect(file.read({ columns: ["b"], rows, rowNumbers: true }));
    const numbers = [14_999, 15_000, 20_500, 20_501];
    expect(batches.flatMap((batch) => [...batch.rowNumbers])).toEqual(numbers);
    expect(batches.flatMap((batch) => batchToRows(batch))).toEqual(numbers.map((row) => ({ b: wideRows[row].b })));
    expect(requests.reduce((sum, { length }) => sum + length, 0)).toBeLessThan(4 * 4000);
  });

  test("J7: a stream reads one row group ahead", async () => {
    const { file, requests } = await opened();
    for await (const _batch of file.read()) {
      await new Promise((resolve) => setImmediate(resolve));
      break;
    }
    expect(requests).toHaveLength(2);
  });

  test("all chunks of a row group reach the kernels before any is awaited", async () => {
    let waiting = 0;
    let most = 0;
    const slow = async (request) => {
      most = Math.max(most, ++waiting);
      await new Promise((resolve) => setImmediate(resolve));
      waiting--;
      return decodeChunk(request);
    };
    await (await opened({ kernels: { decodeChunk: slow } })).file.readRowGroup(1);
    expect(most).toBe(3);
  });

  test("an abort throws its reason, and a source's error passes unchanged", async () => {
    const { file } = await opened();
    const controller = new AbortController();
    const reason = new Error("enough");
    const reading = (async () => {
      for await (const _batch of file.read({ signal: controller.signal })) controller.abort(reason);
    })();
    await expect(reading).rejects.toBe(reason);
    await expect(openParquet({ length: 99, read: () => Promise.reject(reason) })).rejects.toBe(reason);
    const short = { length: 99, read: async () => new Uint8Array(5) };
    await expect(openParquet(short)).rejects.toMatchObject({ code: "CORRUPT_DATA" });
  });
});

test("bounds and bloom filters tell row groups and pages apart", async () => {
  const file = await openParquet(wide);
  expect(columnToValues(file.rowGroupBounds("a").max)).toEqual([14_999, 29_999, 44_999, 59_999]);
  const { firstRows, bounds } = await file.pageBounds(1, "a");
  expect(columnToValues(bounds.min)).toEqual(Array.from(firstRows, (row) => 15_000 + row));
  const filter = await file.bloomFilter(0, "a");
  const found = filter.mayContain(
    columnFromValues(
      { kind: "int32" },
      wideRows.slice(14_000, 16_000).map(({ a }) => a),
    ),
  );
  const hits = Array.from({ length: 2000 }, (_, row) => getBit(found, row));
  expect(hits.slice(0, 1000)).not.toContain(false);
  expect(hits.slice(1000).filter(Boolean).length).toBeLessThan(50);
  expect(() => filter.mayContain(columnFromValues({ kind: "int64" }, [1n]))).toThrow(/convert/);
  expect((await openParquet(nested)).rowGroupBounds(["l", "element", "p"])).toBeUndefined();
});

test("bad files and options are refused with a code", async () => {
  const code = (bytes, options) =>
    readParquet(bytes, options).then(
      () => "read",
      (error) => error.code,
    );
  expect(await code(nested.subarray(0, -1))).toBe("CORRUPT_DATA");
  expect(await code(nested.subarray(-40))).toBe("CORRUPT_DATA");
  expect(
    await code(
      editFooter(nested, (footer) => footer.rowGroups[0].numRows--),
      { columns: [] },
    ),
  ).toBe("CORRUPT_DATA");
  expect(await code(nested, { limits: { footerBytes: 10 } })).toBe("LIMIT_EXCEEDED");
  expect(await code(nested, { limits: { nestingDepth: 3 } })).toBe("LIMIT_EXCEEDED");
  expect(await code(nested, { limits: { nestingDepth: 4 } })).toBe("read");
  expect(await code("file.parquet")).toBe("NOT_FOUND");
  expect(await code({ path: "file.parquet" })).toBe("INVALID_OPTION");
  const wrong = [
    { column: [] },
    { columns: "id" },
    { columns: [[]] },
    { rowGroups: [1] },
    { rows: [{ start: 2, end: 1 }] },
    { int96: "ms" },
    { limits: { pageBytes: -1 } },
    { convert: "x" },
  ];
  for (const options of wrong) expect(await code(nested, options)).toBe("INVALID_OPTION");
  await expect((await openParquet(wide)).readRowGroup(0, { selection: new Uint8Array(1) })).rejects.toThrow(
    /15000 bits/,
  );
});

test("a caller's slip is named as such, and the file is not blamed", async () => {
  const file = await openParquet(wide);
  const signal = new AbortController();
  const slips = [
    ["source", () => openParquet({ length: 99, read: async () => new ArrayBuffer(99) })],
    ["source", () => openParquet({ length: 99, read: async () => undefined })],
    ["codecs.snappy.decompress", () => readParquet(nested, { codecs: { snappy: { decompress: {} } } })],
    ["codecs", () => readParquet(nested, { codecs: { snappy: { decompress: async (bytes) => bytes } } })],
    ["selection", () => file.readRowGroup(0, { selection: Int32Array.from({ length: 5000 }, (_, row) => 2 * row) })],
    ["signal", () => openParquet(nested, { signal })],
    ["signal", async () => file.read({ signal })],
    ["signal", () => file.pageBounds(0, "a", { signal })],
    ["signal", () => writeParquet([{ a: 1 }], { signal })],
  ];
  for (const [option, call] of slips) await expect(call()).rejects.toMatchObject({ code: "INVALID_OPTION", option });
  const filter = await file.bloomFilter(0, "a");
  expect(() => filter.mayContain([1])).toThrow(/columnFromValues/);
});
