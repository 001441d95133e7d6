import { VarveError } from "@varve/base";
import type { JsonValue } from "./json.ts";
import { readToken, type Token } from "./lexer.ts";
import { listOf, mapOf, structOf } from "./schema.ts";
import { NAMES, UNIT_DIGITS } from "./type-text.ts";
import type { DataType, Field, Schema, SimpleType, TimeUnit } from "./types.ts";

const MAX_DEPTH = 100;

type Piece = Pick<Token, "kind" | "text">;

function piecesOf(ddl: string): Piece[] {
  const pieces: Piece[] = [];
  for (let token = readToken(ddl, 0); token.kind !== "end"; token = readToken(ddl, token.end)) {
    const { kind, text } = token;
    // Here >> closes two types, and a column may be called 2020.
    if (kind === "symbol") for (const mark of text) pieces.push({ kind, text: mark });
    else pieces.push(kind === "number" && /^\w+$/.test(text) ? { kind: "word", text } : token);
  }
  return pieces;
}

class DdlReader {
  readonly #tokens: Piece[];
  #at = 0;

  constructor(ddl: string) {
    this.#tokens = piecesOf(ddl);
  }

  whole<Result>(result: Result): Result {
    return this.#at === this.#tokens.length ? result : this.#fail("a comma or the end");
  }

  fields(depth: number): Field[] {
    const fields: Field[] = [];
    do fields.push(this.#field(depth));
    while (this.#accept(","));
    return fields;
  }

  type(depth: number): DataType {
    if (depth > MAX_DEPTH)
      throw new VarveError("LIMIT_EXCEEDED", `A type is nested more than ${MAX_DEPTH} deep.`, { limit: MAX_DEPTH });
    if (this.#accept("array", "<")) return this.#closed(listOf(this.type(depth + 1)), ">");
    if (this.#accept("map", "<"))
      return this.#closed(mapOf(this.#closed(this.type(depth + 1), ","), this.type(depth + 1)), ">");
    if (this.#accept("struct", "<", ">")) return structOf([]);
    if (this.#accept("struct", "<")) return this.#closed(structOf(this.fields(depth + 1)), ">");
    if (this.#accept("decimal") || this.#accept("numeric") || this.#accept("dec")) return this.#decimal();
    if (this.#accept("binary", "("))
      return { kind: "fixedBinary", byteLength: this.#closed(this.#integer(1, 2 ** 31), ")") };
    if (this.#accept("time")) return { kind: "time", unit: this.#unit() };
    if (this.#accept("timestamp_ntz")) return { kind: "timestamp", unit: this.#unit(), utc: false };
    if (this.#accept("timestamp") || this.#accept("timestamp_ltz"))
      return { kind: "timestamp", unit: this.#unit(), utc: true };
    // In reverse, so that the intervals of several words are tried before the bare one.
    for (const [kind, names] of Object.entries(NAMES).reverse()) {
      if (names.some((name) => this.#accept(...name.split(" ")))) return { kind: kind as SimpleType["kind"] };
    }
    if (this.#accept("varchar", "(") || this.#accept("char", "(")) {
      const message =
        "char(n) and varchar(n) are only for a column or a struct's field, as it is defined. Use string here.";
      throw new VarveError("INVALID_SCHEMA", message);
    }
    return this.#fail("a type, such as long, string, double, decimal(10,2), timestamp or array<int>");
  }

  #field(depth: number): Field {
    const name = this.#take("a column name", "word", "name");
    this.#accept(":");
    const metadata = new Map<string, JsonValue>();
    const bounded = ["varchar", "char"].find((word) => this.#accept(word, "("));
    // Spark keeps a length limit under this key, beside a plain string type.
    if (bounded)
      metadata.set("__CHAR_VARCHAR_TYPE_STRING", `${bounded}(${this.#closed(this.#integer(0, 2 ** 31), ")")})`);
    const type: DataType = bounded ? { kind: "string" } : this.type(depth);
    const nullable = !this.#accept("not", "null");
    if (this.#accept("comment")) metadata.set("comment", this.#comment());
    return metadata.size > 0 ? { name, type, nullable, metadata } : { name, type, nullable };
  }

  /** Strings that follow each other are one. */
  #comment(): string {
    let text = this.#take("a quoted comment", "string");
    while (this.#tokens[this.#at]?.kind === "string") text += this.#tokens[this.#at++]!.text;
    return text;
  }

  #decimal(): DataType {
    if (!this.#accept("(")) return { kind: "decimal", precision: 10, scale: 0 };
    const precision = this.#integer(1, 76);
    return this.#closed(
      { kind: "decimal", precision, scale: this.#accept(",") ? this.#integer(0, precision) : 0 },
      ")",
    );
  }

  #unit(): TimeUnit {
    if (!this.#accept("(")) return "micro";
    const unit = (["milli", "micro", "nano"] as const).find((name) => this.#accept(String(UNIT_DIGITS[name]), ")"));
    return unit ?? this.#fail("3, 6 or 9 digits");
  }

  #integer(min: number, max: number): number {
    const text = this.#tokens[this.#at]?.text ?? "";
    if (!/^\d+$/.test(text) || Number(text) < min || Number(text) > max) this.#fail(`a number from ${min} to ${max}`);
    this.#at++;
    return Number(text);
  }

  #take(expected: string, ...kinds: Token["kind"][]): string {
    const token = this.#tokens[this.#at];
    if (token === undefined || !kinds.includes(token.kind)) this.#fail(expected);
    this.#at++;
    return token.text;
  }

  #closed<Result>(result: Result, mark: string): Result {
    return this.#accept(mark) ? result : this.#fail(`"${mark}"`);
  }

  #accept(...words: string[]): boolean {
    const found = words.every((word, i) => {
      const token = this.#tokens[this.#at + i];
      return (token?.kind === "word" || token?.kind === "symbol") && token.text.toLowerCase() === word;
    });
    if (found) this.#at += words.length;
    return found;
  }

  #fail(expected: string): never {
    const found = this.#tokens[this.#at]?.text;
    const message = `Invalid schema text: expected ${expected}, but ${found === undefined ? "it ended" : `found "${found}"`}.`;
    throw new VarveError("INVALID_SCHEMA", message, { found });
  }
}

/** Reads a type such as `map<string, array<decimal(10,2)>>`. */
export function parseType(ddl: string): DataType {
  const reader = new DdlReader(ddl);
  return reader.whole(reader.type(0));
}

/** Reads a column list such as `id long not null, name string comment 'As given'`. */
export function parseSchema(ddl: string): Schema {
  const reader = new DdlReader(ddl);
  return reader.whole({ fields: reader.fields(0) });
}
