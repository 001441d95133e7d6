import { isInteger, valueAt } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import { allParts, type Query, type SetOperation, selectAll } from "../syntax/tree.ts";
import { groupSql } from "./ordering.ts";
import { invalidQuery, type Scope, type Translated, type Translation } from "./scope.ts";
import { translateSelect } from "./select.ts";

function setOperation(
  translation: Translation,
  { operator, sides }: SetOperation,
  outer: Scope | undefined,
): Translated {
  const { terms } = translation;
  const translated = sides.map((side) => translateQuery(translation, side, outer));
  const first = translated[0]!.columns;
  const odd = translated.find(({ columns }) => columns.length !== first.length);
  if (odd) throw invalidQuery(`The sides of ${operator} have ${first.length} and ${odd.columns.length} columns.`);
  const columns = first.map(({ name }, at) => ({
    name,
    sql: terms.fresh(),
    type: terms.commonType(translated.map((side) => side.columns[at]!.type)),
  }));
  const selects = translated.map((side) => {
    const values = columns.map(({ sql, type }, at) => {
      const value = terms.cast(side.columns[at]!, type);
      return `${operator === "UNION ALL" ? value.sql : groupSql(operator, value)} AS ${sql}`;
    });
    return `SELECT ${values.join(", ")} FROM (${side.sql})`;
  });
  return { sql: selects.join(` ${operator} `), columns };
}

function countOf({ terms }: Translation, clause: string, given: Expression | undefined): bigint | undefined {
  if (given === undefined) return undefined;
  const column = allParts(given).some((part) => part.kind === "column" || "query" in part)
    ? undefined
    : terms.constant(given);
  // The command binds every parameter as text.
  const isText = given.kind === "literal" && given.bound && /^\d+$/.test(String(given.value));
  const count = column && (isInteger(column.type) || isText) ? valueAt(column, 0) : null;
  if (count === null || Number(count) < 0) throw invalidQuery(`${clause} takes a constant whole number, 0 or more.`);
  return BigInt(String(count));
}

export function translateQuery(translation: Translation, query: Query, outer: Scope | undefined): Translated {
  const { body, orderBy = [] } = query;
  const definitions = (query.with ?? []).map((named) => {
    const [{ sql, columns }, name] = [translateQuery(translation, named.query, outer), translation.terms.fresh("w")];
    translation.named.set(named, { sql: name, columns });
    return `${name} AS (${sql})`;
  });
  const { sql, columns, selection } =
    body.kind === "set" && orderBy.length === 0
      ? setOperation(translation, body, outer)
      : translateSelect(
          translation,
          body.kind === "set" ? selectAll({ kind: "query", query: { body } }) : body,
          orderBy,
          outer,
        );
  const prefix = definitions.length > 0 ? `WITH ${definitions.join(", ")} ` : "";
  const [limit, offset] = [countOf(translation, "LIMIT", query.limit), countOf(translation, "OFFSET", query.offset)];
  const isSmall = [limit, offset].every((count) => Number.isSafeInteger(Number(count ?? 0)));
  return {
    sql: `${prefix}${sql}${limit === undefined ? "" : ` LIMIT ${limit}`}${offset ? ` OFFSET ${offset}` : ""}`,
    columns,
    selection:
      selection && isSmall
        ? { ...selection, offset: Number(offset ?? 0), ...(limit !== undefined && { limit: Number(limit) }) }
        : undefined,
  };
}
