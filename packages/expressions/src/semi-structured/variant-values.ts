// Variants as Spark reads, builds and prints them.
import { VarveError } from "@varve/base";
import {
  childFields,
  type DataType,
  decodeUtf8,
  decodeVariant,
  encodeUtf8,
  encodeVariantMetadata,
  formatDate,
  formatDecimal,
  formatType,
  type TimeZone,
  VariantMetadata,
  VariantWriter,
  variantElements,
  variantFields,
  variantPrimitive,
} from "@varve/columnar";
import { columnOf, type Datum } from "../data.ts";
import { magnitude } from "../decimals.ts";
import { invalidArgument, quoted, unsupported } from "../errors.ts";
import {
  BINARY,
  BOOLEAN,
  DATE,
  DOUBLE,
  decimal,
  isIntegral,
  LONG,
  MAX_PRECISION,
  NULL,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from "../sql-types.ts";
import { base64Of, pad, printTimestamp } from "../text.ts";
import type { Value } from "../vectors.ts";
import { secondsOf, toLocal } from "../zone.ts";
import { type Json, printJsonFloat, printObject, quoteJson } from "./json-text.ts";

export type Variant = readonly [metadata: Uint8Array, value: Uint8Array];

export interface Primitive {
  readonly type: DataType;
  readonly value: Value | null;
}

const MAX_DEPTH = 1000;

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH)
    throw new VarveError("LIMIT_EXCEEDED", `A variant is nested more than ${MAX_DEPTH} deep.`, { limit: MAX_DEPTH });
}

function signed(bytes: Uint8Array): bigint {
  return BigInt.asIntN(
    8 * bytes.length,
    bytes.reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n),
  );
}

/** Spark drops the zeros at the end of a variant's decimal. */
function trimmedDecimal(data: Uint8Array): Primitive {
  let [scale, value] = [data[0]!, signed(data.subarray(1))];
  for (; scale > 0 && value % 10n === 0n; scale--) value /= 10n;
  return { type: decimal(Math.max(scale, String(magnitude(value)).length), scale), value };
}

/** Undefined for an object or an array. Every integer is a long. */
export function primitiveOf([metadata, bytes]: Variant): Primitive | undefined {
  const found = variantPrimitive(bytes);
  if (found === undefined) return undefined;
  const { type, data } = found;
  if (type.startsWith("int")) return { type: LONG, value: signed(data) };
  if (type.startsWith("decimal")) return trimmedDecimal(data);
  switch (type) {
    case "null":
      return { type: NULL, value: null };
    case "true":
    case "false":
      return { type: BOOLEAN, value: type === "true" };
    case "double":
    case "float":
      return {
        type: type === "double" ? DOUBLE : { kind: "float32" },
        value: decodeVariant(metadata, bytes) as number,
      };
    case "date":
      return { type: DATE, value: Number(signed(data)) };
    case "timestamp":
    case "timestampNtz":
      return { type: type === "timestamp" ? TIMESTAMP : TIMESTAMP_NTZ, value: signed(data) };
    case "string":
      return { type: STRING, value: decodeUtf8(data) };
    case "binary":
      return { type: BINARY, value: data };
    case "uuid":
      return { type: { kind: "uuid" }, value: decodeVariant(metadata, bytes) as string };
    default:
      throw unsupported(`a variant's value of the type ${type}`, "Spark has no such type.");
  }
}

export function elementsOf([metadata, value]: Variant): Variant[] | undefined {
  return variantElements(value)?.map((element) => [metadata, element]);
}

export function fieldsOf([metadata, bytes]: Variant): [name: string, value: Variant][] | undefined {
  const fields = variantFields(bytes);
  const names = fields && new VariantMetadata(metadata);
  return fields?.map(({ id, value }) => [names!.nameOf(id), [metadata, value]]);
}

function printOffset(seconds: number): string {
  const minutes = Math.floor(Math.abs(seconds) / 60);
  return `${seconds < 0 ? "-" : "+"}${pad(Math.floor(minutes / 60), 2)}:${pad(minutes % 60, 2)}`;
}

export function printVariant(variant: Variant, zone: TimeZone, depth = 0): string {
  checkDepth(depth);
  const inner = (child: Variant): string => printVariant(child, zone, depth + 1);
  const primitive = primitiveOf(variant);
  if (primitive === undefined) {
    const fields = fieldsOf(variant);
    return fields
      ? printObject(fields.map(([name, value]) => [name, inner(value)]))
      : `[${elementsOf(variant)!.map(inner).join(",")}]`;
  }
  const { type, value } = primitive;
  if (typeof value === "string") return quoteJson(value);
  if (value instanceof Uint8Array) return `"${base64Of(value)}"`;
  if (typeof value === "number")
    return type.kind === "date" ? `"${formatDate(value)}"` : printJsonFloat(value, type.kind === "float32");
  if (typeof value !== "bigint" || type.kind === "int64") return String(value);
  if (type.kind === "decimal") return formatDecimal(value, type.scale);
  return type === TIMESTAMP
    ? `"${printTimestamp(toLocal(value, zone))}${printOffset(zone.offsetAt(secondsOf(value)))}"`
    : `"${printTimestamp(value)}"`;
}

class Builder {
  readonly writer = new VariantWriter();
  readonly #ids = new Map<string, number>();

  array<Item>(items: readonly Item[], write: (item: Item) => void): void {
    const starts = items.map((item) => {
      const start = this.writer.length;
      write(item);
      return start;
    });
    this.writer.endArray(starts);
  }

  object<Item>(members: readonly (readonly [string, Item])[], write: (item: Item) => void): void {
    const seen = new Set<string>();
    const fields = members.map(([name, item]) => {
      if (seen.has(name)) throw invalidArgument("A variant", `the key ${quoted(name)} appears twice`);
      if (!this.#ids.has(name)) this.#ids.set(name, this.#ids.size);
      const field = { name, id: this.#ids.get(name)!, start: this.writer.length };
      seen.add(name);
      write(item);
      return field;
    });
    this.writer.endObject(fields);
  }

  whole(value: bigint): void {
    if (BigInt.asIntN(32, value) === value) this.writer.writeNumber(Number(value));
    else this.writer.writeLong(value);
  }

  cell(type: DataType, value: Datum): void {
    this.writer.writeCell(columnOf(type, [value]), 0);
  }

  json(json: Json): void {
    if (json.kind === "array") this.array(json.items, (item) => this.json(item));
    else if (json.kind === "object") this.object(json.members, (item) => this.json(item));
    else if (json.kind === "string") this.writer.writeString(encodeUtf8(json.text));
    else if ("text" in json) this.#number(json.text);
    else if (json.kind === "null") this.writer.writeNull();
    else this.writer.writeBoolean(json.kind === "true");
  }

  datum(type: DataType, datum: Datum, depth = 0): void {
    checkDepth(depth);
    const [items, fields] = [datum as readonly Datum[], childFields(type)];
    const write = (at: number) => (item: Datum) => this.datum(fields[at]!.type, item, depth + 1);
    if (datum === null) this.writer.writeNull();
    else if (type.kind === "variant") this.#copy(datum as Variant, depth);
    else if (type.kind === "list") this.array(items, write(0));
    else if (type.kind === "map") this.object(items as [string, Datum][], write(1));
    else if (type.kind === "struct")
      this.object(
        fields.map(({ name }, at) => [name, at]),
        (at) => write(at)(items[at]!),
      );
    else if (isIntegral(type)) this.whole(BigInt(datum as number));
    else if (type.kind === "decimal") this.writer.writeDecimal(datum as bigint, type.scale);
    else this.cell(type, datum);
  }

  finish(): Variant {
    return [encodeVariantMetadata([...this.#ids.keys()]), this.writer.finish()];
  }

  /** A long if it fits, a decimal if 38 digits hold it, and otherwise a double. */
  #number(text: string): void {
    const [, whole, fraction = ""] = /^(-?\d+)(?:\.(\d+))?$/.exec(text) ?? [];
    const unscaled = whole === undefined ? undefined : BigInt(whole + fraction);
    if (unscaled === undefined || Math.max(fraction.length, String(magnitude(unscaled)).length) > MAX_PRECISION)
      this.cell(DOUBLE, Number(text));
    else if (fraction === "" && BigInt.asIntN(64, unscaled) === unscaled) this.whole(unscaled);
    else this.writer.writeDecimal(unscaled, fraction.length);
  }

  #copy(variant: Variant, depth: number): void {
    checkDepth(depth);
    const [fields, elements] = [fieldsOf(variant), elementsOf(variant)];
    if (fields) this.object(fields, (child) => this.#copy(child, depth + 1));
    else if (elements) this.array(elements, (child) => this.#copy(child, depth + 1));
    else this.writer.writeEncoded(variant[1]);
  }
}

export function variantOfJson(json: Json): Variant {
  const builder = new Builder();
  builder.json(json);
  return builder.finish();
}

export function variantOfDatum(type: DataType, datum: Datum): Variant {
  const builder = new Builder();
  builder.datum(type, datum);
  return builder.finish();
}

/** Whether a variant can hold the type's values. Only with `withObjects` does that include structs and maps. */
export function fitsVariant(type: DataType, withObjects: boolean): boolean {
  if (type.kind === "variant") return true;
  if ((type.kind === "struct" || type.kind === "map") && !withObjects) return false;
  if (/interval/i.test(type.kind) || (type.kind === "map" && type.key.type.kind !== "string")) return false;
  return childFields(type).every((child) => fitsVariant(child.type, withObjects));
}

export function notConvertible(variant: Variant, type: DataType, zone: TimeZone): VarveError {
  const value = printVariant(variant, zone);
  const message = `The variant ${quoted(value)} is not a valid ${formatType(type)}. Use try_variant_get or TRY_CAST to get NULL.`;
  return new VarveError("CAST_INVALID_INPUT", message, { value });
}
