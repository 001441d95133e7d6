import { type PlainKind, type TextTally, VarveError } from "@varve/base";
import {
  childFields,
  type DataType,
  isJsonObject,
  type JsonValue,
  NumberRange,
  plainDays,
  plainMicros,
  readNonFinite,
  readNumber,
} from "@varve/columnar";
import { readTime } from "./dates.ts";
import type { DateOrder, DecimalMark } from "./options.ts";
import { printedTail } from "./plain-numbers.ts";
import { matchField } from "./words.ts";

export interface Sample {
  readonly text: string;
  readonly line: number;
}

type Kind = "number" | "time" | "boolean" | "text" | "list" | "object";

const MAX_FIELDS = 10_000;
/** A column with this many values that are only text needs no further look. */
const ENOUGH_TEXT = 50;

/** A copy, since a slice would keep the whole chunk that it came from alive. */
function sample(text: string, line: number): Sample {
  return { text: Buffer.from(text.slice(0, 100)).toString(), line };
}

/** What one column (or nested field) of one file holds, over all of its rows, in constant space. */
export class Profile {
  /** As the table spells it, where the table has it. */
  readonly name: string;
  readonly path: string;
  readonly known: DataType | undefined;

  readonly counts: Record<Kind, number> = { number: 0, time: 0, boolean: 0, text: 0, list: 0, object: 0 };
  readonly first: Partial<Record<Kind, Sample>> = {};
  readonly numbers = { ".": new NumberRange(), ",": new NumberRange() } as const;
  /** A number that only this mark can read, and one that has it as a decimal mark. */
  readonly needsMark: Partial<Record<DecimalMark, Sample>> = {};
  readonly hasDecimal: Partial<Record<DecimalMark, Sample>> = {};
  /** A number that the two marks read differently. */
  doubtfulNumber: Sample | undefined;
  /** Whether some number with a decimal comma cannot be a list of two: 12,05 or 1.234,5. */
  provesComma = false;
  nonFiniteCount = 0;
  readonly needsOrder: Partial<Record<DateOrder, Sample>> = {};
  doubtfulDate: Sample | undefined;
  shortYear: Sample | undefined;
  /** The first number that is like a code, such as 007. */
  code: Sample | undefined;
  hasQuotedEmpty = false;
  hasTime = false;
  hasNanos = false;
  readonly booleanWords = new Set<string>();
  /** The words for null that it holds without quotes. */
  readonly nullWords = new Set<string>();
  element: Profile | undefined;
  readonly fields: Profile[] = [];
  readonly #fieldsByKey = new Map<string, Profile>();

  /** How its values are read. Set once the whole file has been seen. */
  mark: DecimalMark = ".";
  order: DateOrder = "dmy";

  constructor(name: string, path: string, known: DataType | undefined) {
    this.name = name;
    this.path = path;
    this.known = known;
  }

  get isText(): boolean {
    const { text, number, time, boolean } = this.counts;
    return this.known ? this.known.kind === "string" : text > ENOUGH_TEXT && text > number + time + boolean;
  }

  /** Adds a CSV cell, trimmed and not null. */
  addCell(text: string, line: number, times = 1): void {
    const kind = this.#addNumber(text, line)
      ? "number"
      : this.#addTime(text, line)
        ? "time"
        : this.#addWord(text, line);
    this.counts[kind] += times - 1;
  }

  /** The cells that can tell it nothing new but how many and how long they are. */
  plainKinds(isJson: boolean): PlainKind[] {
    const { counts, numbers, needsMark, hasDecimal, isText } = this;
    const known: Partial<Record<PlainKind, unknown>> = {
      text: isText,
      wholes: counts.number > 0,
      longs: !numbers["."].allPrintedDoubles && (isJson || !numbers[","].allPrintedDoubles),
      fractions: isJson ? counts.number > 0 : needsMark["."] && hasDecimal["."],
      times: counts.time > 0,
    };
    return (Object.keys(known) as PlainKind[]).filter((kind) => known[kind]);
  }

  addTally({ wholes, fractions, times, texts, wholeDigits, scale, hasClock }: TextTally, isJson: boolean): void {
    if (isJson ? this.known?.kind === "string" || this.known?.kind === "variant" : this.isText) return;
    this.counts.number += wholes + fractions;
    this.counts[this.isText ? "text" : "time"] += times;
    this.counts.text += texts;
    this.hasTime ||= hasClock;
    this.numbers["."].addMany(wholes, wholeDigits[0], 0);
    this.numbers["."].addMany(fractions, wholeDigits[1], scale);
    if (!isJson) this.numbers[","].addMany(wholes, wholeDigits[0], 0);
  }

  /** The keys that have named each of its members. */
  keysOfFields(): string[][] {
    const keys = new Map(this.fields.map((field): [Profile, string[]] => [field, []]));
    for (const [key, field] of this.#fieldsByKey) keys.get(field)!.push(key);
    return [...keys.values()];
  }

  addJson(value: JsonValue | undefined, line: number): void {
    if (value === null || value === undefined || this.known?.kind === "variant" || this.known?.kind === "string")
      return;
    if (Array.isArray(value)) {
      this.#count("list", "[…]", line);
      for (const item of value) this.#element().addJson(item, line);
    } else if (isJsonObject(value)) {
      this.#count("object", "{…}", line);
      for (const key in value) this.child(key).addJson(value[key], line);
    } else if (typeof value === "boolean") {
      this.booleanWords.add(String(value));
      this.#count("boolean", String(value), line);
    } else if (typeof value !== "string") {
      this.#addJsonNumber(String(value), line);
    } else if (this.known) {
      this.addCell(value.trim(), line);
    } else if (value === "NaN" || value === "Infinity" || value === "-Infinity") {
      this.#addNumber(value, line);
    } else if (this.isText || !this.#addTime(value, line)) {
      this.#count("text", value, line);
    }
  }

  /** The profile of an object's member. Keys that name the same column share one. */
  child(key: string): Profile {
    if (this.known?.kind === "map") return this.#element();
    let child = this.#fieldsByKey.get(key);
    if (child !== undefined) return child;
    if (this.#fieldsByKey.size >= MAX_FIELDS) {
      const message = `${this.path || "The rows"} hold over ${MAX_FIELDS} different keys. Give --types a map or a variant for them.`;
      throw new VarveError("LIMIT_EXCEEDED", message, { column: this.path });
    }
    const field = this.known && matchField(childFields(this.known), key.trim());
    const name = field?.name ?? key.trim();
    child = this.fields.find((other) => other.name.toLowerCase() === name.toLowerCase());
    if (child === undefined) {
      child = new Profile(name, this.path ? `${this.path}.${name}` : name, field?.type);
      this.fields.push(child);
    }
    this.#fieldsByKey.set(key, child);
    return child;
  }

  /** Itself and everything nested in it. */
  *all(): Generator<Profile> {
    yield this;
    if (this.element) yield* this.element.all();
    for (const field of this.fields) yield* field.all();
  }

  #element(): Profile {
    const { known } = this;
    const type = known?.kind === "list" ? known.element.type : known?.kind === "map" ? known.value.type : undefined;
    this.element ??= new Profile("element", this.path, type);
    return this.element;
  }

  #count(kind: Kind, text: string, line: number): void {
    if (this.counts[kind]++ === 0) this.first[kind] = sample(text, line);
  }

  #addWord(text: string, line: number): Kind {
    const kind = /^(true|false|yes|no)$/i.test(text) ? "boolean" : "text";
    if (kind === "boolean") this.booleanWords.add(text.toLowerCase());
    this.#count(kind, text, line);
    return kind;
  }

  /** JSON's own numbers read the same under either mark. */
  #addJsonNumber(text: string, line: number): void {
    const tail = printedTail(text);
    const number = tail < 0 ? readNumber(text, ".") : undefined;
    if (tail >= 0) this.numbers["."].addPlain(text, tail);
    else if (number) this.numbers["."].add({ ...number, isCodeLike: false });
    this.#count(tail >= 0 || number ? "number" : "text", text, line);
  }

  #addNumber(text: string, line: number): boolean {
    const tail = printedTail(text);
    if (tail === 0 || (tail > 0 && this.needsMark["."] && this.hasDecimal["."])) {
      this.numbers["."].addPlain(text, tail);
      if (tail === 0) this.numbers[","].addPlain(text, tail);
    } else if (text[4] === "-" && text[7] === "-") {
      return false;
    } else if (!this.#addSpelledNumber(text, line)) {
      if (readNonFinite(text) === undefined) return false;
      this.nonFiniteCount++;
    }
    this.#count("number", text, line);
    return true;
  }

  #addSpelledNumber(text: string, line: number): boolean {
    const readings = { ".": readNumber(text, "."), ",": readNumber(text, ",") };
    for (const [mark, other] of [
      [".", ","],
      [",", "."],
    ] as const) {
      const reading = readings[mark];
      if (reading === undefined) continue;
      this.numbers[mark].add(reading);
      if (reading.isCodeLike && mark === ".") this.code ??= sample(text, line);
      if (readings[other] === undefined) {
        this.needsMark[mark] ??= sample(text, line);
        if (reading.fraction) this.hasDecimal[mark] ??= sample(text, line);
        this.provesComma ||= mark === "," && /,0\d|\d\D\d{3},/.test(text);
      } else if (reading.text !== readings[other].text) {
        this.doubtfulNumber ??= sample(text, line);
      }
    }
    return (readings["."] ?? readings[","]) !== undefined;
  }

  #addTime(text: string, line: number): boolean {
    if (!Number.isNaN(text.length === 10 ? plainDays(text) : plainMicros(text))) {
      this.hasTime ||= text.length > 10;
    } else {
      const time = readTime(text);
      if (time === undefined) return false;
      this.hasTime ||= time.hasTime;
      this.hasNanos ||= time.hasNanos;
      if (time.hasShortYear) this.shortYear ??= sample(text, line);
      if (time.mdy === undefined) this.needsOrder.dmy ??= sample(text, line);
      else if (time.dmy === undefined) this.needsOrder.mdy ??= sample(text, line);
      else if (time.dmy !== time.mdy) this.doubtfulDate ??= sample(text, line);
    }
    this.#count("time", text, line);
    return true;
  }
}
