import { batchFromRows, parseSchema, sliceBatch } from "@varve/columnar";
import { kernelsFor } from "@varve/native";
import { MemoryStore } from "@varve/storage";
import { describe, expect, test } from "vitest";
import { createTable, sql } from "../src/index.ts";
import { fingerprint } from "../src/write/borrow.ts";
import { BACK_ENDS, byId, failure, ids, memoryTable, range } from "./helpers.ts";

const SCHEMA = "id int, name string, tags array<int>, bytes binary";
const rowOf = (id) => ({ id, name: `n${id}`, tags: [id, id], bytes: Uint8Array.of(id) });
const rowsOf = async (table) => byId(await table.scan().toArray());
const UPSERT = { on: "target.id = source.id", whenNotMatched: [{ insert: "*" }] };

/** Each starts a write at once, and resolves to the table. */
const WRITES = {
  append: ({ table }, data) => table.append(data).then(() => table),
  overwrite: ({ table }, data) => table.overwrite(data).then(() => table),
  "overwrite with the schema": ({ table }, data) =>
    table.overwrite(data, { overwriteSchema: true, schema: SCHEMA }).then(() => table),
  merge: ({ table }, data) => table.merge(data, UPSERT).then(() => table),
  createTable: (_, data) => createTable("u", { storage: new MemoryStore(), schema: SCHEMA, data }),
  transaction: async ({ table, transaction }, data) => {
    await transaction.write(data);
    await transaction.commit({ operation: "WRITE" });
    return table;
  },
};

async function place() {
  const { table } = await memoryTable({ schema: SCHEMA });
  return { table, transaction: await table.transaction() };
}

function refill(row, id) {
  row.id = row.tags[0] = row.tags[1] = row.bytes[0] = id;
  row.name = `n${id}`;
  return row;
}

function buffersOf({ validity, values, offsets, data, child }) {
  return [validity, values, offsets, data, ...(child ? buffersOf(child) : [])].filter(Boolean);
}

function refillBatch(batch, id) {
  const from = batchFromRows([rowOf(id)], batch.schema).columns.flatMap(buffersOf);
  for (const [index, buffer] of batch.columns.flatMap(buffersOf).entries()) buffer.set(from[index]);
  return batch;
}

class Reading {
  id = 0;
  name = "";
  tags = [0, 0];
  bytes = Buffer.alloc(1);
}

describe.each(Object.keys(WRITES))("%s", (name) => {
  const write = WRITES[name];
  const expected = [1, 2, 3].map(rowOf);

  test.each([
    ["an array", (rows) => [rows, () => rows.splice(0)]],
    ["an array of pages", (rows) => [[rows], () => rows.splice(0)]],
    ["a Set", (rows, set = new Set(rows)) => [set, () => set.clear()]],
    ["a Map's values", (rows, map = new Map(rows.entries())) => [map.values(), () => map.clear()]],
    ["the rows of an array", (rows) => [rows, () => rows.map((row) => refill(row, 9))]],
  ])("stores %s as it was at the call", async (_, make) => {
    const [data, change] = make([1, 2, 3].map(rowOf));
    const written = write(await place(), data);
    change();
    expect(await rowsOf(await written)).toEqual(expected);
  });

  test("stores batches as they were at the call", async () => {
    const batches = [1, 2, 3].map((id) => batchFromRows([rowOf(id)], parseSchema(SCHEMA)));
    const written = write(await place(), batches);
    for (const batch of batches.splice(0)) refillBatch(batch, 9).columns.length = 0;
    expect(await rowsOf(await written)).toEqual(expected);
  });

  test.each([
    ["a row with no prototype", () => Object.assign(Object.create(null), rowOf(0)), refill],
    ["an instance of a class", () => new Reading(), refill],
    ["a batch", () => batchFromRows([rowOf(0)], parseSchema(SCHEMA)), refillBatch],
  ])("lets a generator refill %s", async (_, make, fill) => {
    function* items() {
      const item = make();
      for (const id of [1, 2, 3]) yield fill(item, id);
    }
    async function* later() {
      yield* items();
    }
    for (const data of [items(), later()]) expect(await rowsOf(await write(await place(), data))).toEqual(expected);
  });
});

test("slices of a batch are copied from their own part of its buffers", async () => {
  const rows = range(40, (id) => (id % 7 === 3 ? { id, name: null, tags: null, bytes: null } : rowOf(id)));
  const { table: first } = await memoryTable({ schema: SCHEMA, data: rows.map((row) => ({ ...row, name: "same" })) });
  const dictionaries = [];
  for await (const batch of first.scan()) dictionaries.push(batch);
  const plain = batchFromRows(rows, parseSchema(SCHEMA));
  const { table } = await memoryTable({ schema: SCHEMA });
  await table.append([sliceBatch(plain, 0, 9), sliceBatch(plain, 9, 20), sliceBatch(dictionaries[0], 20, 40)]);
  expect(await rowsOf(table)).toEqual(rows.map((row) => (row.id < 20 ? row : { ...row, name: "same" })));
});

test("a value that a row inherits is refused, unless the row has its own", async () => {
  const { table } = await memoryTable({ schema: "id int, name string" });
  const withDefaults = (own) => Object.assign(Object.create({ name: "default" }), own);
  await expect(table.append([withDefaults({ id: 1 })])).rejects.toEqual(failure("INVALID_VALUE", { row: 0 }));
  await table.append([withDefaults({ id: 1, name: "own" })]);
  expect(await rowsOf(table)).toEqual([{ id: 1, name: "own" }]);
});

describe("options", () => {
  test("a txn that is reused counts as it was at each call", async () => {
    class Progress {
      appId = "feed";
      version = 1;
    }
    for (const txn of [{ appId: "feed", version: 1 }, new Progress()]) {
      const { table } = await memoryTable({ schema: "id int" });
      const first = table.append([{ id: 1 }], { txn });
      txn.version = 2;
      await first;
      await table.append([{ id: 2 }], { txn });
      expect(await ids(table)).toEqual([1, 2]);
    }
  });

  test("conditions, values, clauses, names and properties count as they were at the call", async () => {
    const { table } = await memoryTable({ schema: "id int, n int", data: range(4, (id) => ({ id, n: 0 })) });
    const run = async (call, given, change) => {
      const done = call(given);
      change(given);
      await done;
    };
    await run(
      (options) => table.update(options),
      { set: { n: 5 }, where: sql`id = ${1}` },
      (options) => Object.assign(options.set, { n: 6 }),
    );
    await run(
      (options) => table.delete(options),
      { where: { kind: "call", name: "=", args: [sql`id`, { kind: "literal", value: 2 }] } },
      ({ where }) => Object.assign(where.args[1], { value: 3 }),
    );
    await run(
      (options) => table.merge([{ id: 0 }], options),
      { on: "target.id = source.id", whenMatched: [{ update: { n: 7 } }] },
      ({ whenMatched }) => Object.assign(whenMatched[0].update, { n: 8 }),
    );
    await run(
      (properties) => table.setProperties(properties),
      { owner: "first" },
      (properties) => Object.assign(properties, { owner: "second" }),
    );
    const columns = ["n"];
    const scan = table.scan({ columns, where: "id = 1" });
    columns[0] = "id";
    expect(await scan.toArray()).toEqual([{ n: 5 }]);
    expect(await rowsOf(table)).toEqual([
      { id: 0, n: 7 },
      { id: 1, n: 5 },
      { id: 3, n: 0 },
    ]);
    expect((await table.snapshot()).properties.get("owner")).toBe("first");
  });

  test("a definition counts as it was at the call", async () => {
    const definition = { storage: new MemoryStore(), schema: "id int, day int", partitionBy: ["day"] };
    const created = createTable("t", definition);
    definition.partitionBy.length = 0;
    definition.schema = "other string";
    expect((await (await created).snapshot()).partitionBy).toEqual(["day"]);
  });

  test("a transaction stages an action as it was at the call", async () => {
    const { table } = await memoryTable({ schema: "id int" });
    await table.addFeature("domainMetadata");
    const transaction = await table.transaction();
    const domainMetadata = { domain: "", configuration: "{}", removed: false };
    for (const domain of ["a", "b"]) transaction.stage({ domainMetadata: Object.assign(domainMetadata, { domain }) });
    await transaction.commit({ operation: "WRITE" });
    expect([...(await (await table.snapshot()).domains()).keys()].sort()).toEqual(["a", "b"]);
  });
});

describe.each(BACK_ENDS)("batches too large to copy, with native %s", (native) => {
  const schema = parseSchema("id long");
  const rowCount = 9 << 20;
  const large = () => {
    const column = { layout: "fixed", type: schema.fields[0].type, length: rowCount, nullCount: 0, validity: null };
    return { schema, rowCount, columns: [{ ...column, values: new BigInt64Array(rowCount) }] };
  };

  test("are written where they lie, and refused if one value changes meanwhile", async () => {
    const { table, keys } = await memoryTable({ schema, native });
    const before = await keys();
    const batch = large();
    const written = table.append(batch);
    batch.columns[0].values[rowCount - 5] = 1n << 40n;
    await expect(written).rejects.toEqual(failure("INPUT_CHANGED"));
    expect(await keys()).toEqual(before);
    await table.append(batch);
    expect(await ids(table, { where: "id <> 0" })).toEqual([1n << 40n]);
  });

  test("a fingerprint changes with each bit", () => {
    const measure = (bytes) => (kernelsFor(native).fingerprint ?? fingerprint)([bytes]);
    const bytes = new Uint8Array(44).subarray(3);
    const prints = new Set([measure(bytes)]);
    for (let bit = 0; bit < bytes.length * 8; bit++) {
      bytes[bit >> 3] = 1 << (bit & 7);
      prints.add(measure(bytes));
      bytes.fill(0);
    }
    expect(prints.size).toBe(bytes.length * 8 + 1);
  });
});
