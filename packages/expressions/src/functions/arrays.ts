import {
  type Column,
  comparator,
  type DataType,
  field,
  isValid,
  listOf,
  sameType,
  structOf,
  takeColumn,
} from "@varve/columnar";
import { cast } from "../cast.ts";
import { coerce, leastCommonType } from "../coerce.ts";
import { type Datum, onData } from "../data.ts";
import { invalidArgument, mismatch, unsupported } from "../errors.ts";
import { type Context, constantValue, type Definition, type Definitions, eager, type Node, strict } from "../plan.ts";
import { BOOLEAN, INT, isAtomic, isFloating, isIntegral, isOrderable, LONG, STRING } from "../sql-types.ts";
import { build, int32sOf, intersect, isLive, type Rows, rowMask, validBits } from "../vectors.ts";
import { checkLength, chosenLists, elementType, entriesOf, numberValues } from "./lists.ts";

type Choose = (row: number) => readonly number[] | null;
type Positions = (row: number) => number[];

function orderable(name: string, node: Node): DataType {
  if (isOrderable(elementType(name, node))) return node.type;
  throw mismatch(name, [node]);
}

/** The type that holds all of these exactly. Spark turns neither text into numbers here, nor the reverse. */
function sharedType(name: string, nodes: readonly Node[], types: readonly DataType[]): DataType {
  const type = leastCommonType(
    name,
    types.map((type) => ({ ...nodes[0]!, type })),
  );
  const known = types.filter(({ kind }) => kind !== "null");
  if (known.some(({ kind }) => kind === "string") && type.kind !== "string") throw mismatch(name, nodes);
  return type;
}

function alike(name: string, lists: readonly Node[], context: Context): Node[] {
  const type = listOf(
    sharedType(
      name,
      lists,
      lists.map((list) => elementType(name, list)),
    ),
  );
  return lists.map((list) => cast(list, type, context));
}

function withElement(name: string, [list, value]: readonly Node[], context: Context): [Node, Node] {
  const types = [elementType(name, list!), value!.type];
  const wider = sharedType(name, [list!, value!], types);
  // Here Spark takes one of the two types, even a float for a long.
  const type =
    types.find((own) => sameType(own, wider)) ?? (types.some(isIntegral) ? types.find(isFloating) : undefined) ?? wider;
  const hasDecimal = types.some(({ kind }) => kind === "decimal");
  if (
    hasDecimal &&
    !sameType(types[0]!, types[1]!) &&
    !types.some((own) => own.kind === "null" || (isIntegral(own) && types.includes(type)))
  )
    throw mismatch(name, [list!, value!]);
  return [cast(list!, listOf(type), context), cast(value!, type, context)];
}

/** A function whose result holds some of the elements of its lists. */
function choosing(name: string, lists: readonly Node[], plan: (all: Column, ...of: Positions[]) => Choose): Node {
  const { type } = lists[0]!;
  elementType(name, lists[0]!);
  return strict(name, type, lists, (columns, rows) => {
    const { all, of } = entriesOf(columns);
    return chosenLists(type, all, rows, plan(all, ...of));
  });
}

/** Keeps the first of each value, from the lists joined, or from the first list by whether the second has it. */
function setOperation(name: string, count: 1 | 2, keepsShared?: boolean): Definition {
  const bind = (nodes: Node[], context: Context): Node => {
    const lists = alike(name, nodes, context);
    orderable(name, lists[0]!);
    return choosing(name, lists, (all, first, second) => {
      const numbers = numberValues(all);
      return (row) => {
        const [own, other, seen] = [first!(row), second?.(row) ?? [], new Set<number>()];
        const others = new Set(other.map((at) => numbers[at]));
        const kept =
          keepsShared === undefined ? [...own, ...other] : own.filter((at) => others.has(numbers[at]) === keepsShared);
        return kept.filter((at) => !seen.has(numbers[at]!) && seen.add(numbers[at]!));
      };
    });
  };
  return [count, count, bind];
}

function overlap(nodes: Node[], context: Context): Node {
  const lists = alike("arrays_overlap", nodes, context);
  orderable("arrays_overlap", lists[0]!);
  return strict("arrays_overlap", BOOLEAN, lists, (columns, rows) => {
    const { all, of } = entriesOf(columns);
    const numbers = numberValues(all);
    return build(BOOLEAN, rows, (row) => {
      const [left, right] = [of[0]!(row), of[1]!(row)];
      const others = new Set(right.map((at) => numbers[at]));
      if (left.some((at) => isValid(all, at) && others.has(numbers[at]))) return true;
      return left.length > 0 && right.length > 0 && [...left, ...right].some((at) => !isValid(all, at)) ? null : false;
    });
  });
}

function searching(name: "array_remove" | "array_position"): Definition {
  const bind = (nodes: Node[], context: Context): Node => {
    const args = withElement(name, nodes, context);
    if (nodes[1]!.type.kind === "null" && name === "array_position") throw mismatch(name, nodes);
    const type = orderable(name, args[0]);
    return strict(name, name === "array_remove" ? type : LONG, args, ([list, value], rows) => {
      const { all, of } = entriesOf([list!]);
      const compare = comparator(all, value!);
      const isWanted = (row: number, at: number): boolean => compare(at, row & rowMask(value!)) === 0;
      return name === "array_remove"
        ? chosenLists(type, all, rows, (row) => of[0]!(row).filter((at) => !isWanted(row, at)))
        : build(LONG, rows, (row) => BigInt(of[0]!(row).findIndex((at) => isWanted(row, at)) + 1));
    });
  };
  return [2, 2, bind];
}

function extreme(name: string, sign: number): Definition {
  const bind = ([list]: Node[]): Node => {
    orderable(name, list!);
    return strict(name, elementType(name, list!), [list!], (columns, { length, live }) => {
      const { all, of } = entriesOf(columns);
      const compare = comparator(all, all);
      const better = (best: number, at: number): number =>
        isValid(all, at) && (best < 0 || sign * compare(at, best) > 0) ? at : best;
      return takeColumn(
        all,
        new Int32Array(length).map((_, row) => (isLive(live, row) ? of[0]!(row).reduce(better, -1) : -1)),
      );
    });
  };
  return [1, 1, bind];
}

function sorted(name: string, list: Node, order: (all: Column) => (a: number, b: number) => number): Node {
  orderable(name, list);
  return choosing(name, [list], (all, of) => {
    const compare = order(all);
    return (row) => of!(row).sort(compare);
  });
}

function sortArray([list, ascending]: Node[]): Node {
  const isAscending = ascending ? ascending.type.kind === "boolean" && constantValue(ascending) : true;
  if (typeof isAscending !== "boolean" || (ascending && ascending.type.kind !== "boolean"))
    throw mismatch("sort_array", [list!, ascending!]);
  return sorted("sort_array", list!, (all) => {
    const compare = comparator(all, all);
    return isAscending ? compare : (a, b) => compare(b, a);
  });
}

function arraySort([list, order]: Node[]): Node {
  if (order) throw unsupported("array_sort with a comparator");
  return sorted("array_sort", list!, (all) => {
    const compare = comparator(all, all);
    return (a, b) => Number(isValid(all, b)) - Number(isValid(all, a)) || compare(a, b);
  });
}

function adding(name: "array_append" | "array_prepend"): Definition {
  const bind = (nodes: Node[], context: Context): Node => {
    const args = withElement(name, nodes, context);
    return eager(name, args[0].type, args, ([list, value], { length, live }) => {
      const { all, of } = entriesOf([list!], [value!]);
      const rows: Rows = { length, live: intersect(live, validBits(list!, length), length) };
      const parts = name === "array_append" ? of : of.toReversed();
      return chosenLists(args[0].type, all, rows, (row) => parts.flatMap((part) => part(row)));
    });
  };
  return [2, 2, bind];
}

function repeat([value, count]: Node[], context: Context): Node {
  const type = listOf(value!.type);
  return eager(
    "array_repeat",
    type,
    [value!, coerce("array_repeat", count!, INT, context)],
    ([values, counts], { length, live }) => {
      const rows: Rows = { length, live: intersect(live, validBits(counts!, length), length) };
      const sizes = int32sOf(counts!);
      return chosenLists(type, values!, rows, (row) =>
        Array(checkLength(sizes[row & rowMask(counts!)]!)).fill(row & rowMask(values!)),
      );
    },
  );
}

function slice([list, ...range]: Node[], context: Context): Node {
  elementType("slice", list!);
  const args = [list!, ...range.map((node) => coerce("slice", node, INT, context))];
  return strict("slice", list!.type, args, ([lists, from, count], rows) => {
    const { all, of } = entriesOf([lists!]);
    return chosenLists(list!.type, all, rows, (row) => {
      const [start, size] = [from!, count!].map((column) => int32sOf(column)[row & rowMask(column)]!) as [
        number,
        number,
      ];
      if (start === 0 || size < 0)
        throw invalidArgument("slice", "the start counts from 1, or back from -1, and the length is 0 or more");
      const positions = of[0]!(row);
      const first = start < 0 ? positions.length + start : start - 1;
      return first < 0 ? [] : positions.slice(first, first + size);
    });
  });
}

/** A field is named after its column, or else by its position. */
function zip(nodes: Node[]): Node {
  const fields = nodes.map((node, at) => field(node.path?.at(-1) ?? String(at), elementType("arrays_zip", node)));
  return onData("arrays_zip", listOf(structOf(fields)), nodes, (...lists: Datum[][]) =>
    Array.from({ length: Math.max(...lists.map(({ length }) => length)) }, (_, at) =>
      lists.map((list) => list[at] ?? null),
    ),
  );
}

function insert([list, position, value]: Node[], context: Context): Node {
  const name = "array_insert";
  const args = withElement(name, [list!, value!], context);
  return eager(
    name,
    args[0].type,
    [...args, coerce(name, position!, INT, context)],
    ([lists, values, places], { length, live }) => {
      const { all, of } = entriesOf([lists!], [values!]);
      const present = intersect(validBits(lists!, length), validBits(places!, length), length);
      return chosenLists(args[0].type, all, { length, live: intersect(live, present, length) }, (row) => {
        const [own, added, place] = [of[0]!(row), of[1]!(row), int32sOf(places!)[row & rowMask(places!)]!];
        if (place === 0) throw invalidArgument(name, "the position counts from 1, or back from -1");
        const gap = Array<number>(checkLength(Math.abs(place) - 1 - own.length)).fill(-1);
        const padded = place > 0 ? [...own, ...gap] : [...gap, ...own];
        return padded.toSpliced(place > 0 ? place - 1 : padded.length + place + 1, 0, ...added);
      });
    },
  );
}

function flatten([list]: Node[]): Node {
  const type = elementType("flatten", list!);
  if (type.kind !== "list") throw mismatch("flatten", [list!]);
  return strict("flatten", type, [list!], (columns, rows) => {
    const outer = entriesOf(columns);
    const inner = entriesOf([outer.all]);
    return chosenLists(type, inner.all, rows, (row) => {
      const lists = outer.of[0]!(row);
      return lists.every((at) => isValid(outer.all, at)) ? lists.flatMap(inner.of[0]!) : null;
    });
  });
}

function join([list, ...texts]: Node[], context: Context): Node {
  const held = list!.type.kind === "null" ? STRING : elementType("array_join", list!);
  if (!isAtomic(held) || texts.some(({ type }) => type.kind === "binary"))
    throw mismatch("array_join", [list!, ...texts]);
  const args = [
    cast(list!, listOf(STRING), context),
    ...texts.map((node) => coerce("array_join", node, STRING, context)),
  ];
  return onData("array_join", STRING, args, (items: (string | null)[], separator: string, forNull?: string) =>
    items.flatMap((item) => item ?? forNull ?? []).join(separator),
  );
}

function sequence(nodes: Node[], context: Context): Node {
  const type = leastCommonType("sequence", nodes.slice(0, 2));
  const byDays = type.kind === "date" && (nodes[2]?.wholeDays ?? !nodes[2]);
  if (!byDays && !nodes.every((node) => isIntegral(node.type)))
    throw unsupported("sequence of other than whole numbers, or dates by days");
  const common = byDays ? type : leastCommonType("sequence", nodes);
  const args = nodes.map((node, at) => (byDays && at === 2 ? node : cast(node, common, context)));
  return onData(
    "sequence",
    listOf(common),
    args,
    (from: number | bigint, to: number | bigint, by?: number | bigint) => {
      const [start, distance] = [BigInt(from), BigInt(to) - BigInt(from)];
      const step = by === undefined ? (distance < 0n ? -1n : 1n) : BigInt(by) / (byDays ? 86_400_000_000n : 1n);
      if (distance !== 0n && distance * step <= 0n)
        throw invalidArgument("sequence", "the step does not lead from the start to the end");
      const length = checkLength(distance === 0n ? 1 : Number(distance / step) + 1);
      const item = (at: number): bigint => start + BigInt(at) * step;
      return Array.from({ length }, (_, at) => (typeof from === "bigint" ? item(at) : Number(item(at))));
    },
  );
}

export function concatArrays(nodes: Node[], context: Context): Node {
  const type = leastCommonType("concat", nodes);
  return choosing(
    "concat",
    nodes.map((node) => cast(node, type, context)),
    (_, ...of) =>
      (row) =>
        of.flatMap((part) => part(row)),
  );
}

export function reverseArray(list: Node): Node {
  return choosing("reverse", [list], (_, of) => (row) => of!(row).reverse());
}

export const ARRAY_FUNCTIONS: Definitions = {
  array_distinct: setOperation("array_distinct", 1),
  array_union: setOperation("array_union", 2),
  array_intersect: setOperation("array_intersect", 2, true),
  array_except: setOperation("array_except", 2, false),
  arrays_overlap: [2, 2, overlap],
  array_remove: searching("array_remove"),
  array_position: searching("array_position"),
  array_max: extreme("array_max", 1),
  array_min: extreme("array_min", -1),
  sort_array: [1, 2, sortArray],
  array_sort: [1, 2, arraySort],
  array_append: adding("array_append"),
  array_prepend: adding("array_prepend"),
  array_compact: [
    1,
    1,
    (args) => choosing("array_compact", args, (all, of) => (row) => of!(row).filter((at) => isValid(all, at))),
  ],
  array_repeat: [2, 2, repeat],
  array_join: [2, 3, join],
  slice: [3, 3, slice],
  flatten: [1, 1, flatten],
  arrays_zip: [1, Infinity, zip],
  array_insert: [3, 3, insert],
  sequence: [2, 3, sequence],
};
