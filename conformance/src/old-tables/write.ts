import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { extract } from "tar";
import { cachePath, ensure, repositoryRoot } from "../cache.ts";
import { run } from "../run.ts";
import { FEATURE_LIST, FEATURE_TABLES, SCHEMA, stepsOf } from "./catalogue.ts";

type Varve = Pick<typeof import("@varve/table"), "createTable"> &
  Pick<typeof import("@varve/delta-protocol"), "supportedFeatures">;

/** Unpacks a commit into the cache, with the dependencies that it pinned, and gives its folder. */
async function checkOut(revision: string): Promise<string> {
  const git = (...args: string[]): Promise<string> => run("git", args, { cwd: repositoryRoot });
  const commit = (await git("rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`)).trim();
  const cwd = cachePath("commits", commit);
  return ensure(cwd, "1", async () => {
    await rm(cwd, { recursive: true, force: true });
    await mkdir(cwd, { recursive: true });
    await git("archive", `--output=${cwd}.tar`, commit);
    await extract({ file: `${cwd}.tar`, cwd });
    await rm(`${cwd}.tar`);
    const { default: manifest } = await import(pathToFileURL(join(cwd, "package.json")).href, {
      with: { type: "json" },
    });
    const install = ["install", "--prod", "--no-frozen-lockfile", "--ignore-scripts", "--filter=@varve/table..."];
    await run("npx", ["--yes", "--prefer-offline", manifest.packageManager, ...install], { cwd });
  });
}

/** A commit's Varve, run from its source and so without the addon. The process needs tsx and `@varve/source`. */
export async function varveAt(revision: string): Promise<Varve> {
  const folder = await checkOut(revision);
  const load = (name: string) => import(pathToFileURL(join(folder, "packages", name, "src/index.ts")).href);
  return { ...(await load("delta-protocol")), ...(await load("table")) };
}

/** Writes each table of the catalogue that this Varve has the feature for, into a folder of the feature's name. */
export async function writeFeatureTables({ createTable, supportedFeatures }: Varve, folder: string): Promise<void> {
  const known = Object.entries(FEATURE_TABLES).filter(([feature]) =>
    supportedFeatures().some((name) => name === feature),
  );
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, FEATURE_LIST), JSON.stringify(known.map(([feature]) => feature)));
  for (const [feature, { options, change }] of known) {
    const table = await createTable(join(folder, feature), { schema: SCHEMA, fsync: false, ...options });
    for (const [index, step] of stepsOf(feature).entries()) {
      await step.run(table);
      if (index === 1) await table.checkpoint();
    }
    await change?.(table);
  }
}
