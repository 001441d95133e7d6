import {
  batchToRows,
  columnAt,
  columnToValues,
  comparator,
  concatBatches,
  getBit,
  isValid,
  newBitmap,
  setBit,
} from "@varve/columnar";
import { expect } from "vitest";
import { openParquet, type ParquetFile, writeParquet } from "../../src/index.ts";
import { ALL_TYPES, Random, randomFile } from "../write/random-files.ts";

const REFUSALS = ["CORRUPT_DATA", "UNSUPPORTED_FEATURE", "LIMIT_EXCEEDED", "INVALID_VALUE"];

/** Any selection gives those rows of the input, whether or not pages are skipped. */
export async function checkSelection(seed, kernels) {
  const { batches, rows, options } = randomFile(seed);
  const file = await openParquet(await writeParquet(batches, { ...options, compression: "snappy" }), { kernels });
  const random = new Random(seed);
  for (const [index, { firstRow, rowCount }] of file.rowGroups.entries()) {
    // With the offset indexes at hand, any selection skips pages.
    if (random.below(2) === 0) await readEverything(file, index);
    const selection = newBitmap(rowCount);
    const [percent, run] = [random.pick([0, 3, 50, 97]), random.pick([1, 20])];
    for (let row = 0, set = false; row < rowCount; row++) {
      if (row % run === 0) set = random.below(100) < percent;
      if (set) setBit(selection, row);
    }
    const [batch] = await file.readRowGroup(index, { selection });
    const expected = rows.slice(firstRow, firstRow + rowCount).filter((_, row) => getBit(selection, row));
    expect(batchToRows(batch), `seed ${seed}`).toEqual(expected);
  }
}

function checkContainer(bounds, at, column, start, end) {
  const [toMin, toMax] = [comparator(column, bounds.min), comparator(column, bounds.max)];
  const values = columnToValues(column);
  const broken = [];
  for (let row = start; row < end; row++) {
    if (!isValid(column, row)) continue;
    const safe = Number.isNaN(values[row])
      ? bounds.mayHoldNaN !== undefined && getBit(bounds.mayHoldNaN, at)
      : (!isValid(bounds.min, at) || toMin(row, at) >= 0) && (!isValid(bounds.max, at) || toMax(row, at) <= 0);
    if (!safe) broken.push(values[row]);
  }
  expect(broken).toEqual([]);
  expect(bounds.rowCounts[at]).toBe(end - start);
  const nullCount = values.slice(start, end).filter((value) => value === null).length;
  expect(bounds.nullCounts[at]).toBeOneOf([Number.NaN, nullCount]);
  return Number(isValid(bounds.min, at) && isValid(bounds.max, at));
}

/** No bound or bloom filter denies a value that is there. Returns how many containers had both bounds. */
export async function checkIndexes(file) {
  let known = 0;
  for (const index of file.rowGroups.keys()) {
    for (const { name } of file.schema.fields) {
      const bounds = file.rowGroupBounds(name);
      if (bounds === undefined) continue;
      const batches = await file.readRowGroup(index, { columns: [name] });
      const column = columnAt(concatBatches(batches[0].schema, batches), [name]);
      known += checkContainer(bounds, index, column, 0, column.length);
      const pages = await file.pageBounds(index, name);
      for (const [page, start] of (pages?.firstRows ?? []).entries()) {
        const end = pages.firstRows[page + 1] ?? column.length;
        if (page < 20) known += checkContainer(pages.bounds, page, column, start, end);
      }
      const found = (await file.bloomFilter(index, name))?.mayContain(column);
      if (found) expect(columnToValues(column).filter((_, row) => !getBit(found, row))).toEqual([]);
    }
  }
  return known;
}

async function readEverything(file, index) {
  for (const { name } of file.schema.fields) {
    await file.pageBounds(index, name);
    await file.bloomFilter(index, name);
  }
  await file.readRowGroup(index);
}

export function writeRandomFile(seed) {
  const { batches, options } = randomFile(seed, ALL_TYPES);
  return writeParquet(batches, { ...options, checksums: false });
}

function mutate(bytes, random) {
  const copy = new Uint8Array(bytes);
  const footerStart = bytes.length - 8 - Buffer.from(bytes).readUInt32LE(bytes.length - 8);
  for (let left = 1 + random.below(3); left > 0; left--) {
    const at = random.below(random.pick([footerStart, footerStart, Math.min(200, footerStart), bytes.length]));
    const change = random.below(4);
    if (change === 0) copy[at] ^= 1 << random.below(8);
    else if (change === 1) copy[at] = random.below(256);
    else if (change === 2) copy.fill(random.pick([0, 255]), at, at + 1 + random.below(5));
    else copy.copyWithin(at, at + 1, at + 9);
  }
  return copy;
}

/** A damaged file is read, or refused with a code and its name. Returns how many were refused. */
export async function checkMutations(bytes, seed, count, kernels) {
  const random = new Random(seed);
  const limits = { pageBytes: 8 << 20, decodedBytes: 32 << 20 };
  let refused = 0;
  for (let round = 0; round < count; round++) {
    let file: ParquetFile | undefined;
    try {
      file = await openParquet(mutate(bytes, random), { name: "damaged", kernels, limits, verifyChecksums: false });
      if (
        file.rowGroups.length === 0 ||
        new Set(file.schema.fields.map(({ name }) => name)).size < file.schema.fields.length
      )
        continue;
      for (const { name } of file.schema.fields) file.rowGroupBounds(name);
      await readEverything(file, 0);
      const rows = round % 2 === 0 ? undefined : [{ start: 1, end: 3 }];
      for await (const batch of file.read({ rows })) {
        for (const column of batch.columns) expect(column.length).toBe(batch.rowCount);
      }
      await file.readRawField(0, file.schema.fields[0].name);
    } catch (error) {
      const named = error.file === "damaged" && (file === undefined || error.column !== undefined);
      if (!REFUSALS.includes(error.code) || !named) throw new Error(`seed ${seed}, round ${round}`, { cause: error });
      refused++;
    }
  }
  return refused;
}
