import { booleanColumn, type Column, encodeUtf8, fixedColumn, newBitmap, setBit, toLeafBuffers } from "@varve/columnar";
import { coerce } from "../coerce.ts";
import { invalidArgument, quoted } from "../errors.ts";
import { type Context, constantValue, type Definition, type Definitions, type Node, runsAs, strict } from "../plan.ts";
import { BOOLEAN, STRING } from "../sql-types.ts";
import { isLive, plainBytes, type Rows, reader, rowMask } from "../vectors.ts";
import { constantText, lastCompiled } from "./define.ts";
import { changeCase } from "./string-bytes.ts";

const ANY_RUN = -1;
const ANY_CHARACTER = -2;

/** A pattern as UTF-8 bytes and wildcards, with the text before its first wildcard. */
interface Pattern {
  readonly steps: Int16Array;
  readonly prefix: string;
}

function compileLike(pattern: string, escapeCharacter: string): Pattern {
  const steps: number[] = [];
  let prefix = "";
  let isOpen = true;
  let isEscaped = false;
  const malformed = (): Error =>
    invalidArgument("LIKE", `in ${quoted(pattern)} the escape must precede %, _ or itself`);
  for (const character of pattern) {
    const isWildcard = character === "%" || character === "_";
    if (isEscaped && !isWildcard && character !== escapeCharacter) throw malformed();
    if (!isEscaped && character === escapeCharacter) {
      isEscaped = true;
      continue;
    }
    if (isWildcard && !isEscaped) {
      isOpen = false;
      steps.push(character === "%" ? ANY_RUN : ANY_CHARACTER);
    } else {
      if (isOpen) prefix += character;
      steps.push(...encodeUtf8(character));
    }
    isEscaped = false;
  }
  if (isEscaped) throw malformed();
  return { steps: Int16Array.from(steps), prefix };
}

function nextCharacter(data: Uint8Array, at: number): number {
  const lead = data[at]!;
  return at + (lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
}

/** Backs up only to the latest `%`, so the time is at most the product of the two lengths. */
function matches(steps: Int16Array, data: Uint8Array, start: number, end: number): boolean {
  let step = 0;
  let retryStep = -1;
  let retryAt = 0;
  for (let at = start; at < end; ) {
    const wanted = step < steps.length ? steps[step]! : 256;
    if (wanted === data[at]) {
      at++;
      step++;
    } else if (wanted === ANY_RUN) {
      if (++step === steps.length) return true;
      retryStep = step;
      retryAt = at;
    } else if (wanted === ANY_CHARACTER) {
      at = nextCharacter(data, at);
      step++;
    } else if (retryStep < 0) return false;
    else {
      retryAt = nextCharacter(data, retryAt);
      // Nothing can match before the next byte that the pattern asks for.
      const next = steps[retryStep]!;
      if (next >= 0) while (retryAt < end && data[retryAt] !== next) retryAt++;
      at = retryAt;
      step = retryStep;
    }
  }
  while (step < steps.length && steps[step] === ANY_RUN) step++;
  return step === steps.length;
}

function matcher(name: string, args: readonly Node[], compile: (pattern: string) => Pattern): Node {
  const patternOf = lastCompiled(compile);
  const text = constantValue(args[1]!);
  const fixed = typeof text === "string" ? patternOf(text) : undefined;
  const kernel = ([values, patterns]: readonly Column[], { length, live }: Rows): Column => {
    const { data, offsets } = plainBytes(values!);
    const [mask, read, found] = [rowMask(values!), reader(patterns!), newBitmap(length)];
    for (let row = 0; row < length; row++) {
      if (!isLive(live, row)) continue;
      const { steps } = fixed ?? patternOf(read(row) as string);
      if (matches(steps, data, offsets[row & mask]!, offsets[(row & mask) + 1]!)) setBit(found, row);
    }
    return booleanColumn(found, length, live);
  };
  if (!fixed) return strict(name, BOOLEAN, args, kernel);
  const rest = fixed.steps.subarray(encodeUtf8(fixed.prefix).length);
  const suffices = rest.length > 0 && rest.every((step) => step === ANY_RUN);
  const values = toLeafBuffers(fixedColumn({ kind: "int16" }, fixed.steps));
  return strict(name, BOOLEAN, args, kernel, {
    ...runsAs("like", { values }),
    prefix: { text: fixed.prefix, suffices },
  });
}

function like(name: "like" | "ilike"): Definition {
  const bind = ([value, pattern, escapeNode]: Node[], context: Context): Node => {
    const escapeCharacter = escapeNode ? (constantText(name, escapeNode, context) ?? "") : "\\";
    if (escapeCharacter.length !== 1) throw invalidArgument("LIKE", "the escape must be one character");
    const texts = [value!, pattern!].map((node) => coerce(name, node, STRING, context));
    const args = name === "like" ? texts : texts.map((node) => changeCase("lower", node));
    return matcher(name, args, (text) => compileLike(text, escapeCharacter));
  };
  return [2, 3, bind];
}

function holds(name: string, before: string, after: string): Definition {
  const bind = (nodes: Node[], context: Context): Node => {
    const args = nodes.map((node) => coerce(name, node, STRING, context));
    return matcher(name, args, (text) => compileLike(before + text.replace(/[\\%_]/g, "\\$&") + after, "\\"));
  };
  return [2, 2, bind];
}

export const LIKE_FUNCTIONS: Definitions = {
  like: like("like"),
  ilike: like("ilike"),
  startswith: holds("startswith", "", "%"),
  endswith: holds("endswith", "%", ""),
  contains: holds("contains", "%", "%"),
};
