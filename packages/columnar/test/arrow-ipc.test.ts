import * as arrow from "apache-arrow";
import { expect, test } from "vitest";
import {
  batchFromRows,
  batchToRows,
  columnFromValues,
  fixedColumn,
  formatSchema,
  fromArrow,
  maskColumn,
  parseSchema,
  parseType,
  readArrow,
  repeatValue,
  sliceBatch,
  toArrow,
  toArrowBytes,
} from "../src/index.ts";
import { checkInvariants, mutate, sampleBatch } from "./arrow-samples.ts";

const code = (name) => expect.objectContaining({ code: name });
const rowsOf = (batches) => batches.flatMap((batch) => batchToRows(batch));
const batchOf = (column) => ({
  schema: { fields: [{ name: "c", type: column.type, nullable: true }] },
  rowCount: column.length,
  columns: [column],
});

async function collect(source) {
  const items = [];
  for await (const item of source) items.push(item);
  return items;
}

/** Chunks in one reused buffer, as some readers give them. */
async function* chunked(bytes, size) {
  const buffer = Buffer.alloc(size);
  for (let at = 0; at < bytes.length; at += size) yield buffer.subarray(0, Buffer.from(bytes).copy(buffer, 0, at));
}

test.each(["stream", "file"])(
  "every type, sliced too, passes through apache-arrow's %s format unchanged",
  async (format) => {
    const { rows, batch } = sampleBatch();
    const table = arrow.tableFromIPC(await toArrowBytes([sliceBatch(batch, 0, 3), sliceBatch(batch, 3, 11)]));
    const bytes = arrow.tableToIPC(table, format);
    const batches = fromArrow(bytes);
    expect(batches[0].schema).toEqual(batch.schema);
    expect(rowsOf(batches)).toEqual(rows);
    for (const size of [7, 4096]) expect(rowsOf(await collect(readArrow(chunked(bytes, size))))).toEqual(rows);
  },
);

test("apache-arrow sees the right types and values", async () => {
  const table = arrow.tableFromIPC(await toArrowBytes([sliceBatch(sampleBatch().batch, 1, 4)]));
  const field = (name) => table.schema.fields.find((candidate) => candidate.name === name);
  expect([...table.getChild("long")]).toEqual([2n ** 63n - 1n, null, -(2n ** 63n)]);
  expect([...table.getChild("array<string>")].map((list) => list && [...list])).toEqual([[], null, ["a", null]]);
  expect(String(field("timestamp").type)).toBe("Timestamp<MICROSECOND, UTC>");
  expect(String(field("timestamp_ntz(9)").type)).toBe("Timestamp<NANOSECOND>");
  expect(String(field("variant").type)).toBe("Struct<{metadata:Binary, value:Binary}>");
  expect(field("variant").metadata.get("ARROW:extension:name")).toBe("arrow.parquet.variant");
});

function foreignTable() {
  const item = new arrow.Field("item", new arrow.Int16(), true);
  return new arrow.Table({
    words: arrow.vectorFromArray(["é", null, "b", "é"], new arrow.Dictionary(new arrow.Utf8(), new arrow.Uint8())),
    numbers: arrow.vectorFromArray([1.5, null, 2, 2], new arrow.Dictionary(new arrow.Float64(), new arrow.Int16())),
    large: arrow.vectorFromArray(["a", "", null, "😀"], new arrow.LargeUtf8()),
    pairs: arrow.vectorFromArray(
      [
        [1, 2],
        [3, null],
        [5, 6],
        [7, 8],
      ],
      new arrow.FixedSizeList(2, item),
    ),
    day: arrow.vectorFromArray(
      [0, -1, 1, 2].map((day) => new Date(day * 86_400_000)),
      new arrow.DateMillisecond(),
    ),
  });
}

test("apache-arrow's other layouts become plain columns", () => {
  const batches = fromArrow(arrow.tableToIPC(foreignTable().slice(1)));
  expect(formatSchema(batches[0].schema)).toBe(
    "words string, numbers double, large string, pairs array<short>, day date",
  );
  expect(rowsOf(batches)).toEqual([
    { words: null, numbers: null, large: "", pairs: [3, null], day: "1969-12-31" },
    { words: "b", numbers: 2, large: null, pairs: [5, 6], day: "1970-01-02" },
    { words: "é", numbers: 2, large: "😀", pairs: [7, 8], day: "1970-01-03" },
  ]);
});

test("a source with no rows still has its schema, even a promised one", async () => {
  const { schema } = sampleBatch().batch;
  const bytes = await toArrowBytes({ schema: Promise.resolve(schema), async *[Symbol.asyncIterator]() {} });
  expect(arrow.tableFromIPC(bytes).schema.fields.length).toBe(schema.fields.length);
  expect(fromArrow(bytes)).toMatchObject([{ schema, rowCount: 0 }]);
  expect(await collect(readArrow([bytes]))).toMatchObject([{ schema, rowCount: 0 }]);
  await expect(toArrowBytes([])).rejects.toThrow(code("INVALID_SCHEMA"));
});

test("dictionaries are written decoded, and field ids and metadata survive", async () => {
  const column = repeatValue(columnFromValues({ kind: "string" }, ["x"]), 0, 3);
  const metadata = new Map([
    ["comment", "7"],
    ["id", 2n ** 60n],
  ]);
  const schema = { fields: [{ name: "__proto__", type: column.type, nullable: false, fieldId: 0, metadata }] };
  const bytes = await toArrowBytes([{ schema, rowCount: 3, columns: [column] }]);
  const table = arrow.tableFromIPC(bytes);
  expect([String(table.schema.fields[0].type), ...table.getChildAt(0)]).toEqual(["Utf8", "x", "x", "x"]);
  expect(table.schema.fields[0].metadata.get("PARQUET:field_id")).toBe("0");
  expect(fromArrow(bytes)[0].schema).toEqual(schema);
});

test("J8: aligned input is borrowed, and unaligned input is copied", async () => {
  const values = BigInt64Array.from({ length: 10_000 }, (_, i) => BigInt(i));
  const batch = batchOf(fixedColumn({ kind: "int64" }, values));
  expect((await collect(toArrow([batch]))).some((chunk) => chunk.buffer === values.buffer)).toBe(true);
  const bytes = await toArrowBytes([batch, batch]);
  expect(fromArrow(bytes.buffer)[1].columns[0].values.buffer === bytes.buffer).toBe(true);
  expect(fromArrow(Buffer.concat([Buffer.alloc(3), bytes]).subarray(3))[1].columns[0].values).toEqual(values);
});

test("null keys under a null map are not written, and other null keys are refused", async () => {
  const map = columnFromValues(parseType("map<int, int>"), [new Map([[1, 1]]), new Map([[2, 2]])]);
  const [keys, values] = map.child.children;
  const broken = { ...map, child: { ...map.child, children: [maskColumn(keys, Uint8Array.of(2)), values] } };
  const bytes = await toArrowBytes([batchOf(maskColumn(broken, Uint8Array.of(2)))]);
  expect(rowsOf(fromArrow(bytes))).toEqual([{ c: null }, { c: new Map([[2, 2]]) }]);
  await expect(toArrowBytes([batchOf(broken)])).rejects.toThrow(code("INVALID_VALUE"));
});

test("a slip in the call is refused", async () => {
  const batches = ["a int", "a long"].map((ddl) => batchFromRows([{ a: 1 }], parseSchema(ddl)));
  await expect(toArrowBytes(batches)).rejects.toThrow(code("SCHEMA_MISMATCH"));
  for (const source of [[{ a: 1 }], { a: 1 }, undefined])
    await expect(toArrowBytes(source)).rejects.toThrow(code("INVALID_VALUE"));
  expect(batchToRows(fromArrow(await toArrowBytes(batches[0]))[0])).toEqual([{ a: 1 }]);
  expect(() => fromArrow("data.arrow")).toThrow(code("INVALID_VALUE"));
  expect(() => fromArrow(new Uint8Array(0), { codec: {} })).toThrow(code("INVALID_OPTION"));
  expect(() => fromArrow(Buffer.from("a,b\n1,2\n"))).toThrow(code("CORRUPT_DATA"));
});

test("cut input, and a second stream after the first, are refused", async () => {
  const batch = batchFromRows([{ a: "x" }], parseSchema("a string"));
  const stream = await toArrowBytes([batch, batch]);
  for (const bytes of [stream, arrow.tableToIPC(arrow.tableFromIPC(stream), "file")]) {
    for (let end = 0; end < bytes.length; end++) {
      expect(() => fromArrow(bytes.subarray(0, end), { requireEnd: true })).toThrow(code("CORRUPT_DATA"));
      if (end % 8 !== 0)
        await expect(collect(readArrow([bytes.subarray(0, end)]))).rejects.toThrow(code("CORRUPT_DATA"));
    }
  }
  expect(fromArrow(stream.subarray(0, -8)).length).toBe(2);
  await expect(collect(readArrow([stream.subarray(0, -8)], { requireEnd: true }))).rejects.toThrow(/end marker/);
  expect(() => fromArrow(Buffer.concat([stream, stream]))).toThrow(/follow its end/);
  await expect(collect(readArrow([stream, stream]))).rejects.toThrow(/follow its end/);
});

test("readArrow reads no further than it is asked to, and closes its source", async () => {
  const batch = batchFromRows([{ a: 1 }], parseSchema("a int"));
  const events = [];
  function* endless() {
    try {
      while (events.push("batch")) yield batch;
    } finally {
      events.push("closed");
    }
  }
  for await (const _ of readArrow(toArrow(endless()))) break;
  expect(events).toEqual(["batch", "closed"]);
});

test("depth and expansion have limits", async () => {
  let type = { kind: "int32" };
  for (let depth = 0; depth < 256; depth++) type = { kind: "list", element: { name: "element", type, nullable: true } };
  const deep = await toArrowBytes(Object.assign([], { schema: { fields: [{ name: "c", type, nullable: true }] } }));
  expect(() => fromArrow(deep)).toThrow(code("LIMIT_EXCEEDED"));
  const nothing = await toArrowBytes([batchOf(columnFromValues({ kind: "null" }, Array(2000).fill(null)))]);
  expect(() => fromArrow(nothing, { maxBytes: 100 })).toThrow(
    expect.objectContaining({ code: "LIMIT_EXCEEDED", column: "c" }),
  );
});

test("mutated input is refused with a code, or gives sound columns", async () => {
  const nested = sampleBatch((type) => /<|string|variant|decimal|time\(|void/.test(type)).batch;
  for (const bytes of [await toArrowBytes([nested]), arrow.tableToIPC(foreignTable(), "file")]) {
    const refused = mutate(bytes, 1500, (mutant) => {
      for (const batch of fromArrow(mutant, { maxBytes: 1 << 16 })) batch.columns.forEach(checkInvariants);
    });
    expect(refused).toBeGreaterThan(300);
  }
});
