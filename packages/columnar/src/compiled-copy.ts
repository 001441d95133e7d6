// The copying of nested values, as code for the shape that a column has had. Any other value goes to the general code.
import { runCompiled } from "./compile.ts";
import { VALUE_BYTES, type ValueCopier } from "./copy-value.ts";

/** Stand in a slot for a value whose parts are held apart. */
export const OBJECT: unique symbol = Symbol("object");
export const ARRAY: unique symbol = Symbol("array");
export const MAP: unique symbol = Symbol("map");
export const DATE: unique symbol = Symbol("date");

const MAX_COLUMNS = 500;

export type SetValue = (row: number, value: unknown) => void;

/** What the code uses of `ValueCopies`. */
export interface Copies {
  readonly slots: unknown[];
  present: number;
  readonly names: readonly string[] | undefined;
  readonly memberCopies: readonly Copies[];
  objectCount: number;
  readonly listKind: symbol | undefined;
  readonly entryCopies: readonly Copies[];
  entryCount: number;
  readonly ends: number[];
  setAny: SetValue;
}

export function compiledCopy(root: Copies, copier: ValueCopier): SetValue | undefined {
  const given: unknown[] = [copier, OBJECT, ARRAY, MAP];
  const functions: string[] = [];

  const objectBody = (own: string, { names, memberCopies }: Copies): string => {
    const members = names!.map((name, at) => `x = v[${JSON.stringify(name)}]; ${setting(memberCopies[at]!, "row")}`);
    return `let at = 0;
      if (v.constructor === Object) for (const k in v) if ($${given.push(names) - 1}[at++] !== k || !Object.prototype.hasOwnProperty.call(v, k)) { at = -1; break; }
      if (at !== ${names!.length || -2}) return ${own}.setAny(row, v);
      ${members.join("\n")}
      ${own}.objectCount++; ${own}.slots[row] = $1;`;
  };

  const listBody = (own: string, { listKind, entryCopies: [values, keys] }: Copies): string => {
    const [isAlike, each] =
      listKind === ARRAY
        ? ["v.constructor && Array.isArray(v)", "for (let i = 0; i < v.length; i++) { x = v[i];"]
        : [
            "v.constructor === Map && v instanceof Map",
            `for (const entry of v) { x = entry[0]; ${setting(keys!, "end")} x = entry[1];`,
          ];
    return `if (!(${isAlike})) return ${own}.setAny(row, v);
      let end = ${own}.entryCount;
      ${each} ${setting(values!, "end")} end++; }
      ${own}.entryCount = end; ${own}.ends.push(end); ${own}.slots[row] = ${listKind === ARRAY ? "$2" : "$3"};`;
  };

  /** Statements that put `x` in a column at `row`, and add its size to `bytes`. */
  const setting = (column: Copies, row: string): string => {
    const at = given.push(column) - 1;
    const own = `$${at}`;
    if (at > MAX_COLUMNS || (column.names === undefined && column.listKind === undefined)) {
      return `if (typeof x === "object" || x === undefined) ${own}.setAny(${row}, x);
        else { ${own}.slots[${row}] = x; ${own}.present++; bytes += typeof x === "string" ? ${VALUE_BYTES} + x.length : ${VALUE_BYTES}; }`;
    }
    const body = (column.names ? objectBody : listBody)(own, column);
    functions.push(`function set${at}(row, v) {
      if (typeof v !== "object" || v === null || $0.hasMetCycle) return ${own}.setAny(row, v);
      let x, bytes = ${VALUE_BYTES};
      ${body}
      ${own}.present++; $0.bytes += bytes;
    }`);
    return `set${at}(${row}, x);`;
  };

  const first = `return set${given.length};`;
  setting(root, "row");
  return runCompiled([...functions, first].join("\n"), given);
}
