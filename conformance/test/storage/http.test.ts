import { mkdtemp, rm, stat, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTable, openTable } from "@varve/table";
import { expect, onTestFinished, test } from "vitest";
import { serveFolder } from "../../src/servers/static-server.ts";

const idsOf = async (table, options = {}) => (await table.scan(options).toArray()).map(({ id }) => id).sort();
const commitPath = (path, version) => join(path, "_delta_log", `${String(version).padStart(20, "0")}.json`);

async function host(options) {
  const folder = await mkdtemp(join(tmpdir(), "varve-http-"));
  const server = await serveFolder(folder, options);
  onTestFinished(() => server.stop().then(() => rm(folder, { recursive: true })));
  return { path: join(folder, "t"), url: `${server.origin}/t` };
}

async function fill(path, ids, properties = {}) {
  const table = await createTable(path, { schema: "id int", fsync: false, properties });
  for (const id of ids) await table.append([{ id }]);
  return table;
}

test("a table on a web server is read, followed and travelled without a listing, and not written", async () => {
  const { path, url } = await host();
  const writer = await fill(path, [1, 2, 3, 4], { "delta.checkpointInterval": "3" });
  for (const version of [0, 1, 2, 3, 4])
    await utimes(commitPath(path, version), 0, new Date(Date.UTC(2026, 0, 1 + version)));
  const table = await openTable(url);
  expect(await idsOf(table, { timestamp: "2026-01-03T12:00:00Z" })).toEqual([1, 2]);
  await writer.append([{ id: 5 }]);
  expect(await idsOf(table)).toEqual([1, 2, 3, 4, 5]);
  expect((await table.history()).map(({ version }) => version)).toEqual([5, 4, 3, 2, 1, 0]);
  await expect(table.append([{ id: 6 }])).rejects.toMatchObject({ code: "READ_ONLY" });
  await expect(openTable(`${url}-absent`)).rejects.toMatchObject({ code: "TABLE_NOT_FOUND" });
});

test("without Last-Modified, what needs the times of files is refused", async () => {
  const { path, url } = await host({ lastModified: false });
  const start = Date.now();
  await fill(path, [1, 2], { "delta.enableChangeDataFeed": "true" });
  const table = await openTable(url);
  const refusal = { code: "UNSUPPORTED_FEATURE", feature: "commit times" };
  await expect(table.snapshot({ timestamp: new Date(1) })).rejects.toMatchObject(refusal);
  await expect(table.changes({ from: 1 }).toArray()).rejects.toMatchObject(refusal);
  expect(await idsOf(table, { version: 1 })).toEqual([1]);
  expect((await table.history()).map(({ timestamp }) => Date.parse(timestamp) >= start)).toEqual([true, true, true]);
});

test("without Last-Modified, in-commit timestamps still serve", async () => {
  const { path, url } = await host({ lastModified: false });
  const [, { timestamp }] = await (await fill(path, [1, 2], { "delta.enableInCommitTimestamps": "true" })).history();
  expect(await idsOf(await openTable(url), { timestamp })).toEqual([1]);
});

test("without Last-Modified, a table is not taken for the one that it replaced", async () => {
  const { path, url } = await host({ lastModified: false });
  await fill(path, [1]);
  const { size } = await stat(commitPath(path, 1));
  const table = await openTable(url);
  expect(await idsOf(table)).toEqual([1]);
  await rm(path, { recursive: true });
  await fill(path, [2, 3]);
  expect((await stat(commitPath(path, 1))).size).toBe(size);
  expect(await idsOf(table)).toEqual([2, 3]);
});
