// Translates the part of Java's regular expressions that JavaScript can say exactly, and refuses the rest.
import { quoted, unsupported } from "../errors.ts";

type Range = readonly [first: number, last: number];
/** One character, some ranges, or a Unicode property as JavaScript spells it. */
type Atom = number | readonly Range[] | string;

const rangesOf = (ends: string): Range[] =>
  Array.from(ends.matchAll(/(.)(.)/gsu), ([, first, last]) => [first!.codePointAt(0)!, last!.codePointAt(0)!]);

/** Each as pairs of a first and a last character, in order. */
const CLASSES: Readonly<Record<string, string>> = {
  d: "09",
  w: "09AZ__az",
  s: "\t\r  ",
  v: "\n\r\x85\x85\u2028\u2029",
  h: "\t\t  \xa0\xa0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000",
};
const POSIX_CLASSES: Readonly<Record<string, string>> = {
  ...{ Lower: "az", Upper: "AZ", ASCII: "\0\x7f", Alpha: "AZaz", Digit: "09", Alnum: "09AZaz", XDigit: "09AFaf" },
  ...{ Punct: "!/:@[`{~", Graph: "!~", Print: " ~", Blank: "\t\t  ", Cntrl: "\0\x1f\x7f\x7f", Space: "\t\r  " },
};
const CONTROLS: Readonly<Record<string, number>> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 };
const LINE_ENDS = "\\n\\r\\x85\\u2028\\u2029";
const LINE_BREAK = "(?:\\r\\n|(?<!\\r)\\n|[\\r\\x85\\u2028\\u2029])";
const END_OF_LAST_LINE = `(?=${LINE_BREAK}?$)`;
// As on Java 17, a word's edge goes by all of Unicode's letters and digits, with their marks.
const WORD_END = "_|[\\p{L}\\p{Nd}]\\p{Mn}*";
const WORD_GOES_ON = "[\\p{L}\\p{Nd}_]|(?<=[\\p{L}\\p{Nd}]\\p{Mn}*)\\p{Mn}";
const ANCHORS: Readonly<Record<string, string>> = {
  "\\A": "^",
  "\\z": "$",
  "\\Z": END_OF_LAST_LINE,
  "\\b": `(?:(?<=${WORD_END})(?!${WORD_GOES_ON})|(?<!${WORD_END})(?=${WORD_GOES_ON}))`,
  "\\B": `(?:(?<=${WORD_END})(?=${WORD_GOES_ON})|(?<!${WORD_END})(?!${WORD_GOES_ON}))`,
  "\\R": "(?:\\r\\n|[\\n-\\r\\x85\\u2028\\u2029])",
};

function complement(ranges: readonly Range[]): Range[] {
  const gaps = [...ranges, [0x110000, 0] as const].map(
    ([first], at): Range => [(ranges[at - 1]?.[1] ?? -1) + 1, first - 1],
  );
  return gaps.filter(([first, last]) => first <= last);
}

/** Java ignores the case of ASCII letters only. */
function otherCase([first, last]: Range): Range[] {
  const shifted = ([low, high]: Range, shift: number): Range => [
    Math.max(first, low) + shift,
    Math.min(last, high) + shift,
  ];
  return [shifted([65, 90], 32), shifted([97, 122], -32)].filter(([low, high]) => low <= high);
}

const spell = (code: number): string => `\\u{${code.toString(16)}}`;

class Translator {
  readonly #pattern: string;
  #rest: string;
  #flags = "";

  constructor(pattern: string) {
    this.#pattern = pattern;
    this.#rest = pattern.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (whole, text?: string) =>
      text === undefined ? whole : Array.from(text, (mark) => `\\x{${mark.codePointAt(0)!.toString(16)}}`).join(""),
    );
  }

  refuse(part: string): never {
    throw unsupported(`${part} in the regular expression ${quoted(this.#pattern)}`);
  }

  translate(): string {
    const outerFlags: string[] = [];
    let source = "";
    while (this.#rest !== "") {
      const [flagged, on = "", off = "", ending] = this.#take(/^\(\?([a-zA-Z]*)(?:-([a-zA-Z]*))?([:)])/) ?? [];
      const opening = flagged
        ? ending === ":"
          ? "(?:"
          : undefined
        : this.#take(/^\((?:\?(?:<?[=!]|<[a-zA-Z][a-zA-Z0-9]*>))?/)?.[0];
      if (opening) outerFlags.push(this.#flags);
      if (/[^ims]/.test(on + off)) this.refuse(`"${flagged}"`);
      this.#flags = [...this.#flags, ...on].filter((flag) => !off.includes(flag)).join("");
      if (flagged || opening) source += opening ?? "";
      else if (this.#take(/^\)/)) {
        this.#flags = outerFlags.pop() ?? "";
        source += ")";
      } else source += this.#term();
    }
    return source;
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    const match = pattern.exec(this.#rest) ?? undefined;
    this.#rest = this.#rest.slice(match?.[0].length ?? 0);
    return match;
  }

  #term(): string {
    const isMultiline = this.#flags.includes("m");
    const [mark] = this.#take(/^(?:[|*+?.^$[]|\{\d+(?:,\d*)?\}|\\[AzZbBR](?!\{g))/) ?? [];
    if (mark === undefined) return this.#rest.startsWith("{") ? this.refuse('"{"') : `[${this.#members(this.#atom())}]`;
    if (mark === "[") return this.#take(/^\^/) ? `[^${this.#classBody(true)}]` : `[${this.#classBody(false)}]`;
    if (mark === ".") return this.#flags.includes("s") ? "[^]" : `[^${LINE_ENDS}]`;
    if (mark === "$") return isMultiline ? `(?=${LINE_BREAK}|$)` : END_OF_LAST_LINE;
    if (mark === "^" && isMultiline) return "(?:(?:^|(?<=[\\n\\x85\\u2028\\u2029])|(?<=\\r)(?!\\n))(?!$))";
    return ANCHORS[mark] ?? mark;
  }

  /** Up to and including the closing bracket, which stands for itself if it comes first. */
  #classBody(isNegated: boolean): string {
    let body = "";
    do {
      const odd = /^(?:&&|\[\^|$)/.exec(this.#rest) ?? (isNegated ? /^\[/.exec(this.#rest) : null);
      if (odd) this.refuse(odd[0] ? `"${odd[0]}" inside a class` : "an unclosed class");
      if (this.#take(/^\[/)) {
        body += this.#classBody(false);
        continue;
      }
      const first = this.#atom();
      const last = typeof first === "number" && this.#take(/^-(?![[\]])/) ? this.#atom() : undefined;
      if (last !== undefined && (typeof last !== "number" || last < (first as number))) this.refuse("a backward range");
      body += this.#members(last === undefined ? first : [[first as number, last]]);
    } while (!this.#take(/^]/));
    return body;
  }

  #members(atom: Atom): string {
    if (typeof atom === "string") return atom;
    const ranges = typeof atom === "number" ? [[atom, atom] as const] : atom;
    const all = this.#flags.includes("i") ? [...ranges, ...ranges.flatMap(otherCase)] : ranges;
    return all.map(([first, last]) => (first === last ? spell(first) : `${spell(first)}-${spell(last)}`)).join("");
  }

  #atom(): Atom {
    const [, short, long, unit, octal] =
      this.#take(/^\\(?:x([\da-fA-F]{2})|x\{([\da-fA-F]+)\}|u(?![dD][89a-fA-F])([\da-fA-F]{4})|0([0-3]?[0-7]{1,2}))/) ??
      [];
    if (short ?? long ?? unit ?? octal) return Number.parseInt(short ?? long ?? unit ?? octal!, octal ? 8 : 16);
    const [, sign, name, letter] = this.#take(/^\\([pP])(?:\{([^}]*)\}|(.))/) ?? [];
    if (sign) return this.#property(name ?? letter!, sign);
    const [whole, escaped, plain] = this.#take(/^(?:\\(.)|([^\\]))/su) ?? this.refuse("a backslash at the end");
    if (!/^[a-zA-Z0-9]$/.test(escaped ?? "")) return (escaped ?? plain!).codePointAt(0)!;
    const ends = CLASSES[escaped!.toLowerCase()];
    if (ends) return escaped === escaped!.toLowerCase() ? rangesOf(ends) : complement(rangesOf(ends));
    return CONTROLS[escaped!] ?? this.refuse(`"${whole}"`);
  }

  #property(name: string, sign: string): Atom {
    const ignoresCase = this.#flags.includes("i");
    if (Object.hasOwn(POSIX_CLASSES, name)) {
      const ranges = rangesOf(POSIX_CLASSES[ignoresCase && /^(Low|Upp)er$/.test(name) ? "Alpha" : name]!);
      return sign === "p" ? ranges : complement(ranges);
    }
    const category = /^(?:Is|gc=|general_category=)?([LMNPSZC][a-z]?)$/.exec(name)?.[1];
    if (category) return `\\${sign}{${ignoresCase && /^L[lut]$/.test(category) ? "LC" : category}}`;
    if (/^Is(Alphabetic|Ideographic|Letter|White_Space)$/.test(name)) return `\\${sign}{${name.slice(2)}}`;
    const script =
      /^(?:Is|sc=|script=)(Latin|Greek|Cyrillic|Han|Hiragana|Katakana|Hangul|Arabic|Hebrew|Thai|Devanagari)$/.exec(
        name,
      )?.[1];
    return script ? `\\${sign}{Script=${script}}` : this.refuse(`"\\${sign}{${name}}"`);
  }
}

export function compileRegex(pattern: string): RegExp {
  const translator: Translator = new Translator(pattern);
  const source = translator.translate();
  try {
    const regex = new RegExp(source, "gu");
    // V8 compiles at first use, apart for Latin-1 and for other text, and only then finds a pattern too large.
    for (const text of ["a", "\u0100"]) text.search(regex);
    return regex;
  } catch {
    return translator.refuse("the syntax or the size");
  }
}
