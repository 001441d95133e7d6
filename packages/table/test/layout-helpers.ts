import { openParquet } from "@varve/parquet";
import { range } from "./helpers.ts";

/** Seeded numbers from 0 up to 1. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    return ((mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61))) >>> 0) / 2 ** 32;
  };
}

export const POINTS = "id int, x int, y int, noise double";

/** Rows scattered over a square of 1,000 by 1,000. */
export function points(count, first = 0) {
  const random = seeded(first + 1);
  const coordinate = () => Math.floor(random() * 1000);
  return range(count, (index) => ({ id: first + index, x: coordinate(), y: coordinate(), noise: random() }));
}

export async function filesOf(table, options = {}) {
  return (await table.snapshot()).files(options).toArray();
}

export const statsOf = (file) => JSON.parse(file.stats);

/** The share of the rows that lie in the files that a filter cannot skip. */
export async function shareRead(table, where) {
  const rowsIn = (files) => files.reduce((sum, file) => sum + statsOf(file).numRecords, 0);
  return rowsIn(await filesOf(table, { where })) / rowsIn(await filesOf(table));
}

export async function openStored(store, file) {
  const key = `t/${decodeURIComponent(file.path)}`;
  return openParquet({ length: file.size, read: (offset, length) => store.getRange(key, offset, length) });
}
