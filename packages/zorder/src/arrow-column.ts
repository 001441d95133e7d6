import { type ArrowChunk, type ArrowVector, arrowChunks, isArrowVector } from "@varve/base";
import { type BytesColumn, type Column, isNull, type NumberArray } from "./column.ts";
import { CurveError } from "./errors.ts";

interface HeldType {
  readonly typeId: number;
  readonly bitWidth?: number;
  readonly isSigned?: boolean;
  readonly signed?: boolean;
  readonly precision?: number;
  readonly unit?: number;
  readonly byteWidth?: number;
  readonly stride?: number;
  readonly indices?: HeldType;
}

type ArrayKind = (new (
  buffer: ArrayBufferLike,
  offset: number,
  length: number,
) => NumberArray) & { readonly BYTES_PER_ELEMENT: number };

const ID = {
  dictionary: -1,
  int: 2,
  float: 3,
  binary: 4,
  utf8: 5,
  bool: 6,
  decimal: 7,
  date: 8,
  time: 9,
  timestamp: 10,
  fixedBinary: 15,
  duration: 18,
  largeBinary: 19,
  largeUtf8: 20,
};
const SIGNED: Readonly<Record<number, ArrayKind>> = { 8: Int8Array, 16: Int16Array, 32: Int32Array, 64: BigInt64Array };
const UNSIGNED: Readonly<Record<number, ArrayKind>> = {
  8: Uint8Array,
  16: Uint16Array,
  32: Uint32Array,
  64: BigUint64Array,
};

function unordered(what: string): CurveError {
  return new CurveError("INVALID_VALUE", `A column of ${what} has no order here. Convert it to numbers or plain text.`);
}

/** The array that holds a type's values, and the bytes of one. */
function numberLayout(type: HeldType): [ArrayKind, number] {
  const { typeId, bitWidth = 128, precision } = type;
  const plain = (kind: ArrayKind): [ArrayKind, number] => [kind, kind.BYTES_PER_ELEMENT];
  if (typeId === ID.int) return plain(((type.isSigned ?? type.signed) ? SIGNED : UNSIGNED)[bitWidth]!);
  if (typeId === ID.float && precision !== 0) return plain(precision === 1 ? Float32Array : Float64Array);
  if (typeId === ID.decimal || typeId === ID.time) return [SIGNED[Math.min(bitWidth, 64)]!, bitWidth / 8];
  if (typeId === ID.date) return plain(type.unit === 0 ? Int32Array : BigInt64Array);
  if (typeId === ID.timestamp || typeId === ID.duration) return plain(BigInt64Array);
  if (typeId === ID.fixedBinary) return [Uint8Array, (type.byteWidth ?? type.stride)!];
  throw unordered(`Arrow's type ${typeId}`);
}

/** A view where there is one part, which is aligned. */
function joined(parts: readonly Uint8Array[], kind: ArrayKind): NumberArray {
  let bytes = parts[0];
  if (bytes === undefined || parts.length > 1 || bytes.byteOffset % kind.BYTES_PER_ELEMENT > 0) {
    bytes = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
    let at = 0;
    for (const part of parts) {
      bytes.set(part, at);
      at += part.length;
    }
  }
  return new kind(bytes.buffer, bytes.byteOffset, bytes.length / kind.BYTES_PER_ELEMENT);
}

/** Null stands for all bits set. */
function joinedBits(chunks: readonly ArrowChunk[], bitsOf: (chunk: ArrowChunk) => Uint8Array | null): Uint8Array {
  const all = new Uint8Array(Math.ceil(chunks.reduce((sum, { length }) => sum + length, 0) / 8));
  let at = 0;
  for (const chunk of chunks) {
    const bits = bitsOf(chunk);
    for (let row = 0; row < chunk.length; row++, at++) if (!isNull(bits, row)) all[at >>> 3]! |= 1 << (at & 7);
  }
  return all;
}

function positions(bytes: Uint8Array, kind: ArrayKind, count: number): Int32Array {
  const stored = joined([bytes.subarray(0, count * kind.BYTES_PER_ELEMENT)], kind);
  return stored instanceof Int32Array ? stored : Int32Array.from(stored as ArrayLike<number | bigint>, Number);
}

function joinedBytes(parts: readonly BytesColumn[]): BytesColumn {
  if (parts.length === 1) return parts[0]!;
  const offsets = new Int32Array(parts.reduce((sum, part) => sum + part.offsets.length - 1, 1));
  let at = 0;
  for (const { offsets: own } of parts)
    for (let row = 1; row < own.length; row++, at++) offsets[at + 1] = offsets[at]! + own[row]! - own[row - 1]!;
  return {
    offsets,
    data: joined(
      parts.map((part) => part.data.subarray(part.offsets[0], part.offsets.at(-1))),
      Uint8Array,
    ) as Uint8Array,
  };
}

function encoded(chunks: readonly ArrowChunk[], indexType: HeldType): Column {
  const firsts = new Map<ArrowVector, number>();
  const parts: BytesColumn[] = [];
  const indices = chunks.map(({ dictionary, values, length }) => {
    if (!firsts.has(dictionary!)) {
      const entries = ownColumn(dictionary!);
      if (!("offsets" in entries) || entries.validity) throw unordered("a dictionary of numbers or nulls");
      firsts.set(
        dictionary!,
        parts.reduce((sum, { offsets }) => sum + offsets.length - 1, 0),
      );
      parts.push(entries);
    }
    const first = firsts.get(dictionary!)!;
    return new Uint8Array(positions(values, numberLayout(indexType)[0], length).map((index) => index + first).buffer);
  });
  return { indices: joined(indices, Int32Array) as Int32Array, dictionary: joinedBytes(parts) };
}

function valuesOf(chunks: readonly ArrowChunk[], type: HeldType): Column {
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  if (type.typeId === ID.dictionary) return encoded(chunks, type.indices!);
  if (type.typeId === ID.bool) return { layout: "bits", values: joinedBits(chunks, (chunk) => chunk.bits()), length };
  const isLarge = type.typeId === ID.largeBinary || type.typeId === ID.largeUtf8;
  if (isLarge || type.typeId === ID.binary || type.typeId === ID.utf8)
    return joinedBytes(
      chunks.map((chunk) => ({
        offsets: positions(chunk.offsets, isLarge ? BigInt64Array : Int32Array, chunk.length + 1),
        data: chunk.values,
      })),
    );
  const [kind, width] = numberLayout(type);
  return {
    values: joined(
      chunks.map((chunk) => chunk.values.subarray(0, chunk.length * width)),
      kind,
    ),
    length,
  };
}

/** A vector of apache-arrow or flechette as a column; anything else as it is. */
export function ownColumn(given: Column | ArrowVector): Column {
  if (!isArrowVector(given)) {
    const kind = (given as { readonly type?: { readonly kind?: string } } | undefined)?.type?.kind ?? "";
    if (kind === "float16" || kind === "interval") throw unordered(kind);
    return given;
  }
  const chunks = arrowChunks(given).filter(({ length }) => length > 0);
  const validity = chunks.some((chunk) => chunk.validity) ? joinedBits(chunks, (chunk) => chunk.validity) : null;
  return { ...valuesOf(chunks, given.type), validity };
}

/** What one step of a column's integers stands for, where its type says. */
export function unitOf(given: Column | ArrowVector): string | undefined {
  const { typeId, scale, unit } =
    (given as { readonly type?: { typeId?: number; scale?: number; unit?: number | string } }).type ?? {};
  if (scale !== undefined) return `decimals of scale ${scale}`;
  if (typeId === ID.date) return unit === 0 ? undefined : "milliseconds";
  return unit === undefined
    ? undefined
    : `${typeof unit === "string" ? unit : ["", "milli", "micro", "nano"][unit]}seconds`;
}
