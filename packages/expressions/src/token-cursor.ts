import { keywordOf, type Token } from "@varve/columnar";
import { syntaxError, tokenize } from "./tokenize.ts";

/** A position in a list of tokens. Keywords match in any case; quoted names and strings never match one. */
export class TokenCursor {
  readonly source: string;
  readonly tokens: readonly Token[];
  /** The index of the next token. Set it to look ahead and come back. */
  position = 0;

  constructor(source: string) {
    this.source = source;
    this.tokens = tokenize(source);
  }

  peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? this.tokens.at(-1)!;
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== "end") this.position++;
    return token;
  }

  /** A coming keyword or symbol in upper case, or "" for any other token. */
  keyword(ahead = 0): string {
    return keywordOf(this.peek(ahead));
  }

  /** Whether these keywords or symbols come next. */
  at(...texts: string[]): boolean {
    for (let ahead = 0; ahead < texts.length; ahead++) {
      const [found, text] = [this.keyword(ahead), texts[ahead]!];
      if (found !== text && (found.length !== text.length || found !== text.toUpperCase())) return false;
    }
    return true;
  }

  /** Steps over these keywords or symbols if they all come next. */
  accept(...texts: string[]): boolean {
    if (!this.at(...texts)) return false;
    this.position += texts.length;
    return true;
  }

  expect(...texts: string[]): void {
    for (const text of texts) if (!this.accept(text)) this.fail(`Expected ${text}`);
  }

  /** Throws SYNTAX_ERROR, pointing at a token. */
  fail(problem: string, token: Token = this.peek()): never {
    throw syntaxError(this.source, token.start, problem);
  }

  isDoubleQuoted({ kind, start }: Token): boolean {
    return kind === "string" && this.source[start] === '"';
  }

  /** A bare or backquoted name. */
  identifier(): string {
    const { kind, text } = this.peek();
    if (this.isDoubleQuoted(this.peek()))
      this.fail(`Double quotes make text, as '${text}' does. Write \`${text.replaceAll("`", "``")}\` for a name`);
    return kind === "word" || kind === "name" ? this.next().text : this.fail("Expected a name");
  }

  /** Names joined by dots. */
  path(): string[] {
    const path = [this.identifier()];
    while (this.accept(".")) path.push(this.identifier());
    return path;
  }

  /** A string literal, joined with any that follow it. */
  string(): string {
    if (this.peek().kind !== "string") this.fail("Expected a quoted string");
    let text = "";
    while (this.peek().kind === "string") text += this.next().text;
    return text;
  }
}
