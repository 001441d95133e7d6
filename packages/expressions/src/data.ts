// Whole values of any type, for the functions that take a value apart or build one. The rest work on columns.
import {
  type Column,
  childFields,
  type DataType,
  entryType,
  isValid,
  type ListType,
  newBitmap,
  nulls,
  setBit,
} from "@varve/columnar";
import { type Node, strict, type Traits } from "./plan.ts";
import { build, isLive, reader, rowMask, type Value } from "./vectors.ts";

/** A list is its elements, a struct its fields, a map its pairs, and a variant its metadata and its value. */
export type Datum = Value | null | readonly Datum[];

export function datumReader(column: Column): (row: number) => Datum {
  if (column.nullCount === column.length) return () => null;
  let read: (row: number) => Datum;
  if (column.layout === "struct") {
    const children = column.children.map(datumReader);
    read = (row) => children.map((child) => child(row));
  } else if (column.layout === "list") {
    const [{ offsets }, child] = [column, datumReader(column.child)];
    read = (row) => Array.from({ length: offsets[row + 1]! - offsets[row]! }, (_, at) => child(offsets[row]! + at));
  } else read = reader(column);
  const mask = rowMask(column);
  return (row) => (isValid(column, row & mask) ? read(row & mask) : null);
}

export function columnOf(type: DataType, data: readonly Datum[]): Column {
  const { length } = data;
  if (type.kind !== "list" && type.kind !== "map" && type.kind !== "struct" && type.kind !== "variant")
    return build(type, { length, live: null }, (row) => data[row] as Value | null);
  const items = data as readonly (readonly Datum[] | null)[];
  const validity = newBitmap(length);
  for (let row = 0; row < length; row++) if (items[row] !== null) setBit(validity, row);
  const base = { type, length, ...nulls(validity, length) };
  if (type.kind === "struct" || type.kind === "variant") {
    const part = (at: number): Datum[] => items.map((item) => item?.[at] ?? null);
    return {
      layout: "struct",
      ...base,
      children: childFields(type).map((child, at) => columnOf(child.type, part(at))),
    };
  }
  const offsets = new Int32Array(length + 1);
  for (let row = 0; row < length; row++) offsets[row + 1] = offsets[row]! + (items[row]?.length ?? 0);
  const entries = items.flatMap((item) => item ?? []);
  return { layout: "list", ...base, offsets, child: columnOf(entryType(type as ListType), entries) };
}

/** As `scalar`, for arguments and results of any type. */
export function onData(
  name: string,
  type: DataType,
  args: readonly Node[],
  compute: (...values: never[]) => Datum,
  traits?: Traits,
): Node {
  const apply = compute as (...values: Datum[]) => Datum;
  return strict(
    name,
    type,
    args,
    (columns, { length, live }) => {
      const readers = columns.map(datumReader);
      const result = (row: number): Datum => (isLive(live, row) ? apply(...readers.map((read) => read(row))) : null);
      return columnOf(
        type,
        Array.from({ length }, (_, row) => result(row)),
      );
    },
    traits,
  );
}
