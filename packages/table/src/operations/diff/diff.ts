import { checkOptions } from "@varve/base";
import { type Convert, checkConvert, type Row } from "@varve/columnar";
import type { TableState } from "../../log/state.ts";
import type { TableLog } from "../../log/table-log.ts";
import { loadVersion } from "../../log/time-travel.ts";
import type { BatchStream } from "../../scan/batch-stream.ts";
import { differingFiles, type FileDifference } from "../../scan/file-difference.ts";
import { planFiles } from "../../scan/plan.ts";
import { type Instant, invalidOption, LONG_OPTIONS, type LongOptions, pointOption } from "../../support/options.ts";
import { type PropertyChange, propertyChanges, type SchemaChange, schemaChanges } from "./definition-changes.ts";
import { RowDifference } from "./row-difference.ts";

export interface DiffOptions extends LongOptions {
  /** A version, or a time for the last commit at or before it. It may be later than `to`. */
  readonly from: number | bigint | Instant;
  /** The latest version by default. */
  readonly to?: number | bigint | Instant | undefined;
  readonly convert?: Convert | undefined;
}

/** What would turn one version of a table into another. */
export interface TableDiff<Shape = Row> {
  readonly from: number;
  readonly to: number;
  readonly schema: SchemaChange[];
  readonly properties: PropertyChange[];
  /** A file whose deletion vector changed is in both lists. */
  readonly files: FileDifference;
  /** Each with a `_change_type` of "delete" or "insert", in no set order. A row that was only moved is not among them. */
  readonly rows: BatchStream<Shape>;
}

export async function diff<Shape>(log: TableLog, options: DiffOptions): Promise<TableDiff<Shape>> {
  checkOptions("diff", options, ["from", "to", "convert", ...LONG_OPTIONS]);
  const { signal } = options;
  const convert = checkConvert(options.convert);
  if (options.from === undefined) throw invalidOption("from", "a version or a time");
  const load = (at: number | Instant | undefined): Promise<TableState> =>
    loadVersion(log, typeof at === "number" ? { version: at, signal } : { timestamp: at, signal });
  const from = await load(pointOption("from", options.from));
  const to = await load(pointOption("to", options.to));
  const files = await differingFiles(() => planFiles(from, { signal }), planFiles(to, { signal }));
  return {
    from: from.version,
    to: to.version,
    schema: schemaChanges(from.config, to.config),
    properties: propertyChanges(from.config, to.config),
    files,
    rows: new RowDifference<Shape>(from, to, files, convert, options),
  };
}
