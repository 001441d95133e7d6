import type { Expression } from "@varve/expressions";
import { notSupported } from "../../text/clause-parser.ts";
import { allParts, isAggregate, isRandom, isStar, type Select, type SortItem } from "../syntax/tree.ts";
import { keyOf, type Value } from "../values/terms.ts";
import { impliedName } from "./column-names.ts";
import { conditionSql } from "./conditions.ts";
import { oneRow, translateFrom } from "./from.ts";
import { generate, isGenerator, operandOf } from "./generators.ts";
import { Groups, hasAggregate } from "./groups.ts";
import { groupSql, sortSql } from "./ordering.ts";
import { type Aliases, neverNull, resolve, resolveRowwise, settleMembership } from "./resolve.ts";
import { invalidQuery, type Named, Scope, sameName, type Translated, type Translation } from "./scope.ts";
import { overWindows, withWindows } from "./windows.ts";

interface Item extends Named {
  /** Set if the value is a list to spread. */
  readonly generator?: { readonly name: string; readonly names: readonly string[] | undefined } | undefined;
}

const hasWindow = (expression: Expression): boolean =>
  allParts(expression).some((part) => isAggregate(part) && part.over);

/** A whole number in GROUP BY or ORDER BY stands for the selected value at that position. */
function atPosition<Selected>(expression: Expression, selected: readonly Selected[]): Selected | undefined {
  if (expression.kind !== "literal" || expression.bound || expression.type || typeof expression.value !== "number")
    return undefined;
  const found = selected[expression.value - 1];
  if (found === undefined)
    throw invalidQuery(`There is no column ${expression.value}: the query selects ${selected.length}.`);
  return found;
}

function itemsOf({ items, windows }: Select, scope: Scope): Item[] {
  const all: Item[] = [];
  const aliases: Named[] = [];
  for (const { value: given, names } of items) {
    if (isStar(given)) {
      if (names) throw invalidQuery("A * takes no alias.");
      all.push(...scope.expand(given));
      continue;
    }
    const generator = isGenerator(given) ? { name: given.name, names } : undefined;
    if (!generator && (names?.length ?? 1) > 1)
      throw invalidQuery("Only a generator, such as posexplode, takes several names.");
    const value = resolve(withWindows(isGenerator(given) ? operandOf(given) : given, windows), scope, {
      columns: aliases,
    });
    all.push({ name: names?.[0] ?? impliedName(given), value, generator });
    // An alias stands for its expression, and a random one would be drawn again.
    if (names && !generator && !isRandom(value)) aliases.push(all.at(-1)!);
  }
  return all;
}

function groupsOf({ groupBy }: Select, items: readonly Item[], scope: Scope): Groups {
  const { terms } = scope.translation;
  if (groupBy === "all") {
    const keys = items.filter(({ value }) => !allParts(value).some(isAggregate) && terms.leavesOf(value).length > 0);
    return new Groups(scope, [keys.map(({ value }) => value)]);
  }
  const keyFor = (given: Expression): Expression => {
    const key = atPosition(given, items)?.value ?? resolve(given, scope, { columns: items });
    if (allParts(key).some(isAggregate)) throw invalidQuery("GROUP BY cannot hold an aggregate or a window.");
    return key;
  };
  // A subquery gets new names each time that it is resolved, so a key that stands in several sets is resolved once.
  const keys = new Map([...new Set(groupBy?.flat())].map((given) => [given, keyFor(given)]));
  return new Groups(scope, groupBy?.map((set) => set.map((given) => keys.get(given)!)) ?? [[]]);
}

/** Whether an expression needs nothing but the selected values. */
function isOfOutput(expression: Expression, names: readonly string[], scope: Scope): boolean {
  const isSelected = ([first, second]: readonly string[]): boolean =>
    names.some((name) => sameName(name, first)) &&
    !(second && scope.columns.some(({ qualifier }) => sameName(qualifier, first)));
  return allParts(expression).every(
    (part) => !isAggregate(part) && !("query" in part) && (part.kind !== "column" || isSelected(part.path)),
  );
}

/** The select list's values as columns, with any generator run. `values` has the SQL of each item. */
function spread(
  translation: Translation,
  items: readonly Item[],
  values: readonly Value[],
  from: string,
): { from: string; columns: Named[] } {
  const { terms } = translation;
  const leaves = new Map(items.map(({ value }, at) => [value, terms.add(values[at]!)]));
  const columns = items.map(({ name, value }): Named[] => [{ name, value: leaves.get(value)! }]);
  let spreadFrom = from;
  for (const [at, { generator }] of items.entries()) {
    if (generator)
      ({ sql: spreadFrom, columns: columns[at] } = generate(
        terms,
        generator.name,
        values[at]!,
        spreadFrom,
        generator.names,
      ));
  }
  return { from: spreadFrom, columns: columns.flat() };
}

/** The SQL ends with its ORDER BY, so that LIMIT can follow. */
export function translateSelect(
  translation: Translation,
  select: Select,
  given: readonly SortItem[],
  outer: Scope | undefined,
): Translated {
  const { terms } = translation;
  const relation = select.from ? translateFrom(select.from, new Scope(translation, [], outer)) : oneRow(translation);
  const scope = new Scope(translation, relation.columns, outer);
  const where = select.where && conditionSql(terms, resolveRowwise("WHERE", select.where, scope), relation.tables);
  const items = itemsOf(select, scope);
  const seeing = (expression: Expression, winsOver?: Aliases["winsOver"]): Expression =>
    resolve(withWindows(expression, select.windows), scope, {
      columns: items.filter(({ generator }) => !generator),
      ...(winsOver && { winsOver }),
    });

  const names = items.flatMap(({ name, generator }) =>
    generator ? (generator.names ?? ["col", "pos", "key", "value"]) : name,
  );
  const [firstKey] = given;
  const isByAll =
    given.length === 1 &&
    firstKey!.value.kind === "column" &&
    firstKey!.value.path.join().toLowerCase() === "all" &&
    !scope.findOwn(["all"]);
  // A key that is no selected value is computed beside them.
  const extraKeys = given.map(({ value }) =>
    isByAll || isOfOutput(value, names, scope) ? undefined : seeing(value, () => true),
  );
  const qualify = select.qualify && seeing(select.qualify);
  const isGrouped =
    select.groupBy ||
    select.having ||
    [...items.map(({ value }) => value), ...extraKeys, qualify].some((part) => part && hasAggregate(part));
  const groups = isGrouped ? groupsOf(select, items, scope) : undefined;
  const lower = (expression: Expression): Expression =>
    settleMembership(overWindows(terms, groups?.over(expression) ?? expression), scope);
  const having = select.having && seeing(select.having, (column) => !groups!.hasKey(column));
  if (having && hasWindow(having)) throw invalidQuery("HAVING cannot hold a window function. Use QUALIFY.");
  if (qualify && ![qualify, ...items.map(({ value }) => value)].some(hasWindow))
    throw invalidQuery("QUALIFY needs a window function. Use WHERE or HAVING.");

  if (
    items.some(({ generator }) => generator) &&
    (qualify || items.some(({ value }) => hasWindow(value)) || extraKeys.some((key) => key && hasWindow(key)))
  )
    throw notSupported("a window function beside a generator", "Move the generator to LATERAL VIEW.");

  const computed: string[] = [];
  const compute = (expression: Expression): Value => {
    const [{ sql, type, metadata }, name] = [terms.term(neverNull(lower(expression), terms)), terms.fresh()];
    computed.push(`${sql} AS ${name}`);
    return { sql: name, type, metadata };
  };
  const values = items.map(({ value }) => compute(value));
  const extraValues = extraKeys.map((key) => {
    const at = key ? items.findIndex(({ value, generator }) => !generator && keyOf(value) === keyOf(key)) : -1;
    if (key && at < 0 && select.isDistinct)
      throw invalidQuery("After SELECT DISTINCT, ORDER BY can use only what is selected.");
    return key && (values[at] ?? compute(key));
  });
  const groupTests = [groups?.condition, having && conditionSql(terms, lower(having))].filter(Boolean);
  const clauses = [
    `SELECT ${computed.join(", ") || "NULL"} FROM ${relation.sql}`,
    where && `WHERE ${where}`,
    groups?.sql,
    groupTests.length > 0 && `HAVING ${groupTests.join(" AND ")}`,
    qualify && `QUALIFY ${conditionSql(terms, lower(qualify))}`,
  ];
  let rows = `(${clauses.filter(Boolean).join(" ")})`;
  const hasGenerator = items.some(({ generator }) => generator);
  if (select.isDistinct && !hasGenerator)
    rows = `(SELECT DISTINCT ${values.map((value) => `${groupSql("DISTINCT", value)} AS ${value.sql}`).join(", ")} FROM ${rows})`;
  const { from, columns } = spread(translation, items, values, rows);

  const output = new Scope(translation, columns, outer);
  const selected = columns.map(({ name, value }) => ({ name, ...terms.term(value) }));
  const order = isByAll
    ? selected.map((value) => sortSql(value, firstKey!))
    : given.map((item, at) =>
        sortSql(extraValues[at] ?? atPosition(item.value, selected) ?? terms.term(resolve(item.value, output)), item),
      );
  if (select.isDistinct && hasGenerator && extraValues.some(Boolean))
    throw notSupported("DISTINCT with a generator and this order", "Order by the selected names.");
  const results = selected.map(({ name, type, metadata }) => ({ name, type, metadata, sql: terms.fresh() }));
  const isStillDistinct = select.isDistinct && hasGenerator;
  const list = selected.map(
    (value, at) => `${isStillDistinct ? groupSql("DISTINCT", value) : value.sql} AS ${results[at]!.sql}`,
  );
  const sql = `SELECT ${isStillDistinct ? "DISTINCT " : ""}${list.join(", ") || "NULL"} FROM ${from}${order.length > 0 ? ` ORDER BY ${order.join(", ")}` : ""}`;
  const [use] = relation.tables;
  const isPlain = !groups && !qualify && !select.isDistinct && !hasGenerator && order.length === 0;
  if (!isPlain || relation.sql !== use?.name || (where ?? "true") !== "true") return { sql, columns: results };
  const places = items.map(({ value }) =>
    value.kind === "column" && value.path.length === 1 ? use.columns.indexOf(terms.leafOf(value)?.sql ?? "") : -1,
  );
  return { sql, columns: results, selection: places.includes(-1) ? undefined : { use, places } };
}
