import { type Bitmap, newBitmap, setBit } from "@varve/columnar";

/** The entries of `list` at some positions. An undefined list is 0, 1, 2 and so on. */
export function pick(list: Int32Array | undefined, positions: Int32Array): Int32Array {
  if (list === undefined) return positions;
  const picked = new Int32Array(positions.length);
  for (let index = 0; index < picked.length; index++) picked[index] = list[positions[index]!]!;
  return picked;
}

export function allRows(count: number): Int32Array {
  const rows = new Int32Array(count);
  for (let row = 0; row < count; row++) rows[row] = row;
  return rows;
}

/** Sets the bits of the rows in each list. */
export function maskOf(rowCount: number, ...lists: Int32Array[]): Bitmap {
  const mask = newBitmap(rowCount);
  for (const rows of lists) for (let index = 0; index < rows.length; index++) setBit(mask, rows[index]!);
  return mask;
}

/** Where each of `some` stands in `all`. Both ascend. */
export function ranksIn(all: Int32Array, some: Int32Array): Int32Array {
  const ranks = new Int32Array(some.length);
  for (let index = 0, rank = 0; index < some.length; index++) {
    while (all[rank]! < some[index]!) rank++;
    ranks[index] = rank;
  }
  return ranks;
}
