import { VarveError } from "@varve/base";
import type { DataType } from "@varve/columnar";
import { type Expression, isFragment, type LiteralExpression, literal, MAX_DEPTH, tooDeep } from "./expression.ts";
import { nearestFloat } from "./nearest-float.ts";

const INTEGER_SUFFIXES = new Map<string, readonly ["int8" | "int16" | "int64", number]>([
  ["y", ["int8", 8]],
  ["s", ["int16", 16]],
  ["l", ["int64", 64]],
]);

function decimalLiteral(digits: string, exponent: number): LiteralExpression | undefined {
  const [whole = "", fraction = ""] = digits.replace("-", "").split(".");
  const scale = fraction.length - exponent;
  const significant = (whole + fraction).replace(/^0+/, "").length || 1;
  const precision = scale < 0 ? significant - scale : Math.max(significant, scale);
  if (precision > 38) return undefined;
  const type: DataType = { kind: "decimal", precision, scale: Math.max(scale, 0) };
  return literal(exponent === 0 ? digits : `${digits}E${exponent}`, type);
}

/** Types a number as Spark does, by its suffix, point and size. Undefined when it does not fit its type. */
export function numberLiteral(text: string): LiteralExpression | undefined {
  if (/^-?\d{1,9}$/.test(text)) return literal(Number(text) | 0);
  const [, digits = "", exponent, suffix = ""] = /^(-?[\d.]+)(?:e([+-]?\d+))?([a-z]*)$/.exec(text.toLowerCase())!;
  if (suffix === "d" || suffix === "f" || (exponent && !suffix)) {
    const number = `${digits}e${exponent ?? 0}`;
    const double = Number(number);
    const nearest = suffix === "f" ? nearestFloat(number, double) : double;
    if (!Number.isFinite(nearest)) return undefined;
    // The double is kept where it rounds to the right float, since it prints as it was written.
    const value = Math.fround(double) === nearest ? double : nearest;
    return literal(value, { kind: suffix === "f" ? "float32" : "float64" });
  }
  const isWhole = !digits.includes(".") && !exponent;
  if (suffix === "bd" || (!isWhole && !suffix)) return decimalLiteral(digits, Number(exponent ?? 0));
  if (!isWhole) return undefined;
  const value = BigInt(digits);
  const [kind, bits] = INTEGER_SUFFIXES.get(suffix) ?? [];
  if (kind && bits) {
    if (BigInt.asIntN(bits, value) !== value) return undefined;
    return kind === "int64" ? literal(value) : literal(Number(value), { kind });
  }
  if (BigInt.asIntN(32, value) === value) return literal(Number(value));
  return BigInt.asIntN(64, value) === value ? literal(value) : decimalLiteral(digits, 0);
}

function refuse(problem: string): never {
  throw new VarveError("INVALID_VALUE", `A bound value ${problem}`);
}

function scalarLiteral(value: unknown): LiteralExpression | undefined {
  if (value === null || typeof value === "boolean" || typeof value === "string") return literal(value);
  // A copy, since the caller may refill its buffer.
  if (value instanceof Uint8Array) return literal(new Uint8Array(value));
  if (typeof value === "bigint") {
    if (BigInt.asIntN(64, value) === value) return literal(value);
    return decimalLiteral(String(value), 0) ?? refuse("has more than the 38 digits that a decimal holds.");
  }
  if (typeof value === "number") {
    if (Number.isInteger(value) && !Number.isSafeInteger(value) && Math.abs(value) <= 2 ** 63) {
      refuse("is a number beyond 2^53, which may have lost digits. Pass a bigint, or text in CAST(... AS DOUBLE).");
    }
    return literal(value);
  }
  if (!(value instanceof Date)) return undefined;
  if (Number.isNaN(value.getTime())) refuse("is an invalid Date.");
  return literal(value.toISOString(), { kind: "timestamp", unit: "micro", utc: true });
}

/** The expression for a parameter's value. Only what this package made is taken as SQL; all else is data. */
export function boundValue(value: unknown, depth = 0): Expression {
  if (depth > MAX_DEPTH) throw tooDeep();
  if (value === undefined) refuse("is undefined. Pass null to mean NULL.");
  if (isFragment(value)) return value;
  const scalar = scalarLiteral(value);
  if (scalar) return { ...scalar, bound: true };
  const collect = (name: string, items: Iterable<unknown>): Expression => ({
    kind: "call",
    name,
    args: Array.from(items, (item) => boundValue(item, depth + 1)),
  });
  if (value instanceof Map) return collect("map", [...value].flat());
  if (typeof value !== "object" || value === null) return refuse(`is a ${typeof value}, which SQL cannot hold.`);
  if (Array.isArray(value) || value instanceof Set || (ArrayBuffer.isView(value) && Symbol.iterator in value)) {
    return collect("array", value as Iterable<unknown>);
  }
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype !== null && prototype !== Object.prototype) refuse("is an instance of a class that SQL cannot hold.");
  if ("kind" in value && ("path" in value || "args" in value || "operand" in value || value.kind === "literal")) {
    refuse("looks like an expression tree. Pass it through toExpression if it is meant as SQL.");
  }
  const args = Object.entries(value).flatMap(([name, item]) => [literal(name), boundValue(item, depth + 1)]);
  return { kind: "call", name: "named_struct", args };
}
