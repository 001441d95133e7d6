import { checkOptions, VarveError } from "@varve/base";
import { type DataType, parseType } from "@varve/columnar";
import { asFragment, call, type Expression, junction, literal, MAX_DEPTH, tooDeep } from "./expression.ts";
import { intervalUnit, readInterval, startsInterval } from "./interval-literal.ts";
import { boundValue, numberLiteral } from "./literals.ts";
import { TokenCursor } from "./token-cursor.ts";

export interface ParseOptions {
  /** An array for `?`, or a record or Map for `:name`. */
  readonly parameters?:
    | readonly unknown[]
    | Readonly<Record<string, unknown>>
    | ReadonlyMap<string, unknown>
    | undefined;
}

/** Binary operators, from the loosest to the tightest. */
const LEVELS = ["= == <> != < <= > >= !< !> <=>", "|", "^", "&", "<< >> >>>", "+ - ||", "* / % DIV"];
const PRECEDENCE = new Map(LEVELS.flatMap((level, rank) => level.split(" ").map((text) => [text, rank] as const)));
const OPERATOR_NAMES: Readonly<Record<string, string>> = {
  "==": "=",
  "!=": "<>",
  "!<": ">=",
  "!>": "<=",
  "||": "concat",
  "<<": "shiftleft",
  ">>": "shiftright",
  ">>>": "shiftrightunsigned",
  DIV: "div",
};
const RESERVED = new Set(["AND", "OR", "WHEN", "THEN", "ELSE", "FROM", "WHERE", "SELECT"]);
const LITERAL_TYPES = new Set(["DATE", "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ"]);
const TRIM_SIDES: Readonly<Record<string, string>> = { BOTH: "trim", LEADING: "ltrim", TRAILING: "rtrim" };
/** Functions whose first of three arguments is a bare unit. */
const UNIT_FUNCTIONS = new Map([
  ["timestampadd", "timestampadd"],
  ["dateadd", "timestampadd"],
  ["date_add", "timestampadd"],
  ["timestampdiff", "timestampdiff"],
  ["datediff", "timestampdiff"],
  ["date_diff", "timestampdiff"],
]);

function impliedName(value: Expression): string | undefined {
  if (value.kind === "column") return value.path.at(-1);
  const name = value.kind === "call" && value.name === "lambda_variable" ? value.args[0] : undefined;
  return name?.kind === "literal" ? String(name.value) : undefined;
}

/**
 * Reads Spark SQL expressions and types from anywhere in a statement. Each method starts at `position` and stops
 * at the first token that cannot continue what it reads.
 */
export class Parser extends TokenCursor {
  readonly #parameters: ParseOptions["parameters"];
  /** The rank of each `?` among all of them, by its offset in the source. */
  readonly #ordinals = new Map<number, number>();
  /** The variables of the lambdas that are open, in lower case. */
  #variables: readonly string[] = [];
  #depth = 0;

  constructor(source: string, options: ParseOptions = {}) {
    super(source);
    checkOptions("Parser", options, ["parameters"]);
    this.#parameters = options.parameters;
    for (const { kind, text, start } of this.tokens) {
      if (kind === "symbol" && text === "?") this.#ordinals.set(start, this.#ordinals.size);
    }
  }

  /** How many `?` the whole source holds. */
  get positionalCount(): number {
    return this.#ordinals.size;
  }

  expression(): Expression {
    return asFragment(this.#depth === 0 ? this.#or() : this.#inner());
  }

  /** For a parser of statements: reads the query in parentheses that comes next, if one does. */
  protected subquery(): Expression | undefined {
    if (!this.at("(", "SELECT")) return undefined;
    const message = "A subquery can stand only in a SQL statement: a query, DELETE or UPDATE.";
    throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: "A subquery" });
  }

  /** For a parser of statements: reads the call or the star that comes next, if its grammar is not a plain call's. */
  protected ownForm(): Expression | undefined {
    return undefined;
  }

  type(): DataType {
    const first = this.peek();
    if (this.accept("INTERVAL")) {
      const unit = intervalUnit(this.next().text) ?? this.fail("Expected an interval unit", first);
      if (this.accept("TO")) this.identifier();
      return { kind: unit === "YEAR" || unit === "MONTH" ? "yearMonthInterval" : "dayTimeInterval" };
    }
    if (first.kind !== "word") this.fail("Expected a type");
    let last = this.next();
    if (this.at("(") || (/^(array|map|struct)$/i.test(first.text) && this.keyword().startsWith("<"))) {
      let open = 0;
      do {
        if (this.peek().kind === "end") this.fail("The type is never closed", first);
        last = this.next();
        if (last.kind !== "symbol") continue;
        for (const character of last.text) open += "(<".includes(character) ? 1 : ")>".includes(character) ? -1 : 0;
      } while (open > 0);
    }
    return parseType(this.source.slice(first.start, last.end));
  }

  /** A cast to CHAR or VARCHAR is a cast to STRING: Spark neither pads nor cuts there. */
  #castType(): DataType {
    if (!this.accept("VARCHAR", "(") && !this.accept("CHAR", "(")) return this.type();
    if (this.peek().kind !== "number") this.fail("Expected a length");
    this.next();
    this.expect(")");
    return { kind: "string" };
  }

  #nested(read: () => Expression): Expression {
    if (this.#depth >= MAX_DEPTH) throw tooDeep();
    this.#depth++;
    try {
      return read();
    } finally {
      this.#depth--;
    }
  }

  #inner(): Expression {
    return this.#nested(() => this.#or());
  }

  #or(): Expression {
    const alternatives: Expression[] = [];
    do {
      const terms = [this.#not()];
      while (this.accept("AND")) terms.push(this.#not());
      alternatives.push(terms.length === 1 ? terms[0]! : junction("and", terms));
    } while (this.accept("OR"));
    return alternatives.length === 1 ? alternatives[0]! : junction("or", alternatives);
  }

  #not(): Expression {
    if (!this.accept("NOT") && !this.accept("!")) return this.#predicate(this.#binary(0));
    const operand = this.#nested(() => this.#not());
    return call("not", operand);
  }

  #predicate(operand: Expression): Expression {
    if (this.accept("IS")) return this.#is(operand);
    const skip = this.at("NOT") ? 1 : 0;
    const word = this.keyword(skip);
    if (!["IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP"].includes(word)) return operand;
    this.position += skip + 1;
    const negate = (test: Expression): Expression => (skip ? call("not", test) : test);
    const query = word === "IN" ? this.subquery() : undefined;
    if (query) return negate(call("in query", operand, query));
    if (word === "IN") return negate({ kind: "call", name: "in", args: [operand, ...this.#inList()] });
    const name = word === "REGEXP" ? "rlike" : word.toLowerCase();
    if (word.endsWith("LIKE") && (this.at("ANY", "(") || this.at("SOME", "(") || this.at("ALL", "("))) {
      const joiner = this.next().text.toUpperCase() === "ALL" ? "and" : "or";
      const tests = this.#inList().map((pattern) => negate(call(name, operand, pattern)));
      return junction(joiner, tests);
    }
    const args = [operand, this.#binary(0)];
    if (word === "BETWEEN") this.expect("AND");
    if (word === "BETWEEN") args.push(this.#binary(0));
    else if (this.accept("ESCAPE")) args.push(literal(this.string()));
    return negate(call(name, ...args));
  }

  #is(operand: Expression): Expression {
    const negated = this.accept("NOT");
    if (this.accept("NULL") || this.accept("UNKNOWN")) return call(negated ? "isnotnull" : "isnull", operand);
    const distinct = this.accept("DISTINCT", "FROM");
    if (!distinct && !this.at("TRUE") && !this.at("FALSE")) this.fail("Expected NULL, TRUE, FALSE or DISTINCT FROM");
    const same = call("<=>", operand, distinct ? this.#binary(0) : this.#primary());
    return negated === distinct ? same : call("not", same);
  }

  /** A bound array stands for its items, with or without parentheses. */
  #inList(): Expression[] {
    const atParameter = (): boolean => this.at("?") || this.at(":");
    const item = (): readonly Expression[] => {
      // A list may hold thousands of constants, which need not go through every level of the grammar.
      const { kind } = this.peek();
      if ((kind === "number" || kind === "string") && this.keyword(1) === ",")
        return [kind === "number" ? this.#number() : this.#primary()];
      const spread = atParameter();
      const value = this.#inner();
      return spread && value.kind === "call" && value.name === "array" ? value.args : [value];
    };
    if (atParameter()) {
      const value = this.#parameter();
      return value.kind === "call" && value.name === "array" ? [...value.args] : [value];
    }
    this.expect("(");
    const items = [item()];
    while (this.accept(",")) items.push(item());
    this.expect(")");
    return items.flat();
  }

  #binary(loosest: number): Expression {
    let left = this.#unary();
    for (let length = 0; ; length++) {
      const operator = this.keyword();
      const rank = PRECEDENCE.get(operator);
      if (rank === undefined || rank < loosest) return left;
      if (length > MAX_DEPTH) throw tooDeep();
      this.next();
      left = call(OPERATOR_NAMES[operator] ?? operator, left, this.#binary(rank + 1));
    }
  }

  #unary(): Expression {
    const sign = this.keyword();
    const name = sign === "-" ? "negative" : sign === "+" ? "positive" : sign === "~" ? "~" : undefined;
    if (!name || (sign === "-" && this.peek(1).kind === "number")) return this.#postfix(this.#primary());
    this.next();
    const operand = this.#nested(() => this.#unary());
    return call(name, operand);
  }

  #postfix(primary: Expression): Expression {
    let operand = primary;
    for (let length = 0; length <= MAX_DEPTH; length++) {
      if (this.accept("::")) operand = { kind: "cast", operand, type: this.#castType() };
      else if (this.accept(":")) operand = call("variant_get", operand, literal(this.#variantPath()));
      else if (this.accept(".")) operand = call("[]", operand, literal(this.identifier()));
      else if (this.accept("[")) {
        operand = call("[]", operand, this.#inner());
        this.expect("]");
      } else return operand;
    }
    throw tooDeep();
  }

  /** What follows the colon of `v:a.b[0]`, as a path for `variant_get`. */
  #variantPath(): string {
    const key = (name: string): string =>
      /^[^.[]+$/.test(name) ? `.${name}` : name.includes("'") ? `["${name}"]` : `['${name}']`;
    let path = this.at("[") ? "$" : `$${key(this.identifier())}`;
    for (;;) {
      if (this.accept(".")) path += key(this.identifier());
      else if (this.accept("[")) {
        if (this.peek().kind !== "string" && !/^\d+$/.test(this.peek().text))
          this.fail("Expected an index or a quoted key");
        path += this.peek().kind === "string" ? key(this.string()) : `[${this.next().text}]`;
        this.expect("]");
      } else return path;
    }
  }

  #lambda(): Expression | undefined {
    const isName = (ahead: number): boolean => ["word", "name"].includes(this.peek(ahead).kind);
    let end = 1;
    if (this.at("(")) {
      while (isName(end) && this.keyword(end + 1) === ",") end += 2;
      if (!isName(end) || this.keyword(end + 1) !== ")") return undefined;
      end += 2;
    }
    if (this.keyword(end) !== "->" || (end === 1 && !isName(0))) return undefined;
    const tokens = this.tokens.slice(this.position, this.position + end);
    const names = tokens.filter(({ kind }) => kind !== "symbol").map(({ text }) => text);
    const outer = this.#variables;
    this.position += end + 1;
    this.#variables = [...outer, ...names.map((name) => name.toLowerCase())];
    try {
      return call("->", this.#inner(), ...names.map((name) => literal(name)));
    } finally {
      this.#variables = outer;
    }
  }

  #primary(): Expression {
    const whole = this.#lambda() ?? this.subquery() ?? this.ownForm();
    if (whole) return whole;
    const token = this.peek();
    if (token.kind === "string") {
      const isDoubleQuoted = this.isDoubleQuoted(token) && this.peek(1).kind !== "string";
      return { ...literal(this.string()), ...(isDoubleQuoted && { doubleQuoted: true }) };
    }
    if (token.kind === "number" || this.at("-")) return this.#number();
    if (this.at("?") || this.at(":")) return this.#parameter();
    if (this.accept("(")) {
      const items = this.#list();
      return items.length === 1 ? items[0]! : { kind: "call", name: "struct", args: items };
    }
    const word = this.keyword();
    if ((token.kind !== "word" && token.kind !== "name") || RESERVED.has(word)) this.fail("Expected an expression");
    this.next();
    const special = this.#special(word);
    if (special) return special;
    if (this.accept("(")) return this.#function(token.text.toLowerCase());
    if (this.#variables.includes(token.text.toLowerCase())) return call("lambda_variable", literal(token.text));
    this.position--;
    return { kind: "column", path: this.path() };
  }

  #number(): Expression {
    const token = this.next();
    const text = token.kind === "number" ? token.text : `-${this.next().text}`;
    return numberLiteral(text) ?? this.fail("The number does not fit its type", token);
  }

  /** What a keyword starts, or undefined when it is only a name. */
  #special(word: string): Expression | undefined {
    if (word === "NULL") return literal(null);
    if (word === "TRUE" || word === "FALSE") return literal(word === "TRUE");
    if (word === "CASE") return this.#case();
    const query = word === "EXISTS" ? this.subquery() : undefined;
    if (query) return call("exists query", query);
    if (word === "INTERVAL" && startsInterval(this)) return readInterval(this);
    const token = this.peek();
    if (token.kind !== "string") return undefined;
    if (LITERAL_TYPES.has(word)) return literal(this.string(), parseType(word.replace("_LTZ", "").toLowerCase()));
    if (word !== "X") return undefined;
    const digits = this.string();
    if (!/^[0-9a-f]*$/i.test(digits)) this.fail("Expected hexadecimal digits", token);
    const pairs = (digits.length % 2 ? `0${digits}` : digits).match(/../g) ?? [];
    return literal(Uint8Array.from(pairs, (pair) => Number.parseInt(pair, 16)));
  }

  #case(): Expression {
    const args = this.at("WHEN") ? [] : [this.#inner()];
    const name = args.length ? "case_of" : "case";
    do {
      this.expect("WHEN");
      args.push(this.#inner());
      this.expect("THEN");
      args.push(this.#inner());
    } while (this.at("WHEN"));
    if (this.accept("ELSE")) args.push(this.#inner());
    this.expect("END");
    return { kind: "call", name, args };
  }

  /** Expressions up to and including a closing parenthesis. */
  #list(...separators: string[]): Expression[] {
    const items = [this.#inner()];
    while (this.accept(",") || separators.some((separator) => this.accept(separator))) items.push(this.#inner());
    this.expect(")");
    return items;
  }

  #function(name: string): Expression {
    if (this.accept(")")) return call(name);
    if (name === "cast" || name === "try_cast") {
      const operand = this.#inner();
      this.expect("AS");
      const type = this.#castType();
      this.expect(")");
      return name === "cast" ? { kind: "cast", operand, type } : { kind: "cast", operand, type, orNull: true };
    }
    if (name === "extract") {
      const unit = literal(this.peek().kind === "string" ? this.string() : this.identifier());
      if (!this.accept(",")) this.expect("FROM");
      return call("date_part", unit, ...this.#list());
    }
    if (name === "struct") return this.#struct();
    const start = this.position;
    if (name === "trim") {
      const side = TRIM_SIDES[this.keyword()];
      if (side) this.next();
      if (this.accept("FROM")) return call(side ?? name, ...this.#list());
      return call(side ?? name, ...this.#list("FROM"));
    }
    if (name === "position") {
      const needle = this.#nested(() => this.#binary(0));
      if (!this.accept("IN")) this.expect(",");
      return call(name, needle, ...this.#list());
    }
    const args = name === "substring" || name === "substr" ? this.#list("FROM", "FOR") : this.#list();
    const withUnit = args.length === 3 && args[0]!.kind === "column" ? UNIT_FUNCTIONS.get(name) : undefined;
    if (withUnit) return call(withUnit, literal(this.tokens[start]!.text), ...args.slice(1));
    return { kind: "call", name, args };
  }

  #struct(): Expression {
    const args: Expression[] = [];
    do {
      const value = this.#inner();
      const implied = impliedName(value) ?? `col${args.length / 2 + 1}`;
      args.push(literal(this.accept("AS") ? this.identifier() : implied), value);
    } while (this.accept(","));
    this.expect(")");
    return { kind: "call", name: "named_struct", args };
  }

  #parameter(): Expression {
    const marker = this.next();
    const key = marker.text === "?" ? this.#ordinals.get(marker.start)! : this.identifier();
    const given = this.#parameters ?? {};
    const isGiven =
      given instanceof Map
        ? given.has(key)
        : Array.isArray(given) === (marker.text === "?") && Object.hasOwn(given, key);
    if (!isGiven) {
      const parameter = typeof key === "number" ? `? number ${key + 1}` : `:${key}`;
      throw new VarveError("INVALID_VALUE", `The parameter ${parameter} was given no value.`, { parameter });
    }
    return boundValue(given instanceof Map ? given.get(key) : Reflect.get(given, key));
  }
}
