import type { DataType } from "./types.ts";

// Which type holds a column of numbers that come as text. The import and SQL over files both ask here.

type DecimalMark = "." | ",";

const MAX_PRECISION = 38;

/** A number as some person or program spelled it. */
export interface SpelledNumber {
  /** As JavaScript and JSON would write it, but with its zeros. */
  readonly text: string;
  readonly whole: string;
  readonly fraction: string | undefined;
  readonly exponent: string | undefined;
  /** Whether it could as well be a code: 007, +4930123456, 12E3, 555 123 456. */
  readonly isCodeLike: boolean;
  /** Whether its sign is brackets or a trailing minus. */
  readonly isLedger: boolean;
}

function grammar(mark: string, group: string): RegExp {
  const grouped = `[1-9]\\d{0,2}(?:[${group}]\\d{3})+|[1-9]\\d?(?:,\\d\\d)+,\\d{3}`;
  return new RegExp(`^([+-]?)(${grouped}|\\d*)(?:[${mark}](\\d*))?(?:[eE]([+-]?\\d{1,3}))?$`);
}

const SPACES = " \u00a0\u202f\u2009'\u2019";
const GRAMMARS = { ".": grammar(".", `,${SPACES}`), ",": grammar(",", `.${SPACES}`) } as const;

export function readNumber(spelled: string, mark: DecimalMark): SpelledNumber | undefined {
  const plain = spelled.replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize("NFKC")).replace(/[\u2212\u2013]/, "-");
  const ledger = /^\(([\d.,].*)\)$|^([\d.,].*)-$/.exec(plain);
  const match = GRAMMARS[mark].exec(ledger ? `-${ledger[1] ?? ledger[2]}` : plain);
  if (match === null) return undefined;
  const [, sign, grouped = "", fraction, exponent] = match;
  if ((grouped === "" && !fraction) || grouped.includes(mark)) return undefined;
  const whole = grouped.replace(/\D/g, "");
  const isWhole = fraction === undefined;
  return {
    text: `${sign === "-" ? "-" : ""}${whole || "0"}${fraction ? `.${fraction}` : ""}${exponent ? `e${exponent}` : ""}`,
    whole,
    fraction,
    exponent,
    isCodeLike:
      /^0\d/.test(whole) ||
      (isWhole && ((sign === "+" && whole.length > 6) || grouped.includes(" "))) ||
      (isWhole && whole.length > 1 && /^\d/.test(exponent ?? "")),
    isLedger: ledger !== null,
  };
}

/** NaN and the infinities, as the usual programs print them. */
export function readNonFinite(text: string): number | undefined {
  if (/^[+-]?nan$/i.test(text)) return Number.NaN;
  if (!/^[+-]?(inf|infinity|∞)$/i.test(text)) return undefined;
  return text[0] === "-" ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
}

function significantDigits(text: string): string {
  return text.replace(/e.*|[-.]/gi, "").replace(/^0+|(?<!0)0+$/g, "");
}

/** Whether the nearest double prints back with the same digits. */
export function doubleKeepsDigits(text: string): boolean {
  const number = Number(text);
  return Number.isFinite(number) && significantDigits(String(number)) === significantDigits(text);
}

/** Whether the text is some double (or float) printed to that many digits, as `%.17g` does. */
export function isPrintedFloat(text: string, narrow: (value: number) => number = Number): boolean {
  const digits = significantDigits(text);
  const number = narrow(Number(text));
  if (!Number.isFinite(number) || digits.length > 100) return false;
  return significantDigits(number.toPrecision(digits.length || 1)) === digits;
}

/** What a type must hold, for numbers read with one decimal mark. */
export class NumberRange {
  count = 0;
  ledgerCount = 0;
  wholeDigits = 0;
  scale = 0;
  hasFraction = false;
  hasCode = false;
  fitsLong = true;
  fitsDouble = true;
  allPrintedDoubles = true;

  /** A short way for a number such as -12.5, where `tail` counts the point and what follows it. */
  addPlain(text: string, tail: number): void {
    this.addMany(1, text.length - tail, Math.max(0, tail - 1));
  }

  /** Adds such numbers by the most characters that they have on each side of the point. */
  addMany(count: number, wholeDigits: number, scale: number): void {
    this.count += count;
    this.wholeDigits = Math.max(this.wholeDigits, wholeDigits);
    this.hasFraction ||= scale > 0;
    this.scale = Math.max(this.scale, scale);
  }

  add({ text, whole, fraction, exponent, isCodeLike, isLedger }: SpelledNumber): void {
    const shift = Number(exponent ?? 0);
    this.count++;
    if (isLedger) this.ledgerCount++;
    this.hasCode ||= isCodeLike;
    this.wholeDigits = Math.max(this.wholeDigits, whole.length + shift);
    this.scale = Math.max(this.scale, (fraction?.length ?? 0) - shift);
    if (fraction !== undefined || exponent !== undefined) this.hasFraction = true;
    else if (whole.length > 18)
      this.fitsLong &&= whole.length === 19 && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
    if (this.allPrintedDoubles && !doubleKeepsDigits(text)) {
      this.allPrintedDoubles = isPrintedFloat(text);
      // NumPy prints the double 0.1 as 1.000000000000000056e-01.
      this.fitsDouble &&= this.allPrintedDoubles && exponent !== undefined;
    }
  }
}

/** The narrowest of a few plain types that loses no digit or leading zero of any number. Text holds everything. */
export function numberType(ranges: readonly NumberRange[], hasNonFinite: boolean): DataType {
  const isLedger = (range: NumberRange): boolean => range.count === range.ledgerCount && !range.hasFraction;
  if (ranges.some((range) => range.hasCode) || ranges.every(isLedger)) return { kind: "string" };
  const isWhole = !hasNonFinite && ranges.every((range) => !range.hasFraction);
  if (isWhole && ranges.every((range) => range.fitsLong)) return { kind: "int64" };
  if (!isWhole && ranges.every((range) => range.fitsDouble)) return { kind: "float64" };
  const scale = Math.max(...ranges.map((range) => range.scale));
  if (!hasNonFinite && ranges.every((range) => range.wholeDigits + scale <= MAX_PRECISION))
    return { kind: "decimal", precision: MAX_PRECISION, scale };
  return { kind: !isWhole && ranges.every((range) => range.allPrintedDoubles) ? "float64" : "string" };
}
