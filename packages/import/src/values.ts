import { hasCode, VarveError } from "@varve/base";
import {
  type Column,
  columnFromValues,
  type DataType,
  doubleKeepsDigits,
  type Field,
  formatType,
  isFloat,
  isInteger,
  isJsonObject,
  isPrintedFloat,
  JsonNumber,
  type JsonValue,
  parseJson,
  readNonFinite,
  readNumber,
  stringifyJson,
} from "@varve/columnar";
import { readTime } from "./dates.ts";
import { inputError, quoteValue } from "./input-error.ts";
import type { DecimalMark } from "./options.ts";
import type { Profile } from "./profile.ts";
import { matchField, readBoolean } from "./words.ts";

const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

function refuse(text: string, type: DataType, hint = ""): never {
  throw new VarveError("INVALID_VALUE", `${quoteValue(text)} is not a valid ${formatType(type)}.${hint && ` ${hint}`}`);
}

function hintForNumber(text: string, mark: DecimalMark): string {
  if (readNumber(text, mark === "." ? "," : ".")) return `The decimal mark here is "${mark}"; --decimal changes it.`;
  if (text.startsWith("#")) return "It is a spreadsheet's error. Mend the cell, or give the text to --null.";
  return /\d/.test(text)
    ? "Remove any unit, symbol or word from the number."
    : "If it means no value, give it to --null.";
}

function numberFrom(text: string, type: DataType, mark: DecimalMark): unknown {
  const number = readNumber(text, mark);
  if (number === undefined)
    return (isFloat(type) ? readNonFinite(text) : undefined) ?? refuse(text, type, hintForNumber(text, mark));
  if (!isFloat(type)) return new JsonNumber(number.text);
  const value = Number(number.text);
  if (type.kind === "float32" && isPrintedFloat(number.text, Math.fround)) return Math.fround(value);
  if (doubleKeepsDigits(number.text) || isPrintedFloat(number.text)) return value;
  return refuse(text, type, "It would lose digits; use a decimal column, or round it.");
}

function timeFrom(text: string, type: DataType, profile: Profile | undefined): string {
  const time = readTime(text.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3"));
  if (time === undefined) {
    if (/^[+-]\d{4,}-/.test(text)) return text;
    const serial = "It may be a spreadsheet's serial number or an epoch time; save the column as dates.";
    return refuse(
      text,
      type,
      /^[\d.,]+$/.test(text) ? serial : "Write it as 2026-03-04 or 2026-03-04T10:15:00Z, or give it to --null.",
    );
  }
  if (profile === undefined && (time.isOrdered || time.hasShortYear))
    refuse(text, type, "Inside a cell, write dates as 2026-03-04.");
  const order = profile?.order ?? "dmy";
  const iso = time[order] ?? refuse(text, type, `Dates here are read as --date-order ${order}.`);
  return type.kind === "date" ? iso.replace(/T00:00:00(\.0+)?Z?$/, "") : iso;
}

function jsonFrom(text: string, type: DataType): JsonValue {
  try {
    return parseJson(text, { uniqueKeys: true });
  } catch (error) {
    if (!hasCode(error, "CORRUPT_DATA")) throw error;
    return refuse(text, type, "Such a cell holds JSON.");
  }
}

/** Turns spelled values into the exact ones that columns are built from. A value that would change is an error. */
export class ValueReader {
  readonly #file: string;
  readonly #nullWords: ReadonlySet<string>;
  readonly #timeZone: string | undefined;

  constructor(file: string, nullWords: ReadonlySet<string>, timeZone: string | undefined) {
    this.#file = file;
    this.#nullWords = nullWords;
    this.#timeZone = timeZone;
  }

  /** Builds a column, or names the line of the first value that does not fit. */
  column(
    target: Field,
    profile: Profile,
    values: readonly (JsonValue | undefined)[],
    lines: readonly number[],
    isCsv: boolean,
  ): Column {
    const { type, name } = target;
    const exact: unknown[] = [];
    try {
      for (const value of values) {
        const isEmbedded = isCsv && type.kind === "variant" && typeof value === "string";
        exact.push(isEmbedded ? jsonFrom(value, type) : this.#exact(value, type, profile));
      }
      return columnFromValues(type, exact, { timeZone: this.#timeZone });
    } catch (error) {
      if (!hasCode(error, "INVALID_VALUE", "UNKNOWN_COLUMN", "NOT_NULL_VIOLATION")) throw error;
      const row = typeof error.row === "number" ? error.row : exact.length;
      const position = {
        file: this.#file,
        line: lines[row],
        column: error.row === undefined || !error.column ? name : `${name}.${error.column}`,
      };
      const shown =
        typeof values[row] === "string" ? quoteValue(values[row]) : quoteValue(stringifyJson(values[row] ?? null));
      throw inputError(
        error.code,
        position,
        // The number as the file spells it, and not as it was parsed.
        hasCode(error, "INVALID_VALUE") && error.demand && error.isNumber
          ? `${shown} ${error.demand}`
          : (error.reason ?? error.message),
      );
    }
  }

  #exact(value: JsonValue | undefined, type: DataType, profile: Profile | undefined): unknown {
    if (value === null || value === undefined) return null;
    if (type.kind === "variant") return value;
    if (type.kind === "string") return typeof value === "string" ? value : stringifyJson(value);
    if (typeof value === "string") return this.#fromText(value.trim(), type, profile);
    if (Array.isArray(value)) {
      if (type.kind === "list") return value.map((item) => this.#exact(item, type.element.type, profile?.element));
      if (type.kind === "map" && value.every((pair) => Array.isArray(pair) && pair.length === 2)) {
        return (value as JsonValue[][]).map(([key, item]) => [
          this.#exact(key, type.key.type, undefined),
          this.#exact(item, type.value.type, undefined),
        ]);
      }
    } else if (isJsonObject(value)) {
      const entries = Object.entries(value);
      if (type.kind === "map") {
        return entries.map(([key, item]) => [
          this.#exact(key, type.key.type, undefined),
          this.#exact(item, type.value.type, profile?.element),
        ]);
      }
      if (type.kind === "struct") {
        return Object.fromEntries(
          entries.map(([key, item]) => {
            const member = matchField(type.fields, key.trim());
            // Spellings that differ only in case stay apart, so that building the column refuses them as repeats.
            const name =
              member === undefined || member.name.toLowerCase() === key.toLowerCase() || member.name in value
                ? key
                : member.name;
            return [
              name,
              member ? this.#exact(item, member.type, profile?.counts.object ? profile.child(key) : undefined) : item,
            ];
          }),
        );
      }
    } else if (typeof value === "boolean") {
      if (type.kind === "boolean") return value;
    } else {
      return typeof value === "number" && type.kind === "float64" && !this.#nullWords.has(String(value))
        ? value
        : this.#fromText(String(value), type, undefined);
    }
    return refuse(stringifyJson(value), type);
  }

  #fromText(text: string, type: DataType, profile: Profile | undefined): unknown {
    if (type.kind === "binary") {
      if (BASE64.test(text) && text.length % 4 === 0) return Buffer.from(text, "base64");
      return refuse(text, type, "Write binary values in base64.");
    }
    if (text === "" || this.#nullWords.has(text)) return null;
    // That is how pandas writes a missing value of any type.
    if (!isFloat(type) && (text === "NaN" || text === "nan")) return null;
    if (
      isInteger(type) ||
      isFloat(type) ||
      type.kind === "decimal" ||
      type.kind === "yearMonthInterval" ||
      type.kind === "dayTimeInterval"
    ) {
      return numberFrom(text, type, profile?.mark ?? ".");
    }
    switch (type.kind) {
      case "boolean":
        return readBoolean(text) ?? refuse(text, type, "Write true or false, yes or no, or 1 or 0.");
      case "date":
      case "timestamp":
        return timeFrom(text, type, profile);
      case "list":
      case "map":
      case "struct": {
        const value = jsonFrom(text, type);
        const isNested = value === null || Array.isArray(value) || isJsonObject(value);
        return isNested ? this.#exact(value, type, undefined) : refuse(text, type);
      }
      default:
        return text;
    }
  }
}
