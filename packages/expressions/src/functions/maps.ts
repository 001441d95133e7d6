import {
  type Column,
  field,
  isValid,
  type ListColumn,
  listOf,
  type MapType,
  mapOf,
  maskColumn,
  structOf,
} from "@varve/columnar";
import { cast } from "../cast.ts";
import { coerce, leastCommonType } from "../coerce.ts";
import { onData } from "../data.ts";
import { invalidArgument, mismatch } from "../errors.ts";
import { type Context, constant, type Definitions, type Node, strict } from "../plan.ts";
import { isOrderable, STRING } from "../sql-types.ts";
import { expand, type Rows } from "../vectors.ts";
import { lastCompiled } from "./define.ts";
import { compileRegex } from "./java-regex.ts";
import { chosenLists, elementType, entriesOf, entryPart, mapsOf } from "./lists.ts";
import { splitText } from "./regex.ts";

/** Maps of all the entries of some lists of pairs. A NULL entry makes the map NULL. */
function joinedMaps(name: string, type: MapType, columns: readonly Column[], rows: Rows): Column {
  const { all, of } = entriesOf(columns);
  const lists = chosenLists(type, all, rows, (row) => {
    const positions = of.flatMap((part) => part(row));
    return positions.every((at) => isValid(all, at)) ? positions : null;
  });
  return mapsOf(name, type, lists, entryPart(lists, 0), entryPart(lists, 1));
}

function fromEntries(name: string, list: Node): Node {
  const pair = elementType(name, list);
  if (pair.kind !== "struct" || pair.fields.length !== 2 || !isOrderable(pair.fields[0]!.type))
    throw mismatch(name, [list]);
  const type = mapOf(pair.fields[0]!.type, pair.fields[1]!.type);
  return strict(name, type, [list], (columns, rows) => joinedMaps(name, type, columns, rows));
}

function fromArrays(nodes: Node[]): Node {
  const name = "map_from_arrays";
  const type = mapOf(elementType(name, nodes[0]!), elementType(name, nodes[1]!));
  if (!isOrderable(type.key.type)) throw mismatch(name, nodes);
  return strict(name, type, nodes, (columns, rows) => {
    const [keys, values] = columns.map((column) => {
      const { all, of } = entriesOf([column]);
      return chosenLists(column.type, all, rows, of[0]!);
    }) as [ListColumn, ListColumn];
    if (keys.offsets.some((offset, row) => offset !== values.offsets[row]))
      throw invalidArgument(name, "the arrays differ in length");
    return mapsOf(name, type, keys, keys.child, values.child);
  });
}

function concatMaps(nodes: Node[], context: Context): Node {
  const type = leastCommonType("map_concat", nodes);
  if (type.kind !== "map" || nodes.some((node) => node.type.kind !== "map")) throw mismatch("map_concat", nodes);
  const args = nodes.map((node) => cast(node, type, context));
  return strict("map_concat", type, args, (columns, rows) => joinedMaps("map_concat", type, columns, rows));
}

function entries([map]: Node[]): Node {
  if (map!.type.kind !== "map") throw mismatch("map_entries", [map!]);
  const pair = structOf([field("key", map!.type.key.type), field("value", map!.type.value.type)]);
  const type = listOf(pair);
  return strict("map_entries", type, [map!], ([column], { length, live }) => {
    const maps = expand(column!, length) as ListColumn;
    return maskColumn({ ...maps, type, child: { ...maps.child, type: pair } as Column }, live);
  });
}

function fromText(
  [text, between = constant(STRING, ","), within = constant(STRING, ":")]: Node[],
  context: Context,
): Node {
  const args = [text!, between, within].map((node) => coerce("str_to_map", node, STRING, context));
  const [outer, inner] = [lastCompiled(compileRegex), lastCompiled(compileRegex)];
  const type = listOf(structOf([field("key", STRING), field("value", STRING)]));
  const pairs = onData("str_to_map", type, args, (source: string, first: string, second: string) =>
    splitText(source, outer(first), -1).map((pair) => splitText(pair, inner(second), 2)),
  );
  return fromEntries("str_to_map", pairs);
}

export const MAP_FUNCTIONS: Definitions = {
  map_entries: [1, 1, entries],
  map_from_entries: [1, 1, ([list]) => fromEntries("map_from_entries", list!)],
  map_from_arrays: [2, 2, fromArrays],
  map_concat: [1, Infinity, concatMaps],
  str_to_map: [1, 3, fromText],
};
