import { VarveError } from "@varve/base";
import { JsonNumber } from "./json-number.ts";

export type JsonValue = null | boolean | string | number | bigint | JsonNumber | JsonValue[] | JsonObject;

/** Parsed objects have no prototype, so any key is safe. */
export interface JsonObject {
  [key: string]: JsonValue | undefined;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof JsonNumber);
}

const MAX_DEPTH = 1000;
const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const WORDS = [
  ["true", true],
  ["false", false],
  ["null", null],
] as const;

class JsonReader {
  /** V8 discards the code compiled for a class at any full collection that finds no instance of it. */
  static readonly specimen: JsonReader = new JsonReader("", false);
  readonly #text: string;
  readonly #uniqueKeys: boolean;
  #at = 0;

  constructor(text: string, uniqueKeys: boolean) {
    this.#text = text;
    this.#uniqueKeys = uniqueKeys;
  }

  document(): JsonValue {
    const value = this.#value(0);
    if (this.#peek() !== undefined) this.#fail("the end of the text");
    return value;
  }

  #peek(): string | undefined {
    let next = this.#text[this.#at];
    while (next === " " || next === "\n" || next === "\r" || next === "\t") next = this.#text[++this.#at];
    return next;
  }

  #accept(mark: string): boolean {
    if (this.#peek() !== mark) return false;
    this.#at++;
    return true;
  }

  #fail(expected: string): never {
    const position = this.#at;
    throw new VarveError("CORRUPT_DATA", `Invalid JSON at position ${position}: expected ${expected}.`, {
      position,
      reason: `expected ${expected}`,
    });
  }

  #value(depth: number): JsonValue {
    if (depth > MAX_DEPTH)
      throw new VarveError("LIMIT_EXCEEDED", `JSON is nested more than ${MAX_DEPTH} deep.`, { limit: MAX_DEPTH });
    if (this.#peek() === '"') return this.#string();
    if (this.#accept("{")) return this.#object(depth + 1);
    if (this.#accept("[")) return this.#array(depth + 1);
    for (const [word, value] of WORDS) {
      if (this.#text.startsWith(word, this.#at)) {
        this.#at += word.length;
        return value;
      }
    }
    return this.#number();
  }

  #object(depth: number): JsonObject {
    const object: JsonObject = Object.create(null);
    if (this.#accept("}")) return object;
    do {
      if (this.#peek() !== '"') this.#fail("a quoted name");
      const position = this.#at;
      const key = this.#string();
      if (this.#uniqueKeys && object[key] !== undefined) {
        const message = `A JSON object has the key ${JSON.stringify(key)} twice. Rename or remove one.`;
        throw new VarveError("INVALID_VALUE", message, { key, position });
      }
      if (!this.#accept(":")) this.#fail('":"');
      object[key] = this.#value(depth);
    } while (this.#accept(","));
    return this.#accept("}") ? object : this.#fail('"," or "}"');
  }

  #array(depth: number): JsonValue[] {
    const array: JsonValue[] = [];
    if (this.#accept("]")) return array;
    do array.push(this.#value(depth));
    while (this.#accept(","));
    return this.#accept("]") ? array : this.#fail('"," or "]"');
  }

  #string(): string {
    const text = this.#text;
    const start = this.#at;
    let plain = true;
    let end = start + 1;
    for (let unit = text.charCodeAt(end); unit !== 0x22; unit = text.charCodeAt(++end)) {
      if (!(unit >= 0x20)) this.#fail("a string with a closing quote and no control character");
      if (unit === 0x5c) {
        plain = false;
        end++;
      }
    }
    try {
      const value: string = plain ? text.slice(start + 1, end) : JSON.parse(text.slice(start, end + 1));
      this.#at = end + 1;
      return value;
    } catch {
      return this.#fail("a string with valid escapes");
    }
  }

  #number(): JsonValue {
    NUMBER.lastIndex = this.#at;
    const [text, fraction, exponent] = NUMBER.exec(this.#text) ?? this.#fail("a value");
    this.#at += text.length;
    const number = Number(text);
    if (fraction === undefined && exponent === undefined && !Number.isSafeInteger(number)) return BigInt(text);
    return String(number) === text ? number : new JsonNumber(text);
  }
}

/**
 * Parses JSON without losing a digit: large integers become `bigint`, and other unusual numbers `JsonNumber`.
 * A repeated key keeps its last value, unless `uniqueKeys` makes it an error.
 */
export function parseJson(text: string, options?: { readonly uniqueKeys?: boolean | undefined }): JsonValue {
  return new JsonReader(text, options?.uniqueKeys === true).document();
}

/** The reverse of `parseJson`. Properties that are undefined are left out. */
export function stringifyJson(value: JsonValue): string {
  if (typeof value === "bigint" || value instanceof JsonNumber) return value.toString();
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new VarveError("INVALID_VALUE", `JSON has no number ${value}.`);
  }
  if (Array.isArray(value)) return `[${value.map(stringifyJson).join(",")}]`;
  if (typeof value !== "object" || value === null) {
    const text: string | undefined = JSON.stringify(value);
    if (text === undefined) throw new VarveError("INVALID_VALUE", `JSON cannot hold a value of type ${typeof value}.`);
    return text;
  }
  let members = "";
  for (const key of Object.keys(value)) {
    const member = value[key];
    if (member !== undefined) members += `${members && ","}${JSON.stringify(key)}:${stringifyJson(member)}`;
  }
  return `{${members}}`;
}
