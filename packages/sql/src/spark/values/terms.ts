import { type Batch, type Column, childFields, type DataType, type Field, field, findField } from "@varve/columnar";
import { bindExpression, type Expression, evaluate, type TypedPart, typedTree } from "@varve/expressions";
import type { NamedCallback } from "../../duckdb/callbacks.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { literalSql } from "../../duckdb/literals.ts";
import { duckTypeOf } from "../../duckdb/types.ts";
import { allParts, call } from "../syntax/tree.ts";
import { carrierOf, fieldSql, fromCarrier, toCarrier } from "./carriers.ts";
import { narrowSql, operationSql } from "./operations.ts";

/** DuckDB's SQL for a value, in the carrier of its type. */
export interface Value {
  readonly sql: string;
  readonly type: DataType;
  /** A column's, which says whether it is a `char`. */
  readonly metadata?: Field["metadata"];
}

/** A value that expressions use as if it were a column: a real one, a key, an aggregate, a window or a subquery. */
export interface Leaf extends Value {
  /** The same for the columns of one relation. */
  readonly relation?: object | undefined;
  /** Whether it is `x IN (query)`. */
  readonly isMembership?: boolean;
  /** For a subquery: the columns that it takes from the queries around it. */
  readonly uses?: readonly Expression[] | undefined;
}

export interface Term extends Value {
  readonly mayFail: boolean;
  readonly isRandom: boolean;
  /** Quicker SQL for the same number, which may overflow where `sql` does not. */
  narrow(): string;
}

/** An operand that is written twice doubles the SQL at every level, so past this length the evaluator takes over. */
const LONGEST_REPEATED = 20_000;
const ONE_ROW: Batch = { schema: { fields: [] }, rowCount: 1, columns: [] };

/** Turns typed expressions into DuckDB's SQL. What DuckDB would compute otherwise than Spark calls back to the evaluator. */
export class Terms {
  readonly callbacks: NamedCallback[] = [];
  /** Whether a condition of the statement can fail on some row. */
  conditionsMayFail = false;
  /** Whether any term so far can. */
  termsMayFail = false;
  readonly options: { readonly timeZone: string; readonly now: number };
  /** Whether sums are tried in 64 bits, and whether any has been. */
  triesNarrow = false;
  hasNarrowed = false;
  readonly #engine: Engine;
  readonly #leaves = new Map<string, Leaf>();
  readonly #known = new Map<string, Term>();
  #count = 0;

  constructor(engine: Engine, timeZone: string) {
    this.#engine = engine;
    this.options = { timeZone, now: Date.now() };
  }

  /** A name that nothing else in the statement has. */
  fresh(prefix = "c"): string {
    return `${prefix}${++this.#count}`;
  }

  add(leaf: Leaf): Expression {
    const id = this.fresh("leaf");
    this.#leaves.set(id, leaf);
    return { kind: "column", path: [id] };
  }

  leafOf(expression: Expression): Leaf | undefined {
    return expression.kind === "column" ? this.#leaves.get(expression.path[0]!) : undefined;
  }

  leavesOf(expression: Expression): Leaf[] {
    return allParts(expression).flatMap((part) => this.leafOf(part) ?? []);
  }

  typeSql = (type: DataType): string => String(duckTypeOf(this.#engine.duckdb, carrierOf(type)));

  /** `sql` as exactly that type's carrier. */
  typed(sql: string, type: DataType): Value {
    return { sql: `CAST(${sql} AS ${this.typeSql(type)})`, type };
  }

  /** An expression over leaves. Equal expressions get equal SQL, which DuckDB then computes once. */
  term(expression: Expression, isPlain = false): Term {
    const key = isPlain + keyOf(expression);
    const known = this.#known.get(key);
    if (known) return known;
    const root = typedTree(this.#bind(expression));
    const mayFail = remembered((part: TypedPart): boolean => {
      const isSafe = part.instruction ? !part.instruction.mayFail : part.name === "<=>";
      return !part.constant && !part.path && (!isSafe || part.args.some(mayFail));
    });
    const sqlOf = remembered((part: TypedPart): string =>
      this.#partSql(part, sqlOf, mayFail, isPlain && part === root),
    );
    const metadata =
      expression.kind === "column" && expression.path.length === 1 ? this.leafOf(expression)?.metadata : undefined;
    const term = {
      sql: sqlOf(root),
      type: root.type,
      metadata,
      mayFail: mayFail(root),
      isRandom: root.isRandom,
      narrow: () => narrowSql(root, sqlOf),
    };
    this.termsMayFail ||= term.mayFail;
    if (!term.isRandom) this.#known.set(key, term);
    return term;
  }

  typeOf(expression: Expression): DataType {
    return this.#bind(expression).type;
  }

  /** The type that all of these convert to. */
  commonType(types: readonly DataType[]): DataType {
    return types.reduce((a, b) =>
      a === b ? a : this.typeOf(call("coalesce", this.add({ sql: "", type: a }), this.add({ sql: "", type: b }))),
    );
  }

  /** Spark's cast. */
  cast(value: Value, type: DataType): Value {
    return value.type === type ? value : this.term({ kind: "cast", operand: this.add(value), type });
  }

  /** The value of an expression that reads no column. */
  constant(expression: Expression): Column {
    return evaluate(bindExpression(expression, ONE_ROW.schema, this.options), ONE_ROW);
  }

  /** SQL that computes a value here. */
  callback(
    args: readonly Value[],
    type: DataType,
    compute: (columns: Column[], length: number) => Column,
    isVolatile = false,
  ): string {
    const callback = this.#engine.callbacks.name({
      parameters: args.map((arg) => carrierOf(arg.type)),
      result: carrierOf(type),
      isVolatile,
      compute: (columns, length) =>
        toCarrier(
          compute(
            columns.map((column, at) => fromCarrier(column, args[at]!.type)),
            length,
          ),
        ),
    });
    this.callbacks.push(callback);
    return `${callback.name}(${[`CAST(${callback.id} AS INTEGER)`, ...args.map(({ sql, type }) => this.typed(sql, type).sql)].join(", ")})`;
  }

  /** SQL that fails for any row that reaches it. */
  failure(error: Error, type: DataType): string {
    const fail = (): never => {
      throw error;
    };
    return this.callback([], type, fail, true);
  }

  #fieldOf(id: string): Field {
    const { type, metadata } = this.#leaves.get(id)!;
    return { ...field(id, type), ...(metadata && { metadata }) };
  }

  #bind(expression: Expression): ReturnType<typeof bindExpression> {
    const ids = new Set(allParts(expression).flatMap((part) => (part.kind === "column" ? part.path[0]! : [])));
    return bindExpression(expression, { fields: [...ids].map((id) => this.#fieldOf(id)) }, this.options);
  }

  #pathSql([id, ...names]: readonly string[]): string {
    let { sql, type } = this.#leaves.get(id!)!;
    for (const name of names) {
      const at = findField(childFields(type), name);
      [sql, type] = [fieldSql(sql, at), childFields(type)[at]!.type];
    }
    return sql;
  }

  #byEvaluator(part: TypedPart): string {
    const ids = part.columns();
    const schema = { fields: ids.map((id) => this.#fieldOf(id)) };
    const compute = (columns: Column[], rowCount: number): Column => part.evaluate({ schema, rowCount, columns });
    return this.callback(
      ids.map((id) => this.#leaves.get(id)!),
      part.type,
      compute,
      part.isRandom,
    );
  }

  /** With `isPlain`, the operator stays outermost, where DuckDB can join by it. */
  #partSql(
    part: TypedPart,
    sqlOf: (part: TypedPart) => string,
    mayFail: (part: TypedPart) => boolean,
    isPlain: boolean,
  ): string {
    if (part.path) return this.#pathSql(part.path);
    const byEvaluator = (): string => this.#byEvaluator(part);
    const isOperation = !part.isRandom && (part.instruction !== undefined || part.name === "<=>");
    if (!isOperation || part.constant) {
      const literal = part.constant && literalSql(part.constant);
      return literal === undefined ? byEvaluator() : this.typed(literal, part.type).sql;
    }
    const args = part.args.map(sqlOf);
    let sql = operationSql({ part, args, typeSql: this.typeSql, mayFail, byEvaluator });
    if (sql === undefined) return byEvaluator();
    // A row does not reach the operands after a NULL one. A division starts from its right.
    const order = /^(\/|%|div)$/.test(part.name) ? [1, 0] : [...args.keys()];
    const lastFailing = order.findLastIndex((at) => mayFail(part.args[at]!));
    if (lastFailing > 0 && !isPlain && !/^(and|or|case|coalesce|<=>)$/.test(part.name))
      sql = `CASE ${order
        .slice(0, lastFailing)
        .map((at) => `WHEN ${args[at]} IS NULL THEN NULL`)
        .join(" ")} ELSE ${sql} END`;
    const isRepeating = sql.length > Math.max(LONGEST_REPEATED, 1.5 * args.join().length) && !part.members;
    if (isRepeating) return byEvaluator();
    return part.type.kind === "boolean" ? `(${sql})` : this.typed(sql, part.type).sql;
  }
}

function remembered<Result>(compute: (part: TypedPart) => Result): (part: TypedPart) => Result {
  const known = new Map<TypedPart, Result>();
  return (part) => (known.has(part) ? known : known.set(part, compute(part))).get(part)!;
}

/** The same for expressions that are written alike. */
export function keyOf(expression: Expression): string {
  return JSON.stringify(expression, (name, value) =>
    typeof value === "bigint" || typeof value === "number"
      ? [typeof value, Object.is(value, -0) ? "-0" : String(value)]
      : name === "doubleQuoted"
        ? undefined
        : value,
  );
}
