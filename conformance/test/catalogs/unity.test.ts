import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openSession } from "@varve/sql";
import {
  createTable,
  dropTable,
  listTables,
  openTable,
  readSplit,
  registerTable,
  verifyTable,
  writeFiles,
} from "@varve/table";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { repositoryRoot } from "../../src/cache.ts";
import { deltaRs } from "../../src/delta-rs.ts";
import { run } from "../../src/run.ts";
import { scripted, startKernel, startProxy, startServer, startUnity } from "../../src/servers/index.ts";
import { icebergRows } from "./iceberg.ts";

const folder = await mkdtemp(join(tmpdir(), "varve-unity-"));
const [unity, minio] = await Promise.all([startUnity(), startServer("minio")]);
const kernel = await startKernel(unity.origin);
const catalog = { url: unity.origin, env: {} };

beforeAll(async () => {
  const { accessKeyId, secretAccessKey } = minio.settings().credentials;
  const key = {
    access_key_id: accessKeyId,
    secret_access_key: secretAccessKey,
    role_arn: "arn:aws:iam::123456789012:role/any",
  };
  await unity.call("credentials", {
    name: "minio",
    purpose: "STORAGE",
    s3_compatible_access_key: { ...key, sts_endpoint: minio.origin },
  });
  const place = {
    url: minio.location("uc"),
    credential_name: "minio",
    endpoint: minio.origin,
    path_style_access: true,
  };
  await unity.call("external-locations", { name: "lake", ...place });
  for (const [name, root] of [
    ["disk", `file://${folder}/managed`],
    ["cloud", minio.location("uc/managed")],
  ]) {
    await unity.call("catalogs", { name, storage_root: root });
    await unity.call("schemas", { name: "s", catalog_name: name });
  }
});

afterAll(async () => {
  await Promise.all([kernel.stop(), unity.stop(), minio.stop()]);
  await rm(folder, { recursive: true, force: true });
});

const idsOf = (rows) => rows.map(({ id }) => Number(id)).sort((a, b) => a - b);
const ids = async (table) => idsOf(await table.scan().toArray());
const range = (count: number) => Array.from({ length: count }, (_, id) => id);
const paths = async (table) => (await (await table.snapshot()).files().toArray()).map(({ path }) => path).sort();
const entryOf = (name: string) =>
  unity.call(`delta/v1/catalogs/${name.replace(".", "/schemas/").replace(".", "/tables/")}`);

function byDeltaRs(name: string, work: string, more = {}) {
  const open = `
options = {"unity_workspace_url": input["url"], "unity_access_token": "unused", "unity_allow_http_url": "true", **input["more"]}
table = deltalake.DeltaTable("uc://" + input["name"], storage_options=options)\n`;
  return deltaRs.python(open + work, { url: unity.origin, name, more });
}
const deltaRsIds = async (name: string, more = {}) =>
  idsOf(await byDeltaRs(name, 'result = exact_rows(query(table, "SELECT id FROM t"))', more));
const deltaRsAppend = (name: string, id: number) =>
  byDeltaRs(name, `deltalake.write_deltalake(table, pa.table({"id": [${id}]}), mode="append"); result = None`);

test.each(["disk", "cloud"])("every operation commits through the catalog and is published (%s)", async (where) => {
  const name = `${where}.s.whole`;
  const options = { catalog, storage: { env: {} } };
  const table = await createTable(`uc://${name}`, {
    ...options,
    schema: "id long, tags array<string>",
    data: range(5).map((id) => ({ id })),
  });
  const results = [
    table.creation,
    await table.append([{ id: 5 }, { id: 6 }]),
    await table.delete({ where: "id = 1" }),
    await table.update({ set: { id: "id + 10" }, where: "id = 2" }),
    await table.merge([{ id: 7, tags: ["a"] }], { on: "target.id = source.id", whenNotMatched: [{ insert: "*" }] }),
    await table.addColumns("note string"),
    await table.setProperties({ owner: "sales", "delta.enableRowTracking": "true" }),
    await table.clusterBy(["id"]),
    await table.optimize(),
    await table.overwrite([{ id: 99 }], { where: "id > 50" }),
    await table.restore({ version: 8 }),
    await table.append([{ id: 8 }]),
  ];
  expect(results.map(({ version, warnings }) => [version, warnings])).toEqual(
    range(12).map((version) => [version, []]),
  );
  await table.vacuum({ retention: 0, allowShortRetention: true });
  const again = await openTable(`uc://${name}`, options);
  expect(await ids(again)).toEqual([0, 3, 4, 5, 6, 7, 8, 12]);
  expect((await verifyTable(`uc://${name}`, { ...options, deep: true })).findings).toEqual([]);
  const entry = await entryOf(name);
  expect(entry).toMatchObject({ "latest-table-version": 11, metadata: { properties: { owner: "sales" } } });
  expect(entry.commits ?? []).toEqual([]);
  expect(entry.metadata.columns.fields.map((field) => field.name)).toEqual(["id", "tags", "note"]);
  if (where === "disk") {
    expect(await kernel.ask("read", name)).toEqual({ version: 11, files: await paths(again) });
    expect(await deltaRsIds(name)).toEqual(await ids(again));
  }
  await expect(
    openTable(table.location, { storage: where === "cloud" ? minio.settings() : undefined }),
  ).rejects.toMatchObject({
    code: "UNSUPPORTED_FEATURE",
    message: expect.stringContaining(`uc://${name}`),
  });
});

test("delta-rs, Delta Kernel and Varve take turns, and each reads the others' unpublished commits", async () => {
  const name = "disk.s.turns";
  const table = await createTable(`uc://${name}`, { catalog, schema: "id long" });
  await deltaRsAppend(name, 0);
  await kernel.ask("commit", name);
  expect((await entryOf(name)).commits.length).toBeGreaterThan(0);
  expect([await ids(table), (await table.snapshot()).version]).toEqual([[0], 2]);
  await table.append([{ id: 1 }]);
  await kernel.ask("commit", name);
  await kernel.ask("publish", name);
  await deltaRsAppend(name, 2);
  await table.delete({ where: "id = 0" });
  expect(await deltaRsIds(name)).toEqual([1, 2]);
  expect(await kernel.ask("read", name)).toEqual({ version: 6, files: await paths(table) });
});

test("a writer that finds too many unpublished commits publishes them", async () => {
  const name = "disk.s.full";
  const table = await createTable(`uc://${name}`, { catalog, schema: "id long" });
  // On disk, Delta Kernel does not make the folder of staged commits.
  await table.append([{ id: 0 }]);
  for (const _ of range(10)) await kernel.ask("commit", name);
  expect((await entryOf(name)).commits).toHaveLength(10);
  expect(await table.append([{ id: 1 }])).toMatchObject({ version: 12, warnings: [] });
  expect((await table.history()).map(({ version }) => version)).toEqual(range(13).reverse());
});

test.each(["drop-response", "late-500", "drop-request", "cut-body", 503, 429])(
  "a commit that meets %s lands once",
  async (fault) => {
    const proxy = await startProxy(unity.origin);
    onTestFinished(proxy.stop);
    const isCommit = ({ method, url }) => method === "POST" && /\/tables(\/\w+)?$/.test(url);
    const name = `uc://disk.s.lost_${String(fault).replace("-", "_")}`;
    proxy.reset(scripted([fault], isCommit));
    const table = await createTable(name, { catalog: { ...catalog, url: proxy.origin }, schema: "id long" });
    proxy.reset(scripted([fault, fault], isCommit));
    expect(await table.append([{ id: 1 }])).toMatchObject({ version: 1, committed: true });
    const again = await openTable(name, { catalog });
    expect([await ids(again), (await again.snapshot()).version]).toEqual([[1], 1]);
  },
);

test("200 racing commits, with kills and other engines among them, lose and double nothing", async () => {
  const name = "disk.s.race";
  const table = await createTable(`uc://${name}`, { catalog, schema: "id long" });
  const program = fileURLToPath(new URL("racer.ts", import.meta.url));
  let kills = 0;
  const racer = async (index: number) => {
    for (let life = 0; ; life++) {
      const args = [unity.origin, `uc://${name}`, `racer-${index}`, String(index * 50), String(index * 50 + 50)];
      const child = spawn(process.execPath, ["--import", "tsx", "--conditions=@varve/source", program, ...args], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      let acknowledged = 0;
      // A kill some milliseconds after a commit falls at any step of the next.
      child.stdout.on(
        "data",
        () =>
          life < 3 && ++acknowledged === 8 && setTimeout(() => child.kill("SIGKILL"), (index * 37 + life * 53) % 120),
      );
      const [code, signal] = await once(child, "close");
      if (signal === null) return code;
      kills++;
    }
  };
  const landed = [];
  const others = async () => {
    for (const id of range(6)) {
      await deltaRsAppend(name, 200 + id).then(
        () => landed.push(200 + id),
        () => {},
      );
      await kernel.ask("commit", name).catch(() => {});
    }
  };
  expect((await Promise.all([...range(4).map(racer), others()])).slice(0, 4)).toEqual([0, 0, 0, 0]);
  expect(kills).toBeGreaterThanOrEqual(8);
  const found = await ids(table);
  expect(found.filter((id) => id < 200)).toEqual(range(200));
  expect(found).toEqual(expect.arrayContaining(landed));
  expect(new Set(found).size).toBe(found.length);
  expect(await deltaRsIds(name)).toEqual(found);
  expect((await kernel.ask("read", name)).files).toEqual(await paths(table));
  expect((await verifyTable(`uc://${name}`, { catalog })).ok).toBe(true);
});

test.each(["disk", "cloud"])("external tables are created, registered, listed and dropped (%s)", async (where) => {
  const location = where === "disk" ? join(folder, "external") : minio.location("uc/external");
  const [name, options] = [`${where}.s.outside`, { catalog, storage: { env: {} } }];
  const table = await createTable(`uc://${name}`, {
    ...options,
    location,
    schema: "id long, city string",
    partitionBy: ["city"],
  });
  await table.append([{ id: 1, city: "Oslo" }]);
  expect((await table.addColumns("note string")).warnings).toEqual([]);
  expect((await entryOf(name)).metadata.columns.fields.map((field) => field.name)).toEqual(["id", "city", "note"]);
  expect(
    await deltaRsIds(
      name,
      where === "disk" ? {} : { AWS_ENDPOINT_URL: minio.origin, AWS_ALLOW_HTTP: "true", AWS_REGION: "us-east-1" },
    ),
  ).toEqual([1]);
  expect(await listTables(`uc://${where}.s`, { catalog })).toContainEqual(
    expect.objectContaining({ name: `uc://${name}`, type: "EXTERNAL" }),
  );
  await expect(createTable(`uc://${name}`, { ...options, schema: "id long" })).rejects.toMatchObject({
    code: "TABLE_EXISTS",
  });
  expect(await dropTable(`uc://${name}`, { catalog })).toBe(true);
  await expect(openTable(`uc://${name}`, options)).rejects.toMatchObject({ code: "TABLE_NOT_FOUND" });
  expect(await ids(await registerTable(`uc://${name}2`, { ...options, location }))).toEqual([1]);
});

test("vended credentials give the least right, and no split or plan holds one", async () => {
  await createTable("uc://cloud.s.vended", { catalog, storage: { env: {} }, data: [{ id: 1n }] });
  const proxy = await startProxy(unity.origin);
  onTestFinished(proxy.stop);
  const options = { catalog: { url: proxy.origin, token: "the-token" }, storage: { env: {} } };
  const rights = () => proxy.requests.flatMap(({ url }) => /operation=(\w+)/.exec(url)?.[1] ?? []);
  const table = await openTable("uc://cloud.s.vended", options);
  const [splits, plan] = [await table.scan().splits(), await (await table.snapshot()).writePlan()];
  expect(idsOf(await readSplit(splits[0], options).toArray())).toEqual([1]);
  expect(new Set(rights())).toEqual(new Set(["READ"]));
  expect(JSON.stringify([splits, plan])).not.toMatch(/the-token|secret|session/i);
  await table.commitFiles([await writeFiles(plan, [{ id: 2n }], { ...options, task: 0 })]);
  expect([await ids(table), rights().at(-1)]).toEqual([[1, 2], "READ_WRITE"]);
});

test("racing creations agree, and a handle notices that its name is another table's", async () => {
  const name = "uc://disk.s.once";
  const tables = [];
  // The server itself lets two requests at one instant both take a name, so the rival comes while the rows are written.
  async function* slowRows() {
    tables.push(await createTable(name, { catalog, schema: "id long" }));
    yield { id: 1 };
  }
  const loser = await createTable(name, { catalog, schema: "id long", data: slowRows(), ifNotExists: true });
  expect([loser.location, loser.creation, await loser.count()]).toEqual([tables[0].location, undefined, 0]);
  await createTable(name, { catalog, data: [{ id: 5n, extra: "x" }], replace: true });
  expect(await ids(tables[0])).toEqual([5]);
  const copy = await tables[0].clone(join(folder, "copy"));
  expect(await deltaRs.rows(copy.location)).toHaveLength(1);
  await dropTable(name, { catalog });
  await createTable(name, { catalog, schema: "id long" });
  await expect(tables[0].append([{ id: 6 }])).rejects.toMatchObject({ code: "TABLE_REPLACED" });
});

test("pyiceberg reads a managed table through the catalog after each commit", async () => {
  const properties = {
    "delta.enableIcebergCompatV2": "true",
    "delta.universalFormat.enabledFormats": "iceberg",
    "delta.enableDeletionVectors": "false",
  };
  const table = await createTable("uc://disk.s.both", { catalog, properties, data: [{ id: 1n }, { id: 2n }] });
  const rest = { uri: `${unity.origin}/api/2.1/unity-catalog/iceberg`, warehouse: "disk", name: "s.both" };
  expect(idsOf((await icebergRows(rest)).rows)).toEqual([1, 2]);
  await Promise.all(
    [
      table.delete({ where: "id = 1" }),
      (await openTable("uc://disk.s.both", { catalog })).setProperties({ a: "b" }),
    ].map((each) => each.catch(() => {})),
  );
  await table.append([{ id: 3n }]);
  await table.vacuum({ retention: 0, allowShortRetention: true });
  expect(idsOf((await icebergRows(rest)).rows)).toEqual(await ids(table));
  expect(await readdir(join(fileURLToPath(table.location), "metadata"))).toHaveLength(3);
});

test("SQL and the command take names", async () => {
  const session = openSession({ catalog });
  onTestFinished(() => session.close());
  const rows = async (statement: string) => (await session.execute(statement)).toArray();
  await rows("CREATE TABLE disk.s.said AS SELECT 1L AS id");
  await rows("INSERT INTO disk.s.said VALUES (2)");
  await rows(`CREATE TABLE disk.s.placed (id long) LOCATION '${folder}/placed'`);
  await rows("MERGE INTO disk.s.placed t USING disk.s.said s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *");
  await rows("DELETE FROM disk.s.placed WHERE placed.id = 9");
  await rows("DROP TABLE disk.s.placed");
  const replacing = { catalog, location: `${folder}/placed`, schema: "other int", replace: true };
  await expect(createTable("uc://disk.absent.t", replacing)).rejects.toMatchObject({ code: "TABLE_EXISTS" });
  await rows(`CREATE TABLE disk.s.again USING DELTA LOCATION '${folder}/placed'`);
  expect(await rows("SELECT sum(said.id) AS total FROM disk.s.said JOIN disk.s.again USING (id)")).toEqual([
    { total: 3n },
  ]);
  expect((await rows("SHOW TABLES IN disk.s")).map(({ name }) => name)).toEqual(
    expect.arrayContaining(["disk.s.said", "disk.s.again"]),
  );
  expect((await rows("SHOW CATALOGS")).map(({ name }) => name).sort()).toEqual(["cloud", "disk"]);
  const varve = (input: string, ...args: string[]) =>
    run(process.execPath, [join(repositoryRoot, "dist/cli/bin.js"), ...args], {
      input,
      env: { DATABRICKS_HOST: unity.origin },
    });
  await varve("id\n7\n", "write", "uc://cloud.s.typed", "-");
  expect(await varve("", "sql", "SELECT id FROM cloud.s.typed", "--format", "csv")).toMatch(/^id\r?\n7\r?\n$/);
  expect(await varve("", "tables", "uc://cloud.s", "--json")).toContain('"uc://cloud.s.typed"');
  expect(await varve("", "drop", "uc://cloud.s.typed")).toBe("Dropped uc://cloud.s.typed.\n");
});
