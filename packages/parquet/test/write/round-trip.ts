import {
  type Bounds,
  type Column,
  columnAt,
  comparator,
  concatBatches,
  getBit,
  isValid,
  sliceColumn,
  valueAt,
} from "@varve/columnar";
import { expect } from "vitest";
import { openParquet, type ParquetKernels, ParquetWriter, readParquet, type WriterOptions } from "../../src/index.ts";
import type { RandomFile } from "./random-files.ts";

export function memoryWriter(schema: ConstructorParameters<typeof ParquetWriter>[1], options?: WriterOptions) {
  const parts: Uint8Array[] = [];
  const writer = new ParquetWriter({ write: (bytes) => void parts.push(bytes) }, schema, options);
  return { writer, parts, bytes: () => new Uint8Array(Buffer.concat(parts)) };
}

/** Checks bounds against a plain scan of the rows that they stand for. */
function expectBounds(column: Column, bounds: Bounds, { complete }: { complete: boolean }): void {
  let start = 0;
  for (const [index, rowCount] of bounds.rowCounts.entries()) {
    const part = sliceColumn(column, start, start + rowCount);
    start += rowCount;
    expect(bounds.nullCounts[index]).toBe(part.nullCount);
    if (["variant", "interval", "null"].includes(column.type.kind)) continue;
    const present = [...Array(rowCount).keys()].filter((row) => isValid(part, row));
    const numbers = present.filter((row) => !column.type.kind.startsWith("float") || !Number.isNaN(valueAt(part, row)));
    const hasNaN = numbers.length < present.length;
    expect(bounds.mayHoldNaN !== undefined && getBit(bounds.mayHoldNaN, index)).toBe(hasNaN);
    for (const [bound, sign] of [
      [bounds.min, 1],
      [bounds.max, -1],
    ] as const) {
      if (complete || !hasNaN) expect(isValid(bound, index)).toBe(numbers.length > 0);
      if (!isValid(bound, index)) continue;
      const compare = comparator(part, bound);
      const nearest = Math.min(...numbers.map((row) => sign * compare(row, index)));
      if (bound.layout === "bytes") expect(nearest).toBeGreaterThanOrEqual(0);
      else expect(Math.abs(nearest)).toBe(0);
    }
  }
  expect(start).toBe(column.length);
}

/** Writes the file, then checks its rows with each decoder, and its bounds, page index and bloom filters. */
export async function expectRoundTrip(
  { batches, rows, options }: RandomFile,
  kernels?: ParquetKernels,
  decoders: (ParquetKernels | undefined)[] = [undefined],
) {
  const { schema } = batches[0]!;
  const { writer, bytes } = memoryWriter(schema, { ...options, kernels });
  for (const batch of batches) await writer.write(batch);
  const written = await writer.close();
  expect([written.byteLength, written.rowCount]).toEqual([bytes().length, rows.length]);
  for (const decoder of decoders) expect(await readParquet(bytes(), { kernels: decoder })).toEqual(rows);

  const file = await openParquet(bytes());
  expect(file.schema).toMatchObject(schema);
  const all = concatBatches(schema, batches);
  for (const { path, bounds } of written.columns) {
    const column = columnAt(all, path);
    expectBounds(column, bounds, { complete: true });
    if (["variant", "interval", "null"].includes(column.type.kind)) continue;
    expectBounds(column, file.rowGroupBounds(path)!, { complete: false });
    for (const [group, { firstRow, rowCount }] of file.rowGroups.entries()) {
      const part = sliceColumn(column, firstRow, firstRow + rowCount);
      const pages = await file.pageBounds(group, path);
      const hasNaN = bounds.mayHoldNaN !== undefined && getBit(bounds.mayHoldNaN, group);
      expect(pages !== undefined).toBe(options.pageIndex !== false && !hasNaN);
      if (pages !== undefined) expectBounds(part, pages.bounds, { complete: true });
      const filter = await file.bloomFilter(group, path);
      const wanted = options.columns?.find((entry) => entry.column === path[0])?.bloomFilter === true;
      expect(filter !== undefined).toBe(wanted && column.type.kind !== "boolean");
      const found = filter?.mayContain(part);
      if (found !== undefined) expect([...Array(rowCount).keys()].filter((row) => !getBit(found, row))).toEqual([]);
    }
  }
  return file;
}
