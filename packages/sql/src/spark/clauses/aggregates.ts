// Spark's aggregates and window functions, with Spark's types, from DuckDB's.
import { VarveError } from "@varve/base";
import {
  type Column,
  columnToValues,
  type DataType,
  type DecimalType,
  type FixedColumn,
  fixedColumn,
  formatType,
  getDecimal,
  isInteger,
  isValid,
  listOf,
  newValues,
  setDecimal,
  valueAt,
} from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import { notSupported } from "../../text/clause-parser.ts";
import { type Aggregate, call } from "../syntax/tree.ts";
import { orderSql } from "../values/carriers.ts";
import type { Terms, Value } from "../values/terms.ts";
import { conditionSql } from "./conditions.ts";
import { groupSql, orderable, sortSql } from "./ordering.ts";
import { invalidQuery } from "./scope.ts";

const [BOOLEAN, INT, LONG, DOUBLE] = [
  { kind: "boolean" },
  { kind: "int32" },
  { kind: "int64" },
  { kind: "float64" },
] as const;
const STRING = { kind: "string" } as const;
const decimal = (precision: number, scale: number): DecimalType => ({
  kind: "decimal",
  precision: Math.min(38, precision),
  scale: Math.min(38, scale),
});

/** One call that is being translated. */
class Call {
  readonly terms: Terms;
  readonly given: Aggregate;
  readonly #over: string;

  constructor(terms: Terms, given: Aggregate, over: string) {
    this.terms = terms;
    this.given = given;
    this.#over = over;
  }

  /** The argument in the nearest of Spark's types. */
  arg(at = 0): Value {
    return this.terms.term(call("coalesce", this.given.args[at]!));
  }

  /** As Spark converts the argument of a function of numbers. */
  number(at = 0): Value {
    const { type } = this.arg(at);
    if (/interval/i.test(type.kind)) throw notSupported(`${this.given.name} of intervals`);
    if (!/^(int|float|decimal|string|null)/.test(type.kind)) this.refuse();
    return isInteger(type) || type.kind === "decimal" ? this.arg(at) : this.double(at);
  }

  /** A decimal argument, for its sum alone. */
  addend(): string {
    const { sql, type, narrow } = this.terms.term(this.given.args[0]!);
    if (!this.terms.triesNarrow || this.given.over || type.kind !== "decimal" || type.precision <= 18) return sql;
    this.terms.hasNarrowed ||= narrow() !== sql;
    return narrow();
  }

  double(at = 0): Value {
    if (!/^(int|float|decimal|string|null)/.test(this.arg(at).type.kind)) this.refuse();
    return this.terms.cast(this.arg(at), DOUBLE);
  }

  boolean(): Value {
    return /^(boolean|null|string)$/.test(this.arg().type.kind) ? this.terms.cast(this.arg(), BOOLEAN) : this.refuse();
  }

  constant(at: number, type: DataType): unknown {
    const operand = this.given.args[at];
    if (operand && this.terms.leavesOf(operand).length > 0)
      throw invalidQuery(`Argument ${at + 1} of ${this.given.name} must be a constant.`);
    return operand && columnToValues(this.terms.constant({ kind: "cast", operand, type }))[0];
  }

  /** A call of one of DuckDB's aggregates, with this one's clauses. */
  apply(
    name: string,
    args: string,
    { where, after = "" }: { where?: string | undefined; after?: string } = {},
  ): string {
    const { isDistinct, filter } = this.given;
    const tests = [where, filter && conditionSql(this.terms, filter)].filter(Boolean);
    const filtered = tests.length > 0 ? ` FILTER (WHERE ${tests.join(" AND ")})` : "";
    return `${name}(${isDistinct ? "DISTINCT " : ""}${args}${after})${filtered}${this.#over}`;
  }

  refuse(): never {
    const { name, args } = this.given;
    const types = args.map((_, at) => formatType(this.arg(at).type));
    const message = `"${name}" does not apply to (${types.join(", ")}). Convert its operands with CAST.`;
    throw new VarveError("DATATYPE_MISMATCH", message, { operator: name, types });
  }
}

/** The SQL need only cast to the type. */
type Definition = readonly [least: number, most: number, translate: (call: Call) => Value];

function count(own: Call): Value {
  const args = own.given.args.map((_, at) => own.arg(at));
  if (own.given.isDistinct) for (const arg of args) orderable("DISTINCT", arg);
  const isOfRows = args.length === 1 && !own.given.isDistinct && /^CAST\('1' AS INTEGER\)$/.test(args[0]!.sql);
  if (args.length === 1) return { sql: own.apply("count", isOfRows ? "*" : args[0]!.sql), type: LONG };
  const where = args.map(({ sql }) => `${sql} IS NOT NULL`).join(" AND ");
  return { sql: own.apply("count", `row(${args.map(({ sql }) => sql).join(", ")})`, { where }), type: LONG };
}

function sum(own: Call): Value {
  const { sql, type } = /interval/i.test(own.arg().type.kind) ? own.arg() : own.number();
  const wide = type.kind === "decimal" ? decimal(type.precision + 10, type.scale) : isInteger(type) ? LONG : type;
  return { sql: own.apply("sum", type.kind === "decimal" ? own.addend() : sql), type: wide };
}

function decimalMeans(type: DecimalType, shift: bigint, [sums, counts]: readonly Column[]): Column {
  const means = newValues(type, sums!.length) as BigInt64Array;
  for (let row = 0; row < sums!.length; row++) {
    if (!isValid(sums!, row)) continue;
    const [total, count] = [getDecimal(sums as FixedColumn, row) * shift, valueAt(counts!, row) as bigint];
    const mean = (2n * total + (total < 0n ? -count : count)) / (2n * count);
    if (String(mean).replace("-", "").length > type.precision)
      throw new VarveError("ARITHMETIC_OVERFLOW", `The result of "avg" does not fit in ${formatType(type)}.`, {
        operator: "avg",
        type: formatType(type),
      });
    setDecimal(means, row, mean, 2);
  }
  return fixedColumn(type, means, sums!.validity);
}

function average(own: Call): Value {
  const { sql, type: given } = own.number();
  if (given.kind !== "decimal")
    return { sql: own.apply("avg", own.given.isDistinct ? sql : own.double().sql), type: DOUBLE };
  const type = decimal(given.precision + 4, given.scale + 4);
  const parts = [
    { sql: own.apply("sum", own.addend()), type: decimal(38, given.scale) },
    { sql: own.apply("count", sql), type: LONG },
  ];
  return {
    sql: own.terms.callback(parts, type, (columns) =>
      decimalMeans(type, 10n ** BigInt(type.scale - given.scale), columns),
    ),
    type,
  };
}

function extreme(name: "min" | "max", count: 1 | 2): Definition {
  const translate = (own: Call): Value => {
    // A random argument would be drawn anew if it were asked for twice.
    const value = own.arg();
    const [{ sql, type }, by] = [value, orderable(own.given.name, count === 1 ? value : own.arg(1))];
    const key = orderSql(by.sql, by.type);
    return { sql: key === sql ? own.apply(name, sql) : own.apply(`arg_${name}_null`, `${sql}, ${key}`), type };
  };
  return [count, count, translate];
}

function picking(name: "first" | "last"): Definition {
  const translate = (own: Call): Value => {
    const { sql, type } = own.arg();
    const skipsNulls = own.given.ignoresNulls || own.constant(1, BOOLEAN) === true;
    if (own.given.over && !own.given.filter)
      return { sql: own.apply(`${name}_value`, sql, { after: skipsNulls ? " IGNORE NULLS" : "" }), type };
    return { sql: own.apply(name, sql, { where: skipsNulls ? `${sql} IS NOT NULL` : undefined }), type };
  };
  return [1, 2, translate];
}

function withinGroup({ terms, given }: Call): string {
  const keys = given.withinGroup.map((item) => sortSql(terms.term(call("coalesce", item.value)), item));
  return keys.length > 0 ? ` ORDER BY ${keys.join(", ")}` : "";
}

function collecting(isSet: boolean): Definition {
  const translate = (own: Call): Value => {
    const { sql, type } = own.arg();
    const distinct = isSet && !own.given.isDistinct ? `DISTINCT ${groupSql(own.given.name, own.arg())}` : sql;
    return { sql: `coalesce(${own.apply("list", distinct, { where: `${sql} IS NOT NULL` })}, [])`, type: listOf(type) };
  };
  return [1, 1, translate];
}

function joinTexts(own: Call): Value {
  if (!/^(int|float|decimal|string|null|date|timestamp|boolean)/.test(own.arg().type.kind))
    throw notSupported(`${own.given.name} of ${formatType(own.arg().type)}`);
  const separator = own.terms.term({ kind: "literal", value: String(own.constant(1, STRING) ?? "") });
  return {
    sql: own.apply("string_agg", `${own.terms.cast(own.arg(), STRING).sql}, ${separator.sql}`, {
      after: withinGroup(own),
    }),
    type: STRING,
  };
}

function percentile(own: Call, value: Value, at: number): Value {
  const type = own.given.args[at] && own.arg(at).type.kind === "list" ? listOf(DOUBLE) : DOUBLE;
  const shares = [own.constant(at, type) ?? (own.given.name === "median" ? 0.5 : -1)].flat() as number[];
  if (!shares.every((share) => share !== null && share >= 0 && share <= 1))
    throw invalidQuery(`A percentile lies between 0 and 1.`);
  const items = shares.map((share) => `CAST('${share}' AS DOUBLE)`).join(", ");
  return { sql: own.apply("quantile_cont", `${value.sql}, ${type === DOUBLE ? items : `[${items}]`}`), type };
}

function orderedPercentile(own: Call): Value {
  const [key, ...others] = own.given.withinGroup;
  if (key === undefined || others.length > 0 || key.isDescending)
    throw notSupported("percentile_cont with other than one ascending order");
  return percentile(own, new Call(own.terms, { ...own.given, args: [key.value] }, "").double(), 0);
}

function correlation(own: Call): Value {
  const pair = `${own.double().sql}, ${own.double(1).sql}`;
  const [pairs, left, right] = ["regr_count", "regr_sxx", "regr_syy"].map((name) => own.apply(name, pair));
  const byZero = own.terms.failure(
    new VarveError("DIVIDE_BY_ZERO", "Division by zero: a column of corr does not vary."),
    DOUBLE,
  );
  return {
    sql: `CASE WHEN ${pairs} < 2 THEN NULL WHEN ${left} * ${right} = 0 THEN ${byZero} ELSE ${own.apply("corr", pair)} END`,
    type: DOUBLE,
  };
}

const ofDoubles = (name: string, count = 1): Definition => [
  count,
  count,
  (own) => ({ sql: own.apply(name, own.given.args.map((_, at) => own.double(at).sql).join(", ")), type: DOUBLE }),
];
const ofBooleans = (name: string): Definition => [
  1,
  1,
  (own) => ({ sql: own.apply(name, own.boolean().sql), type: BOOLEAN }),
];
const ofBits = (name: string): Definition => [
  1,
  1,
  (own) => (isInteger(own.arg().type) ? { sql: own.apply(name, own.arg().sql), type: own.arg().type } : own.refuse()),
];
const ranking = (name: string, type: DataType): Definition => [0, 0, (own) => ({ sql: own.apply(name, ""), type })];

function positive(own: Call, at: number): number {
  const value = own.constant(at, INT) as number | null;
  if (value !== null && value > 0) return value;
  throw invalidQuery(`Argument ${at + 1} of ${own.given.name} must be 1 or more.`);
}

function neighbour(name: string): Definition {
  const translate = (own: Call): Value => {
    const { sql, type } = own.arg();
    const fallback = own.given.args[2] ? own.terms.cast(own.arg(2), type).sql : "NULL";
    const after = own.given.ignoresNulls ? " IGNORE NULLS" : "";
    return { sql: own.apply(name, `${sql}, ${own.constant(1, INT) ?? 1}, ${fallback}`, { after }), type };
  };
  return [1, 3, translate];
}

function nthValue(own: Call): Value {
  const { sql, type } = own.arg();
  return {
    sql: own.apply("nth_value", `${sql}, ${positive(own, 1)}`, {
      after: own.given.ignoresNulls ? " IGNORE NULLS" : "",
    }),
    type,
  };
}

/** By names that mean the same. */
const AGGREGATES: Readonly<Record<string, Definition>> = {
  count: [1, Infinity, count],
  count_if: [1, 1, (own) => ({ sql: own.apply("count", `CASE WHEN ${own.boolean().sql} THEN 1 END`), type: LONG })],
  sum: [1, 1, sum],
  "avg mean": [1, 1, average],
  min: extreme("min", 1),
  max: extreme("max", 1),
  min_by: extreme("min", 2),
  max_by: extreme("max", 2),
  "first first_value any_value": picking("first"),
  "last last_value": picking("last"),
  "bool_and every": ofBooleans("bool_and"),
  "bool_or any some": ofBooleans("bool_or"),
  bit_and: ofBits("bit_and"),
  bit_or: ofBits("bit_or"),
  bit_xor: ofBits("bit_xor"),
  "collect_list array_agg": collecting(false),
  collect_set: collecting(true),
  "listagg string_agg": [1, 2, joinTexts],
  "stddev std stddev_samp": ofDoubles("stddev_samp"),
  stddev_pop: ofDoubles("stddev_pop"),
  "variance var_samp": ofDoubles("var_samp"),
  var_pop: ofDoubles("var_pop"),
  covar_samp: ofDoubles("covar_samp", 2),
  covar_pop: ofDoubles("covar_pop", 2),
  corr: [2, 2, correlation],
  median: [1, 1, (own) => percentile(own, own.double(), 1)],
  percentile: [2, 2, (own) => percentile(own, own.double(), 1)],
  percentile_cont: [1, 1, orderedPercentile],
};

/** These need a window with an order. */
const WINDOW_FUNCTIONS: Readonly<Record<string, Definition>> = {
  row_number: ranking("row_number", INT),
  rank: ranking("rank", INT),
  dense_rank: ranking("dense_rank", INT),
  percent_rank: ranking("percent_rank", DOUBLE),
  cume_dist: ranking("cume_dist", DOUBLE),
  ntile: [1, 1, (own) => ({ sql: own.apply("ntile", String(positive(own, 0))), type: INT })],
  lag: neighbour("lag"),
  lead: neighbour("lead"),
  nth_value: [2, 2, nthValue],
};

/** `over` is the SQL of its window, if it has one. Its parts are made of leaves. */
export function aggregateLeaf(terms: Terms, given: Aggregate, over = ""): Expression {
  const { name, args } = given;
  const isOrdered = typeof given.over === "object" && given.over.orderBy.length > 0;
  if (Object.hasOwn(WINDOW_FUNCTIONS, name) && !isOrdered) throw invalidQuery(`${name} needs OVER (ORDER BY ...).`);
  const definition = Object.entries({ ...AGGREGATES, ...WINDOW_FUNCTIONS }).find(([names]) =>
    names.split(" ").includes(name),
  );
  if (definition === undefined) throw invalidQuery(`${name} needs ROLLUP, CUBE or GROUPING SETS.`);
  const [least, most, translate] = definition[1];
  if (args.length < least || args.length > most)
    throw new VarveError("INVALID_ARGUMENT", `${name}: it cannot take ${args.length} arguments.`, { operator: name });
  if (given.ignoresNulls && !/^(first|last|any_value|lag|lead|nth_value|collect_|array_agg)/.test(name))
    throw invalidQuery(`${name} takes no IGNORE NULLS.`);
  if (given.withinGroup.length > 0 && !/^(listagg|string_agg|percentile_cont)$/.test(name))
    throw invalidQuery(`${name} takes no WITHIN GROUP.`);
  const { sql, type } = translate(new Call(terms, given, over));
  return terms.add(terms.typed(sql, type));
}
