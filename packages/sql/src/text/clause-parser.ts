import { VarveError } from "@varve/base";
import { Parser } from "@varve/expressions";
import { parameterValue, type StatementParameters } from "./parameters.ts";
import { type AsOf, isFormat, type TableName } from "./table-names.ts";

export function notSupported(feature: string, advice = "Rewrite the query without it."): VarveError {
  return new VarveError("UNSUPPORTED_FEATURE", `Varve's Spark SQL does not have ${feature}. ${advice}`, { feature });
}

/** Reads the small parts that queries and Delta's statements share. */
export class ClauseParser extends Parser {
  readonly #parameters: StatementParameters | undefined;

  constructor(source: string, parameters: StatementParameters | undefined) {
    super(source, { parameters });
    this.#parameters = parameters;
  }

  get isAtEnd(): boolean {
    return this.peek().kind === "end" || this.at(";");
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

  /** A parameter's value, if one comes next. */
  parameter(): { value: unknown } | undefined {
    if (this.accept(":")) return { value: parameterValue(this.#parameters, this.identifier()) };
    if (!this.at("?")) return undefined;
    const value = parameterValue(this.#parameters, this.ordinal());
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

  /** How many `?` lie before the next token. */
  protected ordinal(): number {
    return this.tokens.slice(0, this.position).filter(({ kind, text }) => kind === "symbol" && text === "?").length;
  }
}
