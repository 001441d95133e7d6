import { keywordOf, readToken, type Token } from "@varve/columnar";
import { DUCKDB } from "./duckdb-dialect.ts";

/** The extent of one statement, and of the query that it is or holds. */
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
    case "REPLACE":
      return previous === "AS" || word === "SELECT" ? from : undefined;
    case "INSERT":
      if (opened > 0) return word === "SELECT" || word === "WITH" ? from : undefined;
      return word === "VALUES" || previous === "DISTINCT" || previous === "." ? undefined : from;
    case "DESCRIBE":
    case "DESC":
      return from === 1 ? 0 : undefined;
    default:
      return undefined;
  }
}

function outlineAt(source: string, start: number): Outline {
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
    const from = query || hasValues ? undefined : queryStart(tokens, word, depth);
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
export function outlinesOf(script: string): Outline[] {
  let last = outlineAt(script, 0);
  const outlines = [last];
  while (last.terminator) {
    last = outlineAt(script, last.terminator.end);
    outlines.push(last);
  }
  return outlines;
}

/** The statements of a script, without their semicolons or the comments between them. */
export function splitStatements(script: string): string[] {
  return outlinesOf(script)
    .filter(({ tokens }) => tokens.length > 0)
    .map(({ tokens }) => script.slice(tokens[0]!.start, tokens.at(-1)!.end));
}

/** Whether every statement in the text has ended with a semicolon, so that a prompt need not ask for more. */
export function isComplete(text: string): boolean {
  return outlinesOf(text).at(-1)!.tokens.length === 0;
}
