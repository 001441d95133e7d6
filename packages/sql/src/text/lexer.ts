/** Queries are DuckDB's and all else is Spark's. The two disagree on backslashes, double quotes and dollars. */
export type Dialect = "spark" | "duckdb";

export interface Lexeme {
  /** `name` is a quoted identifier. `unclosed` is a quote or a comment that runs to the end of the text. */
  readonly kind: "word" | "name" | "string" | "symbol" | "unclosed";
  /** As written, quotes included. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const SPACE = /\s+|--[^\r\n]*/y;
const WORD = { spark: /[\p{L}\p{M}\p{N}_]+/uy, duckdb: /[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}_$]*/uy };
const QUOTE = { spark: /r?['"]|`/iy, duckdb: /e?'|["`]|\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$/iuy };
const SYMBOL = /::|:=|./suy;

function matchAt(pattern: RegExp, source: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(source)?.[0];
}

function commentEnd(source: string, start: number): number | undefined {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(source); mark; mark = marks.exec(source)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return undefined;
}

function quoteEnd(source: string, start: number, opening: string, dialect: Dialect): number | undefined {
  const closing = opening.startsWith("$") ? opening : opening.slice(-1);
  const hasPrefix = opening !== closing;
  const hasEscapes = dialect === "spark" ? !hasPrefix && closing !== "`" : hasPrefix;
  const canDouble = closing.length === 1 && !(dialect === "spark" && hasPrefix);
  for (let at = start + opening.length; at < source.length; at++) {
    if (hasEscapes && source[at] === "\\") at++;
    else if (source.startsWith(closing, at)) {
      if (!canDouble || source[at + 1] !== closing) return at + closing.length;
      at++;
    }
  }
  return undefined;
}

/** The first lexeme at or after `from`, past any space and comments. */
export function nextLexeme(source: string, from: number, dialect: Dialect): Lexeme | undefined {
  let start = from;
  const until = (kind: Lexeme["kind"], end: number | undefined): Lexeme => ({
    kind: end === undefined ? "unclosed" : kind,
    text: source.slice(start, end),
    start,
    end: end ?? source.length,
  });
  while (start < source.length) {
    const space = matchAt(SPACE, source, start);
    if (space !== undefined) start += space.length;
    else if (source.startsWith("/*", start)) {
      const end = commentEnd(source, start);
      if (end === undefined) return until("unclosed", end);
      start = end;
    } else {
      const opening = matchAt(QUOTE[dialect], source, start);
      if (opening !== undefined) {
        const isName = opening === "`" || (dialect === "duckdb" && opening === '"');
        return until(isName ? "name" : "string", quoteEnd(source, start, opening, dialect));
      }
      const word = matchAt(WORD[dialect], source, start);
      return until(word ? "word" : "symbol", start + (word ?? matchAt(SYMBOL, source, start)!).length);
    }
  }
  return undefined;
}

/** A keyword or symbol in upper case, or "" for anything else. */
export function keywordOf(lexeme: Lexeme | undefined): string {
  return lexeme?.kind === "word" || lexeme?.kind === "symbol" ? lexeme.text.toUpperCase() : "";
}

/** A name or a plain string without its quotes. */
export function unquote({ kind, text }: Lexeme): string {
  return kind === "word" ? text : text.slice(1, -1).replaceAll(text[0]!.repeat(2), text[0]!);
}

/** DuckDB ignores the case of ASCII letters only. */
export function foldName(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
