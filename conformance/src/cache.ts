import { createHash, randomUUID } from "node:crypto";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const repositoryRoot: string = fileURLToPath(new URL("../..", import.meta.url));

/** A path in the repository's ignored cache. */
export function cachePath(...parts: readonly string[]): string {
  return join(repositoryRoot, ".cache", ...parts);
}

/** A short name for everything that a cached thing was made from. */
export function fingerprint(...inputs: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 16);
}

export function errorCode(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}

export async function readIfPresent(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, "utf8");
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** Runs `work` while no other caller, in any process, holds the lock at `path`. A dead holder's lock is taken over. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  // A link appears whole or not at all, so a lock always names its holder.
  const claim = `${path}.${randomUUID()}`;
  await writeFile(claim, String(process.pid));
  try {
    while (!(await tryLink(claim, path))) {
      const holder = await readIfPresent(path);
      if (holder !== undefined && !isRunning(Number(holder))) await breakLock(path, holder);
      else await sleep(100);
    }
  } finally {
    await rm(claim);
  }
  try {
    return await work();
  } finally {
    await rm(path, { force: true });
  }
}

async function tryLink(from: string, to: string): Promise<boolean> {
  try {
    await link(from, to);
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}

/** Waiters break a lock one at a time, so that a slow one cannot remove the next holder's. */
function breakLock(path: string, deadHolder: string): Promise<void> {
  return withLock(`${path}.break`, async () => {
    if ((await readIfPresent(path)) === deadHolder) await rm(path);
  });
}

/** Runs `make` unless it has already finished for `target` with this `version`. Concurrent callers wait for one run. */
export async function ensure(target: string, version: string, make: () => Promise<void>): Promise<string> {
  const stamp = `${target}.ready`;
  if ((await readIfPresent(stamp)) === version) return target;
  await withLock(`${target}.lock`, async () => {
    if ((await readIfPresent(stamp)) === version) return;
    await rm(stamp, { force: true });
    await make();
    await writeFile(stamp, version);
  });
  return target;
}
