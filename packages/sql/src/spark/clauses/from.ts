import { formatType, valueAt } from "@varve/columnar";
import type { CallExpression, Expression } from "@varve/expressions";
import { notSupported } from "../../text/clause-parser.ts";
import type { Mention } from "../../text/table-names.ts";
import { type Alias, call, type From, type Join } from "../syntax/tree.ts";
import { conditionSql } from "./conditions.ts";
import { generate, isGenerator, operandOf } from "./generators.ts";
import { resolveRowwise } from "./resolve.ts";
import {
  invalidQuery,
  type Named,
  only,
  type Relation,
  relationOf,
  Scope,
  sameName,
  type Translation,
} from "./scope.ts";

const LONG = { kind: "int64" } as const;

export function oneRow({ terms }: Translation): Relation {
  return { sql: `(SELECT 1 AS ${terms.fresh()}) AS ${terms.fresh("t")}`, columns: [], tables: [] };
}

function table(translation: Translation, mention: Mention): Relation {
  const use = translation.use(mention);
  const columns = use.schema.fields.map(({ name, type, metadata }, at) => ({
    name,
    value: translation.terms.add({ sql: use.columns[at]!, type, metadata, relation: use }),
  }));
  return { sql: use.name, columns, tables: [use] };
}

function withAlias(relation: Relation, { name, columns: names }: Alias): Relation {
  const columns = relation.columns.filter(({ isHidden }) => !isHidden);
  if (names && names.length !== columns.length)
    throw invalidQuery(`${name} has ${columns.length} columns, but ${names.length} names were given.`);
  return {
    ...relation,
    columns: columns.map((column, at) => ({ ...column, name: names?.[at] ?? column.name, qualifier: name })),
  };
}

function values(rows: readonly (readonly Expression[])[], scope: Scope): Relation {
  const { terms } = scope.translation;
  const odd = rows.findIndex((row) => row.length !== rows[0]!.length);
  if (odd >= 0)
    throw invalidQuery(
      `Row ${odd + 1} of VALUES has ${rows[odd]!.length} values, but the first has ${rows[0]!.length}.`,
    );
  const cells = rows.map((row) => row.map((cell) => resolveRowwise("VALUES", cell, scope)));
  const types = cells[0]!.map((_, at) => {
    const found = cells.map((row) => terms.typeOf(row[at]!));
    return terms.commonType([...new Map(found.map((type) => [formatType(type), type])).values()]);
  });
  const tuples = cells.map(
    (row) => `(${row.map((operand, at) => terms.term({ kind: "cast", operand, type: types[at]! }).sql).join(", ")})`,
  );
  const columns = types.map((type, at) => ({ name: `col${at + 1}`, sql: "", type }));
  return relationOf(scope.translation, { sql: `VALUES ${tuples.join(", ")}`, columns });
}

function tableFunction(given: CallExpression, scope: Scope): Relation {
  const { translation } = scope;
  const { terms } = translation;
  const { name, args } = given;
  if (isGenerator(given)) {
    const list = terms.term(resolveRowwise("FROM", operandOf(given), scope));
    return { ...generate(terms, given.name, list, oneRow(translation).sql, undefined), tables: [] };
  }
  if (name !== "range")
    throw notSupported(
      `the table function ${name}`,
      name.startsWith("read_") ? "Name a file as csv.`path`, or use DuckDB's dialect." : undefined,
    );
  const bounds = args.slice(0, 3).map((operand) => valueAt(terms.constant({ kind: "cast", operand, type: LONG }), 0));
  if (bounds.length === 0 || bounds.includes(null))
    throw invalidQuery("range takes an end, or a start, an end and perhaps a step.");
  return relationOf(
    translation,
    { sql: "", columns: [{ name: "id", sql: "", type: LONG }] },
    `range(${bounds.join(", ")})`,
  );
}

/** The condition of USING, and the columns that the join then has: the shared ones first, and once. */
function merged(type: Join["type"], names: readonly string[], left: Scope, right: Scope): [Expression, Named[]] {
  const pairs = names.map((name) =>
    [left, right].map((side) => {
      const column = only(side.visible, name);
      if (column === undefined) throw side.unknown([name]);
      return column;
    }),
  ) as [Named, Named][];
  const shared = pairs.map(([own, other]): Named => {
    if (type === "FULL") return { name: own.name, value: call("coalesce", own.value, other.value) };
    const { name, value } = type === "RIGHT" ? other : own;
    return { name, value };
  });
  const rest = [...left.columns, ...(type === "SEMI" || type === "ANTI" ? [] : right.columns)];
  const columns = rest.map((column) => (pairs.flat().includes(column) ? { ...column, isHidden: true } : column));
  return [call("and", ...pairs.map(([own, other]) => call("=", own.value, other.value))), [...shared, ...columns]];
}

function join({ type, on, using, ...sides }: Join, scope: Scope): Relation {
  const { translation, outer } = scope;
  const within = (...relations: Relation[]): Scope =>
    new Scope(
      translation,
      relations.flatMap(({ columns }) => columns),
      outer,
    );
  const left = translateFrom(sides.left, scope);
  const right = translateFrom(
    sides.right,
    sides.right.kind === "lateral" ? new Scope(translation, [], within(left)) : scope,
  );
  const isShared = ({ name }: Named): boolean => within(right).visible.some((column) => sameName(column.name, name));
  const names =
    using === "natural"
      ? within(left)
          .visible.filter(isShared)
          .map(({ name }) => name)
      : using;
  const keepsRight = type !== "SEMI" && type !== "ANTI";
  const [condition, columns] = names
    ? merged(type, names, within(left), within(right))
    : [
        on ? resolveRowwise("ON", on, within(left, right)) : call("and"),
        within(left, ...(keepsRight ? [right] : [])).columns,
      ];
  // ON cannot drop the rows of a side that is kept whole, nor WHERE those of a side that NULLs stand in for.
  const belowOn = [
    ...(/INNER|RIGHT|SEMI/.test(type) ? left.tables : []),
    ...(/RIGHT|FULL/.test(type) ? [] : right.tables),
  ];
  const tables = [...(/RIGHT|FULL/.test(type) ? [] : left.tables), ...(/INNER|RIGHT/.test(type) ? right.tables : [])];
  return {
    sql: `(${left.sql} ${type} JOIN ${right.sql} ON ${conditionSql(translation.terms, condition, belowOn)})`,
    columns,
    tables,
  };
}

/** `scope` has no columns of its own, and leads to those that the clause can see. */
export function translateFrom(from: From, scope: Scope): Relation {
  const { translation, outer } = scope;
  switch (from.kind) {
    case "table":
      return table(translation, from.mention);
    case "named": {
      const named = translation.named.get(from.definition)!;
      return withAlias(relationOf(translation, named, named.sql), from.definition);
    }
    case "query":
      return relationOf(translation, translation.query(from.query, outer));
    case "values":
      return values(from.rows, scope);
    case "function":
      return tableFunction(from.call, scope);
    case "lateral":
      return translateFrom(from.from, scope);
    case "aliased":
      return withAlias(translateFrom(from.from, scope), from.alias);
    case "join":
      return join(from, scope);
    case "view": {
      const { call: given, alias, isOuter } = from;
      if (!isGenerator(given))
        throw notSupported(
          `LATERAL VIEW of ${"name" in given ? given.name : "a value"}`,
          "Use explode, posexplode or inline.",
        );
      const inner = translateFrom(from.from, scope);
      const list = resolveRowwise("LATERAL VIEW", operandOf(given), new Scope(translation, inner.columns, outer));
      const { sql, columns } = generate(
        translation.terms,
        given.name,
        translation.terms.term(list),
        inner.sql,
        alias.columns,
        isOuter,
      );
      return {
        sql,
        columns: [...inner.columns, ...columns.map((column) => ({ ...column, qualifier: alias.name }))],
        tables: inner.tables,
      };
    }
  }
}
