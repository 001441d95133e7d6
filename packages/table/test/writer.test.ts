import { describe, expect, test, vi } from "vitest";
import { formatSchema } from "../src/index.ts";
import { byId, drawing, failure, ids, intercept, manualClock, memoryTable, range } from "./helpers.ts";

/** Its sleeps end only when the test says so. */
function heldClock() {
  const waiting = new Set();
  const sleep = (milliseconds, signal) =>
    milliseconds < 1000
      ? Promise.resolve()
      : new Promise((resolve, reject) => {
          waiting.add(resolve);
          signal?.addEventListener("abort", () => reject(signal.reason));
        });
  return { ...manualClock(), sleep, ring: () => waiting.forEach((resolve) => void resolve()) };
}
const make = (definition) => memoryTable({ schema: "id int not null, v string", ...definition }, heldClock());
const version = async (table) => (await table.snapshot()).version;

describe("committing", () => {
  test("by age, with each row as it was when written", async () => {
    const { table, clock } = await make();
    const commits = [];
    const writer = table.writer({ onCommit: (commit) => commits.push(commit) });
    const row = { id: 0 };
    await Promise.all(range(3, (id) => writer.write(Object.assign(row, { id }))));
    expect(await version(table)).toBe(0);
    clock.ring();
    await vi.waitFor(() => expect(commits).toMatchObject([{ version: 1, events: { written: 3 } }]));
    await writer.close();
    expect([await ids(table), await version(table)]).toEqual([[0, 1, 2], 1]);
    await expect(writer.write(row)).rejects.toEqual(failure("WRITER_CLOSED"));
  });

  test("by size, and a write waits while the store does", async () => {
    const made = await make();
    let release = null;
    const gate = new Promise((resolve) => {
      release = resolve;
    });
    const storage = intercept(made.store, (method, _, proceed) =>
      method === "putIfAbsent" ? gate.then(proceed) : proceed(),
    );
    const writer = (await made.open({ storage })).writer({ maxBytes: 10_000 });
    let taken = 0;
    const feeding = (async () => {
      for (; taken < 500; taken++) await writer.write({ id: taken, v: "x".repeat(100) });
    })();
    for (const _ of range(200)) await new Promise(setImmediate);
    expect(taken).toBeGreaterThan(100);
    expect(taken).toBeLessThan(200);
    release();
    await feeding.then(() => writer.close());
    expect(await ids(made.table)).toEqual(range(500));
  });

  test("flushes that overlap share commits", async () => {
    const { table } = await make();
    const writer = table.writer();
    await Promise.all(range(40, (id) => writer.write({ id }).then(() => writer.flush())));
    expect(await table.count()).toBe(40);
    expect(await version(table)).toBeLessThan(3);
  });

  test("as a WritableStream", async () => {
    const { table } = await make();
    const writer = table.writer({ appId: "a", positionOf: ({ id }) => ({ offset: id }) });
    await ReadableStream.from(range(5000, (id) => ({ id }))).pipeTo(writer.writable);
    expect([await table.count(), await writer.offset()]).toEqual([5000, 4999n]);
  });

  test("keeps the files few, in each partition", async () => {
    const { table } = await make({ partitionBy: ["v"] });
    const writer = table.writer();
    for (const id of range(60))
      await writer
        .write([
          { id, v: "a" },
          { id, v: "b" },
        ])
        .then(() => writer.flush());
    expect(await table.count()).toBe(120);
    expect((await table.describe()).numFiles).toBeLessThanOrEqual(32);
  });

  test("a failed commit ends it, and no later event lands", async () => {
    const made = await make();
    const storage = intercept(made.store, (method, _, proceed) => {
      if (method === "upload") throw Object.assign(new Error("full"), { code: "STORAGE_FAILED" });
      return proceed();
    });
    const writer = (await made.open({ storage })).writer();
    await writer.write({ id: 1 });
    made.clock.ring();
    await expect(writer.closed).rejects.toThrow("full");
    for (const call of [writer.write({ id: 2 }), writer.flush(), writer.close()])
      await expect(call).rejects.toThrow("full");
    expect(await version(made.table)).toBe(0);
  });

  test("an abort drops what is not committed", async () => {
    const { table } = await make();
    const stop = new AbortController();
    const writer = table.writer({ signal: stop.signal });
    await writer.write({ id: 1 });
    stop.abort(new Error("enough"));
    await expect(writer.close()).rejects.toThrow("enough");
    expect(await version(table)).toBe(0);
  });

  test("fills defaults, generated and identity columns, beside a rival that does too", async () => {
    const columns = {
      n: { identity: { allowExplicitInsert: true } },
      v: { default: "'none'" },
      twice: { generatedAs: "id * 2" },
    };
    const made = await make({ schema: "id int, v string, n long not null, twice int", columns });
    const writers = [made.table.writer(), (await made.open()).writer()];
    for (const id of range(4)) await writers[id % 2].write({ id, ...(id === 2 && { v: null, n: 100 }) });
    await Promise.all(writers.map((writer) => writer.close()));
    const rows = byId(await made.table.scan().toArray());
    expect(rows.map(({ v, twice }) => [v, twice])).toEqual([
      ["none", 0],
      ["none", 2],
      [null, 4],
      ["none", 6],
    ]);
    expect(rows.map(({ n }) => Number(n)).sort((a, b) => a - b)).toEqual([1, 2, 3, 100]);
  });
});

describe("offsets", () => {
  test("a consumer that starts again from anywhere writes each event once", async () => {
    const { table, open } = await make();
    const at = (id) => ({ offset: String(id >> 1), partition: id % 2 });
    const first = table.writer({ appId: "c" });
    for (const id of range(7)) await first.write({ id }, at(id));
    await first.flush();
    await first.write({ id: 7 }, at(7));
    const commits = [];
    const second = (await open()).writer({ appId: "c", onCommit: (commit) => commits.push(commit) });
    expect([await second.offset(0), await second.offset(1), await second.offset(2)]).toEqual([3n, 2n, undefined]);
    for (const id of [...range(12), 11]) await second.write({ id }, at(id));
    await second.close();
    expect(commits[0].events).toEqual({ written: 5, bad: 0, repeated: 8 });
    // The first is still alive, and must not add what the second has.
    await expect(first.close()).rejects.toEqual(failure("COMMIT_CONFLICT", { kind: "concurrentTransaction" }));
    expect(await ids(table)).toEqual(range(12));
  });

  test("slips are refused, rather than taken for repeats", async () => {
    const { table } = await make();
    await expect(table.writer().write({ id: 1 }, { offset: 1 })).rejects.toEqual(
      failure("INVALID_OPTION", { option: "appId" }),
    );
    const writer = table.writer({ appId: "c" });
    await writer.write({ id: 1 }, { offset: 10 }).then(() => writer.flush());
    for (const position of [
      { offset: 5 },
      { offset: undefined },
      { offset: 11.5 },
      { offest: 11 },
      { offset: 11, part: 1 },
    ])
      await expect(writer.write({ id: 2 }, position)).rejects.toEqual(failure("INVALID_OPTION"));
    await writer.close();
    expect(await ids(table)).toEqual([1]);
  });
});

describe("bad rows", () => {
  const definition = {
    schema: "id int not null, v varchar(3), s struct<at: timestamp>",
    constraints: { sane: "id % 500 != 7" },
  };
  const spoil = [{ id: "x" }, { id: null }, { v: "long" }, { s: { at: "never" } }, { other: 1 }];

  test("each goes to the handler with its reason, and costs no commit", async () => {
    const { table } = await make(definition);
    const bad = new Map();
    const onBadRow = async (row, reason, { offset }) => bad.set(offset, [row, reason.code]);
    const writer = table.writer({ appId: "c", onBadRow });
    const rows = range(5000, (id) => ({ id, ...(id % 100 === 99 && spoil[((id / 100) % 5) | 0]) }));
    for (const [offset, row] of rows.entries()) await writer.write(row, { offset });
    await writer.close();
    const isBad = (id) => id % 100 === 99 || id % 500 === 7;
    expect(await ids(table)).toEqual(range(5000).filter((id) => !isBad(id)));
    expect([...bad.keys()].sort((a, b) => a - b)).toEqual(range(5000).filter(isBad));
    const codes = [
      "CONSTRAINT_VIOLATION",
      "INVALID_VALUE",
      "NOT_NULL_VIOLATION",
      "CONSTRAINT_VIOLATION",
      "INVALID_VALUE",
      "UNKNOWN_COLUMN",
    ];
    expect([7, 99, 199, 299, 399, 499].map((id) => bad.get(id))).toEqual(
      [7, 99, 199, 299, 399, 499].map((id, at) => [rows[id], codes[at]]),
    );
    expect([await version(table), await writer.offset()]).toEqual([1, 4999n]);
  });

  test("with no handler, a wrong value fails its write alone, and a broken rule ends the writer", async () => {
    const { table } = await make(definition);
    const writer = table.writer();
    await expect(writer.write([{ id: 1 }, { id: "x" }])).rejects.toEqual(failure("INVALID_VALUE", { column: "id" }));
    await writer.write({ id: 2 }).then(() => writer.flush());
    await writer.write({ id: 7 });
    await expect(writer.close()).rejects.toEqual(failure("CONSTRAINT_VIOLATION"));
    expect(await ids(table)).toEqual([2]);
  });

  test("a handler that fails keeps the offset from passing its row", async () => {
    const { table } = await make();
    const writer = table.writer({ appId: "c", onBadRow: () => Promise.reject(new Error("no dead letters")) });
    await writer.write({ id: "x" }, { offset: 0 });
    await expect(writer.close()).rejects.toThrow("no dead letters");
    expect(await version(table)).toBe(0);
  });

  test("rows are judged by the table as it is when they are committed", async () => {
    const { table } = await make();
    const bad = [];
    const [handled, plain] = [
      table.writer({ appId: "c", onBadRow: (row, _, { offset }) => bad.push([row.id, offset]) }),
      table.writer(),
    ];
    await Promise.all([handled.flush(), plain.flush()]);
    await table.addColumns("z int");
    await table.addConstraint("small", "id < 5");
    for (const [offset, row] of [{ id: 1, z: 1 }, { id: 2 }, { id: 9 }, { id: 3, y: 1 }].entries())
      await handled.write(row, { offset });
    await Promise.all([plain.write({ id: 4, z: 4 }), handled.close(), plain.close()]);
    expect(byId(await table.scan({ columns: ["id", "z"] }).toArray())).toEqual([
      { id: 1, z: 1 },
      { id: 2, z: null },
      { id: 4, z: 4 },
    ]);
    expect(bad).toEqual([
      [9, 2],
      [3, 3],
    ]);
  });

  test("a variant keeps its types when its row is judged again", async () => {
    const { table } = await make({ schema: "id int, v variant" });
    const writer = table.writer();
    await writer.write({ id: 1, v: new Date(0) });
    await table.addColumns("z int").then(() => writer.close());
    expect(await table.count({ where: "schema_of_variant(v) = 'TIMESTAMP'" })).toBe(1);
  });

  test("a handler may write, and is told that it cannot flush", async () => {
    const { table } = await make();
    const refusals = [];
    const onBadRow = () =>
      Promise.all([writer.write({ id: -1 }), writer.flush().catch(({ code }) => refusals.push(code))]);
    const writer = table.writer({ maxBytes: 1, onBadRow });
    await writer
      .write({ id: "x" })
      .then(() => writer.flush())
      .then(() => writer.close());
    expect([await ids(table), refusals]).toEqual([[-1], ["INVALID_OPTION"]]);
  });

  test("drift adds columns, a bad row adds none, and a rival's column is taken up", async () => {
    const { table } = await make();
    const bad = [];
    const writer = table.writer({ mergeSchema: true, typeHints: "n long", onBadRow: (row) => bad.push(row) });
    for (const row of [
      { id: 1, e: [null] },
      { id: "x", lost: 1 },
      { id: 2, n: 5 },
      { id: 3, n: "five" },
    ])
      await writer.write(row);
    await table.addColumns("day date");
    await writer.flush();
    await writer.write({ id: 4, day: "2026-01-02" }).then(() => writer.close());
    expect(formatSchema((await table.snapshot()).schema)).toBe("id int not null, v string, day date, n long");
    expect([await ids(table), bad.map(({ id }) => id)]).toEqual([
      [1, 2, 4],
      ["x", 3],
    ]);
  });
});

describe("with a key", () => {
  test.each(["false", "true"])("the latest event wins, as in a Map (vectors: %s)", async (vectors) => {
    const properties = { "delta.enableDeletionVectors": vectors, "delta.columnMapping.mode": "name" };
    const { table } = await make({ schema: "`the.id` long not null, part string, v int not null", properties });
    const writer = table.writer({ key: ["the.id", "part"], maxBytes: 500_000 });
    const model = new Map();
    const next = drawing(1);
    for (const v of range(9000)) {
      const [id, part] = [next(300), "ab"[next(2)]];
      const key = { "the.id": [id, BigInt(id), String(id)][next(3)], part };
      const isDelete = next(4) === 0;
      if (isDelete) model.delete(`${id} ${part}`);
      else model.set(`${id} ${part}`, v);
      await (isDelete ? writer.delete(key) : writer.write({ ...key, v }));
    }
    await writer.close();
    const found = (await table.scan().toArray()).map((row) => [`${row["the.id"]} ${row.part}`, row.v]);
    expect(found.sort()).toEqual([...model].sort());
  });

  test("a null key is a bad row", async () => {
    const { table } = await make();
    const bad = [];
    const writer = table.writer({ key: "v", onBadRow: (_, { code }) => bad.push(code) });
    await writer
      .write({ id: 1 })
      .then(() => writer.delete({ id: 1 }))
      .then(() => writer.close());
    expect([bad, await table.count()]).toEqual([["NOT_NULL_VIOLATION", "NOT_NULL_VIOLATION"], 0]);
  });

  test("Debezium's events need no code", async () => {
    const { table } = await make({
      schema: "id long not null, price decimal(9,2), day date, at timestamp, name string not null",
    });
    const fields = [
      { field: "id", type: "int64" },
      { field: "price", type: "bytes", name: "org.apache.kafka.connect.data.Decimal", parameters: { scale: "2" } },
      { field: "day", type: "int32", name: "io.debezium.time.Date" },
      { field: "at", type: "int64", name: "io.debezium.time.MicroTimestamp" },
    ];
    const schema = { fields: ["before", "after"].map((field) => ({ field, fields })) };
    const event = (op, before, after) => ({ schema, payload: { op, before, after, source: {} } });
    const bad = [];
    const writer = table.writer({ key: "id", format: "debezium", onBadRow: (_, { message }) => bad.push(message) });
    const events = [
      // -1234 in two's complement is FB 2E.
      event("r", null, { id: 1, price: "+y4=", day: 20454, at: 1529507596945104, name: "a" }),
      Buffer.from('{"op":"c","before":null,"after":{"id":9007199254740993,"price":"1.50","name":"big"}}'),
      event("c", null, { id: 2, name: "b" }),
      event("d", { id: 2, name: null, at: 0 }, null),
      null,
      event("c", null, { id: 3, name: "c" }),
      event("u", { id: 3, name: "c" }, { id: 4, name: "moved" }),
      { op: "u", before: null, after: { id: 1, at: 1529507596945, name: "no unit" } },
      event("u", null, { id: 1, name: "__debezium_unavailable_value" }),
    ];
    for (const each of events) await writer.write(each);
    await writer.close();
    const empty = { price: null, day: null, at: null };
    expect(byId(await table.scan().toArray())).toEqual([
      { id: 1n, price: "-12.34", day: "2026-01-01", at: "2018-06-20T15:13:16.945104Z", name: "a" },
      { id: 4n, ...empty, name: "moved" },
      { id: 9007199254740993n, ...empty, price: "1.50", name: "big" },
    ]);
    expect(bad).toEqual([expect.stringContaining("unit"), expect.stringContaining("REPLICA IDENTITY")]);
  });
});

test("an event with two spellings of one column is a bad row, and the others are written", async () => {
  const { table } = await memoryTable({ schema: "id int, ab int" });
  const bad = [];
  const writer = table.writer({ onBadRow: (row) => bad.push(row) });
  for (const event of [
    { id: 1, AB: 1 },
    { id: 2, AB: 1, Ab: 2 },
    { id: 3, Ab: 3 },
  ])
    await writer.write(event);
  await writer.close();
  expect([bad, await ids(table)]).toEqual([[{ id: 2, AB: 1, Ab: 2 }], [1, 3]]);
});
