import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadNative } from "@varve/native";
import { afterAll, beforeAll, expect, test } from "vitest";
import { exec, install, mainJob, project, repository, runModule, tool, usesAddon } from "./projects.ts";

const hasAddon = process.env.CI === "true" || loadNative().kernels !== undefined;
const tarballs = new Map();
let folder = "";

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "varve-tarballs-"));
  await exec(repository, process.execPath, ["scripts/pack.mjs", folder]);
  for (const file of await readdir(folder)) {
    tarballs.set(file.replace(/-[\d.]+\.tgz$/, "").replace("varve-", "@varve/"), join(folder, file));
  }
});
afterAll(() => rm(folder, { recursive: true, force: true }));

/** A program for each package that is both JavaScript and TypeScript, and what it prints. */
const JOBS = {
  columnar: [
    `import { batchFromRows, batchToRows, fromArrow, parseSchema, toArrowBytes } from "@varve/columnar";
     const bytes = await toArrowBytes([batchFromRows([{ n: 7 }], parseSchema("n long"))]);
     console.log(fromArrow(bytes).flatMap((batch) => batchToRows(batch)));`,
    "[ { n: 7n } ]",
  ],
  "deletion-vectors": [
    `import { inlineDeletionVector, Roaring64 } from "@varve/deletion-vectors";
     console.log(inlineDeletionVector(Roaring64.from([0])).pathOrInlineDv);`,
    "^Bg9^0rr910000000000iXQKl0rr91000005c8Xg00000",
  ],
  "delta-protocol": [
    'import { commitName } from "@varve/delta-protocol"; console.log(commitName(3));',
    "00000000000000000003.json",
  ],
  expressions: [
    `import { bindExpression } from "@varve/expressions";
     console.log(bindExpression("1 + 1L", { fields: [] }).type.kind);`,
    "int64",
  ],
  native: ['import { loadNative } from "@varve/native"; console.log(!!loadNative().kernels);', String(hasAddon)],
  parquet: [
    `import { readParquet, writeParquet } from "@varve/parquet";
     console.log(await readParquet(await writeParquet([{ n: 7n }], { compression: "zstd" })));`,
    "[ { n: 7n } ]",
  ],
  storage: [
    `import { openStore } from "@varve/storage";
     const { store, key } = await openStore("./key");
     console.log(await store.putIfAbsent(key, Uint8Array.of(1)), await store.putIfAbsent(key, Uint8Array.of(2)));`,
    "true false",
  ],
  zorder: [
    'import { Curve } from "@varve/zorder"; console.log(String(new Curve({ kind: "hilbert", dimensions: 2, bits: 1 }).encode([1, 1])));',
    "2",
  ],
  import: [
    `import { importFiles } from "@varve/import";
     const rows = await importFiles(["-"], { stdin: [new TextEncoder().encode("id\\n1\\n2\\n")], notice() {} });
     for await (const { rowCount } of rows) console.log(String(rowCount));`,
    "2",
  ],
  table: [mainJob("@varve/table"), "[2] [1,2]"],
  sql: [
    `import { openSession } from "@varve/sql";
     const session = openSession();
     await session.execute("CREATE TABLE delta.\`./t\` (id INT)");
     console.log((await (await session.execute("INSERT INTO delta.\`./t\` VALUES (1)")).toArray()).length);`,
    "1",
  ],
};

/** Nothing is on npm, so each Varve package that another asks for is pointed at its tarball. */
async function installAlone(name) {
  const overrides = Object.fromEntries(
    [...tarballs].filter(([other]) => other !== name).map(([other, file]) => [other, `file:${file}`]),
  );
  const app = await project({ overrides });
  await install(app, [tarballs.get(name)]);
  return app;
}

async function typeCheck(app, source) {
  await writeFile(join(app, "main.ts"), source);
  await exec(app, tool("tsc"), ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "main.ts"]);
}

test.each(Object.entries(JOBS))(
  "@varve/%s works alone, from JavaScript and TypeScript",
  async (name, [source, output]) => {
    const app = await installAlone(`@varve/${name}`);
    expect(await runModule(app, source)).toBe(output);
    await typeCheck(app, source);
  },
);

test.each(["@varve/cli", "varve"])("%s installs the command", async (name) => {
  const app = await installAlone(name);
  const varve = (...args) => exec(app, join(app, "node_modules", ".bin", "varve"), args);
  await writeFile(join(app, "rows.csv"), "id\n7\n");
  await varve("write", "t", "rows.csv");
  expect((await varve("scan", "t", "--format", "csv")).trim().split(/\r?\n/)).toEqual(["id", "7"]);
});

test("the umbrella runs the main job, with the addon inside", async () => {
  const app = await installAlone("varve");
  expect(await runModule(app, mainJob("varve"))).toBe("[2] [1,2]");
  expect(await usesAddon(app)).toBe(hasAddon);
  await typeCheck(app, mainJob("varve"));
});

test("publint and arethetypeswrong pass", async () => {
  for (const [name, file] of tarballs) {
    await expect(exec(folder, tool("publint"), ["run", "--strict", file])).resolves.toBeTypeOf("string");
    if (!name.startsWith("@varve/native-"))
      await exec(folder, tool("attw"), ["--profile", "esm-only", "--no-definitely-typed", file]);
  }
});
