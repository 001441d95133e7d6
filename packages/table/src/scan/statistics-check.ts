import {
  type Batch,
  type Bitmap,
  type Bounds,
  type Column,
  type ColumnPath,
  charLengthAt,
  columnAt,
  comparator,
  countBits,
  type Field,
  formatPath,
  getBit,
  isFloat,
  isValid,
  paddedBounds,
  type Schema,
  sliceColumn,
  valueAt,
} from "@varve/columnar";
import { FileBatch, type TableConfig } from "@varve/delta-protocol";
import type { PageBounds } from "@varve/parquet";
import type { DataFile } from "./data-file.ts";
import { footerBounds, pageBounds } from "./skipping.ts";

/** What one source claims of a column: as written, and less what its writer is known to get wrong. */
interface Claims<Claim> {
  readonly stated: Claim;
  readonly believed: Claim;
}

interface Watched {
  readonly path: ColumnPath;
  /** Loosened by what writers are known to round or cut. */
  readonly logged: Claims<Bounds>;
  readonly footer: Claims<Bounds | undefined>;
  liveNulls: number;
  problem?: StatisticsProblem | undefined;
}

export interface StatisticsProblem {
  readonly text: string;
  /** False where Varve knows of the writer's fault, so that only other engines are misled. */
  readonly isBelieved: boolean;
}

function* leaves(fields: readonly Field[], parent: ColumnPath = []): Generator<ColumnPath> {
  for (const field of fields) {
    if (field.type.kind === "struct") yield* leaves(field.type.fields, [...parent, field.name]);
    else yield [...parent, field.name];
  }
}

function show(column: Column, row: number): string {
  return JSON.stringify(valueAt(column, row, "json")).slice(0, 80);
}

function outside(column: Column, bounds: Bounds | undefined, entry: number, source: string): string | undefined {
  for (const [bound, side] of bounds
    ? ([
        [bounds.min, -1],
        [bounds.max, 1],
      ] as const)
    : []) {
    if (!isValid(bound, entry)) continue;
    const compare = comparator(column, bound);
    for (let row = 0; row < column.length; row++) {
      if (!isValid(column, row) || side * compare(row, entry) <= 0) continue;
      // Writers may leave NaN out of the bounds, and readers allow for that.
      if (isFloat(column.type) && Number.isNaN(valueAt(column, row))) continue;
      return `holds ${show(column, row)}, which is ${side > 0 ? `above its ${source} maximum` : `below its ${source} minimum`}`;
    }
  }
  return undefined;
}

/** A filter takes the word of a row group or a page that it has no nulls, or nothing else. */
function againstNulls(
  { nullCount, length }: Column,
  bounds: Bounds,
  entry: number,
  source: string,
): string | undefined {
  const [stated, rows] = [bounds.nullCounts[entry], bounds.rowCounts[entry]];
  const isFalse = stated === 0 ? nullCount > 0 : stated === rows && nullCount < length;
  return isFalse ? `has ${nullCount} nulls among rows where its ${source} counts ${stated}` : undefined;
}

function against(column: Column, bounds: Bounds | undefined, entry: number, source: string): string | undefined {
  return bounds && (outside(column, bounds, entry, `${source}'s`) ?? againstNulls(column, bounds, entry, source));
}

/** `column` holds the live rows of a row group, from the `firstLive`th on. */
function againstPages(
  column: Column,
  index: PageBounds | undefined,
  live: Bitmap | undefined,
  firstLive: number,
): string | undefined {
  if (index === undefined) return undefined;
  const placeOf = (row: number | undefined): number =>
    row === undefined
      ? column.length
      : Math.max(0, Math.min(column.length, (live ? countBits(live, row) : row) - firstLive));
  for (const page of index.firstRows.keys()) {
    const rows = sliceColumn(column, placeOf(index.firstRows[page]), placeOf(index.firstRows[page + 1]));
    const found = against(rows, index.bounds, page, "page index");
    if (found) return found;
  }
  return undefined;
}

/** Compares one file's statistics, in the log, its footer and its page index, with its live rows, batch by batch. */
export class StatisticsCheck {
  readonly #file: DataFile;
  readonly #schema: Schema;
  readonly #records: number;
  readonly #isWide: boolean;
  readonly #columns: Watched[] = [];
  readonly #rowsSeen = new Map<number, number>();

  constructor(config: TableConfig, file: DataFile, timeZone: string) {
    const files = FileBatch.fromAdds([file.add]);
    const { rowCounts, wide } = files.loggedStats();
    const { schema } = config;
    this.#file = file;
    this.#schema = schema;
    this.#records = rowCounts[0]!;
    this.#isWide = getBit(wide, 0);
    for (const path of leaves(schema.fields.filter((top) => !config.partitionFields.includes(top)))) {
      const logged = {
        stated: files.bounds(config, path, { timeZone, asStated: true }),
        believed: files.bounds(config, path, { timeZone }),
      };
      const footer = {
        stated: footerBounds(file, schema, path, { asStated: true }),
        believed: footerBounds(file, schema, path),
      };
      this.#columns.push({ path, logged, footer, liveNulls: 0 });
    }
  }

  /** Rows are read with each `char` padded, and may be stored without. */
  #padded(bounds: Bounds, path: ColumnPath): Bounds {
    const length = charLengthAt(this.#schema.fields, path);
    return length === undefined ? bounds : paddedBounds(bounds, length);
  }

  async add(batch: Batch, rowGroup: number, signal: AbortSignal | undefined): Promise<void> {
    const firstLive = this.#rowsSeen.get(rowGroup) ?? 0;
    const live = this.#file.liveRows(rowGroup);
    this.#rowsSeen.set(rowGroup, firstLive + batch.rowCount);
    for (const watched of this.#columns) {
      const { path, logged, footer } = watched;
      const column = columnAt(batch, path);
      const check = async (view: keyof Claims<unknown>): Promise<string | undefined> => {
        const options = { asStated: view === "stated", signal };
        const found =
          outside(column, this.#padded(logged[view], path), 0, "logged") ??
          against(column, footer[view] && this.#padded(footer[view], path), rowGroup, "footer");
        if (found) return found;
        const index = await pageBounds(this.#file, rowGroup, this.#schema, path, options);
        return againstPages(column, index && { ...index, bounds: this.#padded(index.bounds, path) }, live, firstLive);
      };
      watched.liveNulls += column.nullCount;
      const stated = watched.problem?.isBelieved ? undefined : await check("stated");
      if (stated === undefined) continue;
      const believed = await check("believed");
      watched.problem = { text: believed ?? stated, isBelieved: believed !== undefined };
    }
  }

  /** Call it once every live row has been added. */
  problems(): StatisticsProblem[] {
    const storedRows = this.#file.parquet.rowCount;
    const liveRows = this.#file.liveRowCount;
    if (!Number.isNaN(this.#records) && this.#records !== storedRows)
      return [{ text: `it has ${storedRows} rows, not the logged ${this.#records}`, isBelieved: true }];
    return this.#columns.flatMap(({ path, problem, logged, liveNulls }) => {
      // Unknown for a column whose nulls writers count in different ways.
      const loggedNulls = logged.believed.nullCounts[0]!;
      // The count may or may not take in deleted rows, but none and all must hold for the live ones.
      const isAll = loggedNulls === storedRows;
      const fits =
        isAll || this.#isWide
          ? liveNulls === (isAll ? liveRows : 0)
          : liveNulls <= loggedNulls && loggedNulls <= liveNulls + storedRows - liveRows;
      const found =
        fits || Number.isNaN(loggedNulls) || problem?.isBelieved
          ? problem
          : { text: `has ${liveNulls} nulls, not the logged ${loggedNulls}`, isBelieved: true };
      return found ? { ...found, text: `${formatPath(path)} ${found.text}` } : [];
    });
  }
}
