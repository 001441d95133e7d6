import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cachePath, ensure } from "../cache.ts";
import { run } from "../run.ts";

const VERSIONS = { bun: "1.5.0", deno: "2.9.6", workerd: "1.20261211.1" };

/** No runtime reports home or looks for an update. */
export const quietEnvironment: Readonly<Record<string, string>> = {
  DO_NOT_TRACK: "1",
  BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0",
  DENO_NO_UPDATE_CHECK: "1",
  DENO_DIR: cachePath("runtimes", "deno-cache"),
  AWS_EC2_METADATA_DISABLED: "true",
};

/** Installs a runtime from its makers' npm package, once, and gives the path of its program. */
export async function installRuntime(name: keyof typeof VERSIONS): Promise<string> {
  const cwd = cachePath("runtimes", name);
  await ensure(cwd, VERSIONS[name], async () => {
    await rm(cwd, { recursive: true, force: true });
    await mkdir(cwd, { recursive: true });
    await writeFile(join(cwd, "package.json"), '{ "private": true }\n');
    // The package's own script puts this platform's program in place.
    const flags = ["--no-audit", "--no-fund", "--no-update-notifier"];
    await run("npm", ["install", "--prefix", cwd, ...flags, `${name}@${VERSIONS[name]}`], {
      cwd,
      env: quietEnvironment,
    });
  });
  return join(cwd, "node_modules", ".bin", name);
}
