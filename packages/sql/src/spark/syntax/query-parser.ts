import { VarveError } from "@varve/base";
import type { Expression } from "@varve/expressions";
import { notSupported } from "../../text/clause-parser.ts";
import { FromParser, NOT_ALIASES } from "./from-parser.ts";
import {
  call,
  type From,
  type NamedQuery,
  type Query,
  type Select,
  type SelectItem,
  type Subquery,
  selectAll,
  type Window,
} from "./tree.ts";

const MAX_DEPTH = 100;
const MAX_GROUPING_SETS = 4096;

type Sets = Expression[][];

function checked(count: number): number {
  if (count <= MAX_GROUPING_SETS) return count;
  throw new VarveError("LIMIT_EXCEEDED", `A query has more than ${MAX_GROUPING_SETS} grouping sets.`, {
    limit: MAX_GROUPING_SETS,
  });
}

const rollup = (groups: Sets): Sets =>
  [...groups, []].map((_, dropped) => groups.slice(0, groups.length - dropped).flat());
const cube = (groups: Sets): Sets =>
  Array.from({ length: checked(2 ** groups.length) }, (_, dropped) =>
    groups.filter((_, at) => !((dropped >> at) & 1)).flat(),
  );

const hasClauses = ({ with: named, orderBy, limit, offset }: Query): boolean =>
  Boolean(named?.length || orderBy || limit || offset);

/** Reads a query in Spark's grammar. */
export class QueryParser extends FromParser {
  #depth = 0;

  override get isAtQuery(): boolean {
    const opensQuery = (ahead: number): boolean => {
      if (this.keyword(ahead) !== "(")
        return ["SELECT", "WITH", "FROM", "VALUES", "TABLE"].includes(this.keyword(ahead));
      if (ahead > MAX_DEPTH || !opensQuery(ahead + 1)) return false;
      if (ahead === 0) return true;
      // In ((SELECT 1) + 1) and ((SELECT 1) a JOIN b), only the inner parentheses hold a query.
      let after = ahead + 1;
      for (let open = 1; open > 0 && this.peek(after).kind !== "end"; after++)
        open += { "(": 1, ")": -1 }[this.keyword(after)] ?? 0;
      return [")", "UNION", "EXCEPT", "MINUS", "INTERSECT", "ORDER", "LIMIT"].includes(this.keyword(after));
    };
    return opensQuery(0);
  }

  /** An expression that may hold subqueries. */
  expressionWithQueries(): Expression {
    return this.#inQuery(() => this.expression());
  }

  override sparkQuery(): Query {
    const outer = this.named;
    const query = this.#inQuery((): Query => {
      const named = this.accept("WITH") ? this.#with() : [];
      if (/^(DELETE|UPDATE|MERGE|INSERT)$/.test(this.keyword()))
        throw notSupported(`WITH before ${this.keyword()}`, "Put it inside the query.");
      const inner = this.#setOperations(["UNION", "EXCEPT", "MINUS"], () =>
        this.#setOperations(["INTERSECT"], () => this.#term()),
      );
      const orderBy = this.accept("ORDER", "BY") ? this.sortItems() : undefined;
      for (const word of ["SORT", "CLUSTER", "DISTRIBUTE"])
        if (this.at(word, "BY")) throw notSupported(`${word} BY`, "Use ORDER BY.");
      if (this.at("|>")) throw notSupported("the pipe operator");
      const limit = this.accept("LIMIT") && !this.accept("ALL") ? this.expression() : undefined;
      const offset = this.accept("OFFSET") ? this.expression() : undefined;
      const own = { with: named, body: inner.body, orderBy, limit, offset };
      if (!hasClauses(inner)) return own;
      return hasClauses(own) ? { ...own, body: selectAll({ kind: "query", query: inner }) } : inner;
    });
    this.named = outer;
    return query;
  }

  protected override subquery(): Expression | undefined {
    if (!this.isInQuery) return super.subquery();
    const isColumn = ["VALUES", "TABLE", "WITH"].includes(this.keyword(1)) && /^[^(A-Z0-9]/.test(this.keyword(2));
    if (!this.at("(") || isColumn || !this.isAtQuery) return undefined;
    const subquery: Subquery = { ...call("query"), query: this.#inParentheses() };
    return subquery;
  }

  #inQuery<Result>(read: () => Result): Result {
    if (++this.#depth > MAX_DEPTH)
      throw new VarveError("LIMIT_EXCEEDED", `Queries nest more than ${MAX_DEPTH} deep.`, { limit: MAX_DEPTH });
    this.isInQuery = true;
    const result = read();
    this.isInQuery = --this.#depth > 0;
    return result;
  }

  #inParentheses(): Query {
    this.expect("(");
    const query = this.sparkQuery();
    this.expect(")");
    return query;
  }

  #with(): NamedQuery[] {
    if (this.at("RECURSIVE") && this.keyword(1) !== "AS") throw notSupported("WITH RECURSIVE");
    const names = new Set<string>();
    return this.commaList(() => {
      if (names.has(this.peek().text.toLowerCase())) this.fail("The name is defined twice");
      const name = this.identifier();
      names.add(name.toLowerCase());
      const columns = this.at("(") && !this.isAtQuery ? this.list(() => this.identifier()) : undefined;
      this.accept("AS");
      const named = { name, columns, query: this.#inParentheses() };
      this.named = [...this.named, named];
      return named;
    });
  }

  #setOperations(words: readonly string[], side: () => Query): Query {
    let left = side();
    let sides: Query[] = [];
    while (words.includes(this.keyword())) {
      const word = this.next().text.toUpperCase().replace("MINUS", "EXCEPT");
      const operator = !this.accept("DISTINCT") && this.accept("ALL") ? `${word} ALL` : word;
      // A long chain stays one level deep.
      const goesOn =
        sides.length > 0 && left.body.kind === "set" && left.body.operator === operator && word === "UNION";
      sides = goesOn ? sides : [left];
      sides.push(side());
      left = { body: { kind: "set", operator, sides } };
    }
    return left;
  }

  #term(): Query {
    if (this.at("(")) return this.#inParentheses();
    if (this.accept("TABLE")) return { body: selectAll(this.table()) };
    if (this.accept("VALUES")) return { body: selectAll(this.values()) };
    const first = this.accept("FROM") ? this.from() : undefined;
    return { body: this.#select(first) };
  }

  #select(first: From | undefined): Select {
    const isBare = first !== undefined && !this.at("SELECT");
    if (!isBare) this.expect("SELECT");
    const isDistinct = !isBare && !this.accept("ALL") && this.accept("DISTINCT");
    const items = isBare ? selectAll(first).items : this.commaList(() => this.#item());
    const from = first ?? (this.accept("FROM") ? this.from() : undefined);
    const clause = (word: string): Expression | undefined => (this.accept(word) ? this.expression() : undefined);
    const where = clause("WHERE");
    const groupBy = this.accept("GROUP", "BY") ? this.#groupBy() : undefined;
    const having = clause("HAVING");
    const windows = new Map(this.accept("WINDOW") ? this.commaList(() => this.#namedWindow()) : []);
    return { kind: "select", items, isDistinct, from, where, groupBy, having, windows, qualify: clause("QUALIFY") };
  }

  #item(): SelectItem {
    const value = this.expression();
    if (this.at("AS", "(") && this.accept("AS")) return { value, names: this.list(() => this.identifier()) };
    const name = this.alias(...NOT_ALIASES);
    return { value, names: name === undefined ? undefined : [name] };
  }

  #namedWindow(): [string, Window] {
    const name = this.identifier().toLowerCase();
    this.expect("AS");
    return [name, this.window()];
  }

  #groupBy(): Select["groupBy"] {
    if (this.accept("ALL")) return "all";
    const factors = this.commaList(() => this.#groupingSets() ?? [[this.expression()]]);
    if (this.accept("WITH", "ROLLUP")) return rollup(factors.flat());
    if (this.accept("WITH", "CUBE")) return cube(factors.flat());
    if (this.at("GROUPING", "SETS")) return this.#groupingSets();
    return factors.reduce((sets, factor) => {
      checked(sets.length * factor.length);
      return sets.flatMap((set) => factor.map((more) => [...set, ...more]));
    });
  }

  #groupingSets(): Sets | undefined {
    const set = (): Expression[] => {
      if (this.accept("(", ")")) return [];
      const value = this.expression();
      return value.kind === "call" && value.name === "struct" ? [...value.args] : [value];
    };
    if (this.accept("GROUPING", "SETS")) return this.list(() => this.#groupingSets() ?? [set()]).flat();
    if (this.keyword(1) !== "(") return this.accept("(", ")") ? [[]] : undefined;
    return this.accept("ROLLUP") ? rollup(this.list(set)) : this.accept("CUBE") ? cube(this.list(set)) : undefined;
  }
}
