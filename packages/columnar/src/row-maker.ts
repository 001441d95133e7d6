import { runCompiled } from "./compile.ts";
import { interned } from "./schema.ts";

type Reader = (row: number) => unknown;
type RowMaker = (row: number) => Record<string, unknown>;

/** Fewer rows are made sooner than code is compiled for them. */
const MIN_COMPILED_ROWS = 1000;
const MAX_COMPILED_FIELDS = 500;

/** V8 makes the objects of a literal at their full size, and learns to put them straight among the long-lived ones. */
function fromLiteral(names: readonly string[], readers: readonly Reader[]): RowMaker | undefined {
  // Unless it is computed, `__proto__` would set the prototype.
  const keys = names.map((name) => (name === "__proto__" ? '["__proto__"]' : JSON.stringify(name)));
  return runCompiled(`return row => ({${keys.map((key, at) => `${key}: $${at}(row)`)}})`, readers);
}

/** V8 remembers one name and one callee at each place in the code, so a place for each field beats a loop over them. */
function fromTemplate(given: readonly string[], readers: readonly Reader[]): RowMaker {
  const template: Record<string, unknown> = Object.fromEntries(given.map((name) => [name, null]));
  const names = given.map(interned);
  const count = names.length;
  const [n0, n1, n2, n3, n4, n5, n6, n7, n8, n9, n10, n11, n12, n13, n14, n15] = names as string[];
  const [r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15] = readers as Reader[];
  return (row) => {
    const object = { ...template };
    if (count > 0) object[n0!] = r0!(row);
    if (count > 1) object[n1!] = r1!(row);
    if (count > 2) object[n2!] = r2!(row);
    if (count > 3) object[n3!] = r3!(row);
    if (count > 4) object[n4!] = r4!(row);
    if (count > 5) object[n5!] = r5!(row);
    if (count > 6) object[n6!] = r6!(row);
    if (count > 7) object[n7!] = r7!(row);
    if (count > 8) object[n8!] = r8!(row);
    if (count > 9) object[n9!] = r9!(row);
    if (count > 10) object[n10!] = r10!(row);
    if (count > 11) object[n11!] = r11!(row);
    if (count > 12) object[n12!] = r12!(row);
    if (count > 13) object[n13!] = r13!(row);
    if (count > 14) object[n14!] = r14!(row);
    if (count > 15) object[n15!] = r15!(row);
    for (let at = 16; at < count; at++) object[names[at]!] = readers[at]!(row);
    return object;
  };
}

/** Makes a row's object from the readers of its fields, whose names are distinct. */
export function rowMaker(names: readonly string[], readers: readonly Reader[], rowCount: number): RowMaker {
  const pays = rowCount >= MIN_COMPILED_ROWS && names.length <= MAX_COMPILED_FIELDS;
  return (pays ? fromLiteral(names, readers) : undefined) ?? fromTemplate(names, readers);
}
