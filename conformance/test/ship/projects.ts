import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));
export const tool = (name) => join(repository, "node_modules", ".bin", name);

/** Runs a program as a user would, with nothing of the npm script that started the tests. */
export async function exec(cwd, program, args, variables = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache))|NODE_PATH|VARVE_BUILDING)/.test(name),
  );
  try {
    const env = { ...Object.fromEntries(inherited), ...variables };
    return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 1 << 26 })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** A project outside the checkout, removed after the test. */
export async function project(manifest = {}) {
  const folder = await mkdtemp(join(tmpdir(), "varve-project-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  await writeFile(join(folder, "package.json"), JSON.stringify({ private: true, type: "module", ...manifest }));
  return folder;
}

/** A project in which `varve` and `@varve/NAME` are this checkout's built packages. */
export async function linkedProject() {
  const app = await project();
  await mkdir(join(app, "node_modules"));
  await symlink(repository, join(app, "node_modules", "varve"));
  await symlink(join(repository, "packages"), join(app, "node_modules", "@varve"));
  return app;
}

/** A page's `js` blocks, in order. */
export const programIn = (page) => [...page.matchAll(/^```js\n([\s\S]*?)^```$/gm)].map(([, code]) => code).join("\n");

/** Checks JavaScript files against the packages' declarations. */
export function compile(app, files) {
  const types = ["--types", "node", "--typeRoots", join(repository, "node_modules", "@types")];
  const options = "--noEmit --allowJs --checkJs --strict false --skipLibCheck --module nodenext --target es2023";
  return exec(app, tool("tsc"), [...options.split(" "), ...types, ...files]);
}

export function install(folder, specs, variables = {}) {
  return exec(folder, "npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...specs], variables);
}

/** Writes a table, changes it and travels back. Prints `[2] [1,2]`. */
export const mainJob = (from) => `
  import { createTable } from "${from}";
  const table = await createTable("./t", { schema: "id int", data: [{ id: 1 }, { id: 2 }] });
  await table.delete({ where: "id = 1" });
  const scans = [table.scan(), table.scan({ version: 0 })];
  const ids = await Promise.all(scans.map(async (scan) => (await scan.toArray()).map((row) => row.id)));
  console.log(ids.map((list) => JSON.stringify(list)).join(" "));`;

export async function runModule(folder, source) {
  await writeFile(join(folder, "main.js"), source);
  return (await exec(folder, process.execPath, ["main.js"])).trim();
}

export const usesAddon = async (folder) =>
  (await runModule(folder, 'import { loadNative } from "varve/native"; console.log(!!loadNative().kernels);')) ===
  "true";
