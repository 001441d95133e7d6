// JSON as Spark's parser reads and prints it: in the order written, repeated keys too, and with numbers as text.
import { VarveError } from "@varve/base";
import { printFloat } from "../text.ts";

export type Json =
  | { readonly kind: "null" | "true" | "false" }
  | { readonly kind: "string" | "whole" | "fraction"; readonly text: string }
  | { readonly kind: "array"; readonly items: readonly Json[] }
  | { readonly kind: "object"; readonly members: readonly (readonly [name: string, value: Json])[] };

/** What is read beyond standard JSON. */
export interface Leniency {
  readonly singleQuotes?: boolean;
  readonly controlCharacters?: boolean;
  readonly nonFinite?: boolean;
}

const MAX_DEPTH = 1000;
const SPACE = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?(?![\d.eE])/y;
const NON_FINITE = /NaN|[+-]?Infinity|[+-]INF/y;
const WORD = /(null|true|false)(?![\p{L}\p{N}_$])/uy;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|(["\\/bfnrt']))/y;
const ESCAPED: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

class Malformed extends Error {}

class Reader {
  readonly #text: string;
  readonly #leniency: Leniency;
  #at = 0;

  constructor(text: string, leniency: Leniency) {
    this.#text = text;
    this.#leniency = leniency;
  }

  value(depth: number): Json {
    if (depth > MAX_DEPTH)
      throw new VarveError("LIMIT_EXCEEDED", `JSON is nested more than ${MAX_DEPTH} deep.`, { limit: MAX_DEPTH });
    if (this.#accept("[")) return { kind: "array", items: this.#list("]", () => this.value(depth + 1)) };
    if (this.#accept("{")) {
      const member = (): [string, Json] => [this.#string(), this.#accept(":") ? this.value(depth + 1) : this.#fail()];
      return { kind: "object", members: this.#list("}", member) };
    }
    const number = this.#match(NUMBER);
    // At the top, only space may follow a number.
    if (number && depth === 0 && /[^ \t\r\n]/.test(this.#text[this.#at] ?? "")) this.#fail();
    if (number) return { kind: (number[1] ?? number[2]) ? "fraction" : "whole", text: number[0] };
    const word = this.#match(WORD);
    if (word) return { kind: word[0] as "null" };
    const nonFinite = this.#leniency.nonFinite && this.#match(NON_FINITE);
    return nonFinite
      ? { kind: "fraction", text: nonFinite[0].replace("INF", "Infinity") }
      : { kind: "string", text: this.#string() };
  }

  #fail(): never {
    throw new Malformed();
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    this.#at += match?.[0].length ?? 0;
    return match;
  }

  #accept(mark: string): boolean {
    if (this.#text.charCodeAt(this.#at) <= 32) this.#match(SPACE);
    const isThere = this.#text[this.#at] === mark;
    this.#at += Number(isThere);
    return isThere;
  }

  #list<Item>(closing: string, item: () => Item): Item[] {
    if (this.#accept(closing)) return [];
    const items = [item()];
    while (this.#accept(",")) items.push(item());
    return this.#accept(closing) ? items : this.#fail();
  }

  #string(): string {
    const { singleQuotes, controlCharacters } = this.#leniency;
    const quote = this.#accept('"') ? '"' : singleQuotes && this.#accept("'") ? "'" : this.#fail();
    let [text, from] = ["", this.#at];
    for (let mark = this.#text[from]; mark !== quote; mark = this.#text[this.#at]) {
      if (mark === undefined || (mark < " " && !controlCharacters)) this.#fail();
      if (mark !== "\\") this.#at++;
      else {
        text += this.#text.slice(from, this.#at);
        const [, unit, letter] = this.#match(ESCAPE) ?? this.#fail();
        if (letter === "'" && !singleQuotes) this.#fail();
        text += letter ? (ESCAPED[letter] ?? letter) : String.fromCharCode(Number.parseInt(unit!, 16));
        from = this.#at;
      }
    }
    // Java stores half of a surrogate pair as a question mark.
    return (text + this.#text.slice(from, this.#at++)).replace(/\p{Cs}/gu, "?");
  }
}

/** The first value of the text, or undefined if that is malformed. As in Spark, what follows it is not looked at. */
export function readJson(text: string, leniency: Leniency = {}): Json | undefined {
  try {
    return new Reader(text, leniency).value(0);
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

export function quoteJson(text: string): string {
  return JSON.stringify(text).replace(/\\(?:u(....)|.)/g, (whole, digits?: string) =>
    digits ? `\\u${digits.toUpperCase()}` : whole,
  );
}

export function printJsonFloat(value: number, isSingle = false): string {
  return Number.isFinite(value) ? printFloat(value, isSingle) : `"${value}"`;
}

export function printObject(members: readonly (readonly [name: string, json: string])[]): string {
  return `{${members.map(([name, json]) => `${quoteJson(name)}:${json}`).join(",")}}`;
}

/** Without spaces, and with each fraction as its double prints. */
export function printJson(json: Json): string {
  switch (json.kind) {
    case "array":
      return `[${json.items.map(printJson).join(",")}]`;
    case "object":
      return printObject(json.members.map(([name, value]) => [name, printJson(value)]));
    case "string":
      return quoteJson(json.text);
    case "whole":
      return String(BigInt(json.text));
    case "fraction":
      return printJsonFloat(Number(json.text));
    default:
      return json.kind;
  }
}
