import { VarveError } from "@varve/base";
import { parseDecimal, rescaleDecimal } from "../decimal.ts";
import { JsonNumber } from "../json-number.ts";
import { describeValue, isRecord } from "../place.ts";
import { MAX_DECIMAL_DIGITS, MAX_DEPTH } from "./format.ts";
import { encodeVariantMetadata } from "./metadata.ts";
import { VariantWriter, type WrittenField } from "./writer.ts";

function writeInteger(writer: VariantWriter, value: bigint): void {
  if (BigInt.asIntN(64, value) === value) writer.writeLong(value);
  else writer.writeDecimal(value, 0);
}

/** A decimal where 38 digits hold the number, and otherwise a double, if that prints as the same number. */
function writeJsonNumber(writer: VariantWriter, text: string): void {
  const decimal = parseDecimal(text);
  const double = Number(text);
  if (decimal !== undefined) {
    const { unscaled, scale } = decimal;
    const fits = scale <= MAX_DECIMAL_DIGITS && String(unscaled).replace("-", "").length <= MAX_DECIMAL_DIGITS;
    if (fits && !Object.is(double, -0)) {
      if (scale > 0) writer.writeDecimal(unscaled, scale);
      else if (BigInt.asIntN(32, unscaled) === unscaled) writer.writeNumber(double);
      else writeInteger(writer, unscaled);
      return;
    }
    const printed = parseDecimal(String(double));
    if (printed && rescaleDecimal(printed.unscaled, printed.scale, scale) === unscaled) {
      writer.writeNumber(double);
      return;
    }
  }
  throw new VarveError(
    "INVALID_VALUE",
    `A variant cannot hold the number ${describeValue(text)} exactly; store it as a string.`,
  );
}

function writeObject(
  writer: VariantWriter,
  entries: Iterable<[unknown, unknown]>,
  ids: Map<string, number>,
  depth: number,
): void {
  const fields: WrittenField[] = [];
  for (const [name, member] of entries) {
    if (typeof name !== "string") {
      throw new VarveError(
        "INVALID_VALUE",
        `The keys of a variant object are strings, and ${describeValue(name)} is not.`,
      );
    }
    if (member === undefined) continue;
    if (!ids.has(name)) ids.set(name, ids.size);
    fields.push({ name, id: ids.get(name)!, start: writer.length });
    write(writer, member, ids, depth + 1);
  }
  writer.endObject(fields);
}

function write(writer: VariantWriter, value: unknown, ids: Map<string, number>, depth: number): void {
  if (depth > MAX_DEPTH) {
    const message = `A value for a variant contains itself, or is nested more than ${MAX_DEPTH} deep.`;
    throw new VarveError("LIMIT_EXCEEDED", message, { limit: MAX_DEPTH });
  }
  if (value === null || value === undefined) writer.writeNull();
  else if (typeof value === "boolean") writer.writeBoolean(value);
  else if (typeof value === "number") writer.writeNumber(value);
  else if (typeof value === "bigint") writeInteger(writer, value);
  else if (typeof value === "string") writer.writeText(value);
  else if (value instanceof JsonNumber) writeJsonNumber(writer, value.text);
  else if (value instanceof Uint8Array) writer.writeBinary(value);
  else if (value instanceof Date && !Number.isNaN(value.getTime()))
    writer.writeLong(BigInt(value.getTime()) * 1000n, "timestamp");
  else if (Array.isArray(value)) {
    const starts: number[] = [];
    for (const element of value) {
      starts.push(writer.length);
      write(writer, element, ids, depth + 1);
    }
    writer.endArray(starts);
  } else if (value instanceof Map) writeObject(writer, value, ids, depth);
  else if (isRecord(value)) writeObject(writer, Object.entries(value), ids, depth);
  else {
    const found = value instanceof Date ? "an invalid Date" : describeValue(value);
    throw new VarveError("INVALID_VALUE", `A variant cannot hold ${found}; convert it to JSON values first.`);
  }
}

/** Encodes many values in turn, as `encodeVariant` does. What it gives holds only until its next call. */
export function variantEncoder(): (value: unknown) => { metadata: Uint8Array; value: Uint8Array } {
  const writer = new VariantWriter();
  let names: string[] = [];
  let metadata = encodeVariantMetadata(names);
  return (value) => {
    const ids = new Map<string, number>();
    // A value that was refused has left its start behind.
    if (writer.length > 0) writer.finish();
    write(writer, value, ids, 0);
    if (ids.size !== names.length || names.some((name, id) => ids.get(name) !== id)) {
      const own = [...ids.keys()];
      metadata = encodeVariantMetadata(own);
      names = own;
    }
    return { metadata, value: writer.finish() };
  };
}

/**
 * Encodes JSON values, and also bigint, JsonNumber, Uint8Array, Date (a timestamp) and Map (an object).
 * A `number` past 32 bits is a double, so that it reads back as a `number`. Undefined properties are left out.
 */
export function encodeVariant(value: unknown): { metadata: Uint8Array; value: Uint8Array } {
  return variantEncoder()(value);
}
