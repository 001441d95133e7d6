import type { ChunkPiece, LeafBuffers, NodeBuffers } from "@varve/base";
import { VarveError } from "@varve/base";
import { type Column, type Field, formatType, sameType, toLeafBuffers } from "@varve/columnar";

export function mismatch(message: string, facts: Record<string, unknown> = {}): VarveError {
  return new VarveError("SCHEMA_MISMATCH", message, facts);
}

export function checkColumn({ name, type }: Field, column: Column, rowCount: number): void {
  if (!sameType(type, column.type)) {
    const types = `is ${formatType(column.type)}, but the file's is ${formatType(type)}`;
    throw mismatch(`Column ${name} ${types}. Convert it first; conformColumn does so without loss.`, { column: name });
  }
  if (column.length !== rowCount) {
    throw mismatch(`Column ${name} has ${column.length} rows where ${rowCount} are expected.`, { column: name });
  }
}

function nodeOf(column: Column): NodeBuffers {
  const { length, nullCount, validity } = column;
  return { length, nullCount, validity, offsets: "offsets" in column ? column.offsets : null };
}

function leafOf(column: Column): LeafBuffers {
  if (column.layout !== "null" && column.layout !== "list" && column.layout !== "struct") return toLeafBuffers(column);
  return { values: new Uint8Array(4 * column.length), dictionary: null, ...nodeOf(column) };
}

/** The buffers on the way from a top-level column to one of its leaves. */
export function pieceOf(top: Column, route: readonly number[]): ChunkPiece {
  const ancestors: NodeBuffers[] = [];
  let column = top;
  for (const child of route) {
    ancestors.push(nodeOf(column));
    if (column.layout === "list") column = column.child;
    else if (column.layout === "struct") column = column.children[child]!;
    else throw mismatch(`A column of type ${formatType(column.type)} cannot have the layout ${column.layout}.`);
  }
  return { ancestors, leaf: leafOf(column) };
}

/** The memory that a range of rows takes, without the dictionaries that it points into. */
export function rangeBytes(column: Column, start: number, end: number): number {
  const rows = end - start;
  const validity = column.validity === null ? 0 : rows / 8;
  switch (column.layout) {
    case "null":
      return validity;
    case "bits":
      return validity + rows / 8;
    case "fixed":
      return rows === 0 ? 0 : validity + (rows * column.values.byteLength) / column.length;
    case "bytes":
      return validity + 4 * rows + column.offsets[end]! - column.offsets[start]!;
    case "dictionary":
      return validity + 4 * rows;
    case "list":
      return validity + 4 * rows + rangeBytes(column.child, column.offsets[start]!, column.offsets[end]!);
    case "struct":
      return column.children.reduce((sum, child) => sum + rangeBytes(child, start, end), validity);
  }
}

/** The memory of the column's dictionaries that are not yet in `counted`, which gains them. */
export function newDictionaryBytes(column: Column, counted: Set<Int32Array>): number {
  if (column.layout === "list") return newDictionaryBytes(column.child, counted);
  if (column.layout === "struct") {
    return column.children.reduce((sum, child) => sum + newDictionaryBytes(child, counted), 0);
  }
  if (column.layout !== "dictionary" || counted.has(column.dictionary.offsets)) return 0;
  counted.add(column.dictionary.offsets);
  return rangeBytes(column.dictionary, 0, column.dictionary.length);
}
