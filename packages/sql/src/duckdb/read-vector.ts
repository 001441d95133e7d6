import type { Vector } from "@duckdb/node-bindings";
import { VarveError } from "@varve/base";
import {
  andBits,
  type Bitmap,
  BytesBuilder,
  booleanColumn,
  byteWidth,
  type Column,
  childFields,
  type DataType,
  type DecimalType,
  entryType,
  fixedColumn,
  getBit,
  isValid,
  type ListType,
  type MapType,
  newBitmap,
  nullColumn,
  nulls,
  setBit,
  takeColumn,
  viewValues,
  wordsOf,
} from "@varve/columnar";
import type { DuckDb } from "./load.ts";
import { decimalWidth, INLINE_LENGTH, STRING_BYTES } from "./types.ts";

/** A vector, with which of its rows hold a value that may be read. */
interface Source {
  readonly bindings: DuckDb["bindings"];
  readonly vector: Vector;
  readonly length: number;
  readonly validity: Bitmap | null;
}

/** A copy, since DuckDB frees the vector with its chunk. */
function copyData({ bindings, vector, length }: Source, width: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(bindings.vector_get_data(vector, length * width));
}

function readDecimal(source: Source, type: DecimalType): Column {
  const width = decimalWidth(type.precision);
  const bytes = copyData(source, width);
  if (width === 16) return fixedColumn(type, viewValues(type, bytes), source.validity);
  const narrow = width === 2 ? new Int16Array(bytes.buffer) : wordsOf(bytes);
  const values = new BigInt64Array(source.length * 2);
  const words = wordsOf(values);
  for (let row = 0; row < source.length; row++) {
    const high = width === 8 ? narrow[row * 2 + 1]! : narrow[row]! >> 31;
    words[row * 4] = narrow[width === 8 ? row * 2 : row]!;
    words[row * 4 + 1] = high;
    words[row * 4 + 2] = high >> 31;
    words[row * 4 + 3] = high >> 31;
  }
  return fixedColumn(type, values, source.validity);
}

function readFixed(source: Source, type: DataType): Column {
  const column = fixedColumn(type, viewValues(type, copyData(source, byteWidth(type))), source.validity);
  if (type.kind !== "date" && type.kind !== "timestamp") return column;
  // DuckDB's infinities are the greatest integer and its negation, which would read as far-off days.
  const words = wordsOf(column.values);
  const step = words.length / source.length;
  for (let row = 0; row < source.length; row++) {
    const high = words[row * step + step - 1]!;
    if ((high === 0x7fffffff || high <= -0x7fffffff) && isValid(column, row)) {
      const message = `The result holds an infinite ${type.kind}, which Delta has no value for. Cast it to VARCHAR, or leave it out with isfinite().`;
      throw new VarveError("INVALID_VALUE", message);
    }
  }
  return column;
}

function readBytes(source: Source, type: DataType): Column {
  const { bindings, length, validity } = source;
  const headers = copyData(source, STRING_BYTES);
  const words = wordsOf(headers);
  const isPresent = (row: number): boolean => validity === null || Boolean(getBit(validity, row));
  const builder = new BytesBuilder(type, length);
  // Long strings often lie end to end, and then one call fetches a whole run of them.
  let run: Uint8Array = new Uint8Array(0);
  let used = 0;
  for (let row = 0; row < length; row++) {
    const size = words[row * 4]!;
    if (!isPresent(row)) builder.appendNull();
    else if (size <= INLINE_LENGTH) builder.append(headers, row * STRING_BYTES + 4, row * STRING_BYTES + 4 + size);
    else {
      if (used === run.length) {
        let runBytes = size;
        for (let next = row + 1; next < length; next++) {
          if (!isPresent(next) || words[next * 4]! <= INLINE_LENGTH) continue;
          const follows = words[next * 4 + 2]! >>> 0 === (words[row * 4 + 2]! >>> 0) + runBytes;
          if (!follows || words[next * 4 + 3] !== words[row * 4 + 3]) break;
          runBytes += words[next * 4]!;
        }
        run = bindings.get_data_from_pointer(headers.buffer, row * STRING_BYTES + 8, runBytes);
        used = 0;
      }
      builder.append(run, used, used + size);
      used += size;
    }
  }
  return builder.finish();
}

function readList(source: Source, type: ListType | MapType): Column {
  const { bindings, vector, length, validity } = source;
  const entries = wordsOf(copyData(source, 16));
  const offsets = new Int32Array(length + 1);
  for (let row = 0; row < length; row++) {
    offsets[row + 1] = offsets[row]! + (validity === null || getBit(validity, row) ? entries[row * 4 + 2]! : 0);
  }
  // Lists may overlap, skip entries, or come in any order. An entry that none of them uses may hold anything.
  const childLength = bindings.list_vector_get_size(vector);
  const used = newBitmap(childLength);
  const indices = new Int32Array(offsets[length]!);
  for (let row = 0; row < length; row++) {
    for (let at = offsets[row]!, from = entries[row * 4]!; at < offsets[row + 1]!; at++, from++) {
      indices[at] = from;
      setBit(used, from);
    }
  }
  const child = readVector(bindings, bindings.list_vector_get_child(vector), entryType(type), childLength, used);
  return { layout: "list", type, length, ...nulls(validity, length), offsets, child: takeColumn(child, indices) };
}

/** Copies a vector that is laid out as `type`. Rows outside `live` are not looked at, and come back null. */
export function readVector(
  bindings: DuckDb["bindings"],
  vector: Vector,
  type: DataType,
  length: number,
  live: Bitmap | null = null,
): Column {
  if (length === 0 || type.kind === "null") return nullColumn(type, length);
  const own: Uint8Array | null = bindings.vector_get_validity(vector, (length + 7) >>> 3);
  const both = own && live ? andBits(own, live, length) : own ? new Uint8Array(own) : live;
  const { validity, nullCount } = nulls(both, length);
  const source = { bindings, vector, length, validity };
  switch (type.kind) {
    case "boolean": {
      const flags = copyData(source, 1);
      const bits = newBitmap(length);
      for (let row = 0; row < length; row++) if (flags[row] !== 0) setBit(bits, row);
      return booleanColumn(bits, length, validity);
    }
    case "decimal":
      return readDecimal(source, type);
    case "string":
    case "binary":
      return readBytes(source, type);
    case "list":
    case "map":
      return readList(source, type);
    case "struct":
    case "variant": {
      const children = childFields(type).map((child, index) =>
        readVector(bindings, bindings.struct_vector_get_child(vector, index), child.type, length, validity),
      );
      return { layout: "struct", type, length, validity, nullCount, children };
    }
    default:
      return readFixed(source, type);
  }
}
