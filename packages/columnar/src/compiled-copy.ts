// The copying of rows, as code for the shape that they have had. Any other value goes to the general code.
import { runCompiled } from "./compile.ts";
import { VALUE_BYTES } from "./copy-value.ts";
import { ARRAY, HELD, MAP, NUMBER, OBJECT } from "./slots.ts";
import type { ValueCopies } from "./value-copies.ts";

/** V8 does not optimize a function that is much longer. */
const MAX_COMPILED_COLUMNS = 300;

export type SetValue = (row: number, value: unknown) => void;

function leafSetting(own: string, row: string): string {
  return `if (typeof x === "string" && ${row} < ${own}.held.length && ${row} < ${own}.tags.length) {
      ${own}.held[${row}] = x; ${own}.tags[${row}] = ${HELD}; bytes += ${VALUE_BYTES} + x.length;
    } else if (typeof x === "number" && ${row} < ${own}.numbers.length) {
      ${own}.numbers[${row}] = x; ${own}.tags[${row}] = ${NUMBER}; bytes += ${VALUE_BYTES};
    } else ${own}.set(${row}, x);`;
}

/**
 * Within `for … in`, V8 reads a member at once, however many shapes the objects have. A case falls through to the next,
 * which passes over a key that is left out. Once it has asked for the constructor, V8 knows the prototype for free.
 */
function objectBody(own: string, cases: readonly string[]): string {
  return `if (v.constructor !== ${own}.maker || Object.getPrototypeOf(v) !== ${own}.prototype || row >= ${own}.tags.length)
      return ${own}.set(row, v);
    let next = 0, isInOrder = true;
    for (const k in v) {
      if (!Object.prototype.hasOwnProperty.call(v, k)) continue;
      const x = v[k];
      switch (next) { ${cases.join("\n")} }
      const place = ${own}.placeOf(k, v);
      if (place < 0) return ${own}.setWhole(row, v);
      ${own}.members[place].set(row, x);
      if (place < next) isInOrder = false;
      next = place + 1;
    }
    if (isInOrder) ${own}.tags[row] = ${OBJECT}; else ${own}.endObject(row, v, false);`;
}

function listBody(own: string, tag: number, isAlike: string, loop: string): string {
  return `if (!(${isAlike}) || row >= ${own}.numbers.length) return ${own}.set(row, v);
    ${loop}
    ${own}.numbers[row] = ${own}.entryCount; ${own}.tags[row] = ${tag};`;
}

export function compiledCopy(root: ValueCopies): SetValue | undefined {
  const given: unknown[] = [root.copying];
  const functions: string[] = [];

  const bodyOf = (at: number, { names, members, entries: [values, keys] }: ValueCopies): string => {
    const own = `$${at}`;
    if (values === undefined) {
      const caseOf = (name: string, place: number): string =>
        `case ${place}: if (k === ${JSON.stringify(name)}) { ${setting(members[place]!, "row")} next = ${place + 1}; continue; }`;
      return objectBody(own, names.slice(0, MAX_COMPILED_COLUMNS).map(caseOf));
    }
    const advance = `const end = ${own}.entryCount++;`;
    if (keys === undefined) {
      const loop = `for (let i = 0; i < v.length; i++) { const x = v[i]; ${advance} ${setting(values, "end")} }`;
      return listBody(own, ARRAY, "v.constructor && Array.isArray(v)", loop);
    }
    // Unlike an iterator, `forEach` makes no object for each entry.
    const steps = `${advance} ${setting(keys, "end")} x = value; ${setting(values, "end")}`;
    functions.push(`function entry${at}(value, x) { let bytes = 0; ${steps} $0.bytes += bytes; }`);
    return listBody(own, MAP, "v.constructor === Map && v instanceof Map", `if (v.size > 0) v.forEach(entry${at});`);
  };

  /** Statements that put `x` in a column at `row`, and add its size to `bytes`. */
  const setting = (column: ValueCopies, row: string): string => {
    const at = given.push(column) - 1;
    const hasParts = column.entries.length > 0 || (column.names.length > 0 && !column.hasManyNames);
    if (!hasParts || at > MAX_COMPILED_COLUMNS) return leafSetting(`$${at}`, row);
    const body = bodyOf(at, column);
    functions.push(`function set${at}(row, v) {
      if (typeof v !== "object" || v === null || $0.hasMetCycle) return $${at}.set(row, v);
      let bytes = ${VALUE_BYTES};
      ${body}
      $0.bytes += bytes;
    }`);
    return `set${at}(${row}, x);`;
  };

  setting(root, "row");
  return functions.length > 0 ? runCompiled([...functions, "return set1;"].join("\n"), given) : undefined;
}
