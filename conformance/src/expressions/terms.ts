import type { Random } from "../random.ts";
import { COLUMNS, FORMS, INEXACT_FORMS, LEAVES, MAKERS, OUTER_FORMS } from "./grammar.ts";
import { type Sample, sampleOf } from "./referee.ts";

export interface Term {
  readonly text: string;
  /** The expressions directly inside it. */
  readonly parts: readonly Term[];
}

/** The sorts that are expressions by themselves. */
const VALUE_SORTS = "int num text bool bytes date time array map struct".split(" ");
export const ROOT_FORMS = [...VALUE_SORTS.flatMap((sort) => FORMS[sort]!), ...INEXACT_FORMS, ...OUTER_FORMS];
export const ZONES = ["UTC", "America/New_York", "UTC", "Australia/Lord_Howe"];

export function fill(random: Random, form: string, depth: number): Term {
  const parts: Term[] = [];
  const text = form.replace(/\$([a-z]+)/g, (_, sort: string) => {
    const isValue = sort === "any" || VALUE_SORTS.includes(sort);
    // An operand of the wrong sort tests implicit casts and refusals.
    const isStray = sort === "any" || (isValue && random.chance(0.06));
    const part =
      isStray && random.chance(0.15)
        ? { text: "NULL", parts: [] }
        : term(random, isStray ? random.pick(VALUE_SORTS) : sort, depth);
    parts.push(...(isValue ? [part] : part.parts));
    return part.text;
  });
  return { text, parts };
}

function term(random: Random, sort: string, depth: number): Term {
  const make = MAKERS[sort];
  if (make) return { text: make(random), parts: [] };
  const [leaves, forms] = [LEAVES[sort], FORMS[sort]];
  if (forms && (!leaves || (depth > 0 && random.chance(0.4)))) return fill(random, random.pick(forms), depth - 1);
  return { text: random.pick(leaves!), parts: [] };
}

export function randomExpression(random: Random, depth: number): string {
  return fill(random, random.pick(ROOT_FORMS), depth).text;
}

export function randomSample(random: Random, rowCount: number): Promise<Sample> {
  const wildness = random.pick([0.05, 0.3, 0.8]);
  const value = (values: readonly string[]): string =>
    random.chance(0.1) ? "null" : random.pick(random.chance(wildness) ? values : values.slice(0, 3));
  const rows = random.list(rowCount, () =>
    Object.values(COLUMNS)
      .map(([, values]) => value(values))
      .join(", "),
  );
  const schema = Object.entries(COLUMNS).map(([name, [type]]) => `${name} ${type}`);
  return sampleOf(schema.join(", "), rows);
}
