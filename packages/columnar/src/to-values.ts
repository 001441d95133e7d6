import { VarveError } from "@varve/base";
import { batchAsStruct, bytesAt, isValid } from "./access.ts";
import { getBit } from "./bitmap.ts";
import { floorDiv, formatTime, TICKS_PER_SECOND } from "./calendar.ts";
import type { Batch, BytesColumn, Column, FixedColumn, ListColumn, StructColumn } from "./column.ts";
import { binaryValue, type Convert, checkConvert, uuidValue } from "./convert.ts";
import { float16ToNumber } from "./floats.ts";
import { rowMaker } from "./row-maker.ts";
import { childFields } from "./schema.ts";
import { sliceColumn } from "./select.ts";
import { dateText, decimalReader, timestampReader } from "./to-text.ts";
import { decodeUtf8 } from "./utf8.ts";
import { decodeVariant } from "./variant/index.ts";

export type Row = Record<string, unknown>;

type Reader = (row: number) => unknown;

/** The most bytes of a string column that are decoded in one piece. */
const MAX_JOINED_TEXT = 1 << 26;

function intervalValue(bytes: Uint8Array): Row {
  const view = new DataView(bytes.buffer, bytes.byteOffset, 12);
  return { months: view.getUint32(0, true), days: view.getUint32(4, true), milliseconds: view.getUint32(8, true) };
}

function fixedReader(column: FixedColumn, convert: Convert): Reader {
  const { type, values } = column;
  switch (type.kind) {
    case "int64":
    case "uint64":
    case "dayTimeInterval":
      if (convert === "exact") return (row) => values[row];
      return convert === "json" ? (row) => String(values[row]) : (row) => Number(values[row]);
    case "float16":
    case "float32":
    case "float64":
      return (row) => {
        const value = type.kind === "float16" ? float16ToNumber(values[row] as number) : values[row];
        return convert === "json" && !Number.isFinite(value) ? String(value) : value;
      };
    case "decimal":
      return decimalReader(column, type.scale, convert);
    case "date":
      return (row) => dateText(values[row] as number);
    case "time":
      return (row) => formatTime(BigInt(values[row]!), type.unit);
    case "timestamp":
      if (convert !== "loose" || !type.utc) return timestampReader(column, type);
      return (row) => new Date(Number(floorDiv((values[row] as bigint) * 1000n, TICKS_PER_SECOND[type.unit])));
    case "fixedBinary":
      return (row) => binaryValue(bytesAt(column, row), convert);
    case "uuid":
      return (row) => uuidValue(bytesAt(column, row));
    case "interval":
      return (row) => intervalValue(bytesAt(column, row));
    default:
      return (row) => values[row];
  }
}

function textReader({ offsets, data, length, nullCount }: BytesColumn): Reader {
  const start = offsets[0]!;
  const size = offsets[length]! - start;
  if (length - nullCount > 1 && size <= MAX_JOINED_TEXT) {
    let all = 0;
    for (let at = start; at < start + size; at++) all |= data[at]!;
    if (all < 0x80) {
      // In ASCII, byte offsets are string offsets, so one decoding serves every row.
      const text = decodeUtf8(data, start, start + size);
      return (row) => text.slice(offsets[row]! - start, offsets[row + 1]! - start);
    }
  }
  return (row) => decodeUtf8(data, offsets[row]!, offsets[row + 1]!);
}

function listReader(column: ListColumn, convert: Convert): Reader {
  const { offsets, type } = column;
  const base = offsets[0]!;
  const child = sliceColumn(column.child, base, offsets[column.length]!);
  const collect = <Entry>(row: number, entry: (at: number) => Entry): Entry[] => {
    const entries: Entry[] = [];
    for (let at = offsets[row]!; at < offsets[row + 1]!; at++) entries.push(entry(at - base));
    return entries;
  };
  if (type.kind !== "map") {
    const element = reader(child, convert);
    return (row) => collect(row, element);
  }
  const [key, value] = (child as StructColumn).children.map((part) => reader(part, convert)) as [Reader, Reader];
  const pair = (at: number): [unknown, unknown] => [key(at), value(at)];
  if (convert !== "json") {
    return (row) => {
      const map = new Map<unknown, unknown>();
      for (let at = offsets[row]! - base; at < offsets[row + 1]! - base; at++) map.set(key(at), value(at));
      return map;
    };
  }
  return type.key.type.kind === "string"
    ? (row) => Object.fromEntries(collect(row, pair))
    : (row) => collect(row, pair);
}

function structReader(column: StructColumn, convert: Convert): Reader {
  if (column.type.kind === "variant") {
    return (row) => decodeVariant(bytesAt(column.children[0]!, row), bytesAt(column.children[1]!, row), convert);
  }
  const names = childFields(column.type).map((child) => child.name);
  const repeated = new Set(names).size < names.length && names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== false) {
    const message = `Two columns are named "${repeated}", so a row cannot hold both. Rename one, or read batches.`;
    throw new VarveError("INVALID_SCHEMA", message, { column: repeated });
  }
  const readers = column.children.map((child) => reader(child, convert));
  return rowMaker(names, readers, column.length);
}

function presentReader(column: Column, convert: Convert): Reader {
  switch (column.layout) {
    case "null":
      return () => null;
    case "bits":
      return (row) => getBit(column.values, row);
    case "fixed":
      return fixedReader(column, convert);
    case "list":
      return listReader(column, convert);
    case "struct":
      return structReader(column, convert);
    default: {
      if (column.type.kind !== "string") return (row) => binaryValue(bytesAt(column, row), convert);
      if (column.layout === "bytes") return textReader(column);
      if (column.dictionary.length > column.length) return (row) => decodeUtf8(bytesAt(column, row));
      const entries = valuesOf(column.dictionary);
      return (row) => entries[column.indices[row]!];
    }
  }
}

function reader(column: Column, convert: Convert): Reader {
  const read = presentReader(column, convert);
  return column.validity === null ? read : (row) => (isValid(column, row) ? read(row) : null);
}

export function valuesOf(column: Column, convert: Convert = "exact"): unknown[] {
  checkConvert(convert);
  const read = reader(column, convert);
  const values: unknown[] = new Array(column.length);
  for (let row = 0; row < values.length; row++) values[row] = read(row);
  return values;
}

export function valueAt(column: Column, row: number, convert: Convert = "exact"): unknown {
  return valuesOf(sliceColumn(column, row, row + 1), convert)[0];
}

/** `batchToRows` for a batch of Varve's alone, which spares a bundle the code that reads Arrow's. */
export function rowsOf<Shape = Row>(batch: Batch, convert: Convert = "exact"): Shape[] {
  return valuesOf(batchAsStruct(batch), convert) as Shape[];
}
