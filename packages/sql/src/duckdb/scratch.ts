import { hasCode } from "@varve/base";
import { nodeModules } from "./load.ts";

/** Process ids mean something only on one host and, in a container, in one namespace. The temporary folder may be shared. */
async function prefixHere(): Promise<string> {
  const { fs, os } = nodeModules();
  const namespace = await fs.readlink("/proc/self/ns/pid").catch(() => "");
  return `varve-duckdb-${`${os.hostname()}-${namespace}`.replace(/[^\w.-]/g, "")}-`;
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return hasCode(error, "ESRCH");
  }
}

/**
 * A path in the temporary folder for a session's files. DuckDB needs them to have names, so a killed process leaves
 * them behind. The path says whose they are, and this removes those of processes that have ended.
 */
export async function newScratchPath(): Promise<string> {
  const { fs, os, path } = nodeModules();
  const [folder, prefix] = [os.tmpdir(), await prefixHere()];
  for (const name of await fs.readdir(folder).catch(() => [])) {
    const owner = name.startsWith(prefix) && /^(\d+)_/.exec(name.slice(prefix.length));
    // Another user's folder cannot be removed, and is no reason to fail.
    if (owner && hasEnded(Number(owner[1])))
      await fs.rm(path.join(folder, name), { recursive: true, force: true }).catch(() => {});
  }
  return path.join(folder, `${prefix}${process.pid}_${crypto.randomUUID()}`);
}
