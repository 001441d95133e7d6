// The commonest forms of a value's test, as code for one type. What that cannot decide goes to the general test.
import { runCompiled } from "./compile.ts";
import type { Field } from "./types.ts";

export type ValueTest = (value: unknown) => boolean;

/** The commonest forms are told by a switch, since a call through a closure costs more than the test. */
export interface Check {
  readonly form: "text" | "double" | "integer" | "instant" | "struct" | "list" | "other";
  readonly nullable: boolean;
  /** Decides what the form's quick test does not. */
  readonly test: ValueTest;
  /** A struct's fields, or a list's element. */
  readonly children: readonly Check[];
  readonly fields: readonly Field[];
  readonly names: readonly string[];
  readonly positions: ReadonlyMap<string, number>;
  readonly requiredCount: number;
  readonly ignoresEmpty: boolean;
}

const MAX_CHECKS = 1000;

const QUICK: Partial<Record<Check["form"], string>> = {
  text: 'typeof x === "string" && x.isWellFormed()',
  integer: 'typeof x === "number" && (x | 0) === x',
  double: 'typeof x === "number"',
  instant: "x instanceof Date && !Number.isNaN(x.getTime())",
};

function listBody([element]: readonly string[]): string {
  return `if (!Array.isArray(v)) return false;
    for (let i = 0; i < v.length; i++) { const x = v[i]; if (!${element}) return false; }
    return true;`;
}

/** Within `for … in`, V8 reads a member at once, however many shapes the objects have. */
function structBody(own: string, { children, requiredCount }: Check, members: readonly string[]): string {
  const cases = members.map(
    (member, at) =>
      `case ${at}: if (!${member}) return $0(${own}, v); ${children[at]!.nullable ? "" : "given++;"} break;`,
  );
  return `if (v.constructor !== Object) return false;
    const { names, positions } = ${own};
    let at = 0, given = 0, seen = 0;
    for (const k in v) {
      const x = v[k];
      if (!Object.prototype.hasOwnProperty.call(v, k)) return false;
      seen++;
      if (at >= names.length || names[at] !== k) at = positions.get(k) ?? -1;
      switch (at++) { ${cases.join("\n")} default: return $0(${own}, v); }
    }
    return given === ${requiredCount} && (seen === ${children.length} || Object.getPrototypeOf(v) === Object.prototype);`;
}

export function compiledTest(root: Check, general: (check: Check, value: unknown) => boolean): ValueTest | undefined {
  const checks: Check[] = [];
  const functions: string[] = [];
  /** An expression that tests `x`. */
  const testOf = (check: Check): string => {
    const at = checks.push(check) - 1;
    const own = `$1[${at}]`;
    if (at > MAX_CHECKS || check.children.length === 0) return `(${QUICK[check.form] ?? false} || $0(${own}, x))`;
    const inner = check.children.map(testOf);
    functions.push(
      `function test${at}(v) { ${check.form === "list" ? listBody(inner) : structBody(own, check, inner)} }`,
    );
    return `(x === null || x === undefined ? ${check.nullable} : test${at}(x))`;
  };
  const test = `return (x) => ${testOf(root)};`;
  return runCompiled([...functions, test].join("\n"), [general, checks]);
}
