export function same(actual: unknown, expected: unknown, what: string): void {
  const [got, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (got !== wanted) throw new Error(`${what}: expected ${wanted?.slice(0, 500)}, got ${got?.slice(0, 500)}`);
}

export function sameBytes(actual: Uint8Array, expected: Uint8Array, what: string): void {
  same(actual.length, expected.length, `the length of ${what}`);
  for (let at = 0; at < expected.length; at++) {
    if (actual[at] !== expected[at]) throw new Error(`${what} differs at byte ${at}`);
  }
}

/** Checks that a call throws an error with this code or, given an error, that very one. */
export async function fails(call: () => unknown, expected: string | Error, what: string): Promise<void> {
  try {
    await call();
  } catch (error) {
    if (error === expected || (error instanceof Error && "code" in error && error.code === expected)) return;
    throw new Error(`${what}: expected ${expected}, got ${error}`, { cause: error });
  }
  throw new Error(`${what}: expected ${expected}, but it succeeded`);
}

/** Bytes with no short period, so that a shifted or repeated part shows. */
export function sample(length: number, seed = 1): Uint8Array {
  const words = new Int32Array(Math.ceil(length / 4));
  for (let i = 0; i < words.length; i++) words[i] = Math.imul(i + seed * 7919, 0x9e3779b1);
  return new Uint8Array(words.buffer, 0, length);
}
