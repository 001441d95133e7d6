import { StorageError } from "./errors.ts";

const DOT_SEGMENT = /(?:^|\/)\.\.?(?:\/|$)/;

function keyProblem(key: string): string | undefined {
  if (key.startsWith("/")) return "starts with a slash";
  // Both fetch and the file system resolve these, which would reach a different object.
  if (DOT_SEGMENT.test(key)) return 'has a "." or ".." segment';
  if (key.includes("\0")) return "holds a NUL character";
  return key.isWellFormed() ? undefined : "holds half of a surrogate pair";
}

function invalidKey(key: unknown, problem: string): StorageError {
  return new StorageError("INVALID_KEY", `The key ${JSON.stringify(key)} ${problem}.`, { key });
}

export function checkKey(key: string): void {
  if (typeof key !== "string" || key === "" || key.endsWith("/")) throw invalidKey(key, "does not name an object");
  const problem = keyProblem(key);
  if (problem) throw invalidKey(key, problem);
}

export function checkKeys(keys: readonly string[]): void {
  if (!Array.isArray(keys)) throw new StorageError("INVALID_VALUE", "delete takes an array of keys.");
  for (const key of keys) checkKey(key);
}

export function checkPrefix(prefix: string): void {
  if (prefix === "") return;
  if (typeof prefix !== "string" || !prefix.endsWith("/")) throw invalidKey(prefix, 'is no folder: end it with "/"');
  const problem = keyProblem(prefix);
  if (problem) throw invalidKey(prefix, problem);
}

export function checkRange(offset: number, length: number): void {
  if (Number.isSafeInteger(offset) && Number.isSafeInteger(length) && offset >= 0 && length >= 0) return;
  const message = `A range takes whole numbers from zero up, not offset ${offset} and length ${length}.`;
  throw new StorageError("INVALID_VALUE", message, { offset, length });
}

export function checkBytes(bytes: Uint8Array): void {
  if (ArrayBuffer.isView(bytes) && bytes.BYTES_PER_ELEMENT === 1) return;
  throw new StorageError("INVALID_VALUE", "A store writes a Uint8Array. Encode text with TextEncoder first.");
}

/** UTF-8 byte order, which object stores list in. It differs from `<` only around surrogates. */
export function compareKeys(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const left = a.charCodeAt(i);
    const right = b.charCodeAt(i);
    if (left !== right) return a.codePointAt(i)! - b.codePointAt(i)!;
  }
  return a.length - b.length;
}

/** Escapes all but the unreserved characters of RFC 3986, as request signing needs. */
export function encodeComponent(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Escapes a key for the path of a URL. */
export function encodeKey(key: string): string {
  if (!key.isWellFormed()) throw invalidKey(key, "holds half of a surrogate pair");
  return key.split("/").map(encodeComponent).join("/");
}
