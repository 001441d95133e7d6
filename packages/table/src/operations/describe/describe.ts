import { checkOptions } from "@varve/base";
import { type ColumnPath, formatPath, formatSchema } from "@varve/columnar";
import { featuresOf, type TableConfig } from "@varve/delta-protocol";
import { byPartition, estimatedRows, FileChooser, hasManyDeletions, totalBytes } from "../../layout/choose-files.ts";
import { type LiveFile, listFiles } from "../../layout/live-file.ts";
import type { TableLog } from "../../log/table-log.ts";
import { loadVersion, type VersionOptions } from "../../log/time-travel.ts";
import { hasTime } from "../../log-access/log-folder.ts";
import type { Abortable } from "../../support/options.ts";
import { targetSizeOf } from "../../write/file-series.ts";
import { columnNames, type Layout, sameLayout } from "../../write/sort/tags.ts";
import { pointReadShare } from "./skipping-health.ts";

export interface DescribeOptions extends VersionOptions, Abortable {}

export interface LayoutHealth {
  readonly targetSize: number;
  readonly numPartitions: number;
  readonly medianFileSize: number;
  /** Files under half of their target size. */
  readonly numSmallFiles: number;
  readonly numDeletionVectors: number;
  /** Rows that files still hold but vectors have deleted. */
  readonly numDeletedRows: number;
  /** From 0 to 1, of the rows in the files. */
  readonly deletedRowShare: number;
  /** The clustering, or else the newest order that `optimize` gave any file, and the files that are not in it. */
  readonly order: {
    readonly kind: Layout["kind"];
    readonly columns: string[];
    readonly numFilesOutside: number;
  } | null;
  /** For each column of `order`, the share of a partition's rows that a search for one value reads. Lower is better. */
  readonly skipping: { readonly column: string; readonly readShare: number }[];
}

/** The fields of Spark's DESCRIBE DETAIL, and more. `JSON.stringify` takes it as it is. */
export interface TableDetail {
  readonly format: "delta";
  readonly id: string;
  readonly name: string | null;
  readonly description: string | null;
  readonly location: string;
  readonly version: number;
  readonly createdAt: string | null;
  readonly lastModified: string | null;
  /** As DDL. */
  readonly schema: string;
  readonly partitionColumns: string[];
  readonly clusteringColumns: string[];
  readonly numFiles: number;
  readonly sizeInBytes: number;
  /** Null if the log lacks some file's row count. */
  readonly numRows: number | null;
  readonly properties: Record<string, string>;
  readonly minReaderVersion: number;
  readonly minWriterVersion: number;
  readonly tableFeatures: string[];
  readonly layout: LayoutHealth;
  /** What is worth running, and why. Empty for a table in good shape. */
  readonly advice: string[];
}

/** Fewer small files than this cost too little to mention. */
const NOTABLE_FILE_COUNT = 4;

function filesOutside(chooser: FileChooser, files: readonly LiveFile[], layout: Layout): LiveFile[] {
  return files.filter(({ add }) => !sameLayout(chooser.cubeOf(add)?.layout, layout));
}

function countFiles(count: number): string {
  return count === 1 ? "1 file" : `${count} files`;
}

function adviceFor(chooser: FileChooser, partitions: readonly LiveFile[][], layout: Layout | undefined): string[] {
  const files = partitions.flat();
  const chosen = partitions.flatMap((partition) => chooser.choose(partition));
  const advice: string[] = [];
  const worn = files.filter(hasManyDeletions).length;
  if (worn > 0)
    advice.push(
      `Deletion vectors hide over 5% of the rows in ${countFiles(worn)}. Run optimize to rewrite without them.`,
    );
  const small = chosen.filter((file) => chooser.isSmall(file)).length;
  if (small >= NOTABLE_FILE_COUNT) advice.push(`${small} small files slow every scan. Run optimize to join them.`);
  if (layout === undefined || files.length < 2) return advice;

  const outside = filesOutside(chooser, files, layout);
  const names = columnNames(layout.columns);
  if (layout.kind !== "cluster") {
    const order = layout.kind === "sort" ? "sort" : "Z-order";
    if (outside.length > 0)
      advice.push(`The order by ${names} leaves out ${countFiles(outside.length)}. Optimize with that ${order} again.`);
    return advice;
  }
  if (chosen.length > 0) advice.push(`Clustering by ${names} is due for ${countFiles(chosen.length)}. Run optimize.`);
  const covered = new Set(chosen);
  const stale = outside.filter((file) => !covered.has(file)).length;
  if (stale > 0)
    advice.push(`An earlier clustering still orders ${countFiles(stale)}. Run a full optimize to move to ${names}.`);
  return advice;
}

function assess(
  config: TableConfig,
  files: readonly LiveFile[],
  clustering: readonly ColumnPath[],
): Pick<TableDetail, "layout" | "advice"> {
  const clustered = clustering.length > 0 ? ({ kind: "cluster", columns: clustering } as const) : undefined;
  const chooser = new FileChooser(config, { layout: clustered });
  const partitions = byPartition(files);
  const ordered = files.filter(({ add }) => (chooser.cubeOf(add)?.layout?.kind ?? "cluster") !== "cluster");
  const newest = ordered.sort((a, b) => a.add.modificationTime - b.add.modificationTime).at(-1);
  const order = clustered ?? (newest && chooser.cubeOf(newest.add)?.layout);
  const liveRows = estimatedRows(files);
  const numDeletedRows = files.reduce((sum, { add }) => sum + Number(add.deletionVector?.cardinality ?? 0), 0);
  const readShare = (path: ColumnPath): number =>
    partitions.reduce((sum, part) => sum + pointReadShare(config, part, path) * estimatedRows(part), 0) / liveRows || 0;
  const layout = {
    targetSize: targetSizeOf(config),
    numPartitions: config.partitionFields.length === 0 ? 0 : partitions.length,
    medianFileSize: Float64Array.from(files, ({ add }) => add.size).sort()[files.length >>> 1] ?? 0,
    numSmallFiles: files.filter((file) => chooser.isSmall(file)).length,
    numDeletionVectors: files.filter(({ add }) => add.deletionVector).length,
    numDeletedRows,
    deletedRowShare: numDeletedRows / (numDeletedRows + liveRows) || 0,
    order: order
      ? {
          kind: order.kind,
          columns: order.columns.map(formatPath),
          numFilesOutside: filesOutside(chooser, files, order).length,
        }
      : null,
    skipping: (order?.columns ?? []).map((path) => ({ column: formatPath(path), readShare: readShare(path) })),
  };
  return { layout, advice: adviceFor(chooser, partitions, order) };
}

function isoTime(time: number | undefined): string | null {
  return time === undefined ? null : new Date(time).toJSON();
}

export async function describeTable(log: TableLog, options: DescribeOptions): Promise<TableDetail> {
  checkOptions("describe", options, ["version", "timestamp", "signal"]);
  const { signal } = options;
  const state = await loadVersion(log, options);
  const { config, version } = state;
  const { metaData, protocol } = config;
  const files = await listFiles(state, undefined, signal);
  const clustering = await state.clusteringColumns(signal);
  const modifiedAt = await state.commitTime(signal);
  return {
    format: "delta",
    id: metaData.id,
    name: metaData.name ?? null,
    description: metaData.description ?? null,
    location: log.context.location,
    version,
    createdAt: isoTime(metaData.createdTime),
    lastModified: isoTime(modifiedAt !== undefined && hasTime(log.context, { modifiedAt }) ? modifiedAt : undefined),
    schema: formatSchema(config.schema),
    partitionColumns: config.partitionFields.map(({ name }) => name),
    clusteringColumns: clustering.map(formatPath),
    numFiles: files.length,
    sizeInBytes: totalBytes(files),
    numRows: files.every(({ liveRows }) => liveRows !== undefined) ? estimatedRows(files) : null,
    properties: Object.fromEntries(metaData.configuration),
    minReaderVersion: protocol.minReaderVersion,
    minWriterVersion: protocol.minWriterVersion,
    tableFeatures: [...featuresOf(protocol)].sort(),
    ...assess(config, files, clustering),
  };
}
