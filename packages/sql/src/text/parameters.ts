import { VarveError } from "@varve/base";

/** An array for `?`, or a record or Map for `:name`. */
export type StatementParameters = readonly unknown[] | Readonly<Record<string, unknown>> | ReadonlyMap<string, unknown>;

export function hasParameter(parameters: StatementParameters | undefined, key: number | string): boolean {
  if (parameters instanceof Map) return parameters.has(key);
  return (
    parameters !== undefined &&
    Array.isArray(parameters) === (typeof key === "number") &&
    Object.hasOwn(parameters, key)
  );
}

/** The value for a name, or for a position counted from 0. */
export function parameterValue(parameters: StatementParameters | undefined, key: number | string): unknown {
  const isGiven = hasParameter(parameters, key);
  const value = isGiven ? (parameters instanceof Map ? parameters.get(key) : Reflect.get(parameters!, key)) : undefined;
  if (value !== undefined) return value;
  const parameter = typeof key === "number" ? `? number ${key + 1}` : `:${key}`;
  const problem = isGiven ? "is undefined. Pass null to mean NULL" : "was given no value";
  throw new VarveError("INVALID_VALUE", `The parameter ${parameter} ${problem}.`, { parameter });
}
