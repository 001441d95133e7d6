import type { DecodedChunk, NodeBuffers } from "@varve/base";
import {
  type Column,
  type DataType,
  entryType,
  fromLeafBuffers,
  nullColumn,
  type StructColumn,
  structOf,
} from "@varve/columnar";
import { corrupt } from "../errors.ts";
import { type FileContext, inColumnSync } from "./context.ts";
import { usesLegacyCalendar } from "./legacy-calendar.ts";
import type { GroupNode, LeafNode, SchemaNode } from "./schema-tree.ts";

export interface FileToRead extends FileContext {
  /** Absent only if the file has no variant and no legacy calendar. */
  readonly extras?: typeof import("./extras.ts") | undefined;
}

export interface LeafTask {
  readonly node: LeafNode;
  readonly skipAncestors: number;
}

/** A map is a list of structs, so it is two ancestors. */
function ancestorsAdded(node: GroupNode): number {
  return node.kind === "map" ? 2 : 1;
}

/** The leaves under a node, depth first. The first leaf of each group supplies that group's buffers. */
export function leafTasks(node: SchemaNode, depth = 0, skipAncestors = 0): LeafTask[] {
  if (node.kind === "leaf") return [{ node, skipAncestors }];
  const inner = depth + ancestorsAdded(node);
  return node.children.flatMap((child, i) => leafTasks(child, inner, i === 0 ? skipAncestors : inner));
}

function checkLength(column: Column, length: number): Column {
  if (column.length !== length) throw corrupt("its fields disagree on the number of values");
  return column;
}

function structColumn(type: DataType, buffers: NodeBuffers, children: readonly Column[]): StructColumn {
  const { length, nullCount, validity } = buffers;
  return { layout: "struct", type, length, nullCount, validity, children: children.map((c) => checkLength(c, length)) };
}

function groupColumn(
  file: FileToRead,
  node: GroupNode,
  buffers: readonly NodeBuffers[],
  children: readonly Column[],
): Column {
  const { type } = node.field;
  const own = buffers.at(-ancestorsAdded(node))!;
  if (type.kind === "variant") {
    return file.extras!.unshredVariant(
      structColumn(structOf(node.children.map((child) => child.field)), own, children),
    );
  }
  if (type.kind !== "list" && type.kind !== "map") return structColumn(type, own, children);
  let child = children[0]!;
  if (type.kind === "map") {
    if (child.nullCount > 0) throw corrupt("a map has a null key");
    const values = children[1] ?? nullColumn(type.value.type, child.length);
    child = structColumn(entryType(type), buffers.at(-1)!, [child, values]);
  }
  const { length, nullCount, validity } = own;
  const offsets = own.offsets!;
  return { layout: "list", type, length, nullCount, validity, offsets, child: checkLength(child, offsets[length]!) };
}

/** Builds a node's column from its decoded leaves, and passes up the buffers of the groups above it. */
export function assemble(
  file: FileToRead,
  rowGroup: number,
  node: SchemaNode,
  chunks: ReadonlyMap<LeafNode, DecodedChunk>,
): { column: Column; above: readonly NodeBuffers[] } {
  return inColumnSync(file, rowGroup, node, () => {
    if (node.kind === "leaf") {
      const { ancestors, leaf } = chunks.get(node)!;
      const column = fromLeafBuffers(node.field.type, leaf);
      const legacy = column.layout === "fixed" && usesLegacyCalendar(file.calendar, node);
      return {
        column: legacy ? file.extras!.convertLegacyCalendar(column, file.calendar!) : column,
        above: ancestors,
      };
    }
    const parts = node.children.map((child) => assemble(file, rowGroup, child, chunks));
    if (parts.length === 0) throw corrupt("a group has no fields");
    const buffers = parts[0]!.above;
    const column = groupColumn(
      file,
      node,
      buffers,
      parts.map((part) => part.column),
    );
    return { column, above: buffers.slice(0, -ancestorsAdded(node)) };
  });
}
