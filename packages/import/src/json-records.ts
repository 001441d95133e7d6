import { hasCode } from "@varve/base";
import { type JsonObject, parseJson } from "@varve/columnar";
import { countOf } from "./encoding.ts";
import { inputError, quoteValue } from "./input-error.ts";
import { MAX_RECORD_LENGTH } from "./options.ts";
import type { Splitter } from "./text-blocks.ts";

export interface JsonRecord {
  readonly line: number;
  readonly value: JsonObject;
}

/** Python's bare NaN and Infinity, and a comma before a closing bracket. Strings match too, so as to be passed over. */
const LENIENT = /("[^"\\]*(?:\\.[^"\\]*)*")|(NaN|-?Infinity)|,(?=\s*[}\]])/g;

/** Splits an array of objects, or objects one after another, as the text arrives. */
export class JsonSplitter implements Splitter<JsonRecord> {
  line = 1;
  readonly #file: string;
  #inArray = false;
  #inComment = false;
  /** The open record: its text from earlier chunks, and the state within it. */
  #held = "";
  #startLine = 0;
  #depth = 0;
  #inString = false;
  #escaped = false;

  constructor(file: string) {
    this.#file = file;
  }

  get isBetweenRecords(): boolean {
    return this.#depth === 0 && !this.#inComment;
  }

  push(text: string): JsonRecord[] {
    const records: JsonRecord[] = [];
    for (let at = 0; at < text.length; ) {
      if (this.#depth === 0 && !this.#opensRecord(text, at)) {
        at++;
        continue;
      }
      const end = this.#scanRecord(text, at);
      this.#held += text.slice(at, end);
      at = end;
      if (this.#depth === 0) records.push(this.#takeRecord());
    }
    if (this.#held.length > MAX_RECORD_LENGTH) {
      const reason = "one object passes 64 MiB. The rows must be a top-level array, or one object to a line.";
      throw inputError("LIMIT_EXCEEDED", { file: this.#file, line: this.#startLine }, reason);
    }
    return records;
  }

  end(): JsonRecord[] {
    if (this.#depth > 0)
      this.#fail(this.#startLine, "the object that starts here is never closed. Is the file cut short?");
    if (this.#inArray) this.#fail(this.line, "the array is never closed. Is the file cut short?");
    return [];
  }

  #fail(line: number, reason: string): never {
    throw inputError("CORRUPT_DATA", { file: this.#file, line }, reason);
  }

  /** Takes one character between records. */
  #opensRecord(text: string, at: number): boolean {
    const mark = text[at]!;
    if (mark === "\n") this.line++;
    if (mark === "\n" || mark === "\r") this.#inComment = false;
    else if (this.#inComment) return false;
    else if (mark === "{") this.#startLine = this.line;
    else if (mark === (this.#inArray ? "]" : "[")) this.#inArray = !this.#inArray;
    else if (text.startsWith("//", at) || text.startsWith("```", at)) this.#inComment = true;
    else if (!" \t,\ufeff\x1e".includes(mark)) {
      const found = quoteValue(text.slice(at, at + 20).split(/[\r\n]/)[0]!);
      this.#fail(this.line, `each row must be a JSON object, such as {"id": 1}, but here is ${found}.`);
    }
    return mark === "{";
  }

  #scanRecord(text: string, start: number): number {
    let depth = this.#depth;
    let inString = this.#inString;
    let at = this.#escaped ? start + 1 : start;
    while (at < text.length) {
      const code = text.charCodeAt(at++);
      if (code === 10) {
        if (inString) this.#fail(this.line, "a string is not closed on its line.");
        this.line++;
      } else if (inString) {
        if (code === 92) at++;
        else if (code === 34) inString = false;
      } else if (code === 34) inString = true;
      else if (code === 123) depth++;
      else if (code === 125 && --depth === 0) break;
    }
    this.#depth = depth;
    this.#inString = inString;
    this.#escaped = at > text.length;
    return Math.min(at, text.length);
  }

  #parse(text: string): JsonObject {
    try {
      return parseJson(text, { uniqueKeys: true }) as JsonObject;
    } catch (error) {
      if (!hasCode(error, "INVALID_VALUE", "LIMIT_EXCEEDED")) throw error;
      const line = this.#startLine + countOf(text, "\n", Number(error.position ?? 0));
      throw inputError(error.code, { file: this.#file, line }, error.message);
    }
  }

  #takeRecord(): JsonRecord {
    const text = this.#held;
    const line = this.#startLine;
    this.#held = "";
    try {
      return { line, value: this.#parse(text) };
    } catch (error) {
      if (!hasCode(error, "CORRUPT_DATA")) throw error;
    }
    const mended = text.replace(LENIENT, (_, string, word) => string ?? (word ? `"${word}"` : ""));
    try {
      return { line, value: this.#parse(mended) };
    } catch (error) {
      if (!hasCode(error, "CORRUPT_DATA")) throw error;
      const at = Number(error.position);
      return this.#fail(
        line + countOf(mended, "\n", at),
        `invalid JSON: ${error.reason}, but here is ${quoteValue(mended.slice(at, at + 20))}.`,
      );
    }
  }
}
