// What the functions on arrays and maps share. They build a result by choosing entries, whatever their type.
import { VarveError } from "@varve/base";
import {
  type Column,
  childColumn,
  concatColumns,
  type DataType,
  groupRows,
  isValid,
  type ListColumn,
  type ListType,
  type MapType,
  newBitmap,
  nulls,
  type StructColumn,
  setBit,
  sliceColumn,
  structOf,
  takeColumn,
} from "@varve/columnar";
import { invalidArgument, mismatch } from "../errors.ts";
import type { Node } from "../plan.ts";
import { isLive, type Rows, rowMask } from "../vectors.ts";

/** A few bytes of SQL could otherwise ask for gigabytes. */
const LONGEST_ARRAY = 2 ** 24;

export function checkLength(length: number): number {
  if (length <= LONGEST_ARRAY) return Math.max(0, length);
  const message = `An array would have more than ${LONGEST_ARRAY} elements.`;
  throw new VarveError("LIMIT_EXCEEDED", message, { limit: LONGEST_ARRAY });
}

export function elementType(name: string, node: Node): DataType {
  if (node.type.kind === "list") return node.type.element.type;
  throw mismatch(name, [node]);
}

export function entryPart(list: Column, at: number): Column {
  return childColumn((list as ListColumn).child as StructColumn, at);
}

/** The entries of some columns, end to end. */
export interface Entries {
  readonly all: Column;
  /** For each column, where a row's entries are. A null list has none. */
  readonly of: readonly ((row: number) => number[])[];
}

/** Each of `singles` counts as a list of one entry, after the lists. */
export function entriesOf(lists: readonly Column[], singles: readonly Column[] = []): Entries {
  const parts: Column[] = [];
  let total = 0;
  const add = (part: Column): number => {
    parts.push(part);
    total += part.length;
    return total - part.length;
  };
  const ofLists = lists.map((list) => {
    const [{ offsets, child, length }, mask] = [list as ListColumn, rowMask(list)];
    const shift = add(sliceColumn(child, offsets[0]!, offsets[length]!)) - offsets[0]!;
    return (row: number): number[] => {
      const positions: number[] = [];
      const end = isValid(list, row & mask) ? offsets[(row & mask) + 1]! : 0;
      for (let at = offsets[row & mask]!; at < end; at++) positions.push(at + shift);
      return positions;
    };
  });
  const ofSingles = singles.map((single) => {
    const first = add(single);
    return (row: number): number[] => [first + (row & rowMask(single))];
  });
  return { all: concatColumns(parts), of: [...ofLists, ...ofSingles] };
}

/** For each live row, the list of the entries that `choose` gives. */
export function chosenLists(
  type: DataType,
  entries: Column,
  { length, live }: Rows,
  choose: (row: number) => readonly number[] | null,
): ListColumn {
  const [offsets, validity] = [new Int32Array(length + 1), newBitmap(length)];
  const positions: number[] = [];
  for (let row = 0; row < length; row++) {
    const chosen = isLive(live, row) ? choose(row) : null;
    if (chosen) setBit(validity, row);
    for (const position of chosen ?? []) positions.push(position);
    offsets[row + 1] = positions.length;
  }
  const child = takeColumn(entries, Int32Array.from(positions));
  return { layout: "list", type: type as ListType, length, ...nulls(validity, length), offsets, child };
}

/** A number for each value, which equal values share. */
export function numberValues(values: Column): Int32Array {
  const numbers = new Int32Array(values.length);
  for (const [number, rows] of groupRows([values]).entries()) for (const row of rows) numbers[row] = number;
  return numbers;
}

/** Maps from lists whose offsets start at 0. A NULL or a repeated key is an error. */
export function mapsOf(name: string, type: MapType, lists: ListColumn, keys: Column, values: Column): Column {
  if (keys.nullCount > 0) throw invalidArgument(name, "a key is NULL");
  const [numbers, lastOwners] = [numberValues(keys), new Int32Array(keys.length).fill(-1)];
  for (let row = 0; row < lists.length; row++) {
    for (let at = lists.offsets[row]!; at < lists.offsets[row + 1]!; at++) {
      if (lastOwners[numbers[at]!] === row) throw invalidArgument(name, "a key appears twice");
      lastOwners[numbers[at]!] = row;
    }
  }
  const entries = { length: keys.length, ...nulls(null, keys.length), children: [keys, values] };
  return { ...lists, type, child: { layout: "struct", type: structOf([type.key, type.value]), ...entries } };
}
