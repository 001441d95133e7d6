import { MemoryStore } from "@varve/storage";
import { describe, expect, test } from "vitest";
import { createTable, openTable } from "../src/index.ts";
import { byId, failure, ids, intercept, manualClock, memoryTable } from "./helpers.ts";

const encode = (text) => new TextEncoder().encode(text);

/** Rewrites a commit's text, as if another engine had written it. */
async function respell({ store, commitKey }, version, edit) {
  await store.put(commitKey(version), encode(edit(new TextDecoder().decode(await store.get(commitKey(version))))));
  await store.delete([commitKey(version).replace(".json", ".crc")]);
}

const withProperties = (made, properties) =>
  respell(made, 0, (text) =>
    text.replace(/"configuration":\{[^}]*\}/, `"configuration":${JSON.stringify(properties)}`),
  );

describe("L7: a commit's objects may be laid out in any way", () => {
  const objects = (text) =>
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const LAYOUTS = {
    indented: (text) =>
      objects(text)
        .map((object) => JSON.stringify(object, null, 2))
        .join("\n"),
    "with tabs and CRLF": (text) =>
      objects(text)
        .map((object) => JSON.stringify(object, null, "\t").replaceAll("\n", "\r\n"))
        .join("\r\n\r\n"),
    "on one line": (text) => text.replaceAll("\n", " "),
    "back to back": (text) => text.replaceAll("\n", ""),
  };

  test.each(Object.keys(LAYOUTS))("%s", async (layout) => {
    const data = [{ id: 1, text: '}{"\\' }];
    const made = await memoryTable({ schema: "id int, text string", data, description: '\\"} {\n\\' });
    await respell(made, 0, LAYOUTS[layout]);
    const table = await made.open();
    expect(await table.scan().toArray()).toEqual(data);
    expect((await table.snapshot()).metadata.description).toBe('\\"} {\n\\');
    expect((await table.history())[0].operation).toBe("CREATE TABLE AS SELECT");
  });

  test("but one that ends inside an object, or has text between two, is refused", async () => {
    for (const damage of [
      (text) => text.slice(0, -2),
      (text) => text.replace("}\n{", "}\nx\n{"),
      (text) => `${text}}`,
    ]) {
      const made = await memoryTable({ schema: "id int", data: [{ id: 1 }] });
      await respell(made, 0, (text) => damage(LAYOUTS.indented(text)));
      await expect(made.open()).rejects.toEqual(failure("CORRUPT_DATA", { line: expect.any(Number) }));
    }
  });
});

describe("properties", () => {
  test("F1: the old name of the change feed's switch makes writes record changes, and lets them be read", async () => {
    const made = await memoryTable({
      data: [{ id: 1 }, { id: 2 }],
      properties: { "delta.enableChangeDataFeed": "true" },
    });
    await withProperties(made, { "delta.enableChangeDataCapture": "true" });
    const table = await made.open();
    await table.delete({ where: "id = 1" });
    expect(await made.actionsOf(1, "cdc")).toHaveLength(1);
    expect((await table.changes({ from: 1 }).toArray()).map((row) => row._change_type)).toEqual(["delete"]);
    await table.setProperties({ "delta.enableChangeDataFeed": "false" });
    await expect(table.changes({ from: 2 }).toArray()).rejects.toThrow("enableChangeDataFeed");
  });

  test("setting the old name brings the feature", async () => {
    const { table } = await memoryTable({ schema: "id int", properties: { "delta.enableChangeDataCapture": "true" } });
    expect((await table.snapshot()).protocol.minWriterVersion).toBe(4);
  });

  test("the preview name of in-commit timestamps keeps them coming", async () => {
    const made = await memoryTable({ schema: "id int", properties: { "delta.enableInCommitTimestamps": "true" } });
    await withProperties(made, { "delta.enableInCommitTimestamps-preview": "true" });
    await (await made.open()).append([{ id: 1 }]);
    expect((await made.actionsOf(1, "commitInfo"))[0].inCommitTimestamp).toBeTypeOf("number");
  });

  test.each([
    ["delta.universalFormat.enabledFormats", "hudi"],
    ["delta.enableIcebergWriterCompatV1", "true"],
    ["delta.enableAdaptiveMetadata", "TRUE"],
    ["delta.coordinatedCommits.commitCoordinator-preview", "dynamodb"],
  ])("%s = %s refuses writes until it is unset", async (property, value) => {
    const made = await memoryTable({ data: [{ id: 1 }] });
    await withProperties(made, { [property]: value });
    const [table, keys] = [await made.open(), await made.keys()];
    await expect(table.append([{ id: 2 }])).rejects.toEqual(failure("UNSUPPORTED_FEATURE", { property }));
    expect(await made.keys()).toEqual(keys);
    await table.unsetProperties([property]);
    await table.append([{ id: 2 }]);
    expect(await ids(table)).toEqual([1, 2]);
    await expect(table.setProperties({ [property]: value })).rejects.toMatchObject({ property });
  });

  test("hints for other engines are stored, and a misspelt one is not", async () => {
    const properties = {
      "delta.parquet.vorder.enabled": "true",
      "delta.tuneFileSizesForRewrites": "true",
      "delta.autoOptimize": "true",
      "delta.targetFileSize.adaptive.enabled": "true",
      "delta.sampleRetentionDuration": "interval 7 days",
      "delta.enableIcebergCompatV2": "false",
    };
    const { table } = await memoryTable({ schema: "id int", properties });
    await table.append([{ id: 1 }]);
    expect(Object.fromEntries((await table.snapshot()).properties)).toEqual(properties);
    await expect(table.setProperties({ "delta.parquet.vorder": "true" })).rejects.toEqual(failure("INVALID_PROPERTY"));
  });
});

test("a server that has every path is named as the cause, after a few requests", async () => {
  let requests = 0;
  const page = encode("<!doctype html>");
  const storage = {
    ...intercept(new MemoryStore(), (method, [key]) => {
      requests++;
      return Promise.resolve(method === "head" ? { key, size: page.length, modifiedAt: 0 } : page);
    }),
    url: "https://tables.test",
    list: undefined,
  };
  await expect(openTable("t", { storage })).rejects.toThrow(/answers every path with success/);
  expect(requests).toBeLessThan(20);
});

test.each([false, true])("a remote table made again within a second is seen (tags: %s)", async (hasTags) => {
  const clock = manualClock();
  const objects = new MemoryStore({ clock: () => clock.time - (clock.time % 1000) });
  const tagged = async (info) => info && { ...info, tag: hasTags ? String(await objects.get(info.key)) : undefined };
  let commitReads = 0;
  const around = (method, [key], proceed) => {
    if (method === "get" && key.endsWith(".json")) commitReads++;
    if (method === "head") return proceed().then(tagged);
    if (method !== "list") return proceed();
    return (async function* () {
      for await (const page of proceed()) yield Promise.all(page.map(tagged));
    })();
  };
  const options = {
    storage: { ...intercept(objects, around), isLocal: false },
    environment: { now: clock.now },
  };
  const old = await createTable("t", { ...options, data: [{ id: 1 }] });
  expect(await ids(old)).toEqual([1]);
  for await (const page of objects.list("t/")) await objects.delete(page.map(({ key }) => key));
  clock.time += 500;
  await createTable("t", { ...options, data: [{ id: 2 }] });
  expect(await ids(old)).toEqual([2]);
  for (const _ of [1, 2]) {
    await old.count();
    clock.time += 3000;
  }
  commitReads = 0;
  await old.count();
  expect(commitReads).toBe(0);
});

test("a wrong size in the log is blamed on the log, and a cut file on the file", async () => {
  for (const change of [(size) => size + 1, (size) => size - 1, () => 0]) {
    const made = await memoryTable({ data: [{ id: 1 }] });
    const [{ path, size }] = await made.actionsOf(0, "add");
    await respell(made, 0, (text) => text.replace(`"size":${size}`, `"size":${change(size)}`));
    const loggedSize = change(size);
    await expect(ids(await made.open())).rejects.toEqual(failure("CORRUPT_DATA", { path, size, loggedSize }));
  }
  const made = await memoryTable({ data: [{ id: 1 }] });
  const [{ path }] = await made.actionsOf(0, "add");
  await made.store.put(`t/${path}`, (await made.store.get(`t/${path}`)).slice(0, -9));
  await expect(ids(made.table)).rejects.toThrow("is shorter than the log says");
});

describe.each([false, true])("P4: partition values under a name in another case (checkpoint: %s)", (isCheckpointed) => {
  const rows = [
    { id: 1, Zone: "north" },
    { id: 2, Zone: "north" },
    { id: 3, Zone: "south" },
    { id: 4, Zone: null },
    { id: 5, Zone: null },
  ];
  const all = async (table) => byId(await table.scan().toArray());

  async function foreign(properties = {}) {
    const made = await memoryTable({ schema: "id int, Zone string", partitionBy: ["Zone"], data: rows, properties });
    await respell(made, 0, (text) => text.replace('{"Zone":null}', "{}").replaceAll('{"Zone":', '{"zONE":'));
    if (isCheckpointed) await (await made.open()).checkpoint();
    return made.open();
  }

  test("are read, filtered and given as changes", async () => {
    const table = await foreign({ "delta.enableChangeDataFeed": "true" });
    expect(await all(table)).toEqual(rows);
    expect(await ids(table, { where: "Zone = 'north' OR id = 9" })).toEqual([1, 2]);
    expect(byId(await table.changes({ from: 0 }).toArray())).toMatchObject(rows);
  });

  test.each(["false", "true"])("survive deletes (vectors: %s), compaction and a restore", async (vectors) => {
    const table = await foreign({ "delta.enableDeletionVectors": vectors });
    await table.delete({ where: "id IN (1, 4)" });
    await table.append([{ id: 6, Zone: "south" }]);
    await table.optimize();
    expect(await all(table)).toEqual([rows[1], rows[2], rows[4], { id: 6, Zone: "south" }]);
    expect(await (await table.snapshot()).files().toArray()).toHaveLength(3);
    await table.restore({ version: 0 });
    expect(await all(table)).toEqual(rows);
  });

  test("decide which partitions an overwrite replaces", async () => {
    const table = await foreign();
    await table.overwrite([{ id: 7, Zone: null }], { partitions: "dynamic" });
    await table.overwrite([{ id: 8, Zone: "south" }], { partitions: "dynamic" });
    expect(await ids(table)).toEqual([1, 2, 7, 8]);
  });
});
