import {
  type Batch,
  type Bounds,
  type Column,
  type ColumnPath,
  columnAt,
  comparator,
  type Field,
  formatPath,
  getBit,
  isFloat,
  isValid,
  valueAt,
} from "@varve/columnar";
import { FileBatch, type TableConfig } from "@varve/delta-protocol";
import type { DataFile } from "../scan/data-file.ts";
import { footerBounds } from "../scan/skipping.ts";

interface Watched {
  readonly path: ColumnPath;
  /** As a reader trusts them: loosened by what writers are known to round or cut. */
  readonly bounds: Bounds;
  /** Those of the footer's row groups, by which a filter skips too. */
  readonly footerBounds: Bounds | undefined;
  /** Unknown for a column whose nulls writers count in different ways. */
  readonly loggedNulls: number;
  liveNulls: number;
  problem?: string | undefined;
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

/** A filter takes a row group's word that it has no nulls, or nothing else. */
function againstFooterNulls(
  { nullCount, length }: Column,
  bounds: Bounds | undefined,
  rowGroup: number,
): string | undefined {
  const [stated, rows] = [bounds?.nullCounts?.[rowGroup], bounds?.rowCounts?.[rowGroup]];
  const isFalse = stated === 0 ? nullCount > 0 : stated !== undefined && stated === rows && nullCount < length;
  return isFalse ? `has ${nullCount} nulls in a row group where its footer counts ${stated}` : undefined;
}

/** Compares one file's statistics, in the log and in its footer, with its live rows, batch by batch. */
export class StatisticsCheck {
  readonly #records: number;
  readonly #isWide: boolean;
  readonly #columns: Watched[] = [];
  #liveRows = 0;

  constructor(config: TableConfig, file: DataFile, timeZone: string) {
    const files = FileBatch.fromAdds([file.add]);
    const { rowCounts, wide } = files.loggedStats();
    this.#records = rowCounts[0]!;
    this.#isWide = getBit(wide, 0);
    for (const path of leaves(config.schema.fields.filter((top) => !config.partitionFields.includes(top)))) {
      const bounds = files.bounds(config, path, { timeZone });
      const loggedNulls = bounds.nullCounts?.[0] ?? Number.NaN;
      this.#columns.push({
        path,
        bounds,
        footerBounds: footerBounds(file, config.schema, path),
        loggedNulls,
        liveNulls: 0,
      });
    }
  }

  add(batch: Batch, rowGroup: number): void {
    this.#liveRows += batch.rowCount;
    for (const watched of this.#columns) {
      const column = columnAt(batch, watched.path);
      watched.liveNulls += column.nullCount;
      watched.problem ??=
        outside(column, watched.bounds, 0, "logged") ??
        outside(column, watched.footerBounds, rowGroup, "footer's") ??
        againstFooterNulls(column, watched.footerBounds, rowGroup);
    }
  }

  /** `storedRows` includes the deleted ones. */
  problems(storedRows: number): string[] {
    if (!Number.isNaN(this.#records) && this.#records !== storedRows)
      return [`it has ${storedRows} rows, not the logged ${this.#records}`];
    const deletedRows = storedRows - this.#liveRows;
    return this.#columns.flatMap(({ path, problem, loggedNulls, liveNulls }) => {
      // The count may or may not take in deleted rows, but none and all must hold for the live ones.
      const isAll = loggedNulls === storedRows;
      const fits =
        isAll || this.#isWide
          ? liveNulls === (isAll ? this.#liveRows : 0)
          : liveNulls <= loggedNulls && loggedNulls <= liveNulls + deletedRows;
      const nulls =
        fits || Number.isNaN(loggedNulls) ? undefined : `has ${liveNulls} nulls, not the logged ${loggedNulls}`;
      const found = problem ?? nulls;
      return found ? `${formatPath(path)} ${found}` : [];
    });
  }
}
