import { inspect, isDeepStrictEqual } from "node:util";
import { Random } from "../random.ts";
import { INEXACT_FORMS } from "./grammar.ts";
import { askSpark, askVarve, type Outcome, type Sample } from "./referee.ts";
import { fill, ROOT_FORMS, randomSample, type Term, ZONES } from "./terms.ts";

/** Where Varve converts an operand that has only one meaning, though Spark asks for a cast. */
const LENIENT =
  /unix_(date|seconds|millis|micros)\(|array_size\(|named_struct|INTERVAL \S+ (MONTH|YEAR)|(if|coalesce)\(.*\bmap\(/;
/** Where Spark answers with a time that has wrapped around or been clamped, or with text that is not UTF-8, and Varve fails. */
const STRICT: Readonly<Record<string, RegExp>> = {
  OVERFLOW: /date_?add|date_sub|add_months|from_unixtime|timestamp\(|AS timestamp\)/,
  CAST_INVALID_INPUT: /unhex|(substring|left)\(.*(\bx\b|X'|binary)/,
};

function isClose(a: unknown, b: unknown): boolean {
  return Object.is(a, b) || (typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= Math.abs(b) * 1e-14);
}

export function agree(text: string, ours: Outcome, theirs: Outcome): boolean {
  // An untyped NULL takes its type from the plan, and spares Spark the other operands.
  const isVoid = (outcome: Outcome): boolean => "error" in outcome || outcome.values.every((value) => value === null);
  if (/NULL/.test(text) && isVoid(ours) && isVoid(theirs)) return true;
  // After the word map, array or struct, Spark's lexer takes >> for the end of a type.
  if ("error" in theirs && theirs.error === "SYNTAX_ERROR" && /\b(map|array|struct)\(.*>>/.test(text)) return true;
  if ("values" in ours && "error" in theirs) return theirs.error === "DATATYPE_MISMATCH" && LENIENT.test(text);
  if ("error" in ours && "values" in theirs) return STRICT[ours.error]?.test(text) ?? false;
  // Where an expression has several faults, each engine may meet another first.
  if ("error" in ours || "error" in theirs) return "error" in ours && "error" in theirs;
  const isInexact = INEXACT_FORMS.some((form) => text.startsWith(form.slice(0, form.indexOf("(") + 1)));
  if (!isInexact) return isDeepStrictEqual(ours, theirs);
  return ours.type === theirs.type && ours.values.every((value, row) => isClose(value, theirs.values[row]));
}

export interface Disagreement {
  /** `refused`: Varve fails and Spark does not. `accepted`: the reverse. `wrong`: both answer, differently. */
  readonly kind: "wrong" | "accepted" | "refused";
  readonly description: string;
}

export interface Sweep {
  /** How many expressions both engines were asked. Those that Varve refuses by name are not. */
  readonly compared: number;
  /** How many of them gave values in both. */
  readonly answered: number;
  /** The smallest part of each expression on which the engines differ. */
  readonly disagreements: readonly Disagreement[];
}

const show = (value: unknown): string => inspect(value, { depth: 6, breakLength: Infinity, compact: true });
const within = ({ text, parts }: Term): string[] => [text, ...parts.flatMap(within)];

async function compare(
  texts: readonly string[],
  sample: Sample,
  zone: string,
): Promise<Map<string, [Outcome, Outcome]>> {
  const ours = new Map(texts.map((text) => [text, askVarve(() => text, sample, zone)]));
  const asked = [...ours].flatMap(([text, outcome]) =>
    "error" in outcome && outcome.error === "UNSUPPORTED_FEATURE" ? [] : text,
  );
  const theirs = await askSpark(
    asked,
    sample,
    zone,
    (text) => "error" in ours.get(text)! || /^(unix_|array_size)/.test(text),
  );
  return new Map(asked.map((text) => [text, [ours.get(text)!, theirs.get(text)!]]));
}

/** Evaluates random expressions on random rows, in Varve and in Spark. The seed decides both, and the time zone. */
export async function sweep(seed: number, count: number): Promise<Sweep> {
  const random = new Random(seed);
  const zone = ZONES[seed % ZONES.length]!;
  const sample = await randomSample(random, 4);
  // Each form gets its turn before any has two.
  const forms = random.shuffled(ROOT_FORMS);
  const terms = random.list(count, (index) => fill(random, forms[index % forms.length]!, 2));
  // A failure costs Spark a query of its own, so only some are put to it.
  const isAsked = ({ text }: Term): boolean => "values" in askVarve(() => text, sample, zone) || random.chance(0.3);
  const outcomes = await compare(
    terms.filter(isAsked).map(({ text }) => text),
    sample,
    zone,
  );
  const totals = {
    compared: outcomes.size,
    answered: [...outcomes.values()].filter((pair) => pair.every((outcome) => "values" in outcome)).length,
  };
  const differs = ({ text }: Term): boolean => outcomes.has(text) && !agree(text, ...outcomes.get(text)!);
  const suspects = terms.filter(differs);
  const inner = suspects.flatMap(({ parts }) => parts.flatMap(within));
  if (inner.length > 0) for (const [text, pair] of await compare(inner, sample, zone)) outcomes.set(text, pair);
  const smallest = (suspect: Term): Term[] => {
    const inside = suspect.parts.flatMap(smallest);
    return inside.length > 0 ? inside : differs(suspect) ? [suspect] : [];
  };
  const disagreements = [...new Set(suspects.flatMap(smallest).map(({ text }) => text))].map((text): Disagreement => {
    const [ours, theirs] = outcomes.get(text)!;
    const kind = "error" in ours ? "refused" : "error" in theirs ? "accepted" : "wrong";
    return { kind, description: `${text}   (seed ${seed}, ${zone})\n  varve ${show(ours)}\n  spark ${show(theirs)}` };
  });
  return { ...totals, disagreements };
}
