import {
  andBits,
  type Bitmap,
  booleanColumn,
  type Column,
  childFields,
  comparator,
  concatColumns,
  type DataType,
  filterColumn,
  formatType,
  hashColumns,
  newBitmap,
  notBits,
  orBits,
  sameType,
  setBit,
  sliceColumn,
  sortIndices,
  takeColumn,
} from "@varve/columnar";
import { cast, castValues } from "../cast.ts";
import { alignChars, fitConstant } from "../char-padding.ts";
import { leastCommonType } from "../coerce.ts";
import { COMPARISONS, compareColumns, EQUAL } from "../compare-kernels.ts";
import { mismatch } from "../errors.ts";
import {
  type ColumnFunction,
  type Context,
  constantColumn,
  type Definition,
  type Definitions,
  eager,
  type Node,
  runsAs,
  shared,
  strict,
} from "../plan.ts";
import { BOOLEAN, commonType, isOrderable, sparkType } from "../sql-types.ts";
import { expand, hasBits, intersect, isLive, plainBuffers, type Rows, validBits } from "../vectors.ts";
import { junction } from "./logic.ts";

/** Structs compare by position, whatever their fields are called. */
function comparisonType(name: string, nodes: readonly Node[]): DataType {
  const [first] = nodes;
  const rename = (node: Node): Node => {
    const [model, type] = [first!.type, node.type];
    if (model.kind !== "struct" || type.kind !== "struct" || commonType(model, type)) return node;
    const fields = type.fields.map((child, at) => ({ ...child, name: model.fields[at]?.name ?? child.name }));
    return { ...node, type: { kind: "struct", fields } };
  };
  const type = leastCommonType(name, nodes.map(rename));
  // Text converts to another type only at the top, and so does a decimal to a double, except in a list of values.
  const isTooFar = (from: DataType, to: DataType): boolean =>
    from.kind === "string" ? to.kind !== "string" : from.kind === "decimal" && to.kind !== "decimal" && name !== "IN";
  const convertsWithin = (own: DataType, common: DataType): boolean =>
    childFields(own).some(({ type: inner }, at) => {
      const to = childFields(common)[at]!.type;
      return isTooFar(inner, to) || convertsWithin(inner, to);
    });
  if (!isOrderable(type) || nodes.some((node) => convertsWithin(node.type, type))) throw mismatch(name, nodes);
  return type;
}

/** The values that a narrower type holds exactly, in that type. */
function narrowValues(values: Column, type: DataType, context: Context): Column {
  const narrow = castValues(values, type, context, { orNull: true });
  const rows = { length: values.length, live: narrow.validity };
  if (values.length === 0) return narrow;
  const same = compareColumns(castValues(narrow, values.type, context), values, EQUAL, rows);
  return filterColumn(narrow, intersect(same, narrow.validity, values.length)!);
}

/** The column under a widening cast, which is cheaper to compare than the cast. */
function widened(node: Node): Node | undefined {
  const inner = node.lossless ? node.args[0]! : undefined;
  return inner && sameType(sparkType(inner.type), inner.type) ? inner : undefined;
}

function comparable(name: string, nodes: readonly Node[], context: Context): Node[] {
  const type = comparisonType(name, nodes);
  const sides = alignChars(nodes).map((node) => cast(node, type, context));
  for (const side of [0, 1]) {
    const [inner, value] = [widened(sides[side]!), sides[1 - side]!.constant];
    const narrow = inner && value && narrowValues(value, inner.type, context);
    if (!inner || narrow?.length !== 1) continue;
    sides[side] = inner;
    sides[1 - side] = constantColumn(narrow);
  }
  return sides;
}

export function compare(name: string, left: Node, right: Node, context: Context): Node {
  const accept = COMPARISONS.get(name)!;
  return strict(
    name,
    BOOLEAN,
    comparable(name, [left, right], context),
    ([a, b], rows) => booleanColumn(compareColumns(a!, b!, accept, rows), rows.length, rows.live),
    runsAs("compare", { setting: accept }),
  );
}

function nullSafeEqual(args: Node[], context: Context): Node {
  const sides = comparable("<=>", args, context);
  if (sides.some((side) => side.constant?.nullCount === 0)) {
    // Against a value, this is an equality whose NULL counts as FALSE, and keeps the dictionary shortcut.
    const other = sides.find((side) => side.constant?.nullCount !== 0) ?? sides[0]!;
    if (other.path)
      return junction("and", [isNull(other, false), compare("=", sides[0]!, sides[1]!, context)], context);
  }
  return eager("<=>", BOOLEAN, sides, ([a, b], { length }) => {
    const [left, right] = [a!, b!].map((side) => validBits(side, length) ?? newBitmap(length, true));
    const live = andBits(left!, right!, length);
    const equal = hasBits(live, length) ? andBits(compareColumns(a!, b!, EQUAL, { length, live }), live, length) : live;
    return booleanColumn(orBits(equal, notBits(orBits(left!, right!, length), length), length), length);
  });
}

export function isNull(operand: Node, wanted: boolean): Node {
  const name = wanted ? "isnull" : "isnotnull";
  const kernel: ColumnFunction = ([column], { length }) => {
    const valid = validBits(column!, length) ?? newBitmap(length, true);
    return booleanColumn(wanted ? notBits(valid, length) : valid, length);
  };
  return eager(name, BOOLEAN, [operand], kernel, runsAs(name));
}

const FEW_VALUES = 4;

/** Finds the rows that hold one of the values. */
function finder(values: Column): (column: Column, rows: Rows) => Bitmap {
  if (values.length <= FEW_VALUES) {
    const each = Array.from({ length: values.length }, (_, at) => sliceColumn(values, at, at + 1));
    return (column, rows) =>
      each.reduce(
        (found, value) => orBits(found, compareColumns(column, value, EQUAL, rows), rows.length),
        newBitmap(rows.length),
      );
  }
  const valueHashes = hashColumns([values]);
  const mask = 2 ** Math.ceil(Math.log2(Math.max(values.length * 4, 1024))) - 1;
  const slots = new Int32Array(mask + 1).fill(-1);
  for (let at = 0; at < values.length; at++) {
    let slot = valueHashes[at]! & mask;
    while (slots[slot] !== -1) slot = (slot + 1) & mask;
    slots[slot] = at;
  }
  return (operand, { length, live }) => {
    const column = expand(operand, length);
    const [hashes, order, found] = [hashColumns([column]), comparator(column, values), newBitmap(length)];
    for (let row = 0; row < length; row++) {
      const hash = hashes[row]!;
      for (let slot = hash & mask, at = slots[slot]!; at !== -1; slot = (slot + 1) & mask, at = slots[slot]!) {
        if (valueHashes[at] === hash && isLive(live, row) && order(row, at) === 0) setBit(found, row);
      }
    }
    return found;
  };
}

function sortedDistinct(values: Column): Column {
  const order = comparator(values, values);
  const sorted = sortIndices([values]);
  const distinct = sorted.filter((row, at) => at === 0 || order(row, sorted[at - 1]!) !== 0);
  return takeColumn(values, distinct);
}

function inConstants(operand: Node, constants: readonly Column[], context: Context): Node {
  const groups = new Map<string, Column[]>();
  for (const value of constants) {
    const key = formatType(value.type);
    if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  }
  const all = concatColumns(
    [...groups.values()].map((group) => castValues(concatColumns(group), operand.type, context)),
  );
  const hasNull = all.nullCount > 0;
  const present = all.validity ? filterColumn(all, all.validity) : all;
  const inner = widened(operand);
  const sorted = sortedDistinct(inner ? narrowValues(present, inner.type, context) : present);
  const find = finder(sorted);
  const kernel = ([column]: readonly Column[], rows: Rows): Column => {
    const found = find(column!, rows);
    return booleanColumn(found, rows.length, hasNull ? intersect(rows.live, found, rows.length) : rows.live);
  };
  const values = plainBuffers(sorted);
  const native = values && runsAs("in", { setting: Number(hasNull), values });
  return strict("in", BOOLEAN, [inner ?? operand], kernel, { ...native, members: { sorted, hasNull } });
}

function inList(args: Node[], context: Context): Node {
  const type = comparisonType("IN", args);
  const operand = shared(cast(args[0]!, type, context));
  const { charLength } = operand;
  const items = args.slice(1).map((item) => (charLength === undefined ? item : fitConstant(item, charLength)));
  const constants = items.flatMap((item) => item.constant ?? []);
  const tests = items
    .filter((item) => !item.constant)
    .map((item) => compare("=", operand, cast(item, type, context), context));
  if (constants.length > 0) tests.unshift(inConstants(operand, constants, context));
  return junction("or", tests, context);
}

function between([first, low, high]: Node[], context: Context): Node {
  const operand = shared(first!);
  return junction("and", [compare(">=", operand, low!, context), compare("<=", operand, high!, context)], context);
}

const comparison = (name: string): Definition => [2, 2, ([a, b], context) => compare(name, a!, b!, context)];

export const COMPARISON_FUNCTIONS: Definitions = {
  "=": comparison("="),
  "<>": comparison("<>"),
  "<": comparison("<"),
  "<=": comparison("<="),
  ">": comparison(">"),
  ">=": comparison(">="),
  "<=>": [2, 2, nullSafeEqual],
  equal_null: [2, 2, nullSafeEqual],
  isnull: [1, 1, ([operand]) => isNull(operand!, true)],
  isnotnull: [1, 1, ([operand]) => isNull(operand!, false)],
  in: [1, Infinity, inList],
  between: [3, 3, between],
};
