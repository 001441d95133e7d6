import type { DuckDBType, DuckDBValue } from "@duckdb/node-api";
import { VarveError } from "@varve/base";
import type { DuckDb } from "./load.ts";

function refuse(problem: string): never {
  throw new VarveError("INVALID_VALUE", `A bound value ${problem}`);
}

function isWhole(value: unknown): value is number {
  return Number.isSafeInteger(value) && !Object.is(value, -0);
}

/** The type of a value, or of all the items of a list. */
function typeOf(duckdb: DuckDb, values: readonly unknown[]): DuckDBType {
  const { api } = duckdb;
  const present = values.filter((value) => value !== null);
  const all = (test: (value: unknown) => boolean): boolean => present.every(test);
  if (present.includes(undefined)) refuse("is undefined. Pass null to mean NULL.");
  if (present.length === 0) return api.SQLNULL;
  if (all((value) => typeof value === "string")) return api.VARCHAR;
  if (all((value) => typeof value === "boolean")) return api.BOOLEAN;
  if (all((value) => value instanceof Date)) return api.TIMESTAMPTZ;
  if (all((value) => value instanceof Uint8Array)) return api.BLOB;
  if (all(Array.isArray)) return api.LIST(typeOf(duckdb, present.flat()));
  if (all((value) => isWhole(value) && (value | 0) === value)) return api.INTEGER;
  for (const [bits, type] of [
    [64, api.BIGINT],
    [128, api.HUGEINT],
  ] as const) {
    if (all((value) => isWhole(value) || (typeof value === "bigint" && BigInt.asIntN(bits, value) === value)))
      return type;
  }
  if (all((value) => typeof value === "number")) return api.DOUBLE;
  return refuse(
    "in a query must be null, a boolean, a number, a bigint, text, a Date, bytes, or an array of one of those.",
  );
}

function toValue(duckdb: DuckDb, value: unknown, type: DuckDBType): DuckDBValue {
  const { api } = duckdb;
  if (value === null) return null;
  if (type.typeId === api.DuckDBTypeId.LIST) {
    return api.listValue((value as unknown[]).map((item) => toValue(duckdb, item, type.valueType)));
  }
  if (value instanceof Uint8Array) return api.blobValue(value);
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) refuse("is an invalid Date.");
    return api.timestampTZValue(BigInt(value.getTime()) * 1000n);
  }
  if (typeof value === "string" && !value.isWellFormed()) refuse("holds half of a surrogate pair.");
  if (
    typeof value === "number" &&
    Number.isInteger(value) &&
    !Number.isSafeInteger(value) &&
    Math.abs(value) <= 2 ** 63
  ) {
    refuse("is a number beyond 2^53, which may have lost digits. Pass a bigint, or text in CAST(... AS DOUBLE).");
  }
  return type === api.BIGINT || type === api.HUGEINT ? BigInt(value as number) : (value as DuckDBValue);
}

/** Values and types for `$1`, `$2` and so on. */
export function bindParameters(duckdb: DuckDb, values: readonly unknown[]): [DuckDBValue[], DuckDBType[]] {
  const types = values.map((value) => typeOf(duckdb, [value]));
  return [values.map((value, index) => toValue(duckdb, value, types[index]!)), types];
}
