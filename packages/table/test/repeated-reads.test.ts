import { describe, expect, test } from "vitest";
import { BACK_ENDS, drawing, failure, intercept, memoryTable, range } from "./helpers.ts";

/** A handle that takes the store for a remote one, and the requests that it makes. */
async function remote(made, options = {}) {
  const calls = [];
  async function* tagged(pages) {
    for await (const page of pages) yield page.map((info) => ({ ...info, tag: "same" }));
  }
  const around = (method, [key, , length], proceed) => {
    calls.push({ method, key, length });
    return method === "list" ? tagged(proceed()) : proceed();
  };
  const table = await made.open({ storage: { ...intercept(made.store, around), isLocal: false }, ...options });
  const counting = async (work) => {
    calls.length = 0;
    await work();
    return [...calls];
  };
  return { table, counting };
}

async function withFiles(count, rowsEach, definition = {}) {
  const made = await memoryTable({
    schema: "id int, text string",
    properties: { "delta.enableDeletionVectors": "true" },
    ...definition,
  });
  for (const file of range(count))
    await made.table.append(range(rowsEach, (row) => ({ id: file * rowsEach + row, text: `row ${file} ${row}` })));
  return made;
}

const methods = (calls) => calls.map(({ method }) => method);
const filesIn = (calls) => new Set(calls.flatMap(({ key }) => (key.includes("_delta_log") ? [] : key))).size;

describe("the cache", () => {
  test("a repeated lookup costs one request, and none on a snapshot", async () => {
    const made = await withFiles(12, 20_000);
    await made.table.delete({ where: "id = 5" });
    const { table, counting } = await remote(made);
    const lookUp = async (source) =>
      expect(await source.scan({ where: "id = 6" }).toArray()).toEqual([{ id: 6, text: "row 0 6" }]);
    await lookUp(table);
    expect(methods(await counting(() => lookUp(table)))).toEqual(["list"]);
    const snapshot = await table.snapshot();
    expect(await counting(() => lookUp(snapshot))).toEqual([]);
  });

  test("fifty lookups at once ask for no more bytes than one", async () => {
    const made = await withFiles(12, 20_000);
    const requests = async (count) => {
      const { table, counting } = await remote(made);
      const calls = await counting(() => Promise.all(range(count, () => table.scan({ where: "id = 6" }).toArray())));
      return methods(calls).filter((method) => method !== "list").length;
    };
    expect(await requests(50)).toBe(await requests(1));
  });

  test("keeps to its bytes, and one caller's abort does not fail another", async () => {
    const made = await withFiles(30, 100);
    const { table, counting } = await remote(made, { cacheBytes: 20_000 });
    await table.scan().toArray();
    expect(filesIn(await counting(() => table.scan({ where: "id = 0" }).toArray()))).toBe(1);
    const snapshot = await table.snapshot();
    const stop = new AbortController();
    const scans = [stop.signal, undefined].map((signal) => snapshot.scan({ where: "id = 150", signal }).toArray());
    stop.abort();
    expect(await Promise.allSettled(scans)).toMatchObject([{ status: "rejected" }, { value: [{ id: 150 }] }]);
  });
});

describe("orderBy", () => {
  test("reads only the files that its bounds cannot rule out, on every page", async () => {
    const { table, counting } = await remote(await withFiles(20, 100), { cacheBytes: 0 });
    let page = null;
    const turn = () =>
      counting(async () => {
        page = await table.scan({ orderBy: "id desc", limit: 60, after: page?.cursor }).page();
      });
    expect(filesIn(await turn())).toBe(1);
    for (const _ of range(9)) await turn();
    const calls = await turn();
    expect(page.rows.map(({ id }) => id)).toEqual(range(60, (at) => 1399 - at));
    expect(filesIn(calls)).toBeLessThanOrEqual(3);
    expect(methods(calls)).not.toContain("list");
  });

  const VALUES = {
    d: [null, Number.NaN, Number.NEGATIVE_INFINITY, -1.5, 0, 2],
    s: [null, "", "a", `${"z".repeat(40)}1`, `${"z".repeat(40)}2`, "é"],
    t: [null, "1969-12-31T23:59:59.999999Z", "2026-01-01T00:00:00.000001Z", "2026-01-01T00:00:00.000002Z"],
    p: [null, 1, 2],
    m: [null, "-1.00", "0.50", "7.00"],
    b: [null, false, true],
  };
  // Spark's order, which is that of the lists but for NaN.
  const rank = (name, value) => (Number.isNaN(value) ? 99 : VALUES[name].indexOf(value));

  test.each(BACK_ENDS)("pages give each row once, in the order of a plain sort (native %s)", async (native) => {
    const next = drawing(7);
    const schema = "id int, d double, s string, t timestamp, p int, m decimal(3,2), b boolean";
    const { table } = await memoryTable({
      native,
      schema,
      partitionBy: ["p"],
      properties: { "delta.enableDeletionVectors": "true" },
    });
    const rows = [];
    for (const file of range(5)) {
      const draw = ([name, values]) => [name, values[(file + next(2)) % values.length]];
      rows.push(
        ...range(14, (row) => ({ id: file * 14 + row, ...Object.fromEntries(Object.entries(VALUES).map(draw)) })),
      );
      await table.append(rows.slice(-14));
    }
    await table.delete({ where: "id % 9 = 0" });
    const kept = rows.filter(({ id }) => id % 9 !== 0 && id % 5 !== 1);
    const names = Object.keys(VALUES);
    for (const terms of [
      [],
      ...names.flatMap((name) =>
        [1, -1].map((sign) => [
          [name, sign],
          [names[next(6)], 1],
        ]),
      ),
    ]) {
      const orderBy = terms.map(([name, sign]) => `${name} ${sign > 0 ? "asc" : "DESC"}`);
      const keysOf = (row) => terms.map(([name, sign]) => sign * rank(name, row[name]) + 0);
      const found = [];
      let after: string | undefined;
      do {
        const page = await table.scan({ where: "id % 5 != 1", orderBy, limit: 1 + next(15), after }).page();
        found.push(...page.rows);
        after = page.cursor;
      } while (after);
      const sorted = kept.map(keysOf).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
      expect(found.map(keysOf), `${orderBy}`).toEqual(sorted);
      expect(found.toSorted((a, b) => a.id - b.id)).toEqual(kept);
    }
  });

  test("a cursor keeps its version on another handle, and serves no other query", async () => {
    const made = await withFiles(3, 4);
    const options = { columns: ["text"], orderBy: "id", limit: 5 };
    const { cursor: after } = await made.table.scan(options).page();
    await made.table.overwrite([]);
    const table = await made.open();
    expect(await table.scan({ ...options, after, limit: 2, offset: 1 }).toArray()).toEqual([
      { text: "row 1 2" },
      { text: "row 1 3" },
    ]);
    for (const slip of [{ orderBy: "text" }, { where: "id > 1" }, { version: 4 }])
      await expect(table.scan({ ...options, after, ...slip }).page()).rejects.toEqual(
        failure("INVALID_OPTION", { option: "after" }),
      );
    expect(() => table.scan({ orderBy: "id" })).toThrow(failure("INVALID_OPTION", { option: "limit" }));
  });
});
