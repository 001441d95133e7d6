import { randomUUID } from "node:crypto";
import { openStore } from "@varve/storage";
import { createTable, openTable } from "@varve/table";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { imitateS3 } from "../../../packages/storage/test/s3-imitation.ts";
import { azureSas, type ObjectServer, startServer } from "../../src/servers/index.ts";

const EVERYTHING = { retention: 0, allowShortRetention: true };
const LATER = { now: () => Date.now() + 60_000 };
const DEFINITION = { schema: "id int", data: [{ id: 1 }, { id: 2 }] };
const idsOf = async (table) => (await table.scan().toArray()).map(({ id }) => id).sort((a, b) => a - b);

async function pathsOf(table) {
  const paths = [];
  for await (const { path, deletionVector } of (await table.snapshot()).files())
    paths.push(path, ...(deletionVector ? [deletionVector.pathOrInlineDv] : []));
  return paths;
}

describe("on Azure", () => {
  let server: ObjectServer;
  beforeAll(async () => {
    server = await startServer("azurite");
  });
  afterAll(() => server?.stop());
  const fresh = () => server.location(randomUUID());

  test.each([1, 3])("VACUUM deletes %i blobs that have snapshots", async (count) => {
    const [location, storage] = [fresh(), server.settings()];
    const table = await createTable(location, { ...DEFINITION, storage });
    for (let more = 1; more < count; more++) await table.append([{ id: 3 }]);
    const { store, key } = await openStore(location, storage);
    const paths = await pathsOf(table);
    for (const path of paths) {
      const url = `${storage.endpoint}/lake/${key}/${path}?comp=snapshot&${azureSas(storage.credentials.accountKey)}`;
      expect((await fetch(url, { method: "PUT" })).status).toBe(201);
    }
    await table.delete({ where: "true" });
    await (await openTable(location, { storage, environment: LATER })).vacuum(EVERYTHING);
    for (const path of paths) expect(await store.head(`${key}/${path}`)).toBeUndefined();
  });

  test("VACUUM keeps a live file whose folder has lost the dot at its end", async () => {
    // Azure drops such dots, and Azurite does not. A bearer of a SAS does not sign the path.
    const trimming = (url, init) => fetch(url.replace(/\.+\//g, "/"), init);
    const { credentials, ...settings } = server.settings();
    const storage = { ...settings, credentials: { sas: azureSas(credentials.accountKey) }, fetch: trimming };
    const location = fresh();
    await createTable(location, {
      schema: "id int, co string",
      partitionBy: ["co"],
      data: [{ id: 1, co: "Acme Inc." }],
      storage,
    });
    const table = await openTable(location, { storage, environment: LATER });
    await table.vacuum(EVERYTHING);
    expect(await idsOf(await table.clone(fresh()))).toEqual([1]);
  });

  test("a clone names files and vectors as Spark must have them, and opens by either spelling", async () => {
    const storage = server.settings();
    const properties = { "delta.enableDeletionVectors": "true" };
    const source = await createTable(fresh(), { ...DEFINITION, properties, storage });
    await source.delete({ where: "id = 1" });
    const name = randomUUID();
    const paths = await pathsOf(await source.clone(server.location(name)));
    const root = "abfss://lake@varvetest.dfs.core.windows.net/";
    expect(paths.map((path) => path.slice(0, root.length))).toEqual([root, root]);
    for (const location of [server.location(name), root + name])
      expect(await idsOf(await openTable(location, { storage }))).toEqual([2]);
  });

  test.each(["az://lake", "az://lake@varvetest", "az://lake@varvetest.blob.core.windows.net"])(
    "a log that names files under %s opens, and its clone is for Spark",
    async (root) => {
      const [location, storage] = [fresh(), server.settings()];
      await (await createTable(fresh(), { ...DEFINITION, storage })).clone(location);
      const { store, key } = await openStore(location, storage);
      const commit = `${key}/_delta_log/${"0".repeat(20)}`;
      const text = new TextDecoder().decode(await store.get(`${commit}.json`));
      await store.put(`${commit}.json`, Buffer.from(text.replace("abfss://lake@varvetest.dfs.core.windows.net", root)));
      await store.delete([`${commit}.crc`]);
      const table = await openTable(location, { storage });
      expect([await idsOf(table), await pathsOf(table)]).toEqual([[1, 2], [expect.stringContaining(`${root}/`)]]);
      expect(await pathsOf(await table.clone(fresh()))).toEqual([expect.stringMatching(/^abfss:/)]);
    },
  );

  test("a container of the same name in another account is another store", async () => {
    const { credentials, ...settings } = server.settings();
    const sas = azureSas(credentials.accountKey);
    // The second account's container is a second container of the server's one account.
    await fetch(`${settings.endpoint}/other?restype=container&${sas}`, { method: "PUT" });
    const elsewhere = (url, init) => fetch(url.replace("/lake", "/other"), init);
    const storage = { ...settings, account: "second", credentials: { sas }, fetch: elsewhere };
    const source = await createTable(fresh(), { ...DEFINITION, storage: server.settings() });
    const location = fresh();
    expect(await idsOf(await source.clone(location, { storage }))).toEqual([1, 2]);
    await expect(idsOf(await openTable(location, { storage }))).rejects.toMatchObject({ code: "PATH_OUTSIDE_TABLE" });
    const resolveStore = async (url) => (await openStore(url, server.settings())).store;
    expect(await idsOf(await openTable(location, { storage, resolveStore }))).toEqual([1, 2]);
  });
});

describe("on S3", () => {
  test("MinIO checks the checksums of objects and of parts, once it seems to demand them", async ({
    onTestFinished,
  }) => {
    const server = await startServer("minio");
    onTestFinished(() => server.stop());
    const demanding = (url, init) =>
      init.method === "PUT" && !init.headers["x-amz-checksum-sha256"]
        ? new Response("<Code>MissingContentMD5</Code>", { status: 400 })
        : fetch(url, init);
    for (const size of [9 << 20, 10]) {
      const { store, key } = await openStore(server.location("k"), { ...server.settings(), fetch: demanding });
      const bytes = Buffer.alloc(size, "varve");
      await store.put(key, bytes);
      expect(bytes.equals(await store.get(key))).toBe(true);
    }
  });

  test("a table lives in a directory bucket, which lists in no order", async () => {
    const { settings: storage } = imitateS3({ isDirectory: true });
    const location = "s3://lake--use1-az4--x-s3/t";
    const table = await createTable(location, {
      schema: "id int",
      properties: { "delta.checkpointInterval": "5" },
      storage,
    });
    const all = Array.from({ length: 13 }, (_, id) => id);
    for (const id of all) await table.append([{ id }]);
    await table.optimize();
    const again = await openTable(location, { storage, environment: LATER });
    expect(await idsOf(await again.snapshot({ version: 3 }))).toEqual([0, 1, 2]);
    expect((await again.vacuum(EVERYTHING)).files).toHaveLength(13);
    expect(await idsOf(again)).toEqual(all);
  });

  test("a clone keeps s3a, and is refused where its log could not tell two buckets apart", async () => {
    const source = await createTable("s3a://lake/t", { ...DEFINITION, storage: imitateS3().settings });
    expect(await pathsOf(await source.clone("s3://lake/copy"))).toEqual([expect.stringMatching(/^s3a:\/\/lake\/t\//)]);
    const other = imitateS3();
    await expect(source.clone("s3://lake/copy", { storage: other.settings })).rejects.toMatchObject({
      code: "INVALID_LOCATION",
    });
    expect(other.seen.filter(({ method }) => method === "PUT")).toEqual([]);
  });
});
