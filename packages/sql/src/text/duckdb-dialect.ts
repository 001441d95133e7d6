import type { SqlDialect } from "@varve/columnar";

/**
 * DuckDB differs from Spark on backslashes, double quotes and dollars. A query in its dialect reaches it as it
 * was written, so a number or an operator may stay in pieces.
 */
export const DUCKDB: SqlDialect = {
  space: /\s+|--[^\r\n]*/y,
  commentMarks: /\/\*|\*\//g,
  quotings: [
    { opening: /(')/y, kind: "string", escapes: false, doubles: true },
    { opening: /e(')/iy, kind: "string", escapes: true, doubles: true },
    { opening: /(["`])/y, kind: "name", escapes: false, doubles: true },
    { opening: /(\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$)/uy, kind: "string", escapes: false, doubles: false },
  ],
  unquoted: [
    ["word", /[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}_$]*/uy],
    ["symbol", /::|:=|./suy],
  ],
};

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
