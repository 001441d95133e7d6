import { hasCode, restate, VarveError } from "@varve/base";
import { findField, keywordOf, type Schema } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import type { Context } from "../context.ts";
import { prepareDuckDbQuery } from "../duckdb-dialect/query.ts";
import { toPlainQuery } from "../duckdb-dialect/rewrite.ts";
import { refuseUnlike } from "../duckdb-dialect/unlike.ts";
import type { Rows } from "../rows.ts";
import { SparkQueries } from "../spark/query.ts";
import { QueryParser } from "../spark/syntax/query-parser.ts";
import type { Dialect, Outline } from "../text/outline.ts";
import type { StatementParameters } from "../text/parameters.ts";

/** A statement that has been parsed to its end, so that a slip in it cannot leave half of it done. */
export type Action = (context: Context) => Promise<Rows>;

/** Hides a query from Spark's tokenizer, which would misread its quotes. Positions and each `?` stay. */
function maskQuery(source: string, { tokens, query }: Outline): string {
  if (!query) return source;
  const inside = tokens.slice(query.from, query.to);
  const [start, end] = [inside[0]!.start, inside.at(-1)!.end];
  const masked = source.slice(start, end).replace(/[^\n]/g, " ").split("");
  for (const token of inside) if (keywordOf(token) === "?") masked[token.start - start] = "?";
  masked[0] = "@";
  return source.slice(0, start) + masked.join("") + source.slice(end);
}

function withDialectHint<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!hasCode(error, "SYNTAX_ERROR", "INVALID_SCHEMA")) throw error;
    throw restate(error, `${error.message} A query is Spark SQL, unless the dialect is set to duckdb.`);
  }
}

/** Reads the parts that Delta's statements share. */
export class StatementParser extends QueryParser {
  readonly dialect: Dialect;
  readonly #original: string;
  readonly #outline: Outline;
  readonly #parameters: StatementParameters | undefined;
  readonly #rowExpressions: { readonly expression: Expression; readonly from: number; readonly to: number }[] = [];

  constructor(source: string, outline: Outline, parameters: StatementParameters | undefined, dialect: Dialect) {
    super(maskQuery(source, outline), parameters);
    this.dialect = dialect;
    this.#original = source;
    this.#outline = outline;
    this.#parameters = parameters;
  }

  /** Whether the session's kind of query comes next. */
  get hasQuery(): boolean {
    return this.dialect === "spark" ? this.isAtQuery : this.at("@");
  }

  /** The query that comes next, if one does. */
  query(prefix = ""): Action | undefined {
    if (!this.hasQuery) return undefined;
    if (this.dialect === "spark") {
      const query = withDialectHint(() => this.sparkQuery());
      return async (context) => (await SparkQueries.open(this.mentions, context)).prepare(query, prefix);
    }
    const { tokens, query } = this.#outline;
    if (!query) return undefined;
    const ordinal = this.ordinal();
    while (this.peek().start < tokens[query.to - 1]!.end && !this.isAtEnd) this.next();
    const plain = toPlainQuery(this.#original, tokens.slice(query.from, query.to), this.#parameters, ordinal);
    return (context) => prepareDuckDbQuery(plain, context);
  }

  /** An expression that picks or makes rows, and that `checkExpressions` then looks at. */
  rowExpression(mayHoldQueries = false): Expression {
    const from = this.position;
    if (this.dialect === "duckdb" && mayHoldQueries && this.holds("SELECT"))
      throw new VarveError(
        "UNSUPPORTED_FEATURE",
        "A subquery in DELETE or UPDATE is Spark SQL. Use the default dialect, or MERGE.",
        { feature: "A subquery" },
      );
    const expression = mayHoldQueries ? this.expressionWithQueries() : this.expression();
    this.#rowExpressions.push({ expression, from, to: this.position });
    return expression;
  }

  /** Whether a keyword lies ahead. */
  holds(word: string): boolean {
    return this.tokens.slice(this.position).some((token) => keywordOf(token) === word);
  }

  /** The source from a position up to the next token. */
  textSince(from: number): string {
    return this.source.slice(this.tokens[from]!.start, this.tokens[this.position - 1]!.end);
  }

  /** An expression for the log to keep, as it was written unless it holds a parameter. */
  storedExpression(): string | Expression {
    const from = this.position;
    const expression = this.expression();
    const tokens = this.tokens.slice(from, this.position);
    const isBound = tokens.some(({ kind, text }) => kind === "symbol" && (text === "?" || text === ":"));
    return isBound ? expression : this.textSince(from);
  }

  propertyName(): string {
    return this.peek().kind === "string" ? this.string() : this.path().join(".");
  }

  properties(): Map<string, string> {
    const properties = new Map<string, string>();
    this.list(() => {
      const token = this.peek();
      const name = this.propertyName();
      if (properties.has(name)) this.fail("The property is given twice", token);
      this.accept("=");
      const isBoolean = this.at("TRUE") || this.at("FALSE");
      properties.set(
        name,
        isBoolean ? this.next().text.toLowerCase() : this.peek().kind === "number" ? this.next().text : this.text(),
      );
    });
    return properties;
  }

  /** Refuses column names in double quotes and, in DuckDB's dialect, expressions that Spark evaluates otherwise. */
  async checkExpressions(schema: Schema, context: Context): Promise<void> {
    const token = this.tokens.find(
      (token) => token.kind === "string" && this.isDoubleQuoted(token) && findField(schema.fields, token.text) >= 0,
    );
    if (token) {
      const next = `Write \`${token.text}\` for the column, or '${token.text}' for the text`;
      this.fail(`In Spark SQL double quotes make text, but this is also a column's name. ${next}`, token);
    }
    await this.checkDialect(schema, context);
  }

  async checkDialect(schema: Schema, context: Context): Promise<void> {
    if (this.dialect !== "duckdb") return;
    const written = this.#rowExpressions.map(({ expression, from, to }) => ({
      expression,
      tokens: this.tokens.slice(from, to),
    }));
    await refuseUnlike(this.source, written, schema, context);
  }
}
