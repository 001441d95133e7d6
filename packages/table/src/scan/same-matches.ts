import { Roaring64 } from "@varve/deletion-vectors";
import { type AddFile, canonicalPath, fileKey } from "@varve/delta-protocol";
import type { TableState } from "../log/state.ts";
import { mapAhead } from "../support/streams.ts";
import { DataFile } from "./data-file.ts";
import { matchesByRowGroup } from "./matching-rows.ts";
import { planFiles } from "./plan.ts";
import type { Filter } from "./skipping.ts";

type Signal = AbortSignal | undefined;

/** The files that a filter may match, by their canonical paths. */
async function filesByPath(state: TableState, filter: Filter, signal: Signal): Promise<Map<string, AddFile>> {
  const files = new Map<string, AddFile>();
  for await (const { add } of planFiles(state, { filter, signal })) files.set(canonicalPath(add.path), add);
  return files;
}

async function matchesIn(
  state: TableState,
  add: AddFile | undefined,
  filter: Filter,
  signal: Signal,
): Promise<Roaring64> {
  const positions = new Roaring64();
  if (add === undefined) return positions;
  const file = await DataFile.open(state, add, signal);
  for (const [rowGroup, mask] of await matchesByRowGroup(state, file, filter, signal)) {
    const { firstRow, rowCount } = file.parquet.rowGroups[rowGroup]!;
    positions.addMask(firstRow, mask, rowCount);
  }
  return positions;
}

/** Whether the filter matches the same places in the same files. It reads only the files that differ. */
export async function hasSameMatches(
  before: TableState,
  after: TableState,
  filter: Filter,
  signal: Signal,
): Promise<boolean> {
  const [old, now] = [await filesByPath(before, filter, signal), await filesByPath(after, filter, signal)];
  const keyOf = (add: AddFile | undefined): string | undefined => add && fileKey(add);
  const changed = [...new Set([...old.keys(), ...now.keys()])].filter(
    (path) => keyOf(old.get(path)) !== keyOf(now.get(path)),
  );
  const isSame = async (path: string, signal: AbortSignal): Promise<boolean> =>
    (await matchesIn(before, old.get(path), filter, signal)).equals(
      await matchesIn(before, now.get(path), filter, signal),
    );
  for await (const same of mapAhead(changed, { width: 4, rampUp: true, signal }, isSame)) if (!same) return false;
  return true;
}
