import { checkOptions } from "@varve/base";
import type { ColumnPath } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { formatExpression } from "@varve/expressions";
import type { BoundScan, ScanOptions } from "../../scan/bind.ts";
import { planFiles } from "../../scan/plan.ts";
import { resolveColumns } from "../../scan/projection.ts";
import type { FilePart } from "../../scan/read-request.ts";
import { bindFilter } from "../../scan/skipping.ts";
import { invalidOption, wholeNumber } from "../../support/options.ts";
import { type PortableTable, packActions, packTable } from "./portable.ts";

export const SPLIT_FORMAT = "varve.split.1";

/** A share of a scan, as plain JSON. Pass it on unchanged. */
export interface Split {
  readonly format: typeof SPLIT_FORMAT;
  /** Its place in the scan's order. It also serves as a task's id. */
  readonly index: number;
  /** How many splits the scan has. */
  readonly count: number;
  /** About how many stored bytes it covers. */
  readonly bytes: number;
  /** @internal */
  readonly table: PortableTable;
  /** @internal */
  readonly columns: readonly ColumnPath[] | null;
  /** @internal Spark SQL, with any bound values written out. */
  readonly where: string | null;
  /** @internal */
  readonly rowIds: boolean;
  /** @internal */
  readonly files: readonly SplitFile[];
}

export interface SplitFile extends FilePart {
  /** The `add` action, as a line of the log. */
  readonly add: string;
  readonly allMatch: boolean;
}

export interface SplitOptions {
  /** Smaller files are grouped up to this size, and larger ones are shared out by row group. 128 MiB by default. */
  readonly maxBytes?: number | undefined;
}

/** The log does not say where row groups lie, so a file is not cut finer than they plausibly are. */
const MAX_PARTS = 256;

function* sharesOf(add: AddFile, allMatch: boolean, maxBytes: number): Generator<[SplitFile, bytes: number]> {
  const line = packActions([{ add: { ...add, stats: undefined } }]);
  const parts = Math.min(MAX_PARTS, Math.max(1, Math.ceil(add.size / maxBytes)));
  for (let part = 0; part < parts; part++) yield [{ add: line, allMatch, part, parts }, Math.ceil(add.size / parts)];
}

/** Shares a scan out. Reading the splits in order gives the rows of the scan, in its order. */
export async function planSplits(
  { state, filter }: BoundScan,
  scan: ScanOptions,
  options: SplitOptions,
): Promise<Split[]> {
  checkOptions("splits", options, ["maxBytes"]);
  const maxBytes = wholeNumber("maxBytes", options.maxBytes, 1) ?? 128 << 20;
  for (const option of ["offset", "limit", "share"] as const) {
    if (scan[option] !== undefined) throw invalidOption(option, "left out of a scan that is split");
  }
  const table = packTable(state);
  const where = filter ? formatExpression(filter.predicate.expression) : null;
  const columns = scan.columns ? resolveColumns("columns", state.config.schema, scan.columns) : null;
  const shared = { format: SPLIT_FORMAT, table, columns, where, rowIds: scan.rowIds === true } as const;
  const groups: { bytes: number; files: SplitFile[] }[] = [];
  // Files are chosen by the very text and time that the workers will filter by.
  const planning = { filter: where === null ? undefined : bindFilter(state, where, table.now), signal: scan.signal };
  for await (const { add, allMatch } of planFiles(state, planning)) {
    for (const [file, bytes] of sharesOf(add, allMatch, maxBytes)) {
      if ((groups.at(-1)?.bytes ?? Number.POSITIVE_INFINITY) + bytes > maxBytes) groups.push({ bytes: 0, files: [] });
      const group = groups.at(-1)!;
      group.bytes += bytes;
      group.files.push(file);
    }
  }
  return groups.map((group, index) => ({ ...shared, index, count: groups.length, ...group }));
}
