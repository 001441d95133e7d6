import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { extract } from "tar";
import { cachePath, ensure, repositoryRoot } from "./cache.ts";
import { run } from "./run.ts";

/** The commit of each release. What it stored must open, and the programs in its docs must run. */
export const RELEASES: Readonly<Record<string, string>> = {
  "0.1.0": "3d286def7cefb9d94d238f0193224eced7ba9f98",
};

/** Unpacks a commit into the cache, with the dependencies that it pinned, and gives its folder. */
export async function checkOut(revision: string): Promise<string> {
  const git = (...args: string[]): Promise<string> => run("git", args, { cwd: repositoryRoot });
  const commit = (await git("rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`)).trim();
  const cwd = cachePath("commits", commit);
  return ensure(cwd, "2", async () => {
    await rm(cwd, { recursive: true, force: true });
    await mkdir(cwd, { recursive: true });
    await git("archive", `--output=${cwd}.tar`, commit);
    await extract({ file: `${cwd}.tar`, cwd });
    await rm(`${cwd}.tar`);
    const { default: manifest } = await import(pathToFileURL(join(cwd, "package.json")).href, {
      with: { type: "json" },
    });
    const install = ["install", "--prod", "--no-frozen-lockfile", "--ignore-scripts", "--filter=@varve/sql..."];
    await run("npx", ["--yes", "--prefer-offline", manifest.packageManager, ...install], { cwd });
  });
}

/** The URL of a package of a commit, run from its source and so without the addon. The process needs tsx and `@varve/source`. */
export async function packageAt(revision: string, name: string): Promise<string> {
  return pathToFileURL(join(await checkOut(revision), "packages", name, "src/index.ts")).href;
}
