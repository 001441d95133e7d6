const NAMED: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
/** Control characters, and the marks that reorder or break the text around them. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Makes text safe to show on one line of a terminal. The escapes are also valid inside a JSON string. */
export function escapeControls(text: string): string {
  return text.replace(UNSAFE, (mark) => NAMED[mark] ?? `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function escapeLines(text: string): string {
  return text.split("\n").map(escapeControls).join("\n");
}
