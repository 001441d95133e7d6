import { hasCode, settleAll } from "@varve/base";
import {
  andBits,
  type Bitmap,
  type Bounds,
  bitsToIndices,
  type Column,
  type ColumnPath,
  conformColumn,
  countBits,
  fieldAt,
  fillBits,
  formatPath,
  getBit,
  newBitmap,
  nullColumn,
  repeatValue,
  type Schema,
} from "@varve/columnar";
import { toTableType } from "@varve/delta-protocol";
import {
  allOf,
  type BoundExpression,
  bindPredicate,
  conjuncts,
  type ExpressionInput,
  type Pruning,
  prune,
  requiredValues,
} from "@varve/expressions";
import type { BoundsOptions, PageBounds } from "@varve/parquet";
import type { ReadScope } from "../context.ts";
import type { Abortable } from "../support/options.ts";
import { collect, mapAhead } from "../support/streams.ts";
import { refuseCollated } from "./collations.ts";
import type { DataFile } from "./data-file.ts";

/** A predicate on a table, with what skipping needs of it. */
export interface Filter {
  readonly schema: Schema;
  readonly predicate: BoundExpression;
  /** The terms that read partition columns alone, if there are any. */
  readonly onPartitions: BoundExpression | undefined;
  /** The terms that read one column each. Pages of different columns do not line up. */
  readonly singleColumnTerms: readonly BoundExpression[];
  /** Columns that must hold one of some values, for bloom filters. */
  readonly required: readonly { readonly path: ColumnPath; readonly values: Column }[];
}

export function bindFilter(
  { context, config }: ReadScope,
  where: ExpressionInput,
  now = context.environment.now(),
): Filter {
  const options = { timeZone: context.timeZone, now };
  const predicate = bindPredicate(where, config.schema, options);
  refuseCollated(config.schema, predicate.columns);
  const terms = conjuncts(predicate.expression);
  const bound = terms.length === 1 ? [predicate] : terms.map((term) => bindPredicate(term, config.schema, options));
  const singleColumnTerms = bound.filter((term) => term.columns.length === 1);
  const isPartition = ([name]: ColumnPath): boolean => config.partitionFields.some((field) => field.name === name);
  const partitionTerms = bound
    .filter((term) => term.columns.length > 0 && term.columns.every(isPartition))
    .map((term) => term.expression);
  const onPartitions =
    partitionTerms.length > 0 ? bindPredicate(allOf(partitionTerms), config.schema, options) : undefined;
  return { schema: config.schema, predicate, onPartitions, singleColumnTerms, required: requiredValues(predicate) };
}

export interface Tally {
  total: number;
  skipped: number;
}

/** How much a filter left unread. Each level counts only within what the level above kept. */
export interface SkipCounts {
  readonly partitions: Tally;
  readonly files: Tally;
  readonly rowGroups: Tally;
  readonly pages: Tally;
}

export function newSkipCounts(): SkipCounts {
  const tally = (): Tally => ({ total: 0, skipped: 0 });
  return { partitions: tally(), files: tally(), rowGroups: tally(), pages: tally() };
}

/** The live rows of a row group that a filter may match. */
export interface Candidate {
  readonly file: DataFile;
  readonly rowGroup: number;
  /** Undefined for every row. */
  readonly selection: Bitmap | undefined;
  readonly selectedRows: number;
  /** Whether the bounds prove that every one of them matches. */
  readonly allMatch: boolean;
}

/** Undefined where a value does not convert, for bounds and probes that may then be ignored. */
function attempt<Result>(convert: () => Result): Result | undefined {
  try {
    return convert();
  } catch (error) {
    if (hasCode(error, "INVALID_VALUE", "SCHEMA_MISMATCH")) return undefined;
    throw error;
  }
}

function asTableBounds(bounds: Bounds | undefined, schema: Schema, path: ColumnPath): Bounds | undefined {
  const { type } = fieldAt(schema, path)!;
  return (
    bounds &&
    attempt(() => ({ ...bounds, min: toTableType(bounds.min, type, path), max: toTableType(bounds.max, type, path) }))
  );
}

/** The bounds of a stored column's row groups, in the table's type, where the file has such. */
export function footerBounds(
  file: DataFile,
  schema: Schema,
  path: ColumnPath,
  options?: BoundsOptions,
): Bounds | undefined {
  const stored = storedDataPath(file, path);
  return stored && asTableBounds(file.parquet.rowGroupBounds(stored, options), schema, path);
}

/** As `footerBounds`, for the pages of one row group. */
export async function pageBounds(
  file: DataFile,
  rowGroup: number,
  schema: Schema,
  path: ColumnPath,
  options: Abortable & BoundsOptions,
): Promise<PageBounds | undefined> {
  const stored = storedDataPath(file, path);
  const index = stored && (await file.parquet.pageBounds(rowGroup, stored, options));
  const bounds = asTableBounds(index?.bounds, schema, path);
  return index && bounds && { firstRows: index.firstRows, bounds };
}

function rowGroupBounds(file: DataFile, filter: Filter, path: ColumnPath): Bounds | undefined {
  const stored = storedDataPath(file, path);
  if (stored) return asTableBounds(file.parquet.rowGroupBounds(stored), filter.schema, path);
  const value = file.partitionValue(path[0]!) ?? nullColumn(fieldAt(filter.schema, path)!.type, 1);
  const rowCounts = Float64Array.from(file.parquet.rowGroups, (group) => group.rowCount);
  const constant = repeatValue(value, 0, rowCounts.length);
  return { min: constant, max: constant, rowCounts, nullCounts: rowCounts.map((rows) => rows * value.nullCount) };
}

function storedDataPath(file: DataFile, path: ColumnPath): ColumnPath | undefined {
  return file.partitionValue(path[0]!) ? undefined : file.storedPath(path);
}

/** Any writer's bounds may rule a row group out, but only a sound writer's may stand in for testing its rows. */
function pruneRowGroups(file: DataFile, filter: Filter): Pruning {
  const { predicate } = filter;
  const count = file.parquet.rowGroups.length;
  const isSound = (path: ColumnPath): boolean => {
    const stored = storedDataPath(file, path);
    return !stored || file.parquet.hasSoundStatistics(stored);
  };
  const pruning = prune(predicate, count, (path) => rowGroupBounds(file, filter, path));
  if (countBits(pruning.allMatch, count) === 0 || predicate.columns.every(isSound)) return pruning;
  const { allMatch } = prune(predicate, count, (path) =>
    isSound(path) ? rowGroupBounds(file, filter, path) : undefined,
  );
  return { ...pruning, allMatch };
}

async function bloomExcludes(
  file: DataFile,
  rowGroup: number,
  filter: Filter,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  for (const { path, values } of filter.required) {
    const stored = storedDataPath(file, path);
    const bloom = stored && (await file.parquet.bloomFilter(rowGroup, stored, { signal }));
    const probes = bloom && attempt(() => conformColumn(values, fieldAt(file.parquet.schema, stored)!.type));
    if (probes && countBits(bloom.mayContain(probes), probes.length) === 0) return true;
  }
  return false;
}

/** A row group smaller than this is read sooner than its page index is. */
const MIN_ROWS_FOR_PAGE_INDEX = 2048;
const MIN_REMOTE_BYTES_FOR_PAGE_INDEX = 4 << 20;
/** The page index of a file this small is short enough to have come with its footer, and so costs no request. */
const MAX_BYTES_WITH_FREE_PAGE_INDEX = 16 << 20;

async function selectPages(
  file: DataFile,
  rowGroup: number,
  filter: Filter,
  pages: Tally,
  signal: AbortSignal | undefined,
): Promise<Bitmap | undefined> {
  const { rowCount } = file.parquet.rowGroups[rowGroup]!;
  const byColumn = new Map<string, BoundExpression[]>();
  for (const term of filter.singleColumnTerms) {
    const name = formatPath(term.columns[0]!);
    byColumn.set(name, [...(byColumn.get(name) ?? []), term]);
  }
  const selections = await settleAll(
    [...byColumn.values()].map(async (terms) => {
      const index = await pageBounds(file, rowGroup, filter.schema, terms[0]!.columns[0]!, { signal });
      if (!index) return undefined;
      const count = index.firstRows.length;
      const kept = terms
        .map((term) => prune(term, count, () => index.bounds).mayMatch)
        .reduce((a, b) => andBits(a, b, count));
      const skipped = count - countBits(kept, count);
      pages.total += count;
      pages.skipped += skipped;
      if (skipped === 0) return undefined;
      const rows = newBitmap(rowCount);
      for (let page = 0; page < count; page++) {
        if (getBit(kept, page)) fillBits(rows, index.firstRows[page]!, index.firstRows[page + 1] ?? rowCount);
      }
      return rows;
    }),
  );
  return selections.reduce((a, b) => intersect(a, b, rowCount), undefined);
}

function intersect(a: Bitmap | undefined, b: Bitmap | undefined, length: number): Bitmap | undefined {
  return a && b ? andBits(a, b, length) : (a ?? b);
}

/** Narrows a file by its deletion vector, and by row group bounds, bloom filters and page bounds. */
export async function findCandidates(
  { context }: ReadScope,
  file: DataFile,
  filter: Filter | undefined,
  signal: AbortSignal | undefined,
  counts: SkipCounts = newSkipCounts(),
): Promise<Candidate[]> {
  const groups = file.parquet.rowGroups;
  const candidateOf = (rowGroup: number, selection: Bitmap | undefined, allMatch: boolean): Candidate[] => {
    const { rowCount } = groups[rowGroup]!;
    const selectedRows = selection ? countBits(selection, rowCount) : rowCount;
    return selectedRows === 0 ? [] : [{ file, rowGroup, selection, selectedRows, allMatch }];
  };
  const narrow = (filter: Filter): AsyncGenerator<Candidate[]> => {
    const { mayMatch, allMatch } = pruneRowGroups(file, filter);
    return mapAhead(bitsToIndices(mayMatch, groups.length), { width: 8, signal }, async (rowGroup) => {
      const { rowCount, byteLength } = groups[rowGroup]!;
      const live = file.liveRows(rowGroup);
      if (getBit(allMatch, rowGroup)) return candidateOf(rowGroup, live, true);
      if (await bloomExcludes(file, rowGroup, filter, signal)) return [];
      const isIndexCheap = !context.isRemote || file.add.size <= MAX_BYTES_WITH_FREE_PAGE_INDEX;
      const usesIndex =
        rowCount >= MIN_ROWS_FOR_PAGE_INDEX && (isIndexCheap || byteLength >= MIN_REMOTE_BYTES_FOR_PAGE_INDEX);
      const pages = usesIndex ? await selectPages(file, rowGroup, filter, counts.pages, signal) : undefined;
      return candidateOf(rowGroup, intersect(live, pages, rowCount), false);
    });
  };
  const candidates = filter
    ? (await collect(narrow(filter))).flat()
    : groups.flatMap((_, rowGroup) => candidateOf(rowGroup, file.liveRows(rowGroup), true));
  counts.rowGroups.total += groups.length;
  counts.rowGroups.skipped += groups.length - candidates.length;
  return candidates;
}
