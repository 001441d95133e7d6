import { cp, mkdir, mkdtemp, readdir, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadNative } from "@varve/native";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { repositoryRoot } from "../../src/cache.ts";
import { deltaRs } from "../../src/delta-rs.ts";
import { run } from "../../src/run.ts";
import { launchBrowser } from "../../src/runtimes/browser.ts";
import { bundle } from "../../src/runtimes/bundle.ts";
import { installRuntime, quietEnvironment } from "../../src/runtimes/install.ts";
import { type ObjectServer, startServer } from "../../src/servers/index.ts";
import { LOOPBACK, launch } from "../../src/servers/launch.ts";
import { serveFolder } from "../../src/servers/static-server.ts";

const programs = join(import.meta.dirname, "programs");
const PARTS = { SNAPPY: "plain", GZIP: "a b/#?&%2E", ZSTD: "żółw" };
const SOURCE = Object.values(PARTS).flatMap((part, index) =>
  Array.from({ length: 100 }, (_, row) => ({ id: index * 100 + row, part, note: row % 7 ? `note ${row}` : null })),
);
const EXPECTED = [...SOURCE.filter(({ id }) => id % 10 !== 3), { id: 2n ** 62n + 1n, part: "new", note: "żółw 🐢" }];

let minio: ObjectServer;
let folder: string;

beforeAll(async () => {
  [minio, folder] = await Promise.all([startServer("minio"), mkdtemp(join(tmpdir(), "varve-runtimes-"))]);
  await deltaRs.python(
    `
for codec, part in input["parts"].items():
    rows = pa.Table.from_pylist([row for row in input["rows"] if row["part"] == part])
    properties = deltalake.WriterProperties(compression=codec)
    deltalake.write_deltalake(input["url"], rows, mode="append", writer_properties=properties, storage_options=input["options"])
result = None`,
    { url: minio.location("source"), options: minio.variables(), parts: PARTS, rows: SOURCE },
  );
});
afterAll(() => Promise.all([minio?.stop(), folder && rm(folder, { recursive: true, force: true })]));

function job(target: string, native = "auto") {
  const remote = { storage: minio.settings(), native };
  const targetOptions = target.startsWith("s3:") ? remote : { native };
  return { source: minio.location("source"), sourceOptions: remote, target, targetOptions };
}

/** Both what the runtime read back and what delta-rs reads of its table must be the model's rows. */
async function check(report, { target }) {
  expect(report).toEqual({ rows: expect.any(Array), zstd: "written", large: 200_000, warnings: [] });
  const byDeltaRs = await deltaRs.python(
    `
table = deltalake.DeltaTable(input["url"], storage_options=input["options"])
result = exact_rows(query(table, "SELECT * FROM t WHERE id >= 0"))`,
    { url: target, options: minio.variables() },
  );
  const texts = (rows) => rows.map(({ id, part, note }) => JSON.stringify([String(id), part, note])).sort();
  expect(texts(report.rows)).toEqual(texts(EXPECTED));
  expect(texts(byDeltaRs)).toEqual(texts(EXPECTED));
}

async function checkCommand(name: string, [program, ...args]: string[], native = "auto") {
  const jobs = [job(minio.location(name), "wasm"), job(join(folder, name), native)];
  const env = { ...quietEnvironment, NODE_PATH: undefined, JOBS: JSON.stringify(jobs) };
  const reports = JSON.parse(await run(program, args, { cwd: folder, env }));
  for (const [index, each] of jobs.entries()) await check(reports[index], each);
}

/** The programs beside a `varve` that is the workspace's own modules, unbundled. */
async function unbundledCommand(name: string) {
  const project = join(folder, `${name}-project`);
  await cp(programs, project, { recursive: true });
  await writeFile(join(project, "package.json"), '{ "type": "module" }');
  await mkdir(join(project, "node_modules"));
  await symlink(join(repositoryRoot, "packages/table"), join(project, "node_modules/varve"));
  return join(project, "command.js");
}

const addon = loadNative().kernels || process.env.CI === "true" ? "require" : "off";

test("Bun reads and writes S3 with WebAssembly, and local disk with the addon", async () => {
  const flags = ["run", "--no-install", "--conditions=@varve/source"];
  await checkCommand("bun", [await installRuntime("bun"), ...flags, await unbundledCommand("bun")], addon);
});

test("Deno reads and writes S3 with WebAssembly, and local disk with the addon", async () => {
  const flags = ["run", "--no-remote", "--no-lock", "--node-modules-dir=manual", "--conditions=@varve/source"];
  const permissions = ["--allow-read", "--allow-write", "--allow-env", "--allow-ffi", `--allow-net=${LOOPBACK}`];
  const command = [await installRuntime("deno"), ...flags, ...permissions, await unbundledCommand("deno")];
  await checkCommand("deno", command, addon);
});

test.each([
  ["esm", "mjs"],
  ["cjs", "cjs"],
])("a Node bundle in %s reads and writes with no node_modules", async (format, ending) => {
  // The addon's loader allows for the missing `import.meta`, and esbuild says nothing of it in an installed package.
  const options = { platform: "node", format, minify: true, logOverride: { "empty-import-meta": "silent" } };
  const file = await bundle(join(programs, "command.js"), join(folder, `lambda.${ending}`), options);
  // The addon is found beside a bundle.
  const addons = (await readdir(join(repositoryRoot, "packages/native"))).filter((name) => name.endsWith(".node"));
  for (const name of addons) await cp(join(repositoryRoot, "packages/native", name), join(folder, name));
  await checkCommand(format, [process.execPath, file], addons.length > 0 ? "require" : "auto");
});

test("workerd reads and writes S3, with no Node compatibility", async () => {
  await bundle(join(programs, "worker.js"), join(folder, "worker.js"), {
    platform: "browser",
    loader: { ".wasm": "copy" },
    assetNames: "[name]",
  });
  const config = `
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [(name = "worker", esModule = embed "worker.js"), (name = "kernels.wasm", wasm = embed "kernels.wasm")],
      compatibilityDate = "2025-01-01",
      globalOutbound = "minio",
    )),
    (name = "minio", external = (address = "${new URL(minio.origin).host}", http = ())),
  ],
  sockets = [(name = "http", http = (), service = "main")],
);`;
  await writeFile(join(folder, "worker.capnp"), config);
  const worker = await launch({
    path: await installRuntime("workerd"),
    args: (port) => ["serve", join(folder, "worker.capnp"), `--socket-addr=http=${LOOPBACK}:${port}`],
    healthPath: "/",
  });
  onTestFinished(worker.stop);
  const request = job(minio.location("workerd"));
  const response = await fetch(worker.origin, { method: "POST", body: JSON.stringify(request) });
  await check(await response.json(), request);
});

const page = join(programs, "exercise.js");
const BUNDLERS = {
  esbuild: (outdir) => bundle(page, join(outdir, "exercise.js"), { platform: "browser", minify: true }),
  Vite: (outDir) =>
    build({
      configFile: false,
      logLevel: "error",
      resolve: { alias: [{ find: /^varve$/, replacement: join(repositoryRoot, "dist/table/index.js") }] },
      build: {
        outDir,
        emptyOutDir: true,
        rollupOptions: { input: page, preserveEntrySignatures: "strict", output: { entryFileNames: "exercise.js" } },
      },
    }),
};

test.each(Object.keys(BUNDLERS))(
  "Chromium reads and writes S3 on worker threads, from a bundle of %s",
  async (name) => {
    await BUNDLERS[name](join(folder, name));
    await writeFile(join(folder, name, "index.html"), "<!doctype html><title>Varve</title>");
    const site = await serveFolder(join(folder, name));
    onTestFinished(site.stop);
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const tab = await browser.newPage();
    const workers = [];
    tab.on("worker", (worker) => workers.push(worker));
    await tab.goto(site.origin);
    const request = job(minio.location(`browser-${name}`));
    const report = await tab.evaluate(`import("./exercise.js").then((it) => it.exercise(${JSON.stringify(request)}))`);
    await check(report, request);
    expect(workers).not.toEqual([]);
  },
);
