import { checkOptions } from "@varve/base";
import { keywordOf, readToken, type Token } from "@varve/columnar";
import { checkOption } from "../options.ts";
import { DUCKDB } from "./duckdb-dialect.ts";

/** The language of queries. */
export type Dialect = "spark" | "duckdb";

export interface DialectOption {
  /** "spark" by default. */
  readonly dialect?: Dialect | undefined;
}

export function dialectOf({ dialect = "spark" }: DialectOption): Dialect {
  checkOption("dialect", dialect === "spark" || dialect === "duckdb", '"spark" or "duckdb"');
  return dialect;
}

/** The extent of one statement, and of the query in DuckDB's dialect that it is or holds. */
export interface Outline {
  /** Without the semicolon. */
  readonly tokens: readonly Token[];
  /** The indexes of the query's first token and of the one after its last. */
  readonly query: { readonly from: number; readonly to: number } | undefined;
  readonly terminator: Token | undefined;
}

const QUERY_WORDS = ["SELECT", "WITH", "FROM", "VALUES"];
const QUERY_STARTS = [...QUERY_WORDS, "(", "TABLE", "PIVOT", "UNPIVOT", "SUMMARIZE", "EXPLAIN"];

/** Where a query begins, if `word` comes next and is its first keyword. */
function queryStart(before: readonly Token[], word: string, depth: number): number | undefined {
  if (before.length === 0) return QUERY_STARTS.includes(word) ? 0 : undefined;
  if (!QUERY_WORDS.includes(word)) return undefined;
  let from = before.length;
  while (keywordOf(before[from - 1]) === "(") from--;
  const opened = before.length - from;
  if (opened !== depth) return undefined;
  const previous = keywordOf(before[from - 1]);
  switch (keywordOf(before[0])) {
    case "MERGE":
      return previous === "USING" && opened > 0 ? from + 1 : undefined;
    case "CREATE":
      return previous === "AS" || word === "SELECT" ? from : undefined;
    case "INSERT":
      if (previous === "IN" || previous === "EXISTS") return undefined;
      if (opened > 0) return word === "SELECT" || word === "WITH" ? from : undefined;
      return word === "VALUES" || previous === "DISTINCT" || previous === "." ? undefined : from;
    case "DESCRIBE":
    case "DESC":
      return from === 1 ? 0 : undefined;
    default:
      return undefined;
  }
}

function outlineAt(source: string, start: number, dialect: Dialect): Outline {
  const tokens: Token[] = [];
  let query: { from: number; to: number } | undefined;
  let inQuery = false;
  let hasValues = false;
  let depth = 0;
  let token = readToken(source, start);
  for (
    ;
    token.kind !== "end" && keywordOf(token) !== ";";
    token = readToken(source, token.end, inQuery ? DUCKDB : undefined)
  ) {
    const word = keywordOf(token);
    const from = query || hasValues || dialect === "spark" ? undefined : queryStart(tokens, word, depth);
    if (from !== undefined) {
      query = { from, to: from };
      inQuery = true;
    }
    hasValues ||= word === "VALUES" && depth === 0;
    depth += word === "(" ? 1 : word === ")" ? -1 : 0;
    if (inQuery && depth === 0 && keywordOf(tokens[0]) === "MERGE") inQuery = false;
    tokens.push(token);
    if (query && inQuery) query.to = tokens.length;
  }
  return { tokens, query, terminator: token.kind === "end" ? undefined : token };
}

/** Every statement of a script, empty ones too. Only the last lacks a terminator. */
export function outlinesOf(script: string, dialect: Dialect): Outline[] {
  let last = outlineAt(script, 0, dialect);
  const outlines = [last];
  while (last.terminator) {
    last = outlineAt(script, last.terminator.end, dialect);
    outlines.push(last);
  }
  return outlines;
}

/** The statements of a script, without their semicolons or the comments between them. */
export function splitStatements(script: string, options: DialectOption = {}): string[] {
  checkOptions("splitStatements", options, ["dialect"]);
  return outlinesOf(script, dialectOf(options))
    .filter(({ tokens }) => tokens.length > 0)
    .map(({ tokens }) => script.slice(tokens[0]!.start, tokens.at(-1)!.end));
}

/** Whether every statement in the text has ended with a semicolon, so that a prompt need not ask for more. */
export function isComplete(text: string, options: DialectOption = {}): boolean {
  checkOptions("isComplete", options, ["dialect"]);
  return outlinesOf(text, dialectOf(options)).at(-1)!.tokens.length === 0;
}
