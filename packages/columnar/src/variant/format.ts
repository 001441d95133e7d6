import { VarveError } from "@varve/base";

/** The low two bits of a value's first byte. */
export const BASIC_TYPE = { primitive: 0, shortString: 1, object: 2, array: 3 } as const;

export const MAX_SHORT_STRING = 63;
export const MAX_DECIMAL_DIGITS = 38;
export const MAX_DEPTH = 1000;

/** The primitive types in order of their ids, each with the size of its data or of that data's length prefix. */
export const PRIMITIVES = [
  ["null", 0],
  ["true", 0],
  ["false", 0],
  ["int8", 1],
  ["int16", 2],
  ["int32", 4],
  ["int64", 8],
  ["double", 8],
  ["decimal4", 5],
  ["decimal8", 9],
  ["decimal16", 17],
  ["date", 4],
  ["timestamp", 8],
  ["timestampNtz", 8],
  ["float", 4],
  ["binary", 4],
  ["string", 4],
  ["time", 8],
  ["timestampNanos", 8],
  ["timestampNtzNanos", 8],
  ["uuid", 16],
] as const;

export type Primitive = (typeof PRIMITIVES)[number][0];

export function damaged(reason: string): VarveError {
  return new VarveError("CORRUPT_DATA", `A variant is damaged: ${reason}.`, { reason });
}

export function readUnsigned(bytes: Uint8Array, at: number, size: number): number {
  if (at + size > bytes.length) throw damaged("it is cut short");
  let value = 0;
  for (let i = size - 1; i >= 0; i--) value = value * 256 + bytes[at + i]!;
  return value;
}

/** Returns the position after the number. */
export function writeUnsigned(bytes: Uint8Array, at: number, size: number, value: number): number {
  for (let i = 0; i < size; i++) bytes[at + i] = value >>> (8 * i);
  return at + size;
}

export function unsignedSize(value: number): number {
  return value < 0x100 ? 1 : value < 0x10000 ? 2 : value < 0x1000000 ? 3 : 4;
}
