import { VarveError } from "@varve/base";
import { keywordOf, type Token } from "@varve/columnar";
import { quoteName } from "../text/duckdb-dialect.ts";
import { hasParameter, parameterValue, type StatementParameters } from "../text/parameters.ts";
import { type AsOf, isFormat, type Mention, type Point, tableInText } from "../text/table-names.ts";

/** A query in DuckDB's grammar alone. */
export interface PlainQuery {
  readonly sql: string;
  /** The values of `$1`, `$2` and so on. */
  readonly parameters: readonly unknown[];
  /** By the name that stands in its place. */
  readonly mentions: ReadonlyMap<string, Mention>;
  /** Every name that the query holds, whatever it names. */
  readonly words: readonly string[];
  /** "EXPLAIN", "EXPLAIN ANALYZE" or nothing, which `sql` leaves out. */
  readonly prefix: string;
}

/** The keywords that may follow a table that has no alias. */
const NOT_ALIASES = new Set(
  `WHERE GROUP HAVING ORDER LIMIT OFFSET FETCH WINDOW QUALIFY UNION EXCEPT INTERSECT SELECT JOIN INNER LEFT RIGHT FULL
  CROSS NATURAL SEMI ANTI ASOF POSITIONAL ON USING TABLESAMPLE PIVOT UNPIVOT`.split(/\s+/),
);

class Rewriter {
  readonly #source: string;
  readonly #tokens: readonly Token[];
  readonly #given: StatementParameters | undefined;
  readonly #parameters: unknown[] = [];
  readonly #mentions = new Map<string, Mention>();
  #ordinal: number;
  #at = 0;

  constructor(source: string, tokens: readonly Token[], given: StatementParameters | undefined, firstOrdinal: number) {
    this.#source = source;
    this.#tokens = tokens;
    this.#given = given;
    this.#ordinal = firstOrdinal;
  }

  rewrite(): PlainQuery {
    const prefix = this.#accept("EXPLAIN") ? `EXPLAIN${this.#accept("ANALYZE") ? " ANALYZE" : ""}` : "";
    const first = this.#at;
    let sql = "";
    while (this.#at < this.#tokens.length) {
      const start = this.#at;
      const token = this.#tokens[start]!;
      if (token.kind === "unclosed") this.#fail("A quote or a comment is never closed");
      if (start > first) sql += this.#source.slice(this.#tokens[start - 1]!.end, token.start);
      const parameter = this.#parameter();
      if (parameter) sql += ` $${this.#parameters.push(parameter.value)} `;
      else sql += this.#changes() ?? this.#table() ?? this.#plain();
      // These take a bare table, but not one with an alias.
      const takesTable = ["SUMMARIZE", "DESCRIBE", "DESC"].includes(keywordOf(token)) && start === first;
      if (takesTable && !["SELECT", "FROM", "WITH", "VALUES", "TABLE", "("].includes(this.#keyword())) sql += " FROM";
    }
    const words = this.#tokens.filter(({ kind }) => kind === "word" || kind === "name").map(({ text }) => text);
    return { sql, parameters: this.#parameters, mentions: this.#mentions, words, prefix };
  }

  #keyword(ahead = 0): string {
    return keywordOf(this.#tokens[this.#at + ahead]);
  }

  #accept(...words: string[]): boolean {
    const matches = words.every((word, ahead) => this.#keyword(ahead) === word);
    if (matches) this.#at += words.length;
    return matches;
  }

  #fail(problem: string): never {
    const position = this.#tokens[this.#at]?.start ?? this.#tokens.at(-1)!.end;
    const near =
      position < this.#source.length
        ? `near ${JSON.stringify(this.#source.slice(position, position + 24))}`
        : "at the end";
    throw new VarveError("SYNTAX_ERROR", `${problem} (${near}).`, { position });
  }

  #plain(): string {
    const token = this.#tokens[this.#at++]!;
    return this.#opensWith(token, "`") ? quoteName(token.text) : this.#source.slice(token.start, token.end);
  }

  #opensWith(token: Token | undefined, quote: string): boolean {
    return token !== undefined && this.#source[token.start] === quote;
  }

  #parameter(): { value: unknown } | undefined {
    if (this.#accept("?")) return { value: parameterValue(this.#given, this.#ordinal++) };
    const [before, marker, name] = [-1, 0, 1].map((ahead) => this.#tokens[this.#at + ahead]);
    if (name?.kind !== "word" || marker?.end !== name.start) return undefined;
    const key = /^\d+$/.test(name.text) ? Number(name.text) - 1 : name.text;
    // DuckDB also has a colon in {key:value}, list[from:to] and alias:value.
    const followsOperand = before?.end === marker.start && (before.kind !== "symbol" || ")]}".includes(before.text));
    const isNamed = keywordOf(marker) === ":" && typeof key === "string" && !followsOperand;
    const isSlice = keywordOf(before) === "[" && !hasParameter(this.#given, key);
    if (keywordOf(marker) !== "$" && (!isNamed || isSlice)) return undefined;
    this.#at += 2;
    return { value: parameterValue(this.#given, key) };
  }

  /** A whole number, plain text, or a parameter. */
  #constant(): unknown {
    const parameter = this.#parameter();
    if (parameter) return typeof parameter.value === "bigint" ? Number(parameter.value) : parameter.value;
    if (!this.#accept("TIMESTAMP")) this.#accept("DATE");
    const token = this.#tokens[this.#at];
    const value = this.#opensWith(token, "'")
      ? token!.text
      : /^\d+$/.test(this.#keyword())
        ? Number(this.#keyword())
        : undefined;
    if (value === undefined) this.#fail("Expected a whole number, a quoted string or a parameter");
    this.#at++;
    return value;
  }

  #changes(): string | undefined {
    if (!this.#accept("TABLE_CHANGES", "(") && !this.#accept("TABLE_CHANGES_BY_PATH", "(")) return undefined;
    const byPath = this.#keyword(-2).endsWith("PATH");
    const text = this.#constant();
    if (typeof text !== "string" || !this.#accept(","))
      this.#fail("Expected table_changes('table', from) or table_changes('table', from, to)");
    const changes = {
      from: this.#constant() as Point,
      to: this.#accept(",") ? (this.#constant() as Point) : undefined,
    };
    if (!this.#accept(")")) this.#fail("Expected )");
    return this.#standIn(
      { table: byPath ? { format: "delta", location: text } : tableInText(text), changes },
      "table_changes",
    );
  }

  #table(): string | undefined {
    const start = this.#at;
    const [first, dot, path] = this.#tokens.slice(start, start + 3);
    if (first!.kind !== "word" && first!.kind !== "name") return undefined;
    const format = keywordOf(first).toLowerCase();
    const isPath = isFormat(format) && keywordOf(dot) === "." && path?.kind === "name" && this.#opensWith(path, "`");
    if (!isPath && keywordOf(first) === "FOR") return undefined;
    this.#at += isPath ? 3 : 1;
    const at = this.#timeTravel();
    if (isPath) return this.#standIn({ table: { format, location: path.text }, at }, path.text);
    if (at) return this.#standIn({ table: { name: first!.text }, at }, first!.text);
    this.#at = start;
    return undefined;
  }

  #timeTravel(): AsOf | undefined {
    const follows = (...units: string[]): boolean =>
      units.some((unit) => this.#accept(unit, "AS", "OF") || this.#accept("FOR", unit, "AS", "OF"));
    if (follows("VERSION", "SYSTEM_VERSION")) return { version: this.#constant() as number };
    return follows("TIMESTAMP", "SYSTEM_TIME") ? { timestamp: this.#constant() as string } : undefined;
  }

  #standIn(mention: Mention, alias: string): string {
    const name = `varve table ${this.#mentions.size + 1}`;
    this.#mentions.set(name, mention);
    const next = this.#tokens[this.#at];
    const hasAlias = next?.kind === "name" || (next?.kind === "word" && !NOT_ALIASES.has(this.#keyword()));
    return hasAlias ? `${quoteName(name)} ` : `${quoteName(name)} AS ${quoteName(alias)} `;
  }
}

/** Takes Delta's additions out of a query, and numbers its parameters. `firstOrdinal` counts the `?` before it. */
export function toPlainQuery(
  source: string,
  tokens: readonly Token[],
  parameters?: StatementParameters,
  firstOrdinal = 0,
): PlainQuery {
  return new Rewriter(source, tokens, parameters, firstOrdinal).rewrite();
}
