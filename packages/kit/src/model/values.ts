// The naive model's view of values: rows of plain objects, compared one by one.
import {
  type ColumnPath,
  childFields,
  type DataType,
  type Field,
  formatType,
  type Row,
  type Schema,
} from "@varve/columnar";
import type { Filter } from "../protocol.ts";

export function valueAtPath(row: unknown, path: ColumnPath): unknown {
  return path.reduce((held, name) => (held && Object.hasOwn(held, name) ? (held as Row)[name] : null) ?? null, row);
}

/** The digits of a decimal at a scale that any fits. */
function scaled(text: string): bigint {
  const [digits = "", exponent = "0"] = text.toLowerCase().split("e");
  const [whole, fraction = ""] = digits.split(".");
  return BigInt(whole + fraction) * 10n ** BigInt(80 - fraction.length + Number(exponent));
}

function micros(text: string): bigint {
  const [, seconds, fraction = "", zone] = /^(.{19})(?:\.(\d+))?(.*)$/.exec(text)!;
  return (
    BigInt(Date.parse(`${seconds!.replace(" ", "T")}${zone || "Z"}`)) * 1000n +
    BigInt(fraction.padEnd(6, "0").slice(0, 6))
  );
}

/** Spark's order: text by its UTF-8 bytes, and NaN above all. `slack` is added to a second value that is a time, in microseconds. */
export function compare(kind: string, left: unknown, right: unknown, slack = 0n): number {
  const [a, b] = [String(left), String(right)];
  if (kind === "string") return Buffer.compare(Buffer.from(a), Buffer.from(b));
  const order = <Key>(x: Key, y: Key): number => (x < y ? -1 : x > y ? 1 : 0);
  if (/^(date|boolean)/.test(kind)) return order(a, b);
  if (kind.startsWith("timestamp")) return order(micros(a), micros(b) + slack);
  if (!/^(float|double)/.test(kind)) return order(scaled(a), scaled(b));
  const [x, y] = [a, b].map((text) => (/^float(32)?$/.test(kind) ? Math.fround(Number(text)) : Number(text)));
  return Number(Number.isNaN(x)) - Number(Number.isNaN(y)) || order(x, y);
}

const ACCEPTS = { "=": [0], "<>": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };

/** Null where SQL's answer is unknown. */
export function holds(filter: Filter, row: Row): boolean | null {
  if ("of" in filter) {
    const answers = filter.of.map((part) => holds(part, row));
    if (filter.op === "not") return answers[0] === null ? null : !answers[0];
    const settling = filter.op === "or";
    return answers.includes(settling) ? settling : answers.includes(null) ? null : !settling;
  }
  const value = valueAtPath(row, filter.column);
  if (filter.op === "isNull") return value === null;
  return value === null ? null : ACCEPTS[filter.op].includes(compare(filter.type, value, filter.value));
}

export function filterSql(filter: Filter): string {
  if ("of" in filter)
    return filter.op === "not"
      ? `NOT (${filterSql(filter.of[0]!)})`
      : filter.of.map((part) => `(${filterSql(part)})`).join(` ${filter.op.toUpperCase()} `);
  const column = filter.column.join(".");
  if (filter.op === "isNull") return `${column} IS NULL`;
  const { type, value } = filter;
  const literal =
    type === "string"
      ? `'${value}'`
      : type === "date" || type === "timestamp"
        ? `${type.toUpperCase()} '${value}'`
        : value;
  return `${column} ${filter.op} ${literal}`;
}

/** Reads "column op value" or "column is null". The column's type says what the value is. */
export function term(schema: Schema, text: string): Filter {
  const [name = "", op = "", ...rest] = text.split(" ");
  const column = name.split(".");
  if (op === "is") return { op: "isNull", column };
  let type: DataType = { kind: "struct", fields: schema.fields };
  for (const part of column) type = childFields(type).find((field) => field.name === part)!.type;
  return { op: op as keyof typeof ACCEPTS, column, type: formatType(type), value: rest.join(" ") };
}

/**
 * A value under another schema, with NULL for what it lacks.
 * @param isSame Whether a field of the first schema is one of the second.
 */
function recast(value: unknown, from: DataType, to: DataType, isSame: (a: Field, b: Field) => boolean): unknown {
  if (value === null || value === undefined) return null;
  const inner = (item: unknown, at: number): unknown =>
    recast(item, childFields(from)[at]!.type, childFields(to)[at]!.type, isSame);
  if (to.kind === "list") return (value as unknown[]).map((item) => inner(item, 0));
  if (to.kind === "map")
    return new Map([...(value as Map<unknown, unknown>)].map(([key, item]) => [inner(key, 0), inner(item, 1)]));
  if (to.kind !== "struct") return value;
  return Object.fromEntries(
    to.fields.map((field) => {
      const own = childFields(from).find((candidate) => isSame(candidate, field));
      return [field.name, own ? recast(valueAtPath(value, [own.name]), own.type, field.type, isSame) : null];
    }),
  );
}

/** Fields are the same by their ids, or by their names where there are none. */
export function recastRows(rows: readonly Row[], from: Schema, to: Schema): Row[] {
  const isSame = (a: Field, b: Field): boolean =>
    a.fieldId && b.fieldId ? a.fieldId === b.fieldId : a.name === b.name;
  return rows.map((row) => recast(row, { kind: "struct", ...from }, { kind: "struct", ...to }, isSame) as Row);
}
