import { checkOptions, VarveError } from "@varve/base";
import { type ColumnPath, fieldAt, formatPath, formatType, isNested } from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import type { Expression, ExpressionInput } from "@varve/expressions";
import type { Draft } from "../../commit/draft.ts";
import type { Handle } from "../../commit/handle.ts";
import { RETRY_OPTIONS, type RetryOptions, transactAndRetry } from "../../commit/rerun.ts";
import { type CommitResult, describePredicate } from "../../commit/transact.ts";
import { byPartition, FileChooser } from "../../layout/choose-files.ts";
import { listFiles } from "../../layout/live-file.ts";
import type { TableState } from "../../log/state.ts";
import { requireUpkeep } from "../../log-access/catalogs.ts";
import { type ColumnName, resolveColumns } from "../../scan/projection.ts";
import { bindFilter, type Filter } from "../../scan/skipping.ts";
import { flag, invalidOption, optionalWhere, wholeNumber } from "../../support/options.ts";
import { targetSizeOf } from "../../write/file-series.ts";
import { columnNames, type Layout } from "../../write/sort/tags.ts";
import { markMisstated } from "./misstated.ts";
import { findPurgeable } from "./purge.ts";
import { type OptimizeMetrics, rearrange } from "./rearrange.ts";

export interface OptimizeOptions extends RetryOptions {
  /** Picks partitions, so it may name only partition columns. */
  readonly where?: ExpressionInput;
  /** About how many bytes each file should have. By default `delta.targetFileSize`, or else 256 MiB. */
  readonly targetSize?: number | undefined;
  /** Orders each partition so that a filter on any of these columns skips files. */
  readonly zOrderBy?: readonly ColumnName[] | undefined;
  /** Sorts each partition by these columns in turn, ascending with nulls first. */
  readonly sortBy?: readonly ColumnName[] | undefined;
  /** Also rewrites every file that holds a deleted row or a dropped column. */
  readonly purge?: boolean | undefined;
  /** Reads every row, and also rewrites each file whose statistics are wrong, in the log or in the file. */
  readonly mendStatistics?: boolean | undefined;
  /** Clusters the whole of a clustered table as one, files ordered by earlier clustering columns included. */
  readonly full?: boolean | undefined;
}

const MAX_CURVE_COLUMNS = 16;

function refusal(option: string, path: ColumnPath, problem: string): VarveError {
  const column = formatPath(path);
  return new VarveError("INVALID_OPTION", `The option ${option} names ${column}, which ${problem}.`, {
    option,
    column,
  });
}

function orderColumns(config: TableConfig, option: "zOrderBy" | "sortBy", names: readonly ColumnName[]): ColumnPath[] {
  const paths = resolveColumns(option, config.schema, names);
  if (paths.length === 0 || paths.length > MAX_CURVE_COLUMNS)
    throw invalidOption(option, `a list of 1 to ${MAX_CURVE_COLUMNS} columns`);
  for (const path of paths) {
    const { type } = fieldAt(config.schema, path)!;
    if (config.partitionFields.some(({ name }) => name === path[0])) {
      throw refusal(option, path, "is a partition column and so has one value in each file. Leave it out");
    }
    if (isNested(type) || type.kind === "null") {
      throw refusal(
        option,
        path,
        `is of type ${formatType(type)} and so has no bounds to skip by. Name a column of a simple type`,
      );
    }
    if (option === "zOrderBy" && !config.statsColumns.some((column) => formatPath(column.path) === formatPath(path))) {
      throw refusal(option, path, "has no statistics to skip by. Add it to delta.dataSkippingStatsColumns");
    }
  }
  return paths;
}

/** The table's own clustering, if it has any. */
export function clusteringOf({ clusteringColumns: columns }: Draft): Layout | undefined {
  return columns.length > 0 ? { kind: "cluster", columns } : undefined;
}

function chooseLayout(
  config: TableConfig,
  clustering: Layout | undefined,
  { zOrderBy, sortBy, full }: OptimizeOptions,
): Layout | undefined {
  if (zOrderBy !== undefined && sortBy !== undefined)
    throw invalidOption("sortBy", (spell) => `left out when ${spell("zOrderBy")} is given`);
  if (full && !clustering) throw invalidOption("full", "left out for a table with no clustering columns");
  if (zOrderBy === undefined && sortBy === undefined) return clustering;
  const option = zOrderBy === undefined ? "sortBy" : "zOrderBy";
  if (clustering)
    throw invalidOption(
      option,
      `left out, as the table is clustered by ${columnNames(clustering.columns)}; clusterBy changes that`,
    );
  return { kind: option === "sortBy" ? "sort" : "zorder", columns: orderColumns(config, option, zOrderBy ?? sortBy!) };
}

function partitionFilter(state: TableState, where: Expression): Filter {
  const filter = bindFilter(state, where);
  const other = filter.predicate.columns.find(
    (path) => !state.config.partitionFields.some(({ name }) => name === path[0]),
  );
  if (other) throw refusal("where", other, "is not a partition column. OPTIMIZE works on whole partitions");
  return filter;
}

/** The parameters that Spark's history shows for OPTIMIZE. */
export function optimizeParameters(
  layout: Layout | undefined,
  isAutomatic: boolean,
): Record<string, string | undefined> {
  const namesFor = (kind: Layout["kind"]): string | undefined =>
    layout?.kind === kind ? columnNames(layout.columns) : undefined;
  return {
    predicate: "[]",
    zOrderBy: namesFor("zorder") ?? "[]",
    clusterBy: namesFor("cluster") ?? "[]",
    sortBy: namesFor("sort"),
    auto: String(isAutomatic),
  };
}

export async function optimize(handle: Handle, options: OptimizeOptions): Promise<CommitResult<OptimizeMetrics>> {
  checkOptions("optimize", options, [
    "where",
    "targetSize",
    "zOrderBy",
    "sortBy",
    "purge",
    "mendStatistics",
    "full",
    ...RETRY_OPTIONS,
  ]);
  const where = optionalWhere(options);
  const targetSize = wholeNumber("targetSize", options.targetSize, 1);
  const [purge, full] = [flag("purge", options.purge), flag("full", options.full)];
  const mends = flag("mendStatistics", options.mendStatistics);
  await requireUpkeep(handle.log.context, "rewriteData", options.signal);
  return transactAndRetry(handle, options, async (draft) => {
    const { base, config, signal } = draft;
    const layout = chooseLayout(config, clusteringOf(draft), options);
    // Listing past the draft keeps these files out of its reads: only a rival that removes a rewritten one conflicts.
    const listed = await listFiles(base, where && partitionFilter(base, where), signal);
    const files = mends ? await markMisstated(draft, listed, signal) : listed;
    const purged = purge ? await findPurgeable(draft, files, signal) : undefined;
    const chooser = new FileChooser(config, { layout, targetSize, full, purged });
    const groups = byPartition(files).map((partition) => chooser.choose(partition));
    const parameters = {
      ...optimizeParameters(layout, false),
      predicate: where ? describePredicate(where) : "[]",
      isFull: layout?.kind === "cluster" ? String(full) : undefined,
      applyPurge: purge ? "true" : undefined,
    };
    return {
      operation: "OPTIMIZE",
      parameters,
      metrics: await rearrange(draft, groups, layout, targetSizeOf(config, targetSize)),
    };
  });
}
