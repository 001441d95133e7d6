import type { Random } from "../random.ts";

const EDGE_WORDS = [0, 1, -1, -2, 127, 128, 255, 4096, 65535, 65536, 1 << 24, 2 ** 31 - 1, -(2 ** 31)];
const LONG_VARINTS = [
  [0xff, 0xff, 0x03],
  [0xfe, 0xff, 0xff, 0x7f],
  [0xfe, 0xff, 0xff, 0xff, 0x0f],
  [0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01],
];

function changeBytes(random: Random, bytes: number[]): number[] {
  // Headers come first, and decide the most.
  const at = random.below(random.chance(0.25) ? Math.min(32, bytes.length) : bytes.length);
  const from = random.below(bytes.length);
  const piece = bytes.slice(from, from + random.between(1, 16));
  const overwrite = (start: number, values: readonly number[]): number[] =>
    bytes.toSpliced(start, values.length, ...values);
  const word = random.pick(EDGE_WORDS);
  const wordBytes = [0, 8, 16, 24].map((shift) => (word >>> shift) & 0xff);
  return random.pick([
    () => overwrite(at, [(bytes[at] ?? 0) ^ (1 << random.below(8))]),
    () => overwrite(at, [((bytes[at] ?? 0) + random.pick([-2, -1, 1, 2])) & 0xff]),
    () => overwrite(at, [random.below(256)]),
    () => overwrite(at, [random.pick([0, 0x7f, 0x80, 0xff])]),
    () => overwrite(at, wordBytes),
    () => overwrite(at & ~3, wordBytes),
    () => overwrite(at, piece),
    () => bytes.toSpliced(at, 1, ...random.pick(LONG_VARINTS)),
    () => bytes.toSpliced(at, 0, ...piece),
    () => bytes.toSpliced(at, random.between(1, 8)),
    () =>
      random.chance(0.5) ? bytes.slice(0, at) : bytes.toSpliced(at, 0, ...Array(2000).fill(piece.slice(0, 3)).flat()),
  ])();
}

function repeatedly<Value>(random: Random, value: Value, change: (value: Value) => Value): Value {
  const changed = change(value);
  return random.chance(0.35) ? repeatedly(random, changed, change) : changed;
}

export function mutateBytes(random: Random, bytes: Uint8Array): Uint8Array {
  return Uint8Array.from(repeatedly(random, Array.from(bytes), (values) => changeBytes(random, values)));
}

/** Damages one stretch and keeps its length, so that what points past it still holds. */
export function mutateWithin(random: Random, bytes: Uint8Array, start: number, end: number): Uint8Array {
  const changed = bytes.slice();
  changed.set(mutateBytes(random, bytes.subarray(start, end)).subarray(0, end - start), start);
  return changed;
}

const EDGE_NUMBERS = [
  "0",
  "-1",
  "1.5",
  "-0",
  "1e400",
  "1e-400",
  "1e999999999",
  "2147483647",
  "-2147483648",
  "9007199254740993",
  "9223372036854775807",
  "-9223372036854775808",
  "9".repeat(40),
];
const EDGE_TEXTS = [
  "",
  " ",
  "%",
  "%zz",
  "..",
  "/",
  "__proto__",
  "constructor",
  "NaN",
  "\ud800",
  "\0",
  "😀",
  "0000-00-00",
  "+999999-12-31",
  "9999-12-31T23:59:59.999999999-18:00",
  "(a*)*b",
  "[",
];

export function tokensOf(text: string): string[] {
  return text.match(/'[^']*'|[\w.]+|\s+|[<>=!|]+|./gs) ?? [];
}

/** Swaps, drops, repeats and nests the tokens of SQL. `words` are those of other valid texts. */
export function mutateSql(random: Random, text: string, words: readonly string[]): string {
  const classOf = (token: string): number =>
    [/^'/, /^\d/, /^[a-z]/, /^[A-Z]/, /^/].findIndex((form) => form.test(token));
  const change = (tokens: string[]): string[] => {
    const solid = [...tokens.keys()].filter((index) => tokens[index]!.trim() !== "");
    const at = random.pick(solid) ?? 0;
    const token = tokens[at] ?? "";
    const alike = (): string[] =>
      tokens.toSpliced(at, 1, random.pick(words.filter((word) => classOf(word) === classOf(token))));
    const edge = (): string[] =>
      tokens.toSpliced(
        at,
        1,
        token.startsWith("'") ? `'${random.pick(EDGE_TEXTS)}'` : random.pick([...EDGE_NUMBERS, "NULL"]),
      );
    const times = random.pick([2, 3, 300, 5000]);
    const [open, close] = random.pick([
      ["(", ")"],
      ["- ", ""],
      ["NOT ", ""],
      ["array(", ")"],
      ["array<", ">"],
      ["/*", "*/"],
    ]);
    return random.pick([
      alike,
      alike,
      alike,
      edge,
      edge,
      () => tokens.toSpliced(at, 0, ` ${random.pick(words)} `),
      () => tokens.toSpliced(at, random.pick([1, 2, 1000])),
      () => tokens.toSpliced(at, 0, random.pick(["'", '"', "`", "\\", "--", ";", "?", "$1", ":x", "\0", "\ud800"])),
      () =>
        tokens.toSpliced(
          at,
          0,
          tokens
            .slice(at, at + random.between(1, 4))
            .join("")
            .slice(0, 24)
            .repeat(times),
        ),
      () => tokens.toSpliced(at, 1, open.repeat(times) + token + close.repeat(times)),
    ])();
  };
  return repeatedly(random, tokensOf(text), change).join("");
}

/** Replaces or drops one value or key of JSON text, also inside a string that itself holds JSON. */
export function mutateJson(random: Random, text: string): string {
  const change = (json: string): string => {
    const tokens = [
      ...json.matchAll(/"(?:[^"\\]|\\.)*"(?!:)|-?\d[\d.eE+-]*|true|false|null|"(?:[^"\\]|\\.)*":/g),
    ].filter(({ 0: token }) => !token.endsWith(":") || random.chance(0.2));
    const nested = tokens.filter(({ 0: token }) => token.startsWith('"{\\"') && token.endsWith('}"'));
    const isNested = nested.length > 0 && random.chance(0.35);
    const found = random.pick(isNested ? nested : tokens);
    if (found === undefined) return json;
    const replacement = (): string => {
      if (isNested) return JSON.stringify(change(JSON.parse(found[0])));
      if (found[0].endsWith(":")) return `${JSON.stringify(random.pick(EDGE_TEXTS))}:`;
      return random.pick([
        random.pick(EDGE_NUMBERS),
        JSON.stringify(random.pick([...EDGE_TEXTS, ...EDGE_NUMBERS])),
        random.pick(["null", "true", "[]", "{}", "[null]", '{"type":"array"}']),
        random.pick(tokens)[0],
        random.chance(0.2) ? `${"[".repeat(20_000)}${"]".repeat(20_000)}` : found[0].replace(/\w"$/, '"'),
      ]);
    };
    return json.slice(0, found.index) + replacement() + json.slice(found.index + found[0].length);
  };
  if (random.chance(0.15)) return new TextDecoder().decode(mutateBytes(random, new TextEncoder().encode(text)));
  return repeatedly(random, text, change);
}
