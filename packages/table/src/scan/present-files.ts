import { VarveError } from "@varve/base";
import type { AddFile } from "@varve/delta-protocol";
import { locate, type TableContext } from "../context.ts";
import type { TableState } from "../log/state.ts";
import { FingerprintSet } from "../support/fingerprint-set.ts";
import type { LongOptions } from "../support/options.ts";
import { mapAhead } from "../support/streams.ts";
import { vectorPath } from "./deleted-rows.ts";
import { planFiles } from "./plan.ts";

/** Past this many files, listing a remote table takes fewer requests than asking after each. */
const MAX_REMOTE_LOOKUPS = 1000;
const MAX_PATHS_REPORTED = 100;

async function listKeys({ store, root }: TableContext, signal: AbortSignal | undefined): Promise<FingerprintSet> {
  const keys = new FingerprintSet();
  for await (const page of store.list?.(root, { signal }) ?? []) for (const { key } of page) keys.add(key);
  return keys;
}

/** The paths of these files, and of their vectors, that storage does not hold. */
export async function missingFiles(
  context: TableContext,
  files: AsyncIterable<{ readonly add: AddFile }> | Iterable<{ readonly add: AddFile }>,
  { signal, onProgress }: LongOptions,
): Promise<string[]> {
  let listed: FingerprintSet | undefined;
  async function* paths(): AsyncGenerator<string> {
    const vectors = new Set<string>();
    let count = 0;
    for await (const { add } of files) {
      if (++count === MAX_REMOTE_LOOKUPS && context.isRemote) listed = await listKeys(context, signal);
      yield add.path;
      const vector = vectorPath(add.deletionVector);
      if (vector === undefined || vectors.has(vector)) continue;
      vectors.add(vector);
      yield vector;
    }
  }
  const ifMissing = async (path: string, signal: AbortSignal): Promise<string | undefined> => {
    const { store, key } = await locate(context, path);
    return (store === context.store && listed?.has(key)) || (await store.head(key, { signal })) ? undefined : path;
  };
  const missing: string[] = [];
  let checked = 0;
  for await (const path of mapAhead(paths(), { width: 32, signal }, ifMissing)) {
    if (path !== undefined) missing.push(path);
    onProgress?.({ phase: "list", rows: 0, files: ++checked });
  }
  return missing;
}

/** @param purpose Completes "Version 3 cannot be ...". */
export function filesGone(version: number, purpose: string, missing: readonly string[], remedy?: string): VarveError {
  const what =
    missing.length === 1 ? `its file ${missing[0]} is` : `${missing.length} of its files, such as ${missing[0]}, are`;
  const message = `Version ${version} cannot be ${purpose}, as ${what} missing. ${remedy ?? "VACUUM or erase may have been run since; choose a later version"}.`;
  return new VarveError("FILE_NOT_FOUND", message, {
    version,
    path: missing[0],
    paths: missing.slice(0, MAX_PATHS_REPORTED),
    count: missing.length,
  });
}

/**
 * Confirms that every data file and deletion vector of a version exists, and says what the data files come to.
 * @param purpose Completes "Version 3 cannot be ...".
 */
export async function checkFilesExist(
  state: TableState,
  purpose: string,
  options: LongOptions,
): Promise<{ files: number; bytes: number }> {
  const total = { files: 0, bytes: 0 };
  async function* counted(): AsyncGenerator<{ add: AddFile }> {
    for await (const planned of planFiles(state, { signal: options.signal })) {
      total.files++;
      total.bytes += planned.add.size;
      yield planned;
    }
  }
  const missing = await missingFiles(state.context, counted(), options);
  if (missing.length > 0) throw filesGone(state.version, purpose, missing);
  return total;
}
