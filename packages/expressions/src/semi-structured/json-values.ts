// Typed values from JSON and back, as `from_json` and `to_json` have them by default.
import { type DataType, formatDate, formatDecimal, formatType, type TimeZone, UTC } from "@varve/columnar";
import { converterFor } from "../cast-values.ts";
import type { Datum } from "../data.ts";
import { patternPrinter } from "../date-pattern.ts";
import { magnitude } from "../decimals.ts";
import { unsupported } from "../errors.ts";
import type { Context } from "../plan.ts";
import { isFloating, isIntegral, isInterval, STRING } from "../sql-types.ts";
import { base64Of, readBase64 } from "../text.ts";
import { MICROS_PER_SECOND } from "../zone.ts";
import { type Json, printJson, printJsonFloat, printObject, quoteJson } from "./json-text.ts";
import { printVariant, type Variant, variantOfJson } from "./variant-values.ts";

/** Gives undefined for a value of the wrong kind, which spoils the array or the map around it, but not a struct. */
type Convert = (json: Json) => Datum | undefined;

const NON_FINITE = /^(?:NaN|[+-]?Infinity|[+-]INF)$/;

function all(items: readonly (Datum | undefined)[]): Datum | undefined {
  return items.includes(undefined) ? undefined : (items as Datum[]);
}

function leafConverter(type: DataType, context: Context): Convert {
  const parse = converterFor(STRING, type, context) as (text: string) => Datum | undefined;
  if (isIntegral(type)) {
    // Spark's parser takes the bytes from 128 to 255 as negative ones.
    const wrap = (text: string): string =>
      type.kind === "int8" && +text > 127 && +text < 256 ? String(+text - 256) : text;
    return (json) => (json.kind === "whole" ? parse(wrap(json.text)) : undefined);
  }
  if (isFloating(type)) {
    const textOf = ({ kind, text }: Json & { text: string }): string =>
      kind === "whole" ? String(BigInt(text)) : text;
    return (json) =>
      "text" in json && (json.kind !== "string" || NON_FINITE.test(json.text)) ? parse(textOf(json)) : undefined;
  }
  switch (type.kind) {
    case "boolean":
      return ({ kind }) => (kind === "true" || kind === "false" ? kind === "true" : undefined);
    case "string":
      return (json) => (json.kind === "string" ? json.text : printJson(json));
    case "binary":
      return (json) => (json.kind === "string" && json.text.length % 4 === 0 ? readBase64(json.text) : undefined);
    case "decimal":
      return (json) => ("text" in json && !/\s/.test(json.text) ? parse(json.text.replaceAll(",", "")) : undefined);
    case "date":
    case "timestamp":
      return (json) => {
        if (json.kind === "whole" && type.kind === "timestamp" && type.utc)
          return BigInt.asIntN(64, BigInt(json.text) * MICROS_PER_SECOND);
        if (json.kind !== "string") return undefined;
        const hasZone = type.kind === "timestamp" && !type.utc && /:\d+(?:\.\d*)?[^\d.:]/.test(json.text.trim());
        return hasZone ? undefined : parse(json.text);
      };
    default:
      throw unsupported(`JSON as ${formatType(type)}`);
  }
}

function presentConverter(type: DataType, context: Context): Convert {
  if (type.kind === "list") {
    const element = jsonConverter(type.element.type, context);
    return (json) => (json.kind === "array" ? all(json.items.map(element)) : undefined);
  }
  if (type.kind === "map") {
    if (type.key.type.kind !== "string") throw unsupported("JSON as a map whose keys are not text");
    const convert = jsonConverter(type.value.type, context);
    return (json) =>
      json.kind === "object"
        ? all([...new Map(json.members)].map(([name, value]) => all([name, convert(value)])))
        : undefined;
  }
  if (type.kind !== "struct") return leafConverter(type, context);
  const converters = type.fields.map((field) => jsonConverter(field.type, context));
  const places = new Map(type.fields.map(({ name }, at) => [name, at]));
  return (json) => {
    if (json.kind !== "object") return undefined;
    const fields = converters.map((): Datum => null);
    for (const [name, member] of json.members) {
      const at = places.get(name);
      const value = at === undefined ? undefined : converters[at]!(member);
      if (value !== undefined) fields[at!] = value;
    }
    return fields;
  };
}

export function jsonConverter(type: DataType, context: Context): Convert {
  if (type.kind === "variant") return variantOfJson;
  const convert = presentConverter(type, context);
  return (json) => (json.kind === "null" ? null : convert(json));
}

/** Java's form, which has an exponent below a millionth. */
function printDecimal(value: bigint, scale: number): string {
  const digits = String(magnitude(value));
  const exponent = digits.length - 1 - scale;
  if (exponent >= -6) return formatDecimal(value, scale);
  return `${formatDecimal(value, digits.length - 1)}E${exponent}`;
}

type Print = (datum: never) => string;

function presentPrinter(type: DataType, zone: TimeZone): Print {
  if (isInterval(type)) throw unsupported("an interval as JSON");
  switch (type.kind) {
    case "list": {
      const element = jsonPrinter(type.element.type, zone);
      return (items: Datum[]) => `[${items.map(element).join(",")}]`;
    }
    case "map": {
      if (!/^(string|boolean|int\d+|null)$/.test(type.key.type.kind))
        throw unsupported(`JSON of a map whose keys are ${formatType(type.key.type)}`);
      const print = jsonPrinter(type.value.type, zone);
      return (pairs: [Datum, Datum][]) => printObject(pairs.map(([key, value]) => [String(key), print(value)]));
    }
    case "struct": {
      const printers = type.fields.map((field) => jsonPrinter(field.type, zone));
      return (values: Datum[]) =>
        printObject(
          values.flatMap((value, at) =>
            value === null ? [] : [[type.fields[at]!.name, printers[at]!(value)] as const],
          ),
        );
    }
    case "variant":
      return (variant: Variant) => printVariant(variant, zone);
    case "string":
      return quoteJson;
    case "binary":
      return (bytes: Uint8Array) => `"${base64Of(bytes)}"`;
    case "float32":
    case "float64":
      return (value: number) => printJsonFloat(value, type.kind === "float32");
    case "decimal":
      return (value: bigint) => printDecimal(value, type.scale);
    case "date":
      return (days: number) => `"${formatDate(days)}"`;
    case "timestamp": {
      const print = patternPrinter(`yyyy-MM-dd'T'HH:mm:ss.SSS${type.utc ? "XXX" : ""}`, type.utc ? zone : UTC);
      return (micros: bigint) => `"${print(micros)}"`;
    }
    default:
      return String;
  }
}

export function jsonPrinter(type: DataType, zone: TimeZone): (datum: Datum) => string {
  const print = presentPrinter(type, zone);
  return (datum) => (datum === null ? "null" : print(datum as never));
}
