import type { Expression } from "@varve/expressions";
import { notSupported } from "../../text/clause-parser.ts";
import { type Mention, type Point, tableInText } from "../../text/table-names.ts";
import { CallParser } from "./call-parser.ts";
import type { Alias, From, JoinKind, NamedQuery, Query } from "./tree.ts";

/** The keywords that may follow a table or a selected value that has no alias. */
export const NOT_ALIASES =
  `FROM WHERE GROUP HAVING ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET WINDOW QUALIFY UNION EXCEPT MINUS
  INTERSECT SELECT JOIN INNER LEFT RIGHT FULL CROSS NATURAL SEMI ANTI ON USING LATERAL TABLESAMPLE PIVOT UNPIVOT`.split(
    /\s+/,
  );

/** Reads a FROM clause. */
export abstract class FromParser extends CallParser {
  /** Every table that the statement's queries name. */
  readonly mentions: Mention[] = [];
  /** What WITH has defined for the query that is being read, the nearest last. */
  protected named: readonly NamedQuery[] = [];

  abstract sparkQuery(): Query;

  /** Whether a query comes next, perhaps in parentheses. */
  abstract get isAtQuery(): boolean;

  protected from(): From {
    let from = this.#joined();
    while (this.accept(","))
      from = { kind: "join", type: "INNER", left: from, right: this.#joined(), on: undefined, using: undefined };
    while (this.accept("LATERAL", "VIEW")) {
      const isOuter = this.accept("OUTER");
      const call = this.expression();
      const name = this.at("AS") ? undefined : this.alias(...NOT_ALIASES);
      const first = this.alias(...NOT_ALIASES);
      const columns = first === undefined ? undefined : [first];
      while (columns && this.accept(",")) columns.push(this.identifier());
      from = { kind: "view", from, call, isOuter, alias: { name, columns } };
    }
    return from;
  }

  protected table(): From {
    const table = this.tableName();
    const name = "name" in table ? table.name : undefined;
    const definition = this.named.findLast((named) => named.name!.toLowerCase() === name?.toLowerCase());
    const from: From = definition ? { kind: "named", definition } : this.#mention({ table, at: this.version() });
    return { kind: "aliased", from, alias: { name: name?.split(".").at(-1), columns: undefined } };
  }

  protected values(): From {
    const row = (): readonly Expression[] => {
      const value = this.expression();
      return value.kind === "call" && value.name === "struct" ? value.args : [value];
    };
    return this.#aliased({ kind: "values", rows: this.commaList(row) });
  }

  #mention(mention: Mention): From {
    this.mentions.push(mention);
    return { kind: "table", mention };
  }

  #joinKind(): JoinKind | undefined {
    for (const kind of ["SEMI", "ANTI"] as const)
      if (this.accept(kind, "JOIN") || this.accept("LEFT", kind, "JOIN")) return kind;
    for (const kind of ["LEFT", "RIGHT", "FULL"] as const)
      if (this.accept(kind, "JOIN") || this.accept(kind, "OUTER", "JOIN")) return kind;
    return this.accept("JOIN") || this.accept("INNER", "JOIN") || this.accept("CROSS", "JOIN") ? "INNER" : undefined;
  }

  #joined(): From {
    for (let left = this.#primary(); ; ) {
      const isNatural = this.accept("NATURAL");
      const type = this.#joinKind();
      if (type === undefined) return isNatural ? this.fail("Expected JOIN") : left;
      const right = this.#primary();
      const on = !isNatural && this.accept("ON") ? this.expression() : undefined;
      const using = isNatural
        ? "natural"
        : !on && this.accept("USING")
          ? this.list(() => this.identifier())
          : undefined;
      left = { kind: "join", type, left, right, on, using };
    }
  }

  #primary(): From {
    if (this.accept("LATERAL")) return { kind: "lateral", from: this.#primary() };
    if (this.accept("VALUES")) return this.values();
    if (!this.at("(")) return this.#aliased(this.keyword(1) === "(" ? this.#function() : this.table());
    const holdsQuery = this.isAtQuery;
    this.next();
    const from: From = holdsQuery ? { kind: "query", query: this.sparkQuery() } : this.#joined();
    this.expect(")");
    return this.#aliased(from);
  }

  #function(): From {
    const byPath = this.accept("TABLE_CHANGES_BY_PATH", "(");
    if (!byPath && !this.accept("TABLE_CHANGES", "(")) {
      const call = this.expression();
      return call.kind === "call" ? { kind: "function", call } : this.fail("Expected a table");
    }
    const text = this.text();
    this.expect(",");
    const changes = { from: this.#point(), to: this.accept(",") ? this.#point() : undefined };
    this.expect(")");
    return this.#mention({ table: byPath ? { format: "delta", location: text } : tableInText(text), changes });
  }

  #point(): Point {
    const bound = this.parameter();
    if (bound) return typeof bound.value === "bigint" ? Number(bound.value) : (bound.value as Point);
    if (!this.accept("TIMESTAMP")) this.accept("DATE");
    return this.peek().kind === "string" ? this.string() : this.number();
  }

  #aliased(from: From): From {
    if (this.at("AT", "("))
      throw notSupported("AT", "Write VERSION AS OF n or TIMESTAMP AS OF 'time' after the table.");
    const name = this.alias(...NOT_ALIASES);
    for (const word of ["TABLESAMPLE", "PIVOT", "UNPIVOT", "AT"]) if (this.at(word)) throw notSupported(word);
    const alias: Alias = {
      name,
      columns: name !== undefined && this.at("(") ? this.list(() => this.identifier()) : undefined,
    };
    return name === undefined ? from : { kind: "aliased", from, alias };
  }
}
