import type { Bitmap } from "@varve/columnar";
import type { FileBatch } from "@varve/delta-protocol";
import { FileTotals } from "./integrity.ts";
import type { Replay } from "./replay.ts";
import { type LiveFilesOptions, replayFiles } from "./replay-files.ts";
import type { TableState } from "./state.ts";

export type { LiveFilesOptions, Sieve } from "./replay-files.ts";

async function* checkedFiles(state: TableState, replay: Replay, options: LiveFilesOptions): AsyncGenerator<FileBatch> {
  const { fields, sieve } = options;
  const { context, version, knownChecksum } = state;
  // Where every file streams by anyway, their totals are checked for next to nothing.
  // A first commit cannot have lost a removal, and its own metrics show a lost file when it is opened.
  let totals = knownChecksum && version > 0 && (fields?.includes("size") ?? true) ? new FileTotals() : undefined;
  const keep = (files: FileBatch): Bitmap => {
    totals = undefined;
    return sieve!.keep(files);
  };
  for await (const files of replayFiles(replay, { ...options, sieve: sieve && { ...sieve, keep } })) {
    totals?.add(files);
    if (files === replay.tail.files()) totals?.check(context, version, knownChecksum!);
    yield (fields?.includes("partitionValues") ?? true) ? files.spelledAs(state.config) : files;
  }
}

/** The table's data files as columns, oldest first. */
export function liveFiles(state: TableState, options: LiveFilesOptions): AsyncGenerator<FileBatch> {
  return state.streamReplay(options.signal, (replay) => checkedFiles(state, replay, options));
}
