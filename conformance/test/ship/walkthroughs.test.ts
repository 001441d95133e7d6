// Follows the tutorial and each recipe as a reader would: saves its files, runs its commands, and compares what they print.
import { readdirSync, readFileSync } from "node:fs";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { installPeers } from "../../src/python.ts";
import { launchBrowser } from "../../src/runtimes/browser.ts";
import { startUnity } from "../../src/servers/catalogs.ts";
import { serveFolder } from "../../src/servers/static-server.ts";
import { exec, linkedProject, project, repository, tool } from "./projects.ts";

async function follow(page, variables = {}) {
  const app = await linkedProject();
  const commands = { varve: join(repository, "dist/cli/bin.js"), "varve-kit": join(repository, "dist/kit/bin.js") };
  await mkdir(join(app, "node_modules/.bin"));
  for (const [name, path] of Object.entries(commands)) await symlink(path, join(app, "node_modules/.bin", name));
  await writeFile(join(app, "node_modules/.bin/esbuild"), `#!/bin/sh\nexec "${tool("esbuild")}" "$@"`, { mode: 0o755 });
  const PATH = dirname(await installPeers()) + delimiter + process.env.PATH;
  const blocks = [
    ...readFileSync(join(repository, "docs", page), "utf8").matchAll(/^```(\w+) ?(.*)\n([\s\S]*?)^```$/gm),
  ];
  expect(blocks.map(([, kind]) => kind)).toContain("text");
  let printed = "";
  for (const [, kind, file, text] of blocks) {
    if (kind === "sh") printed = await exec(app, "bash", ["-eo", "pipefail", "-c", text], { ...variables, PATH });
    else if (kind === "text") expect(printed).toBe(text);
    else await writeFile(join(app, file), text);
  }
  return app;
}

const SPECIAL = ["open-a-databricks-table.md", "lambda-or-browser.md"];
const recipes = readdirSync(join(repository, "docs/recipes")).filter((name) => !SPECIAL.includes(name));

test.each(["tutorial.md", ...recipes.map((name) => `recipes/${name}`)])("%s", (page) => follow(page));

test("recipes/open-a-databricks-table.md", async () => {
  const unity = await startUnity();
  onTestFinished(() => unity.stop());
  await unity.call("catalogs", { name: "main", storage_root: pathToFileURL(await project()).href });
  await unity.call("schemas", { name: "sales", catalog_name: "main" });
  await follow("recipes/open-a-databricks-table.md", { DATABRICKS_HOST: unity.origin, DATABRICKS_TOKEN: "any" });
});

test("recipes/lambda-or-browser.md", async () => {
  const app = await follow("recipes/lambda-or-browser.md");
  const [site, browser] = await Promise.all([serveFolder(join(app, "site")), launchBrowser()]);
  onTestFinished(() => Promise.all([browser.close(), site.stop()]));
  const page = await browser.newPage();
  await page.goto(site.origin);
  await expect.poll(() => page.textContent("body"), { timeout: 20_000 }).toBe("Oslo, Cork");
});
