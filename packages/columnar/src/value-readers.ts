import { VarveError } from "@varve/base";
import { batchAsStruct, bytesAt } from "./access.ts";
import { getBit } from "./bitmap.ts";
import { floorDiv, formatTime, TICKS_PER_SECOND } from "./calendar.ts";
import type { Batch, BytesColumn, Column, FixedColumn, ListColumn, StructColumn } from "./column.ts";
import { binaryValue, type Convert, checkConvert, uuidValue } from "./convert.ts";
import { float16ToNumber } from "./floats.ts";
import { rowMaker } from "./row-maker.ts";
import { childFields } from "./schema.ts";
import { dateText, decimalReader, timestampReader } from "./to-text.ts";
import { decodeUtf8 } from "./utf8.ts";
import type { decodeVariant } from "./variant/index.ts";

export type Row = Record<string, unknown>;

type Reader = (row: number) => unknown;
/** Needed only where there is a variant. */
type DecodeVariant = typeof decodeVariant | undefined;

/** How to read a column, and which of its rows will be asked for. */
interface Reading {
  readonly convert: Convert;
  readonly variants: DecodeVariant;
  readonly start: number;
  readonly end: number;
}

/** The most bytes of a string column that are decoded in one piece. */
const MAX_JOINED_TEXT = 1 << 26;

function intervalValue(bytes: Uint8Array): Row {
  const view = new DataView(bytes.buffer, bytes.byteOffset, 12);
  return { months: view.getUint32(0, true), days: view.getUint32(4, true), milliseconds: view.getUint32(8, true) };
}

function fixedReader(column: FixedColumn, { convert, start, end }: Reading): Reader {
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
      return decimalReader(column, type.scale, convert, end - start);
    case "date":
      return (row) => dateText(values[row] as number);
    case "time":
      return (row) => formatTime(BigInt(values[row]!), type.unit);
    case "timestamp":
      if (convert !== "loose" || !type.utc) return timestampReader(column, type, start, end);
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

function textReader({ offsets, data }: BytesColumn, rows: Reading): Reader {
  const start = offsets[rows.start]!;
  const size = offsets[rows.end]! - start;
  if (rows.end - rows.start > 1 && size <= MAX_JOINED_TEXT) {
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

function listReader(column: ListColumn, reading: Reading): Reader {
  const { convert } = reading;
  const { offsets, type, child } = column;
  const inner = { ...reading, start: offsets[reading.start]!, end: offsets[reading.end]! };
  const collect = <Entry>(row: number, entry: (at: number) => Entry): Entry[] => {
    const entries: Entry[] = [];
    for (let at = offsets[row]!; at < offsets[row + 1]!; at++) entries.push(entry(at));
    return entries;
  };
  if (type.kind !== "map") {
    const element = reader(child, inner);
    return (row) => collect(row, element);
  }
  const [key, value] = (child as StructColumn).children.map((part) => reader(part, inner)) as [Reader, Reader];
  const pair = (at: number): [unknown, unknown] => [key(at), value(at)];
  if (convert !== "json") {
    return (row) => {
      const map = new Map<unknown, unknown>();
      for (let at = offsets[row]!; at < offsets[row + 1]!; at++) map.set(key(at), value(at));
      return map;
    };
  }
  return type.key.type.kind === "string"
    ? (row) => Object.fromEntries(collect(row, pair))
    : (row) => collect(row, pair);
}

function structReader(column: StructColumn, reading: Reading): Reader {
  const { convert } = reading;
  if (column.type.kind === "variant") {
    return (row) => reading.variants!(bytesAt(column.children[0]!, row), bytesAt(column.children[1]!, row), convert);
  }
  const names = childFields(column.type).map((child) => child.name);
  const repeated = new Set(names).size < names.length && names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== false) {
    const message = `Two columns are named "${repeated}", so a row cannot hold both. Rename one, or read batches.`;
    throw new VarveError("INVALID_SCHEMA", message, { column: repeated });
  }
  const readers = column.children.map((child) => reader(child, reading));
  return rowMaker(names, readers, reading.end - reading.start);
}

function presentReader(column: Column, reading: Reading): Reader {
  const { convert } = reading;
  switch (column.layout) {
    case "null":
      return () => null;
    case "bits":
      return (row) => getBit(column.values, row);
    case "fixed":
      return fixedReader(column, reading);
    case "list":
      return listReader(column, reading);
    case "struct":
      return structReader(column, reading);
    default: {
      if (column.type.kind !== "string") return (row) => binaryValue(bytesAt(column, row), convert);
      if (column.layout === "bytes") return textReader(column, reading);
      if (column.dictionary.length > reading.end - reading.start) return (row) => decodeUtf8(bytesAt(column, row));
      const entries = readValues(column.dictionary, convert, undefined);
      const { indices } = column;
      return (row) => entries[indices[row]!];
    }
  }
}

function reader(column: Column, reading: Reading): Reader {
  const read = presentReader(column, reading);
  const { validity } = column;
  return validity === null ? read : (row) => (getBit(validity, row) ? read(row) : null);
}

export function readValue(column: Column, row: number, convert: Convert, variants: DecodeVariant): unknown {
  return reader(column, { convert: checkConvert(convert), variants, start: row, end: row + 1 })(row);
}

export function readValues(column: Column, convert: Convert, variants: DecodeVariant): unknown[] {
  checkConvert(convert);
  const read = reader(column, { convert, variants, start: 0, end: column.length });
  const values: unknown[] = new Array(column.length);
  for (let row = 0; row < values.length; row++) values[row] = read(row);
  return values;
}

/** `batchToRows` for a small bundle: it takes Varve's batches alone, and `decodeVariant` from the caller. */
export function rowsOf<Shape = Row>(batch: Batch, convert: Convert, variants: DecodeVariant): Shape[] {
  return readValues(batchAsStruct(batch), convert, variants) as Shape[];
}
