import { VarveError } from "@varve/base";
import {
  booleanColumn,
  type Column,
  childColumn,
  comparator,
  concatColumns,
  type DataType,
  field,
  findField,
  fixedColumn,
  isValid,
  type ListColumn,
  listOf,
  type MapType,
  mapOf,
  maskColumn,
  newBitmap,
  nullColumn,
  nulls,
  type StructColumn,
  sameType,
  setBit,
  structOf,
  takeColumn,
  unknownColumn,
} from "@varve/columnar";
import { cast } from "../cast.ts";
import { coerce, leastCommonType, unify } from "../coerce.ts";
import { invalidArgument, mismatch } from "../errors.ts";
import {
  type Context,
  columnNode,
  constant,
  constantValue,
  type Definition,
  type Definitions,
  eager,
  type Node,
  strict,
} from "../plan.ts";
import { BOOLEAN, commonType, INT, isIntegral, isOrderable, NULL, STRING } from "../sql-types.ts";
import { build, expand, int32sOf, isLive, type Rows, rowMask } from "../vectors.ts";
import { entryPart } from "./lists.ts";

/** The same lists, holding one field of each entry. */
function projectEntries(name: string, list: Node, at: number, element: DataType): Node {
  const type = listOf(element);
  return strict(name, type, [list], ([column], { length, live }) => {
    const lists = expand(column!, length) as ListColumn;
    return maskColumn({ ...lists, type, child: entryPart(lists, at) }, live);
  });
}

/** `a.b`: a struct's field, that field of each struct in an array, or a map's value. */
export function member(operand: Node, name: string, context: Context): Node {
  const { type } = operand;
  if (type.kind === "map") return mapValue("[]", operand, constant(STRING, name), context);
  const struct = type.kind === "list" ? type.element.type : type;
  if (struct.kind !== "struct") throw mismatch(`.${name}`, [operand]);
  const at = findField(struct.fields, name);
  const child = struct.fields[at];
  if (!child) throw unknownColumn([name], struct.fields);
  if (type.kind === "list") return projectEntries("field", operand, at, child.type);
  if (operand.path) return columnNode([...operand.path, child.name], child.type);
  return strict("field", child.type, [operand], ([column], { length, live }) =>
    maskColumn(childColumn(expand(column!, length) as StructColumn, at), live),
  );
}

/** For each row, the position of the first entry that equals the wanted value, or -1. */
function findEntries(list: ListColumn, entries: Column, wanted: Column, { length, live }: Rows): Int32Array {
  const [compare, listMask, wantedMask] = [comparator(entries, wanted), rowMask(list), rowMask(wanted)];
  const positions = new Int32Array(length).fill(-1);
  for (let row = 0; row < length; row++) {
    if (!isLive(live, row)) continue;
    const end = list.offsets[(row & listMask) + 1]!;
    let at = list.offsets[row & listMask]!;
    while (at < end && compare(at, row & wantedMask) !== 0) at++;
    if (at < end) positions[row] = at;
  }
  return positions;
}

function mapValue(name: string, map: Node, key: Node, context: Context): Node {
  if (map.type.kind !== "map") throw mismatch(name, [map, key]);
  const args = [map, coerce(name, key, map.type.key.type, context)];
  return strict(name, map.type.value.type, args, ([maps, keys], rows) =>
    takeColumn(entryPart(maps!, 1), findEntries(maps as ListColumn, entryPart(maps!, 0), keys!, rows)),
  );
}

/** `base` is the index of the first element. From 1, a negative index counts back from the end. */
function element(name: string, list: Node, index: Node, base: 0 | 1, lenient: boolean, context: Context): Node {
  if (list.type.kind !== "list" || !(isIntegral(index.type) || ["null", "string"].includes(index.type.kind))) {
    throw mismatch(name, [list, index]);
  }
  return strict(
    name,
    list.type.element.type,
    [list, cast(index, INT, context)],
    ([lists, wanted], { length, live }) => {
      const { offsets, child } = lists as ListColumn;
      const [indices, listMask, indexMask] = [int32sOf(wanted!), rowMask(lists!), rowMask(wanted!)];
      const positions = new Int32Array(length).fill(-1);
      for (let row = 0; row < length; row++) {
        if (!isLive(live, row)) continue;
        const start = offsets[row & listMask]!;
        const size = offsets[(row & listMask) + 1]! - start;
        const given = indices[row & indexMask]!;
        const at = base === 1 && given < 0 ? size + given : given - base;
        if (at >= 0 && at < size) positions[row] = start + at;
        else if (base === 1 && given === 0) throw invalidArgument(name, "elements count from 1, or back from -1");
        else if (!lenient) {
          const message = `Index ${given} is outside an array of ${size}, counted from ${base}. Use get or try_element_at to get NULL.`;
          throw new VarveError("INVALID_ARRAY_INDEX", message, { index: given, size });
        }
      }
      return takeColumn(child, positions);
    },
  );
}

function subscript([operand, index]: Node[], context: Context): Node {
  const { type } = operand!;
  if (type.kind === "map") return mapValue("[]", operand!, index!, context);
  const name = index!.type.kind === "string" ? constantValue(index!) : undefined;
  const hasFields = (type.kind === "list" ? type.element.type : type).kind === "struct";
  if (hasFields && typeof name === "string") return member(operand!, name, context);
  return element("[]", operand!, index!, 0, false, context);
}

/** Unlike a subscript, `element_at` never narrows the key: it widens the map's, if one type holds both exactly. */
function withKeysLike(name: string, map: Node, key: Node, context: Context): Node {
  const { key: own, value } = map.type as MapType;
  const types = [own.type, key.type].filter(({ kind }) => kind !== "null");
  const common = commonType(own.type, key.type);
  const isOneOfThem = common && types.some((type) => sameType(type, common));
  const mixes = (kind: DataType["kind"]): boolean =>
    types.some((type) => type.kind === kind) && !types.every((type) => sameType(type, types[0]!));
  const isDecimalTight = isOneOfThem && types.some(isIntegral);
  if (!common || mixes("string") || (mixes("decimal") && !isDecimalTight)) throw mismatch(name, [map, key]);
  return sameType(common, own.type) ? map : cast(map, mapOf(common, value.type), context);
}

function elementAt(name: string, lenient: boolean): Definition {
  const bind = ([operand, index]: Node[], context: Context): Node =>
    operand!.type.kind === "map"
      ? mapValue(name, withKeysLike(name, operand!, index!, context), index!, context)
      : element(name, operand!, index!, 1, lenient, context);
  return [2, 2, bind];
}

function structOfNodes(names: readonly string[], values: readonly Node[]): Node {
  const type = structOf(values.map((value, at) => field(names[at]!, value.type)));
  return eager("struct", type, values, (columns, { length }) => {
    const children = columns.map((column) => expand(column, length));
    return { layout: "struct", type, length, ...nulls(null, length), children };
  });
}

function pairs(name: string, nodes: readonly Node[]): [Node[], Node[]] {
  if (nodes.length % 2) throw invalidArgument(name, "it takes an even number of arguments");
  return [nodes.filter((_, at) => at % 2 === 0), nodes.filter((_, at) => at % 2 === 1)];
}

function namedStruct(nodes: Node[]): Node {
  const [keys, values] = pairs("named_struct", nodes);
  const names = keys.map((key) => (key.type.kind === "string" ? constantValue(key) : undefined));
  if (!names.every((name) => typeof name === "string")) throw mismatch("named_struct", keys);
  return structOfNodes(names, values);
}

/** The first value of each column, then the second of each, and so on. */
function interleave(type: DataType, columns: readonly Column[], length: number): Column {
  if (columns.length === 0) return nullColumn(type, 0);
  const positions = new Int32Array(length * columns.length);
  let start = 0;
  for (const [at, column] of columns.entries()) {
    for (let row = 0; row < length; row++) positions[row * columns.length + at] = start + (row & rowMask(column));
    start += column.length;
  }
  return takeColumn(concatColumns(columns), positions);
}

function evenLists(type: DataType, child: Column, size: number, length: number, live: Rows["live"]): Column {
  const offsets = new Int32Array(length + 1).map((_, row) => row * size);
  return { layout: "list", type, length, ...nulls(live, length), offsets, child };
}

function array(nodes: Node[], context: Context): Node {
  const args = unify("array", nodes, context);
  const item = args[0]?.type ?? NULL;
  const type = listOf(item);
  return eager("array", type, args, (columns, { length }) =>
    evenLists(type, interleave(item, columns, length), args.length, length, null),
  );
}

function checkKeys(keys: Column, size: number, { length, live }: Rows): void {
  const compare = comparator(keys, keys);
  for (let row = 0; row < length; row++) {
    for (let at = row * size; isLive(live, row) && at < (row + 1) * size; at++) {
      if (!isValid(keys, at)) throw invalidArgument("map", "a key is NULL");
      for (let other = row * size; other < at; other++) {
        if (compare(at, other) === 0) throw invalidArgument("map", "a key appears twice");
      }
    }
  }
}

function map(nodes: Node[], context: Context): Node {
  const [keys, values] = pairs("map", nodes).map((part) => unify("map", part, context)) as [Node[], Node[]];
  const [keyType, valueType, size] = [keys[0]?.type ?? NULL, values[0]?.type ?? NULL, keys.length];
  if (!isOrderable(keyType)) throw mismatch("map", keys);
  const type = mapOf(keyType, valueType);
  return eager("map", type, [...keys, ...values], (columns, rows) => {
    const { length } = rows;
    const children = [
      interleave(keyType, columns.slice(0, size), length),
      interleave(valueType, columns.slice(size), length),
    ];
    checkKeys(children[0]!, size, rows);
    const entries = { length: length * size, ...nulls(null, length * size), children };
    return evenLists(
      type,
      { layout: "struct", type: structOf([type.key, type.value]), ...entries },
      size,
      length,
      rows.live,
    );
  });
}

function size([operand]: Node[]): Node {
  if (operand!.type.kind === "null") return constant(INT, null);
  if (operand!.type.kind !== "list" && operand!.type.kind !== "map") throw mismatch("size", [operand!]);
  return strict("size", INT, [operand!], ([column], { length, live }) => {
    const [{ offsets }, mask, sizes] = [column as ListColumn, rowMask(column!), new Int32Array(length)];
    for (let row = 0; row < length; row++) sizes[row] = offsets[(row & mask) + 1]! - offsets[row & mask]!;
    return fixedColumn(INT, sizes, live);
  });
}

/** NULL when the value is absent but the array holds a NULL. */
function arrayContains([list, value]: Node[], context: Context): Node {
  const name = "array_contains";
  if (list!.type.kind !== "list" || value!.type.kind === "null") throw mismatch(name, [list!, value!]);
  const held = list!.type.element.type;
  const type = leastCommonType(name, [{ ...list!, type: held }, value!]);
  if (!isOrderable(type) || (held.kind !== "null" && (held.kind === "string") !== (value!.type.kind === "string"))) {
    throw mismatch(name, [list!, value!]);
  }
  const args = [cast(list!, listOf(type), context), cast(value!, type, context)];
  return strict(name, BOOLEAN, args, ([column, wanted], rows) => {
    const lists = column as ListColumn;
    const found = findEntries(lists, lists.child, wanted!, rows);
    if (lists.child.nullCount === 0) {
      const bits = newBitmap(rows.length);
      for (let row = 0; row < rows.length; row++) if (found[row]! >= 0) setBit(bits, row);
      return booleanColumn(bits, rows.length, rows.live);
    }
    const missing = findEntries(lists, lists.child, nullColumn(type, 1), rows);
    return build(BOOLEAN, rows, (row) => (found[row]! >= 0 ? true : missing[row]! >= 0 ? null : false));
  });
}

function mapPart(name: string, at: 0 | 1, operand: Node): Node {
  if (operand.type.kind !== "map") throw mismatch(name, [operand]);
  return projectEntries(name, operand, at, (at === 0 ? operand.type.key : operand.type.value).type);
}

export const NESTED_FUNCTIONS: Definitions = {
  "[]": [2, 2, subscript],
  element_at: elementAt("element_at", false),
  try_element_at: elementAt("try_element_at", true),
  get: [2, 2, ([list, index], context) => element("get", list!, index!, 0, true, context)],
  named_struct: [0, Infinity, namedStruct],
  struct: [
    0,
    Infinity,
    (args) =>
      structOfNodes(
        args.map((arg, at) => arg.path?.at(-1) ?? `col${at + 1}`),
        args,
      ),
  ],
  array: [0, Infinity, array],
  map: [0, Infinity, map],
  size: [1, 1, size],
  cardinality: [1, 1, size],
  array_size: [1, 1, size],
  array_contains: [2, 2, arrayContains],
  map_keys: [1, 1, ([operand]) => mapPart("map_keys", 0, operand!)],
  map_values: [1, 1, ([operand]) => mapPart("map_values", 1, operand!)],
  map_contains_key: [
    2,
    2,
    ([operand, key], context) => arrayContains([mapPart("map_keys", 0, operand!), key!], context),
  ],
};
