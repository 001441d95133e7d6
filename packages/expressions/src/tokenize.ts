import { VarveError } from "@varve/columnar";

export interface Token {
  /** `name` is a backquoted identifier and `word` a bare one or a keyword. The last token is always `end`. */
  readonly kind: "word" | "name" | "string" | "number" | "symbol" | "end";
  /** Names and strings come without their quotes and escapes. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

export function syntaxError(source: string, position: number, problem: string): VarveError {
  const before = source.slice(0, position).split("\n");
  const line = before.length;
  const column = before.at(-1)!.length + 1;
  const near = position < source.length ? `near ${JSON.stringify(source.slice(position, position + 24))}` : "the end";
  const message = `${problem} at line ${line}, column ${column} (${near}).`;
  return new VarveError("SYNTAX_ERROR", message, { position, line, column });
}

const SPACE = /(?:\s+|--[^\r\n]*)/y;
const NUMBER = /(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?(?:bd|[lsydf])?(?![\p{L}\p{N}_])/iuy;
const WORD = /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/uy;
const SYMBOL = /<=>|>>>|<=|>=|<>|!=|==|<<|>>|\|\||::|->|=>|[^\s]/uy;
const ESCAPE = /\\(?:u([0-9a-fA-F]{4})|U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|([01][0-7]{2})|(.))/suy;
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

function matchAt(pattern: RegExp, source: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(source);
}

function skipComment(source: string, start: number): number {
  let depth = 0;
  for (let at = start; at < source.length; at++) {
    const step = source.startsWith("/*", at) ? 1 : source.startsWith("*/", at) ? -1 : 0;
    if (step === 0) continue;
    depth += step;
    at++;
    if (depth === 0) return at + 1;
  }
  throw syntaxError(source, start, "A comment is never closed");
}

function readQuoted(source: string, start: number, raw: boolean): Token {
  const open = raw ? start + 1 : start;
  const quote = source[open]!;
  const kind = quote === "`" ? "name" : "string";
  let text = "";
  for (let at = open + 1; at < source.length; ) {
    const character = source[at]!;
    const sequence = character === "\\" && kind === "string" && !raw ? matchAt(ESCAPE, source, at) : null;
    if (sequence) {
      const [whole, short, long, octal, single] = sequence;
      if (single !== undefined) text += ESCAPED[single] ?? single;
      else text += String.fromCodePoint(octal ? Number.parseInt(octal, 8) : Number.parseInt((short ?? long)!, 16));
      at += whole.length;
    } else if (character === quote && (raw || source[at + 1] !== quote)) {
      return { kind, text, start, end: at + 1 };
    } else {
      text += character;
      at += character === quote ? 2 : 1;
    }
  }
  throw syntaxError(source, start, `A quoted ${kind} is never closed`);
}

function readToken(source: string, start: number, previous: Token | undefined): Token {
  const first = source[start]!;
  if ("'\"`".includes(first)) return readQuoted(source, start, false);
  if (/^r['"]/i.test(source.slice(start, start + 2))) return readQuoted(source, start, true);
  const isFieldDot = first === "." && previous?.end === start && previous.kind !== "symbol";
  const number = isFieldDot ? null : matchAt(NUMBER, source, start);
  const word = number ? null : matchAt(WORD, source, start);
  const text = (number ?? word ?? matchAt(SYMBOL, source, start)!)[0];
  return { kind: number ? "number" : word ? "word" : "symbol", text, start, end: start + text.length };
}

/** Splits Spark SQL into tokens, dropping space and comments. Any unknown character is a symbol. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let at = 0;
  while (at < source.length) {
    const space = matchAt(SPACE, source, at);
    if (space) at += space[0].length;
    else if (source.startsWith("/*", at)) at = skipComment(source, at);
    else {
      const token = readToken(source, at, tokens.at(-1));
      tokens.push(token);
      at = token.end;
    }
  }
  tokens.push({ kind: "end", text: "", start: at, end: at });
  return tokens;
}
