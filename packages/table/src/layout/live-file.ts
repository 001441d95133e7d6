import { bitsToIndices } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { liveFiles } from "../log/live-files.ts";
import type { TableState } from "../log/state.ts";
import { pruneFiles, sieveOf } from "../scan/plan.ts";
import type { Filter } from "../scan/skipping.ts";
import { pacer } from "../support/streams.ts";

export interface LiveFile {
  readonly add: AddFile;
  /** Where the log says. */
  readonly liveRows: number | undefined;
  /** Set where its statistics were found wrong, so that none of its chunks may be copied. */
  readonly hasWrongStatistics?: boolean | undefined;
}

/** The files that a filter may match, or all of them. */
export async function listFiles(
  state: TableState,
  filter: Filter | undefined,
  signal: AbortSignal | undefined,
): Promise<LiveFile[]> {
  const listed: LiveFile[] = [];
  const pace = pacer(signal);
  for await (const files of liveFiles(state, { sieve: sieveOf(state, filter), signal })) {
    const [records, deleted] = [files.recordCounts(), files.deletedCounts()];
    for (const row of bitsToIndices(pruneFiles(state, files, filter?.predicate).mayMatch, files.length)) {
      const liveRows = records[row]! - deleted[row]!;
      listed.push({ add: files.addAt(row), liveRows: liveRows >= 0 ? liveRows : undefined });
      if (listed.length % 1024 === 0) await pace();
    }
  }
  return listed;
}
