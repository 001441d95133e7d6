// Single values: as a manifest's partition holds them, and as bounds.
import {
  bytesAt,
  type Column,
  type DataType,
  decimalBytes,
  getBit,
  getDecimal,
  isValid,
  isValidUtf8,
  valueAt,
} from "@varve/columnar";
import { asBuffer } from "./avro.ts";

/** A value as avsc takes it. A decimal is its bytes. */
export type Cell = boolean | number | bigint | string | Buffer | null;

export function avroTypeOf(type: DataType, name: string): unknown {
  if (type.kind === "decimal") {
    const { precision, scale } = type;
    return { type: "fixed", name, size: decimalBytes(precision), logicalType: "decimal", precision, scale };
  }
  if (type.kind === "timestamp") return { type: "long", logicalType: "timestamp-micros", "adjust-to-utc": type.utc };
  if (type.kind === "date") return { type: "int", logicalType: "date" };
  const names: Partial<Record<DataType["kind"], string>> = {
    int64: "long",
    float32: "float",
    float64: "double",
    binary: "bytes",
  };
  return names[type.kind] ?? (type.kind === "boolean" || type.kind === "string" ? type.kind : "int");
}

export function cellAt(column: Column, row: number): Cell {
  const { type } = column;
  if (!isValid(column, row)) return null;
  if (column.layout === "bits") return getBit(column.values, row);
  if (column.layout !== "fixed")
    return type.kind === "string" ? String(valueAt(column, row)) : asBuffer(bytesAt(column, row));
  if (type.kind !== "decimal") return column.values[row]!;
  const size = decimalBytes(type.precision);
  return Buffer.from(
    BigInt.asUintN(8 * size, getDecimal(column, row))
      .toString(16)
      .padStart(2 * size, "0"),
    "hex",
  );
}

/** A decimal's bound has no byte that only repeats its sign. */
function shortest(bytes: Buffer): Buffer {
  let start = 0;
  while (start + 1 < bytes.length && bytes[start] === (bytes[start + 1]! < 0x80 ? 0 : 0xff)) start++;
  return bytes.subarray(start);
}

/** Iceberg's binary form of one value. */
export function boundBytes({ kind }: DataType, cell: NonNullable<Cell>): Buffer {
  if (typeof cell === "object") return kind === "decimal" ? shortest(cell) : cell;
  if (typeof cell === "string") return Buffer.from(cell);
  if (typeof cell === "boolean") return Buffer.of(Number(cell));
  if (typeof cell === "bigint") return Buffer.from(BigInt64Array.of(cell).buffer);
  if (kind === "float32") return Buffer.from(Float32Array.of(cell).buffer);
  return Buffer.from((kind === "float64" ? Float64Array.of(cell) : Int32Array.of(cell)).buffer);
}

/** One file's bound from a column of them, unless Iceberg could not use it. */
export function boundAt(column: Column, row: number): Buffer | undefined {
  if (column.type.kind === "string" && isValid(column, row) && !isValidUtf8(bytesAt(column, row))) return undefined;
  const cell = cellAt(column, row);
  return cell === null || Number.isNaN(cell) ? undefined : boundBytes(column.type, cell);
}
