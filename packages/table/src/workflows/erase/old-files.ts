// The files that no version from some point on needs.
import type { TableContext } from "../../context.ts";
import type { TableState } from "../../log/state.ts";
import type { TableLog } from "../../log/table-log.ts";
import { findNeededFiles, NeededFiles } from "../../operations/vacuum/needed-files.ts";
import { listUnneededFiles } from "../../operations/vacuum/unneeded-files.ts";
import { planFiles } from "../../scan/plan.ts";

type Signal = AbortSignal | undefined;

/** How long writes that are under way get to commit their files, in milliseconds. */
const WAITS = [50, 100, 200, 400, 800, 1600];
const EVER = Number.POSITIVE_INFINITY;

export interface OldFiles {
  /** Relative to the table. A commit may yet have taken some of them into it. */
  readonly names: readonly string[];
  /** Whether the log has never heard of some: a write has died, or is still at work. */
  readonly hasStrays: boolean;
}

async function namesBut(state: TableState, needed: NeededFiles, signal: Signal): Promise<string[]> {
  return (await listUnneededFiles(state, needed, EVER, { signal })).map(({ name }) => name);
}

/** The files of a version, and of the commits after it. */
export async function filesFrom(log: TableLog, state: TableState, signal: Signal): Promise<NeededFiles> {
  const needed = new NeededFiles(log.context);
  for await (const { add } of planFiles(state, { signal })) needed.add(add);
  const latest = await log.latest(signal);
  for (let version = state.version; version <= latest.version; version++) {
    for (const { add, cdc } of (await log.commit(version, signal)).actions) {
      const file = add ?? (version > state.version ? cdc : undefined);
      if (file) needed.add(file);
    }
  }
  return needed;
}

export async function findOldFiles(log: TableLog, signal: Signal): Promise<OldFiles> {
  const { context } = log;
  let known = await log.latest(signal);
  // Every file, since one that is live now may be removed before the history ends.
  const names = await namesBut(known, new NeededFiles(context), signal);
  const logged = await findNeededFiles(known, -EVER, signal);
  let strays = names.filter((name) => !logged.has(name));
  for (const wait of WAITS) {
    if (strays.length === 0) break;
    await context.environment.sleep(wait, signal);
    const left = new Set(await namesBut(known, logged, signal));
    const latest = await log.latest(signal);
    for (let version = known.version + 1; version <= latest.version; version++)
      for (const { add, cdc } of (await log.commit(version, signal)).actions) if (add ?? cdc) logged.add((add ?? cdc)!);
    known = latest;
    // A temporary file that has gone is now under its own name, which this did not list.
    strays = strays.filter((name) => left.has(name) && !logged.has(name));
  }
  return { names, hasStrays: strays.length > 0 };
}

/** Hadoop keeps `.NAME.crc` beside each local file. One that is left would keep its partition's folder, and so the value. */
export async function lonelyChecksums({ store, root }: TableContext, signal: Signal): Promise<string[]> {
  if (store.removeEmptyFolders === undefined) return [];
  const names = new Set<string>();
  for await (const page of store.list!(root, { signal })) for (const { key } of page) names.add(key.slice(root.length));
  return [...names].filter((name) => !names.has(name.replace(/(?<=^|\/)\.([^/]+)\.crc$/, "$1")));
}
