import { VarveError } from "@varve/base";
import { readToken, type Token } from "@varve/columnar";

export function syntaxError(source: string, position: number, problem: string): VarveError {
  const before = source.slice(0, position).split("\n");
  const line = before.length;
  const column = before.at(-1)!.length + 1;
  const near = position < source.length ? `near ${JSON.stringify(source.slice(position, position + 24))}` : "the end";
  const message = `${problem} at line ${line}, column ${column} (${near}).`;
  return new VarveError("SYNTAX_ERROR", message, { position, line, column });
}

/** Splits Spark SQL into tokens, dropping space and comments. The last is always `end`, and none is `unclosed`. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let token = readToken(source, 0); ; token = readToken(source, token.end)) {
    if (token.kind === "unclosed") {
      const what = token.text.startsWith("/*")
        ? "comment"
        : token.text.startsWith("`")
          ? "quoted name"
          : "quoted string";
      throw syntaxError(source, token.start, `A ${what} is never closed`);
    }
    tokens.push(token);
    if (token.kind === "end") return tokens;
  }
}
