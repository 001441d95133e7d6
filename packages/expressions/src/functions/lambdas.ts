// Functions that take a lambda. Its body runs once over the entries of all rows, as if each entry were a row.
import {
  type Bitmap,
  bitsToIndices,
  type Column,
  type ColumnPath,
  concatColumns,
  type DataType,
  fixedColumn,
  getBit,
  isValid,
  type ListColumn,
  listOf,
  type MapType,
  mapOf,
  maskColumn,
  newBitmap,
  nullColumn,
  sameType,
  takeColumn,
} from "@varve/columnar";
import { cast } from "../cast.ts";
import { invalidArgument, mismatch } from "../errors.ts";
import type { Context, Definition, Definitions, Frame, Node } from "../plan.ts";
import { BOOLEAN, INT, isOrderable } from "../sql-types.ts";
import { build, expand, intersect, type Rows, trueBits, validBits } from "../vectors.ts";
import { chosenLists, elementType, entriesOf, entryPart, mapsOf } from "./lists.ts";

interface Body {
  readonly node: Node;
  /** For some rows of a frame, which may repeat, with a column for each variable. */
  run(frame: Frame, owners: Int32Array, values: readonly Column[]): Column;
}

function bodyOf(
  name: string,
  lambda: Node,
  types: readonly DataType[],
  least: number,
  finish = (node: Node) => node,
): Body {
  const { arity, bind } = lambda.lambda ?? { arity: -1 };
  if (!bind || arity < least || arity > types.length) {
    const counts = least === types.length ? least : `${least} or ${types.length}`;
    throw invalidArgument(name, `it needs a lambda whose variables number ${counts}, such as x -> x + 1`);
  }
  // A variable is read by a path that no column has, and is known by its identity.
  const paths = types.map((): ColumnPath => []);
  const node = finish(
    bind(types.map((type, at) => ({ name: "variable", type, args: [], run: (frame) => frame.read(paths[at]!, type) }))),
  );
  const run: Body["run"] = (outer, owners, values) => {
    const { length } = owners;
    const read: Frame["read"] = (path, type) =>
      values[paths.indexOf(path)] ?? takeColumn(expand(outer.read(path, type), outer.length), owners);
    return length === 0 ? nullColumn(node.type, 0) : expand(node.run({ length, read }, null), length);
  };
  return { node, run };
}

function condition(name: string, context: Context): (node: Node) => Node {
  return (node) => {
    if (node.type.kind !== "boolean" && node.type.kind !== "null") throw mismatch(name, [node]);
    return cast(node, BOOLEAN, context);
  };
}

/** The lists of the live rows, with offsets from 0 and no other entries. */
function liveLists(list: Node, frame: Frame, active: Bitmap | null): ListColumn {
  const column = list.run(frame, active);
  const { all, of } = entriesOf([column]);
  const live = intersect(active, validBits(column, frame.length), frame.length);
  return chosenLists(list.type, all, { length: frame.length, live }, of[0]!);
}

function ownersOf({ offsets, length }: ListColumn): Int32Array {
  const owners = new Int32Array(offsets[length]!);
  for (let row = 0; row < length; row++) owners.fill(row, offsets[row], offsets[row + 1]);
  return owners;
}

const rowsOf = ({ length, validity }: Column): Rows => ({ length, live: validity });

function variableTypes(name: string, operand: Node, isMap: boolean): DataType[] {
  if (!isMap) return [elementType(name, operand), INT];
  if (operand.type.kind !== "map") throw mismatch(name, [operand]);
  return [operand.type.key.type, operand.type.value.type];
}

/** A node that runs the body for each entry of a list or a map, and makes its result from what that gives. */
function overEntries(
  name: string,
  type: DataType,
  operand: Node,
  body: Body,
  make: (lists: ListColumn, results: Column) => Column,
): Node {
  const run = (frame: Frame, active: Bitmap | null): Column => {
    const lists = liveLists(operand, frame, active);
    const owners = ownersOf(lists);
    const values =
      operand.type.kind === "map"
        ? [entryPart(lists, 0), entryPart(lists, 1)]
        : [
            lists.child,
            fixedColumn(
              INT,
              owners.map((row, at) => at - lists.offsets[row]!),
            ),
          ];
    return make(lists, body.run(frame, owners, values));
  };
  return { name, type, args: [operand, body.node], lazy: true, run };
}

function transform([list, lambda]: Node[]): Node {
  const body = bodyOf("transform", lambda!, variableTypes("transform", list!, false), 1);
  const type = listOf(body.node.type);
  return overEntries("transform", type, list!, body, (lists, child) => ({ ...lists, type, child }));
}

function filter(name: string, isMap: boolean): Definition {
  const bind = ([operand, lambda]: Node[], context: Context): Node => {
    const body = bodyOf(name, lambda!, variableTypes(name, operand!, isMap), isMap ? 2 : 1, condition(name, context));
    return overEntries(name, operand!.type, operand!, body, (lists, results) => {
      const [kept, { all, of }] = [trueBits(results, results.length), entriesOf([lists])];
      return chosenLists(lists.type, all, rowsOf(lists), (row) => of[0]!(row).filter((at) => getBit(kept, at)));
    });
  };
  return [2, 2, bind];
}

function transformMap(name: string, changesKeys: boolean): Definition {
  const bind = ([map, lambda]: Node[]): Node => {
    const types = variableTypes(name, map!, true);
    const body = bodyOf(name, lambda!, types, 2);
    const type: MapType = changesKeys ? mapOf(body.node.type, types[1]!) : mapOf(types[0]!, body.node.type);
    if (!isOrderable(type.key.type)) throw mismatch(name, [body.node]);
    return overEntries(name, type, map!, body, (lists, results) =>
      mapsOf(
        name,
        type,
        lists,
        changesKeys ? results : entryPart(lists, 0),
        changesKeys ? entryPart(lists, 1) : results,
      ),
    );
  };
  return [2, 2, bind];
}

/** Gives `step` the first element of each list, then the second, and so on. It says which rows are to go on. */
function inTurns(lists: ListColumn, step: (rows: Int32Array, elements: Column) => (at: number) => boolean): void {
  const { offsets, length } = lists;
  let rows = bitsToIndices(lists.validity ?? newBitmap(length, true), length);
  for (let turn = 0; ; turn++) {
    rows = rows.filter((row) => offsets[row]! + turn < offsets[row + 1]!);
    if (rows.length === 0) return;
    const goesOn = step(
      rows,
      takeColumn(
        lists.child,
        rows.map((row) => offsets[row]! + turn),
      ),
    );
    rows = rows.filter((_, at) => goesOn(at));
  }
}

/** The elements after the one that settles it are not looked at, and so raise no error. */
function quantifier(name: string, settling: boolean): Definition {
  const bind = ([list, lambda]: Node[], context: Context): Node => {
    const body = bodyOf(name, lambda!, [elementType(name, list!)], 1, condition(name, context));
    const run = (frame: Frame, active: Bitmap | null): Column => {
      const lists = liveLists(list!, frame, active);
      const answers = new Array<boolean | null>(frame.length).fill(!settling);
      inTurns(lists, (rows, elements) => {
        const results = body.run(frame, rows, [elements]);
        const isTrue = trueBits(results, results.length);
        for (const [at, row] of rows.entries()) {
          if (!isValid(results, at)) answers[row] = null;
          else if (getBit(isTrue, at) === settling) answers[row] = settling;
        }
        return (at) => answers[rows[at]!] !== settling;
      });
      return build(BOOLEAN, rowsOf(lists), (row) => answers[row] as boolean | null);
    };
    return { name, type: BOOLEAN, args: [list!, body.node], lazy: true, run };
  };
  return [2, 2, bind];
}

function aggregate([list, start, merge, finish]: Node[]): Node {
  const name = "aggregate";
  const { type } = start!;
  const step = bodyOf(name, merge!, [type, elementType(name, list!)], 2);
  if (!sameType(step.node.type, type)) throw mismatch(name, [start!, step.node]);
  const last = finish && bodyOf(name, finish, [type], 1);
  const run = (frame: Frame, active: Bitmap | null): Column => {
    const lists = liveLists(list!, frame, active);
    const first = expand(start!.run(frame, lists.validity), frame.length);
    // Each turn adds a column. A row's latest value is in the one of its last turn.
    const [turns, latest] = [[first], new Int32Array(frame.length).map((_, row) => row)];
    let before = 0;
    inTurns(lists, (rows, elements) => {
      const previous = turns.at(-1)!;
      turns.push(
        step.run(frame, rows, [
          takeColumn(
            previous,
            rows.map((row) => latest[row]! - before),
          ),
          elements,
        ]),
      );
      before += previous.length;
      for (const [at, row] of rows.entries()) latest[row] = before + at;
      return () => true;
    });
    const totals = maskColumn(takeColumn(concatColumns(turns), latest), lists.validity);
    if (!last) return totals;
    const rows = bitsToIndices(lists.validity ?? newBitmap(frame.length, true), frame.length);
    latest.fill(-1);
    for (const [at, row] of rows.entries()) latest[row] = at;
    return takeColumn(last.run(frame, rows, [takeColumn(totals, rows)]), latest);
  };
  return {
    name,
    type: (last ?? step).node.type,
    args: [list!, start!, step.node, ...(last ? [last.node] : [])],
    lazy: true,
    run,
  };
}

function zipWith([left, right, lambda]: Node[]): Node {
  const name = "zip_with";
  const body = bodyOf(name, lambda!, [elementType(name, left!), elementType(name, right!)], 2);
  const type = listOf(body.node.type);
  const run = (frame: Frame, active: Bitmap | null): Column => {
    const first = liveLists(left!, frame, active);
    const second = liveLists(right!, frame, first.validity);
    const sides = [first, second].map((lists) => entriesOf([lists]));
    const [own, other] = sides.map(({ all, of }) =>
      chosenLists(type, all, rowsOf(second), (row) => {
        const positions = of[0]!(row);
        const length = Math.max(...[first, second].map(({ offsets }) => offsets[row + 1]! - offsets[row]!));
        return Array.from({ length }, (_, at) => positions[at] ?? -1);
      }),
    );
    return { ...own!, child: body.run(frame, ownersOf(own!), [own!.child, other!.child]) };
  };
  return { name, type, args: [left!, right!, body.node], lazy: true, run };
}

export const LAMBDA_FUNCTIONS: Definitions = {
  transform: [2, 2, transform],
  filter: filter("filter", false),
  map_filter: filter("map_filter", true),
  transform_keys: transformMap("transform_keys", true),
  transform_values: transformMap("transform_values", false),
  exists: quantifier("exists", true),
  forall: quantifier("forall", false),
  aggregate: [3, 4, aggregate],
  reduce: [3, 4, aggregate],
  zip_with: [3, 3, zipWith],
};
