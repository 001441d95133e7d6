import { VarveError, type Wording } from "@varve/base";
import { copyOptions, floorDiv, parseInstant } from "@varve/columnar";
import { type Expression, type ExpressionInput, toExpression } from "@varve/expressions";
import { isStore } from "@varve/storage";

export interface Abortable {
  readonly signal?: AbortSignal | undefined;
}

/** Running totals of one phase of an operation. */
export interface Progress {
  readonly phase: "read" | "write" | "list" | "delete";
  readonly rows: number;
  readonly files: number;
  /** Where it is known beforehand. */
  readonly totalFiles?: number | undefined;
}

export interface LongOptions extends Abortable {
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

export const LONG_OPTIONS = ["signal", "onProgress"] as const;

/** A public call begins with this, before its first `await`, so that the caller may change or reuse its options. */
export function takeOptions<Options>(options: Options): Options {
  const hasStore = isStore((options as { readonly storage?: unknown } | undefined)?.storage);
  return copyOptions(options, ["signal", "environment", "kernels", "tracer", "data", ...(hasStore ? ["storage"] : [])]);
}

export function invalidOption(option: string, expected: Wording): VarveError {
  const wording: Wording = (spell) =>
    `The option ${spell(option)} must be ${typeof expected === "string" ? expected : expected(spell)}.`;
  return new VarveError("INVALID_OPTION", wording, { option });
}

export function wholeNumber<Value extends number | undefined>(option: string, value: Value, least = 0): Value {
  if (value === undefined || (Number.isSafeInteger(value) && value >= least)) return value;
  throw invalidOption(option, `a whole number, ${least} or more`);
}

export function retriesOption(retries = Number.POSITIVE_INFINITY): number {
  return retries === Number.POSITIVE_INFINITY ? retries : wholeNumber("retries", retries);
}

/** Versions come as bigints from the change feed and from `txnVersion`. */
export function versionOption(option: string, value: number | bigint): number {
  return wholeNumber(option, typeof value === "bigint" ? Number(value) : value);
}

/** A version as a number, or a time as it is. */
export function pointOption<Other>(option: string, value: number | bigint | Other): number | Other {
  return typeof value === "bigint" ? versionOption(option, value) : value;
}

export function longOption(option: string, value: number | bigint): bigint {
  const long = typeof value === "bigint" || Number.isSafeInteger(value) ? BigInt(value) : undefined;
  if (long === undefined || BigInt.asIntN(64, long) !== long)
    throw invalidOption(option, "a whole number within 64 bits");
  return long;
}

export function flag(option: string, value: boolean | undefined): boolean {
  if (value === undefined || typeof value === "boolean") return value === true;
  throw invalidOption(option, "true or false");
}

export function oneOf<const Choice extends string>(
  option: string,
  value: Choice | undefined,
  choices: readonly Choice[],
): Choice {
  if (value === undefined || choices.includes(value)) return value ?? choices[0]!;
  throw invalidOption(option, `one of ${choices.map((choice) => `"${choice}"`).join(", ")}`);
}

/** An absent `where` means every row, but one that is present and undefined is a slip. */
export function optionalWhere(options: { readonly where?: ExpressionInput }): Expression | undefined {
  return "where" in options ? requiredWhere(options) : undefined;
}

export function requiredWhere({ where }: { readonly where?: ExpressionInput }): Expression {
  if (where === undefined || where === null)
    throw invalidOption("where", 'given, as a condition; "true" means every row');
  return toExpression(where);
}

/** A `Date`, or ISO text. */
export type Instant = Date | string;

/** Epoch milliseconds, rounded down as commit times are. */
export function epochMilliseconds(option: string, value: Instant, timeZone: string): number {
  if (value instanceof Date && !Number.isNaN(value.getTime())) return value.getTime();
  const nanos = typeof value === "string" ? parseInstant(value, timeZone) : undefined;
  if (nanos === undefined) throw invalidOption(option, "a Date, or ISO text such as 2026-03-01T00:00:00Z");
  return Number(floorDiv(nanos, 1_000_000n));
}

/** Text by name, from an object or a Map. */
export type TextMap = Readonly<Record<string, string>> | ReadonlyMap<string, string>;

export function textMap(option: string, value: TextMap | undefined): Map<string, string> {
  if (value === undefined) return new Map();
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  const entries = value instanceof Map ? [...value] : isObject ? Object.entries(value) : undefined;
  if (!entries?.flat().every((text) => typeof text === "string"))
    throw invalidOption(option, "an object whose values are strings");
  return new Map(entries);
}
