import { VarveError } from "@varve/base";
import { type ColumnPath, charLengthAt, childFields, decodeUtf8, encodeUtf8, type Schema } from "@varve/columnar";
import { hasChars } from "../sources/chars.ts";
import { foldName } from "../text/duckdb-dialect.ts";
import type { PlainQuery } from "./rewrite.ts";
import { nodesOf, type SyntaxNode } from "./syntax-tree.ts";

// DuckDB has no `char(n)`. Its values arrive padded, so whatever a query compares one with must be padded too.

/** What a name stands for: a `char` of some length, another column (null), or nothing here (undefined). */
type Found = number | null | undefined;

/** The SELECTs around an expression, and the common table expressions in reach, each from the innermost out. */
interface Scope {
  readonly selects: readonly SyntaxNode[];
  readonly definitions: readonly (readonly [name: string, query: SyntaxNode])[];
}

function inSchema(schema: Schema, names: ColumnPath): Found {
  const path: string[] = [];
  let fields = schema.fields;
  for (const name of names) {
    const field = fields.find((candidate) => foldName(candidate.name) === name);
    if (field === undefined) return path.length > 0 ? null : undefined;
    path.push(field.name);
    fields = field.type.kind === "struct" ? childFields(field.type) : [];
  }
  return charLengthAt(schema.fields, path) ?? null;
}

function firstFound<Item>(items: readonly Item[], find: (item: Item, index: number) => Found): Found {
  for (const [index, item] of items.entries()) {
    const found = find(item, index);
    if (found !== undefined) return found;
  }
  return undefined;
}

function entering(node: SyntaxNode, { selects, definitions }: Scope): Scope {
  const own = (node.cte_map?.map ?? []).map(({ key, value }) => [foldName(key), value.query_node] as const);
  return {
    selects: node.type === "SELECT_NODE" ? [node, ...selects] : selects,
    definitions: own.length > 0 ? [...own.toReversed(), ...definitions] : definitions,
  };
}

function operandsOf(node: SyntaxNode): readonly SyntaxNode[] {
  if (node.class === "COMPARISON") return [node.left!, node.right!];
  if (node.class === "BETWEEN") return [node.input!, node.lower!, node.upper!];
  return node.type === "COMPARE_IN" || node.type === "COMPARE_NOT_IN" ? (node.children ?? []) : [];
}

class Padder {
  /** What to put around each operand, by the byte at which it starts. */
  readonly wraps = new Map<number, readonly [end: number, before: string, after: string]>();
  readonly #schemas: ReadonlyMap<string, Schema>;
  readonly #parameters: readonly unknown[];

  constructor(schemas: ReadonlyMap<string, Schema>, parameters: readonly unknown[]) {
    this.#schemas = schemas;
    this.#parameters = parameters;
  }

  visit(value: unknown, outer: Scope): void {
    if (typeof value !== "object" || value === null) return;
    const scope = entering(value, outer);
    this.#pad(operandsOf(value), scope);
    for (const inner of Object.values(value)) this.visit(inner, scope);
  }

  #pad(operands: readonly SyntaxNode[], scope: Scope): void {
    const lengths = operands.map((operand) => this.#resolve(operand.column_names?.map(foldName), scope) ?? -1);
    const longest = lengths.reduce((a, b) => Math.max(a, b), -1);
    if (longest < 0) return;
    for (const [index, operand] of operands.entries()) {
      let node = operand;
      while (node.class === "CAST" && /char|text|string/i.test(node.type_expr?.type_name ?? "")) node = node.child!;
      const { query_location: start = 0, query_location_length: length = 0 } = node;
      if (length === 0) continue;
      if (lengths[index]! >= 0 && lengths[index]! < longest)
        this.wraps.set(start, [start + length, " rpad(", `, ${longest}, ' ') `]);
      else if (this.#isConstantText(node)) {
        // rpad would also cut text that is too long.
        const pad = `lambda x: rpad(x, greatest(length(x), ${longest})::INTEGER, ' ')`;
        this.wraps.set(start, [start + length, " list_transform([rtrim(", `, ' ')], ${pad})[1] `]);
      }
    }
  }

  /** Whether a node is made from text and reads no row. */
  #isConstantText(node: SyntaxNode): boolean {
    const parts = nodesOf(node);
    const isText = ({ class: kind, literal, identifier }: SyntaxNode): boolean =>
      kind === "PARAMETER" ? typeof this.#parameters[Number(identifier) - 1] === "string" : literal?.kind === "STRING";
    // The place of a suffix, such as ::DATE, leaves out its operand, so nothing can be put around it.
    const isWhole = parts.every(({ query_location: start }) => start === undefined || start >= node.query_location!);
    return (
      isWhole && parts.some(isText) && !parts.some(({ class: kind }) => kind === "COLUMN_REF" || kind === "SUBQUERY")
    );
  }

  #resolve(names: ColumnPath | undefined, scope: Scope): Found {
    if (names === undefined) return undefined;
    return firstFound(scope.selects, ({ from_table: from }) => {
      const qualified = from && names.length > 1 ? this.#inTables(from, names[0], names.slice(1), scope) : undefined;
      return qualified === undefined ? from && this.#inTables(from, undefined, names, scope) : qualified;
    });
  }

  #inTables(from: SyntaxNode, qualifier: string | undefined, names: ColumnPath, scope: Scope): Found {
    if (from.type === "JOIN")
      return firstFound([from.left!, from.right!], (side) => this.#inTables(side, qualifier, names, scope));
    const name = foldName(from.table_name ?? "");
    if (qualifier !== undefined && qualifier !== (from.alias ? foldName(from.alias) : name)) return undefined;
    if (from.column_name_alias) return undefined;
    if (from.subquery) return this.#inResult(from.subquery.node, names, { ...scope, selects: [] });
    const defined = scope.definitions.findIndex(([key]) => key === name);
    // A definition sees only those before it, so a recursive one ends.
    if (defined >= 0)
      return this.#inResult(scope.definitions[defined]![1], names, {
        selects: [],
        definitions: scope.definitions.slice(defined + 1),
      });
    const schema = this.#schemas.get(name);
    return schema && inSchema(schema, names);
  }

  #inResult(query: SyntaxNode, names: ColumnPath, outer: Scope): Found {
    const scope = entering(query, outer);
    if (query.type === "SET_OPERATION_NODE") {
      const [first, ...others] = (query.children ?? []).map((child) => this.#inResult(child, names, scope));
      return others.every((other) => other === first) || first === undefined ? first : null;
    }
    const [name, ...inner] = names;
    const items = query.select_list ?? [];
    const named = items.find(({ alias, column_names }) => foldName(alias ?? column_names?.at(-1) ?? "") === name);
    if (named)
      return this.#resolve(named.column_names && [...named.column_names.map(foldName), ...inner], scope) ?? null;
    return firstFound(items, ({ type, relation_name: table, replace_list: replaced }) => {
      if (replaced?.some(({ key }) => foldName(key) === name)) return null;
      return type === "STAR" ? this.#inTables(query.from_table!, table && foldName(table), names, scope) : undefined;
    });
  }
}

/** The query's text, with each constant and `char` that is compared with a `char` padded to the longer length. */
export function padComparisons(
  { sql, parameters, words }: PlainQuery,
  root: SyntaxNode | undefined,
  schemas: ReadonlyMap<string, Schema>,
): string {
  if (![...schemas.values()].some(hasChars)) return sql;
  if (root === undefined) {
    const named = new Set(words.map(foldName));
    const column = [...schemas.values()]
      .flatMap(({ fields }) => fields)
      .find((field) => named.has(foldName(field.name)) && hasChars({ fields: [field] }));
    if (column === undefined) return sql;
    const message = `${column.name} holds char(n) values, whose padding Varve cannot allow for in this kind of query. With PIVOT, list the values: ON name IN ('a', 'b').`;
    throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: "char", column: column.name });
  }
  const padder = new Padder(schemas, parameters);
  padder.visit(root, { selects: [], definitions: [] });
  const bytes = encodeUtf8(sql);
  let [padded, done] = ["", 0];
  for (const [start, [end, before, after]] of [...padder.wraps].sort(([a], [b]) => a - b)) {
    padded += decodeUtf8(bytes.subarray(done, start)) + before + decodeUtf8(bytes.subarray(start, end)) + after;
    done = end;
  }
  return padded + decodeUtf8(bytes.subarray(done));
}
