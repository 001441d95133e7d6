import { VarveError } from "@varve/base";
import { childColumn, isValid } from "../access.ts";
import { bytesOf } from "../build.ts";
import type { Column, FixedColumn, ListColumn, StructColumn } from "../column.ts";
import { decodeDictionary, sliceColumn, takeColumn } from "../select.ts";

/** A record batch before it is framed: each node's length and null count, and the buffers in order. */
export interface Parts {
  readonly nodes: number[];
  readonly buffers: Uint8Array[];
}

function fromZero(offsets: Int32Array): Uint8Array {
  const base = offsets[0]!;
  if (base === 0) return bytesOf(offsets);
  const shifted = new Int32Array(offsets.length);
  for (let i = 0; i < offsets.length; i++) shifted[i] = offsets[i]! - base;
  return bytesOf(shifted);
}

/** Unsigned months, days and milliseconds as Arrow's signed months, days and nanoseconds. */
function intervalBytes(column: FixedColumn): Uint8Array {
  const from = new DataView(column.values.buffer, column.values.byteOffset, column.values.byteLength);
  const to = new DataView(new ArrayBuffer(column.length * 16));
  for (let row = 0; row < column.length; row++) {
    if (!isValid(column, row)) continue;
    if ((from.getInt32(row * 12, true) | from.getInt32(row * 12 + 4, true)) < 0) {
      throw new VarveError("INVALID_VALUE", `The interval in row ${row} has more months or days than Arrow holds.`, {
        row,
      });
    }
    to.setBigUint64(row * 16, from.getBigUint64(row * 12, true), true);
    to.setBigInt64(row * 16 + 8, BigInt(from.getUint32(row * 12 + 8, true)) * 1_000_000n, true);
  }
  return bytesOf(to);
}

function entriesOf(list: ListColumn): Column {
  return sliceColumn(list.child, list.offsets[0]!, list.offsets[list.length]!);
}

function hasNullKey(list: ListColumn): boolean {
  return list.type.kind === "map" && (entriesOf(list) as StructColumn).children[0]!.nullCount > 0;
}

/** Arrow allows no null key even under a null map, so such maps are emptied. */
function withoutNullKeys(list: ListColumn): ListColumn {
  if (!hasNullKey(list)) return list;
  const rows = new Int32Array(list.length).map((_, row) => (isValid(list, row) ? row : -1));
  const emptied = takeColumn(list, rows) as ListColumn;
  if (hasNullKey(emptied)) throw new VarveError("INVALID_VALUE", "A map has a null key, which Arrow does not allow.");
  return emptied;
}

export function appendColumn(parts: Parts, input: Column): void {
  const column = input.layout === "list" ? withoutNullKeys(input) : decodeDictionary(input);
  const { length, nullCount, validity } = column;
  const { nodes, buffers } = parts;
  nodes.push(length, nullCount);
  if (column.layout === "null") return;
  buffers.push(validity?.subarray(0, Math.ceil(length / 8)) ?? new Uint8Array(0));
  switch (column.layout) {
    case "bits":
      buffers.push(column.values.subarray(0, Math.ceil(length / 8)));
      break;
    case "fixed":
      buffers.push(column.type.kind === "interval" ? intervalBytes(column) : bytesOf(column.values));
      break;
    case "bytes":
      buffers.push(fromZero(column.offsets), column.data.subarray(column.offsets[0]!, column.offsets[length]!));
      break;
    case "list":
      buffers.push(fromZero(column.offsets));
      appendColumn(parts, entriesOf(column));
      break;
    case "struct":
      for (const [index, child] of column.children.entries()) {
        appendColumn(parts, child.layout === "list" && hasNullKey(child) ? childColumn(column, index) : child);
      }
  }
}
