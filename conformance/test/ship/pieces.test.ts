// What library authors and conformance runners do, in projects outside the checkout.
import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sizesOf } from "../../../packages/parquet/test/bundle-sizes.ts";
import { exec, install, project, repository, runModule, tool } from "./projects.ts";

/** Installs a package as the README says. */
async function installed(name, ...others) {
  const app = await project();
  await exec(repository, process.execPath, ["scripts/pack.mjs", join(app, "vendor"), name]);
  await install(app, [...(await readdir(join(app, "vendor"))).map((file) => `./vendor/${file}`), ...others]);
  return app;
}

const kit = (app, ...args) => exec(app, join(app, "node_modules", ".bin", "varve-kit"), args);

test("one piece installs with what it needs and no more, and its types serve a browser's code", async () => {
  const app = await installed("parquet", "typescript@5.9");
  expect(await readdir(join(app, "node_modules", "@varve"))).toEqual(["base", "columnar", "parquet"]);
  const source = `import { readParquet, writeParquet } from "@varve/parquet";
    const rows = await readParquet<{ n: bigint }>(new Blob([await writeParquet([{ n: 7n }])]));
    console.log(rows[0].n + 1n);`;
  await writeFile(join(app, "typed.ts"), source);
  const options = ["--strict", "--module", "nodenext", "--target", "es2023", "typed.ts"];
  await exec(app, tool("tsc"), ["--noEmit", ...options]);
  await exec(app, join(app, "node_modules", ".bin", "tsc"), options);
  expect(await runModule(app, 'await import("./typed.js");')).toBe("8n");
  for (const [name, most] of Object.entries({ readParquet: 25, writeParquet: 28 }))
    expect((await sizesOf(`export { ${name} } from "@varve/parquet";`, app)).first).toBeLessThanOrEqual(most);
});

test("npm pack in a package says what to run instead", async () => {
  await expect(exec(join(repository, "packages", "zorder"), "npm", ["pack", "--dry-run"])).rejects.toThrow(
    /node scripts\/pack\.mjs FOLDER zorder/,
  );
});

test("the pieces fit other people's code, and a reader and a writer made of them pass the kit", async () => {
  const { dependencies } = JSON.parse(await readFile(join(repository, "conformance", "package.json"), "utf8"));
  const app = await installed(
    "varve",
    ...["apache-arrow", "@uwdata/flechette"].map((name) => `${name}@${dependencies[name]}`),
  );
  await cp(join(import.meta.dirname, "users"), app, { recursive: true });
  for (const file of await readdir(join(import.meta.dirname, "users")))
    expect(await exec(app, process.execPath, ["--test-reporter=tap", file])).toMatch(/# pass [1-9]\d*\n# fail 0/);
  await cp(join(repository, "examples", "pieces", "engine"), app, { recursive: true });
  expect(await kit(app, "--engine", "pieces=node adapter.mjs")).toMatch(/^\d{3} passed, 0 failed, \d+ not asked$/m);
});

test("the kit installs alone, passes Varve, and fails an engine that only refuses", async () => {
  const app = await installed("kit");
  expect(await kit(app)).toMatch(/^\d{3} passed, 0 failed$/m);
  expect(await readdir(join(app, "node_modules", "@varve", "kit", "adapters"))).toContain("delta_rs_adapter.py");
  const lazy = `lazy=while read line; do echo '{"refused":"no"}'; done`;
  await expect(kit(app, "--engine", lazy, "--feature", "paths")).rejects.toThrow(/REFUSED lazy: paths\/escapes/);
});
