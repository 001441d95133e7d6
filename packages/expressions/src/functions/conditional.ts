import {
  andBits,
  andNotBits,
  type Bitmap,
  bitsToIndices,
  type Column,
  concatColumns,
  type DataType,
  newBitmap,
  notBits,
  nullColumn,
  orBits,
  takeColumn,
} from "@varve/columnar";
import { cast } from "../cast.ts";
import { coerce, unify } from "../coerce.ts";
import { compareColumns, GREATER, LESS } from "../compare-kernels.ts";
import { mismatch } from "../errors.ts";
import {
  type ColumnFunction,
  type Context,
  constant,
  type Definitions,
  eager,
  type Frame,
  fold,
  type Node,
  runsAs,
  scalar,
  shared,
} from "../plan.ts";
import { BOOLEAN, DOUBLE, INT, isOrderable, NULL } from "../sql-types.ts";
import { expand, hasBits, intersect, trueBits, validBits } from "../vectors.ts";
import { compare, isNull } from "./comparison.ts";

type Choice = readonly [values: Column, rows: Bitmap];

/** Takes each row from the choice that claims it, and leaves the others NULL. */
function merge(type: DataType, length: number, choices: readonly Choice[]): Column {
  const positions = new Int32Array(length).fill(-1);
  const pieces: Column[] = [];
  let start = 0;
  for (const [values, bits] of choices) {
    const rows = bitsToIndices(bits, length);
    if (rows.length === 0) continue;
    if (rows.length === length) return expand(values, length);
    const step = values.length === 1 ? 0 : 1;
    for (let at = 0; at < rows.length; at++) positions[rows[at]!] = start + at * step;
    pieces.push(step ? takeColumn(values, rows) : values);
    start += step ? rows.length : 1;
  }
  return pieces.length > 0 ? takeColumn(concatColumns(pieces), positions) : nullColumn(type, length);
}

/** Takes condition and value pairs, then perhaps a default. */
export function caseWhen(parts: readonly Node[], context: Context): Node {
  const isCondition = (at: number): boolean => at % 2 === 0 && at < parts.length - 1;
  const conditions = parts.filter((_, at) => isCondition(at));
  if (conditions.some(({ type }) => type.kind !== "boolean" && type.kind !== "null"))
    throw mismatch("WHEN", conditions);
  const tests = conditions.map((condition) => cast(condition, BOOLEAN, context));
  const results = parts.filter((_, at) => !isCondition(at));
  const values = unify("CASE", results, context);
  const { type } = values[0]!;
  const run = (frame: Frame, active: Bitmap | null): Column => {
    const { length } = frame;
    const choices: Choice[] = [];
    let open = active ?? newBitmap(length, true);
    for (let at = 0; at < values.length && hasBits(open, length); at++) {
      const rows = at < tests.length ? andBits(open, trueBits(tests[at]!.run(frame, open), length), length) : open;
      if (hasBits(rows, length)) choices.push([values[at]!.run(frame, rows), rows]);
      open = andNotBits(open, rows, length);
    }
    return merge(type, length, choices);
  };
  return fold({ ...runsAs("case"), name: "case", type, args: [...tests, ...values], lazy: true, run });
}

function caseOf([first, ...rest]: Node[], context: Context): Node {
  const operand = shared(first!);
  const parts = rest.map((part, at) =>
    at % 2 || at === rest.length - 1 ? part : compare("=", operand, part, context),
  );
  return caseWhen(parts, context);
}

export function coalesce(nodes: Node[], context: Context): Node {
  const args = unify("coalesce", nodes, context);
  const { type } = args[0]!;
  const run = (frame: Frame, active: Bitmap | null): Column => {
    const { length } = frame;
    const choices: Choice[] = [];
    let open = active ?? newBitmap(length, true);
    for (let at = 0; at < args.length && hasBits(open, length); at++) {
      const values = args[at]!.run(frame, open);
      const rows = intersect(open, validBits(values, length), length)!;
      choices.push([values, rows]);
      open = andNotBits(open, rows, length);
    }
    return merge(type, length, choices);
  };
  return fold({ ...runsAs("coalesce"), name: "coalesce", type, args, lazy: true, run });
}

function extreme(name: string, beats: number, nodes: Node[], context: Context): Node {
  const args = unify(name, nodes, context);
  const { type } = args[0]!;
  const innermost = (own: DataType): string => (own.kind === "list" ? innermost(own.element.type) : own.kind);
  const mixesText = innermost(type) !== "string" && nodes.some((node) => innermost(node.type) === "string");
  if (!isOrderable(type) || mixesText) throw mismatch(name, nodes);
  const kernel: ColumnFunction = (columns, { length }) =>
    columns.reduce((best, next) => {
      const [hasBest, hasNext] = [best, next].map((column) => validBits(column, length) ?? newBitmap(length, true));
      const live = andBits(hasBest!, hasNext!, length);
      const better = compareColumns(next, best, beats, { length, live });
      const wins = andBits(hasNext!, orBits(better, notBits(hasBest!, length), length), length);
      return merge(type, length, [
        [next, wins],
        [best, notBits(wins, length)],
      ]);
    });
  return eager(name, type, args, kernel, runsAs("extreme", { setting: beats }));
}

function isNan(operand: Node, context: Context): Node {
  const test = scalar("isnan", BOOLEAN, [coerce("isnan", operand, DOUBLE, context)], Number.isNaN);
  return coalesce([test, constant(BOOLEAN, false)], context);
}

function nanvl(nodes: Node[], context: Context): Node {
  const floats = nodes.map((node) => (node.type.kind === "float32" ? node : coerce("nanvl", node, DOUBLE, context)));
  const value = shared(floats[0]!);
  return caseWhen([isNan(value, context), floats[1]!, value], context);
}

function nullIf([first, other]: Node[], context: Context): Node {
  const value = shared(first!);
  return caseWhen([compare("=", value, other!, context), constant(NULL, null), value], context);
}

export const CONDITIONAL_FUNCTIONS: Definitions = {
  case: [2, Infinity, caseWhen],
  case_of: [3, Infinity, caseOf],
  if: [3, 3, caseWhen],
  coalesce: [1, Infinity, coalesce],
  nvl: [2, 2, coalesce],
  ifnull: [2, 2, coalesce],
  nvl2: [3, 3, ([test, ...values], context) => caseWhen([isNull(test!, false), ...values], context)],
  nullif: [2, 2, nullIf],
  nullifzero: [1, 1, ([value], context) => nullIf([value!, constant(INT, 0)], context)],
  zeroifnull: [1, 1, ([value], context) => coalesce([value!, constant(INT, 0)], context)],
  isnan: [1, 1, ([value], context) => isNan(value!, context)],
  nanvl: [2, 2, nanvl],
  greatest: [2, Infinity, (args, context) => extreme("greatest", GREATER, args, context)],
  least: [2, Infinity, (args, context) => extreme("least", LESS, args, context)],
};
