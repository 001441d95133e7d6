import { setImmediate as tick } from "node:timers/promises";
import { batchFromRows, columnToValues, parseSchema, sliceBatch } from "@varve/columnar";
import { describe, expect, test } from "vitest";
import { encodeChunk } from "../../src/encode/chunk.ts";
import { openParquet, ParquetWriter, readParquet, writeParquet } from "../../src/index.ts";
import { seeds } from "./random-files.ts";
import { memoryWriter } from "./round-trip.ts";

const schema = parseSchema("id int not null, name string");
const rows = seeds(1000).map((id) => ({ id, name: `name ${id * 7919}` }));
const batch = batchFromRows(rows, schema);
const rowCounts = async (bytes: Uint8Array) => (await openParquet(bytes)).rowGroups.map((group) => group.rowCount);

describe("streaming", () => {
  test("row groups end at their limit or at a flush, in call order even if no call is awaited", async () => {
    const { writer, bytes } = memoryWriter(schema, { rowGroupRows: 400 });
    const calls = [writer.write(sliceBatch(batch, 0, 500)), writer.flush(), writer.write(sliceBatch(batch, 500, 1000))];
    await Promise.all([...calls, writer.close()]);
    expect(await rowCounts(bytes())).toEqual([400, 100, 400, 100]);
    expect(await readParquet(bytes())).toEqual(rows);
  });

  test("a batch larger than rowGroupBytes is split", async () => {
    const ids = batchFromRows(
      seeds(1000).map((id) => ({ id })),
      parseSchema("id int"),
    );
    expect(await rowCounts(await writeParquet(ids, { rowGroupBytes: 1600 }))).toEqual([401, 401, 198]);
  });

  test("J7: a stalled sink holds the caller back after one row group", async () => {
    const large = batchFromRows([{ x: new Uint8Array(100_000) }], parseSchema("x binary"));
    let release = () => {};
    const stalled = new Promise<void>((resolve) => {
      release = resolve;
    });
    const writer = new ParquetWriter({ write: () => stalled }, large.schema, {
      rowGroupRows: 1,
      compression: "uncompressed",
    });
    let accepted = 0;
    const producer = (async () => {
      for (; accepted < 20; accepted++) await writer.write(large);
    })();
    await tick();
    expect(accepted).toBe(1);
    expect(writer.bufferedBytes).toBeLessThan(210_000);
    release();
    await producer;
    expect((await writer.close()).rowCount).toBe(20);
  });

  test("flush frees the buffer, and the estimate then follows the file", async () => {
    const { writer, bytes } = memoryWriter(schema);
    await writer.write(batch);
    expect(writer.bufferedBytes).toBeGreaterThan(15_000);
    await writer.flush();
    expect([writer.bufferedBytes, writer.writtenBytes, writer.rowCount]).toEqual([0, bytes().length, 1000]);
    await writer.write(batch);
    const estimate = writer.estimatedBytes;
    expect(estimate / (await writer.close()).byteLength).toBeCloseTo(1, 1);
  });

  test("a small file takes one write, and one with no rows is valid", async () => {
    const { writer, parts, bytes } = memoryWriter(schema);
    await writer.write(sliceBatch(batch, 0, 0));
    await writer.close();
    expect([parts.length, await rowCounts(bytes())]).toEqual([1, []]);
  });

  test("writeParquet takes rows and batches from an async iterable", async () => {
    async function* mixed() {
      yield rows[0];
      yield sliceBatch(batch, 1, 999);
      yield rows[999];
    }
    expect(await readParquet(await writeParquet(mixed(), { schema }))).toEqual(rows);
  });
});

describe("failure", () => {
  test("a sink's error comes from the next call and every later one", async () => {
    const full = new Error("disk full");
    const writer = new ParquetWriter({ write: () => Promise.reject(full) }, schema);
    await writer.write(batch);
    await expect(writer.flush()).rejects.toBe(full);
    await expect(writer.write(batch)).rejects.toBe(full);
    await expect(writer.close()).rejects.toBe(full);
    await writer.abort();
  });

  test("abort waits for kernels in flight, even failing ones, and writes nothing more", async () => {
    let running = 0;
    const kernels = {
      async encodeChunk(request) {
        running++;
        for (const _ of seeds(request.leaf.nullable ? 5 : 3)) await tick();
        running--;
        if (!request.leaf.nullable) throw new Error("failed late");
        return encodeChunk(request);
      },
    };
    const { writer, parts } = memoryWriter(schema, { kernels, rowGroupRows: 1000 });
    await writer.write(batch);
    await tick();
    expect(running).toBe(2);
    await writer.abort();
    expect([running, parts.length, writer.bufferedBytes]).toEqual([0, 0, 0]);
    await expect(writer.close()).rejects.toMatchObject({ code: "WRITER_CLOSED" });
  });

  test("an aborted signal gives its reason, and no footer is written", async () => {
    const controller = new AbortController();
    const { writer, parts } = memoryWriter(schema, { signal: controller.signal });
    await writer.write(batch);
    const closing = writer.close();
    controller.abort("enough");
    await expect(closing).rejects.toBe("enough");
    expect(parts).toEqual([]);
  });

  test("a batch that does not fit is refused whole, and the writer carries on", async () => {
    const { writer, bytes } = memoryWriter(parseSchema("id int not null, s struct<x: int not null>"));
    const write = (row: object, ddl = "id int, s struct<x: int>") =>
      writer.write(batchFromRows([row], parseSchema(ddl)));
    await expect(write({ id: null })).rejects.toMatchObject({ code: "NOT_NULL_VIOLATION" });
    await expect(write({ id: 1, s: { x: null } })).rejects.toMatchObject({ code: "NOT_NULL_VIOLATION" });
    for (const ddl of ["id long, s struct<x: int>", "id int, t struct<x: int>", "id int, s struct<y: int>", "id int"]) {
      await expect(write({ id: 1 }, ddl)).rejects.toMatchObject({ code: "SCHEMA_MISMATCH" });
    }
    await write({ id: 2 });
    await writer.close();
    await expect(write({ id: 3 })).rejects.toMatchObject({ code: "WRITER_CLOSED" });
    expect(await readParquet(bytes())).toEqual([{ id: 2, s: null }]);
  });

  test.each([9, 18, 19])("K2: a value too wide for the storage of decimal(%i) names its column", async (precision) => {
    const [wide] = batchFromRows([{ x: "9".repeat(30) }], parseSchema("x decimal(38,0)")).columns;
    const narrow = parseSchema(`x decimal(${precision},0)`);
    const input = { schema: narrow, rowCount: 1, columns: [{ ...wide, type: narrow.fields[0].type }] };
    await expect(writeParquet(input)).rejects.toMatchObject({ code: "INVALID_VALUE", column: "x" });
  });

  test.each([
    [{ codec: "snappy" }, "INVALID_OPTION"],
    [{ compression: "lz4" }, "INVALID_OPTION"],
    [{ compressionLevel: 3 }, "INVALID_OPTION"],
    [{ compression: "gzip", compressionLevel: 10 }, "INVALID_OPTION"],
    [{ pageRows: 0 }, "INVALID_OPTION"],
    [{ dictionary: "no" }, "INVALID_OPTION"],
    [{ columns: { id: {} } }, "INVALID_OPTION"],
    [{ columns: [{ column: "id", bloomFilter: 1 }] }, "INVALID_OPTION"],
    [{ columns: [{ column: "name", encoding: "DELTA_BINARY_PACKED" }] }, "INVALID_OPTION"],
    [{ columns: [{ column: "nmae" }] }, "UNKNOWN_COLUMN"],
    [{ schema: { fields: [] } }, "INVALID_SCHEMA"],
    [{ schema: { fields: [schema.fields[0], schema.fields[0]] } }, "INVALID_SCHEMA"],
    [{ schema: undefined }, "INVALID_SCHEMA"],
  ])("%j is refused", async (options, code) => {
    await expect(writeParquet([], { schema, ...options })).rejects.toMatchObject({ code });
  });
});

describe("copying", () => {
  const rawOf = async (ddl: string, values: unknown[] = [null], options = {}) =>
    (
      await openParquet(
        await writeParquet(
          values.map((x) => ({ x })),
          { schema: ddl, ...options },
        ),
      )
    ).readRawField(0, "x");

  test.each([
    ["x int", "x long"],
    ["x int", "x date"],
    ["x int", "x int not null"],
    ["x int", "y int"],
    ["x decimal(9,2)", "x decimal(9,3)"],
    ["x timestamp", "x timestamp_ntz"],
    ["x string", "x binary"],
    ["x struct<a: int, b: int>", "x struct<b: int, a: int>"],
  ])("%s is not copied as %s", async (from, to) => {
    const raw = await rawOf(from);
    const { writer } = memoryWriter(parseSchema(to));
    expect(writer.canCopy(raw)).toBe(false);
    await expect(writer.writeRowGroup(1, [raw])).rejects.toMatchObject({ code: "SCHEMA_MISMATCH" });
  });

  test("K9: another calendar, field id or row count is not copied", async () => {
    const raw = await rawOf("x date");
    const { writer } = memoryWriter({ fields: [raw.field] });
    expect([writer.canCopy(raw), writer.canCopy({ ...raw, legacyCalendar: true })]).toEqual([true, false]);
    expect(memoryWriter({ fields: [{ ...raw.field, fieldId: 1 }] }).writer.canCopy(raw)).toBe(false);
    await expect(writer.writeRowGroup(2, [raw])).rejects.toMatchObject({ code: "SCHEMA_MISMATCH" });
  });

  test("a copy keeps its page index and bloom filter, and bounds only where their order is known", async () => {
    const raw = await rawOf("x int", [5, 6, 8], { pageRows: 2, columns: [{ column: "x", bloomFilter: true }] });
    const { writer, bytes } = memoryWriter({ fields: [raw.field] });
    await writer.writeRowGroup(3, [{ ...raw, chunks: [{ ...raw.chunks[0], columnOrder: undefined }] }]);
    await writer.writeRowGroup(3, [raw]);
    expect(columnToValues((await writer.close()).columns[0].bounds.max)).toEqual([null, 8]);
    const file = await openParquet(bytes());
    expect(await file.pageBounds(0, "x")).toBeUndefined();
    expect(columnToValues((await file.pageBounds(1, "x")).bounds.max)).toEqual([6, 8]);
    const [probes] = batchFromRows(
      [5, 6, 7, 8].map((x) => ({ x })),
      parseSchema("x int"),
    ).columns;
    expect((await file.bloomFilter(1, "x")).mayContain(probes)[0] & 15).toBe(0b1011);
  });

  test("S5: a copied chunk whose max is NaN reports no bounds", async () => {
    const raw = await rawOf("x double", [1, 2]);
    const [minValue, maxValue] = [2, Number.NaN].map((bound) => new Uint8Array(Float64Array.of(bound).buffer));
    const metadata = { ...raw.chunks[0].metadata, statistics: { minValue, maxValue } };
    const { writer } = memoryWriter({ fields: [raw.field] });
    await writer.writeRowGroup(2, [{ ...raw, chunks: [{ ...raw.chunks[0], metadata }] }]);
    const [{ bounds }] = (await writer.close()).columns;
    expect([bounds.min.nullCount, bounds.max.nullCount, bounds.nullCounts[0]]).toEqual([1, 1, Number.NaN]);
    expect(bounds.mayHoldNaN[0]).toBe(1);
  });
});
