import type { ReadScope } from "../../context.ts";
import type { LiveFile } from "../../layout/live-file.ts";
import { DataFile } from "../../scan/data-file.ts";
import { StatisticsCheck } from "../../scan/statistics-check.ts";
import { collect, mapAhead, pacer } from "../../support/streams.ts";

/** Reads every row of some files, and marks those whose statistics a deep `verify` finds wrong. */
export function markMisstated(
  scope: ReadScope,
  files: readonly LiveFile[],
  signal: AbortSignal | undefined,
): Promise<LiveFile[]> {
  const { config, context } = scope;
  const mark = async (listed: LiveFile, signal: AbortSignal): Promise<LiveFile> => {
    const file = await DataFile.open(scope, listed.add, signal);
    const check = new StatisticsCheck(config, file, context.timeZone);
    const pace = pacer(signal);
    for (const rowGroup of file.parquet.rowGroups.keys()) {
      for (const batch of await file.read(rowGroup, config.schema, file.liveRows(rowGroup), signal))
        await check.add(batch, rowGroup, signal);
      await pace();
    }
    return { ...listed, liveRows: file.liveRowCount, hasWrongStatistics: check.problems().length > 0 };
  };
  return collect(mapAhead(files, { width: 2, signal }, mark));
}
