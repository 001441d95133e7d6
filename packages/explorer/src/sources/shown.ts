// Rows and bounds in the forms that the page takes.
import {
  type Batch,
  type Bounds,
  columnToValues,
  type Field,
  formatType,
  isFloat,
  isInteger,
  type Schema,
  sliceBatch,
} from "@varve/columnar";
import type { Part, Query, Rows, ShownColumn, Span, View } from "../contract.ts";

export const MAX_ROWS = 100;
const MAX_PARTS = 5000;

function shownColumn({ name, type }: Field): ShownColumn {
  const isNumber = isInteger(type) || isFloat(type) || type.kind === "decimal";
  const scale = isNumber ? "number" : type.kind === "date" ? "date" : type.kind === "timestamp" ? "time" : undefined;
  return { name, type: formatType(type), scale };
}

/** Stops reading once it has enough. */
export async function firstRows(schema: Schema, batches: AsyncIterable<Batch>): Promise<Rows> {
  const cells: (string | null)[][] = [];
  const textOf = (value: unknown): string | null =>
    value === null || typeof value === "string" ? value : JSON.stringify(value);
  for await (const batch of batches) {
    const { columns, rowCount } = sliceBatch(batch, 0, Math.min(batch.rowCount, MAX_ROWS + 1 - cells.length));
    const values = columns.map((column) => columnToValues(column, "json"));
    for (let row = 0; row < rowCount; row++) cells.push(values.map((column) => textOf(column[row])));
    if (cells.length > MAX_ROWS) break;
  }
  return { columns: schema.fields.map(shownColumn), cells: cells.slice(0, MAX_ROWS), hasMore: cells.length > MAX_ROWS };
}

function spansOf({ scale }: ShownColumn, bounds: Bounds | undefined): Span[] {
  if (bounds === undefined) return [];
  // A time with no zone is plotted as if in UTC.
  const toNumber = (value: unknown): number =>
    scale === "number" ? Number(value ?? Number.NaN) : Date.parse(String(value).replace(/(T.*\d)$/, "$1Z"));
  const [min, max] = [bounds.min, bounds.max].map((column) => columnToValues(column).map(toNumber));
  return min!.map((least, index) => (Number.isFinite(least + max![index]!) ? [least, max![index]!] : null));
}

export function viewOf(
  { version, x, y }: Query,
  rows: Rows,
  parts: readonly Omit<Part, "x" | "y">[],
  boundsOf: (column: string) => Bounds | undefined,
): View {
  const plottable = rows.columns.filter(({ scale }) => scale);
  const axes = [x, y].flatMap(
    (chosen, index) => plottable.find(({ name }) => name === chosen) ?? plottable[index] ?? plottable[0] ?? [],
  );
  const [xs, ys] = axes.map((column) => spansOf(column, boundsOf(column.name)));
  const read = parts.filter(({ isRead }) => isRead);
  const bytesOf = (some: typeof parts): number => some.reduce((sum, { bytes }) => sum + bytes, 0);
  return {
    version,
    rows,
    axes,
    parts: parts
      .map((part, index) => ({ ...part, x: xs?.[index] ?? null, y: ys?.[index] ?? null }))
      .sort((a, b) => Number(b.isRead) - Number(a.isRead))
      .slice(0, MAX_PARTS),
    totals: { parts: parts.length, bytes: bytesOf(parts), readParts: read.length, readBytes: bytesOf(read) },
  };
}
