import { VarveError } from "@varve/columnar";
import { locate, type TableContext } from "../context.ts";
import { vectorPath } from "../scan/deleted-rows.ts";
import { planFiles } from "../scan/plan.ts";
import { FingerprintSet } from "../support/fingerprint-set.ts";
import type { LongOptions } from "../support/options.ts";
import { mapAhead } from "../support/streams.ts";
import type { TableState } from "./state.ts";

/** Past this many files, listing a remote table takes fewer requests than asking after each. */
const MAX_REMOTE_LOOKUPS = 1000;
const MAX_PATHS_REPORTED = 100;

async function listKeys({ store, root }: TableContext, signal: AbortSignal | undefined): Promise<FingerprintSet> {
  const keys = new FingerprintSet();
  for await (const page of store.list?.(root, { signal }) ?? []) for (const { key } of page) keys.add(key);
  return keys;
}

/**
 * Confirms that every data file and deletion vector of a version exists, and says what the data files come to.
 * @param purpose Completes "Version 3 cannot be ...".
 */
export async function checkFilesExist(
  state: TableState,
  purpose: string,
  { signal, onProgress }: LongOptions,
): Promise<{ files: number; bytes: number }> {
  const { context, version } = state;
  const total = { files: 0, bytes: 0 };
  let listed: FingerprintSet | undefined;
  async function* paths(): AsyncGenerator<string> {
    const vectors = new Set<string>();
    for await (const { add } of planFiles(state, { signal })) {
      total.bytes += add.size;
      if (++total.files === MAX_REMOTE_LOOKUPS && context.isRemote) listed = await listKeys(context, signal);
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
  if (missing.length === 0) return total;
  const what =
    missing.length === 1 ? `its file ${missing[0]} is` : `${missing.length} of its files, such as ${missing[0]}, are`;
  const message = `Version ${version} cannot be ${purpose}, as ${what} missing. VACUUM may have been run since; choose a later version.`;
  throw new VarveError("FILE_NOT_FOUND", message, {
    version,
    path: missing[0],
    paths: missing.slice(0, MAX_PATHS_REPORTED),
    count: missing.length,
  });
}
