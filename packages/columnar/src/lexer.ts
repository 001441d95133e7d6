// The one SQL lexer. It lies this low because schema text is Spark SQL too.

export interface Token {
  /**
   * `name` is a quoted identifier, and `word` a bare one or a keyword. `unclosed` is a quote or a comment that runs to
   * the end of the text. Any unknown character is a `symbol`.
   */
  readonly kind: "word" | "name" | "string" | "number" | "symbol" | "unclosed" | "end";
  /** Names and strings come without their quotes and escapes. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** One way to quote text. It ends with the mark that opened it. */
export interface Quoting {
  /** Its first group is the mark, without any prefix such as the r of r'...'. */
  readonly opening: RegExp;
  readonly kind: "name" | "string";
  /** Whether a backslash starts an escape. */
  readonly escapes: boolean;
  /** Whether the mark, written twice, stands for itself. */
  readonly doubles: boolean;
}

/** What tells one engine's SQL from another's. Every pattern is sticky but `commentMarks`, which is global. */
export interface SqlDialect {
  /** Space, or a comment to the end of the line. */
  readonly space: RegExp;
  /** What opens or closes a comment within a bracketed comment. */
  readonly commentMarks: RegExp;
  readonly quotings: readonly Quoting[];
  /** The first that matches counts, and the last matches any character. */
  readonly unquoted: readonly (readonly [kind: "number" | "word" | "symbol", pattern: RegExp])[];
}

const SPARK: SqlDialect = {
  // A backslash at the end of a line carries the comment on to the next.
  space: /\s+|--(?:\\\n|[^\r\n])*/y,
  // A hint, which opens with a plus sign, is skipped like any comment, but opens no level within one.
  commentMarks: /\/\*(?!\+)|\*\//g,
  quotings: [
    { opening: /(['"])/y, kind: "string", escapes: true, doubles: true },
    { opening: /r(['"])/iy, kind: "string", escapes: false, doubles: false },
    { opening: /(`)/y, kind: "name", escapes: false, doubles: true },
  ],
  unquoted: [
    ["number", /(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?(?:bd|[lsydf])?(?![\p{L}\p{N}_])/iuy],
    ["word", /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/uy],
    ["symbol", /<=>|>>>|<=|>=|<>|![=<>]|==|<<|>>|\|[|>]|::|->|=>|./suy],
  ],
};

const ESCAPE = /\\(?:u([0-9a-fA-F]{4})|U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|([01][0-7]{2})|(.))/suy;
/** The last two keep their backslash, for LIKE. */
const ESCAPED: Readonly<Record<string, string>> = {
  0: "\0",
  b: "\b",
  n: "\n",
  r: "\r",
  t: "\t",
  Z: "\x1a",
  "%": "\\%",
  _: "\\_",
};

function matchFrom(pattern: RegExp, source: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(source);
}

function unclosed(source: string, start: number): Token {
  return { kind: "unclosed", text: source.slice(start), start, end: source.length };
}

function commentEnd(source: string, start: number, marks: RegExp): number | undefined {
  let depth = 1;
  for (let mark = matchFrom(marks, source, start + 2); mark; mark = marks.exec(source)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return undefined;
}

function readQuoted(source: string, opening: RegExpExecArray, { kind, escapes, doubles }: Quoting): Token {
  const [start, mark] = [opening.index, opening[1]!];
  let text = "";
  for (let at = start + opening[0].length; at < source.length; ) {
    const sequence = escapes && source[at] === "\\" ? matchFrom(ESCAPE, source, at) : null;
    if (sequence) {
      const [whole, short, long, octal, single] = sequence;
      if (single !== undefined) text += ESCAPED[single] ?? single;
      else text += String.fromCodePoint(octal ? Number.parseInt(octal, 8) : Number.parseInt((short ?? long)!, 16));
      at += whole.length;
    } else if (!source.startsWith(mark, at)) {
      text += source[at++];
    } else {
      at += mark.length;
      if (!doubles || !source.startsWith(mark, at)) return { kind, text, start, end: at };
      text += mark;
      at += mark.length;
    }
  }
  return unclosed(source, start);
}

/** The first token at or after `from`, past any space and comments. The dialect is Spark's by default. */
export function readToken(source: string, from: number, dialect: SqlDialect = SPARK): Token {
  let start = from;
  for (;;) {
    const space = matchFrom(dialect.space, source, start);
    if (!space && !source.startsWith("/*", start)) break;
    const end = space ? start + space[0].length : commentEnd(source, start, dialect.commentMarks);
    if (end === undefined) return unclosed(source, start);
    start = end;
  }
  for (const quoting of dialect.quotings) {
    const opening = matchFrom(quoting.opening, source, start);
    if (opening) return readQuoted(source, opening, quoting);
  }
  for (const [kind, pattern] of dialect.unquoted) {
    const text = matchFrom(pattern, source, start)?.[0];
    if (text) return { kind, text, start, end: start + text.length };
  }
  return { kind: "end", text: "", start, end: start };
}

/** A keyword or symbol in upper case, or "" for any other token. */
export function keywordOf(token: Token | undefined): string {
  return token?.kind === "word" || token?.kind === "symbol" ? token.text.toUpperCase() : "";
}
