import { isValid } from "../access.ts";
import { getBit } from "../bitmap.ts";
import { bytesColumn, checkOffset, viewValues } from "../build.ts";
import type { Bitmap, BytesColumn } from "../column.ts";
import { takeColumn } from "../select.ts";
import type { DataType } from "../types.ts";
import { isValidUtf8 } from "../utf8.ts";
import { firstBytes, type Parts } from "./body.ts";
import { int64At } from "./flat-table.ts";
import { damaged } from "./format.ts";
import { int32sOf, toPositions } from "./read-fixed.ts";

const VIEW_BYTES = 16;
const MAX_INLINE_BYTES = 12;

export function readPositions(buffer: Uint8Array, count: number, isLarge: boolean): Int32Array {
  return toPositions(viewValues({ kind: isLarge ? "int64" : "int32" }, firstBytes(buffer, count * (isLarge ? 8 : 4))));
}

/** Offsets that never fall, and end within `limit`. */
export function readOffsets(buffer: Uint8Array, length: number, isLarge: boolean, limit: number): Int32Array {
  if (length === 0) return new Int32Array(1);
  const offsets = readPositions(buffer, length + 1, isLarge);
  const end = isLarge ? int64At(buffer, length * 8) : offsets[length]!;
  if (end > limit) throw damaged("an offset passes the end of its data");
  checkOffset(end);
  for (let i = 0, previous = 0; i <= length; previous = offsets[i++]!) {
    if (offsets[i]! < previous) throw damaged("its offsets are out of order");
  }
  return offsets;
}

function isAllText({ offsets, data, length }: BytesColumn): boolean {
  const end = offsets[length]!;
  // Valid as a whole, and cut only between characters, means valid in each row.
  for (let row = 1; row < length && offsets[row]! < end; row++)
    if ((data[offsets[row]!]! & 0xc0) === 0x80) return false;
  return isValidUtf8(data, offsets[0]!, end);
}

/** Checks a string column's UTF-8. Invalid bytes under nulls are dropped. */
function checkText(column: BytesColumn): BytesColumn {
  if (column.type.kind !== "string" || isAllText(column)) return column;
  const { offsets, data, length } = column;
  const rows = new Int32Array(length);
  for (let row = 0; row < length; row++) {
    rows[row] = isValid(column, row) ? row : -1;
    if (rows[row] === row && !isValidUtf8(data, offsets[row], offsets[row + 1]))
      throw damaged(`row ${row} is not valid UTF-8`);
  }
  return takeColumn(column, rows) as BytesColumn;
}

export function readBytes(
  body: Parts,
  type: DataType,
  length: number,
  validity: Bitmap | null,
  isLarge: boolean,
): BytesColumn {
  const buffer = body.nextBuffer();
  const data = body.nextBuffer();
  return checkText(bytesColumn(type, readOffsets(buffer, length, isLarge, data.length), data, validity));
}

function viewOffsets(words: Int32Array, buffers: readonly Uint8Array[], validity: Bitmap | null): Int32Array {
  const offsets = new Int32Array(words.length / 4 + 1);
  let total = 0;
  for (let row = 0; row < offsets.length - 1; row++) {
    const size = validity === null || getBit(validity, row) ? words[row * 4]! : 0;
    const start = words[row * 4 + 3]!;
    if (
      size < 0 ||
      (size > MAX_INLINE_BYTES && (start < 0 || start + size > (buffers[words[row * 4 + 2]!]?.length ?? 0)))
    ) {
      throw damaged(`the view in row ${row} lies outside its buffer`);
    }
    total += size;
    offsets[row + 1] = total;
  }
  checkOffset(total);
  return offsets;
}

/** Each view is four words: a size, and then either the bytes themselves, or a prefix, a buffer and a start. */
export function readViews(body: Parts, type: DataType, length: number, validity: Bitmap | null): BytesColumn {
  const views = body.nextBytes(length * VIEW_BYTES);
  const buffers = body.nextVariadicBuffers();
  const words = int32sOf(views);
  const offsets = viewOffsets(words, buffers, validity);
  body.budget.spend(offsets[length]!);
  const data = new Uint8Array(offsets[length]!);
  for (let row = 0; row < length; row++) {
    const to = offsets[row]!;
    const size = offsets[row + 1]! - to;
    const source = size <= MAX_INLINE_BYTES ? views : buffers[words[row * 4 + 2]!]!;
    const from = size <= MAX_INLINE_BYTES ? row * VIEW_BYTES + 4 : words[row * 4 + 3]!;
    if (size > 48) data.set(source.subarray(from, from + size), to);
    else for (let i = 0; i < size; i++) data[to + i] = source[from + i]!;
  }
  return checkText(bytesColumn(type, offsets, data, validity));
}
