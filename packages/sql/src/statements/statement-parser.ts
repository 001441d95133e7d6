import { findField, keywordOf, type Schema } from "@varve/columnar";
import { type Expression, Parser } from "@varve/expressions";
import { isFormat, type TableName } from "../catalog.ts";
import type { Context } from "../context.ts";
import { type AsOf, type PlainQuery, toPlainQuery } from "../query/rewrite.ts";
import type { Rows } from "../rows.ts";
import type { Outline } from "../text/outline.ts";
import { parameterValue, type StatementParameters } from "../text/parameters.ts";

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

/** Reads the parts that Delta's statements share. */
export class StatementParser extends Parser {
  readonly #original: string;
  readonly #outline: Outline;
  readonly #parameters: StatementParameters | undefined;

  constructor(source: string, outline: Outline, parameters: StatementParameters | undefined) {
    super(maskQuery(source, outline), { parameters });
    this.#original = source;
    this.#outline = outline;
    this.#parameters = parameters;
  }

  get isAtEnd(): boolean {
    return this.peek().kind === "end" || this.at(";");
  }

  /** The query that comes next, if one does. */
  query(): PlainQuery | undefined {
    const { tokens, query } = this.#outline;
    if (!query || this.peek().start !== tokens[query.from]!.start) return undefined;
    const ordinal = this.#ordinal();
    while (this.peek().start < tokens[query.to - 1]!.end && !this.isAtEnd) this.next();
    return toPlainQuery(this.#original, tokens.slice(query.from, query.to), this.#parameters, ordinal);
  }

  tableName(): TableName {
    if (this.peek().kind === "string") return { format: "delta", location: this.string() };
    if (this.peek().kind !== "word" && this.peek().kind !== "name") this.fail("Expected a table");
    const path = this.path();
    const format = path[0]!.toLowerCase();
    return path.length === 2 && isFormat(format) ? { format, location: path[1]! } : { name: path.join(".") };
  }

  /** `[AS] name`, unless one of `followers` comes first. */
  alias(...followers: string[]): string | undefined {
    const { kind } = this.peek();
    const isBare = kind === "name" || (kind === "word" && !followers.includes(this.keyword()));
    return this.accept("AS") || isBare ? this.identifier() : undefined;
  }

  commaList<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
    return items;
  }

  /** A list in parentheses. */
  list<Item>(item: () => Item): Item[] {
    this.expect("(");
    const items = this.commaList(item);
    this.expect(")");
    return items;
  }

  /** A list with or without them. */
  looseList<Item>(item: () => Item): Item[] {
    return this.at("(") ? this.list(item) : this.commaList(item);
  }

  /** An expression for the log to keep, as it was written unless it holds a parameter. */
  storedExpression(): string | Expression {
    const from = this.position;
    const expression = this.expression();
    const tokens = this.tokens.slice(from, this.position);
    const isBound = tokens.some(({ kind, text }) => kind === "symbol" && (text === "?" || text === ":"));
    return isBound ? expression : this.source.slice(tokens[0]!.start, tokens.at(-1)!.end);
  }

  /** A parameter's value, if one comes next. */
  parameter(): { value: unknown } | undefined {
    if (this.accept(":")) return { value: parameterValue(this.#parameters, this.identifier()) };
    if (!this.at("?")) return undefined;
    const value = parameterValue(this.#parameters, this.#ordinal());
    this.next();
    return { value };
  }

  number(): number {
    const token = this.peek();
    const bound = this.parameter();
    const value = bound ? bound.value : this.next().kind === "number" ? Number(token.text) : undefined;
    return (typeof value === "number" && Number.isFinite(value)) || typeof value === "bigint"
      ? Number(value)
      : this.fail("Expected a number", token);
  }

  text(): string {
    const token = this.peek();
    const bound = this.parameter();
    if (!bound) return this.string();
    return typeof bound.value === "string" ? bound.value : this.fail("Expected text as this parameter's value", token);
  }

  /** `VERSION AS OF n` or `TIMESTAMP AS OF 'time'`, if either comes next. */
  version(): AsOf | undefined {
    const follows = (...units: string[]): boolean =>
      units.some((unit) => this.accept(unit, "AS", "OF") || this.accept("FOR", unit, "AS", "OF"));
    if (follows("VERSION", "SYSTEM_VERSION")) return { version: this.number() };
    if (!follows("TIMESTAMP", "SYSTEM_TIME")) return undefined;
    if (!this.accept("TIMESTAMP")) this.accept("DATE");
    const bound = this.parameter();
    return { timestamp: bound ? (bound.value as string | Date) : this.string() };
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

  /** `"name"` is a column in a query and text here, so a condition tried in a SELECT could change other rows. */
  refuseQuotedColumns({ fields }: Schema): void {
    const token = this.tokens.find(
      ({ kind, text, start }) => kind === "string" && this.source[start] === '"' && findField(fields, text) >= 0,
    );
    if (!token) return;
    const next = `Write \`${token.text}\` for the column, or '${token.text}' for the text`;
    this.fail(`Outside a query, double quotes make text, but this is also a column's name. ${next}`, token);
  }

  /** How many `?` lie before the next token. */
  #ordinal(): number {
    return this.tokens.slice(0, this.position).filter(({ kind, text }) => kind === "symbol" && text === "?").length;
  }
}
