import type { Ancestor, Leaf } from "@varve/base";
import { type ColumnPath, type DataType, type Field, field, formatPath, structOf } from "@varve/columnar";
import { corrupt, overLimit, unsupported } from "../errors.ts";
import type { SchemaElement } from "../format/schema.ts";
import { type LeafType, leafTypeOf } from "./leaf-type.ts";

export interface LeafNode {
  readonly kind: "leaf";
  readonly field: Field;
  readonly path: ColumnPath;
  /** Its place among a row group's chunks. */
  readonly index: number;
  readonly leaf: Leaf;
  readonly order: LeafType["order"];
}

/** A list's child is its element. A map's are its key, and its value unless none is stored or wanted. */
export interface GroupNode {
  readonly kind: "struct" | "variant" | "list" | "map";
  readonly field: Field;
  readonly path: ColumnPath;
  readonly children: readonly SchemaNode[];
}

/** A field as it is in memory, whichever of Parquet's shapes stores it. */
export type SchemaNode = LeafNode | GroupNode;

export interface SchemaTree {
  readonly roots: readonly SchemaNode[];
  readonly leaves: readonly LeafNode[];
  /** For each root, its stored elements. */
  readonly elements: readonly (readonly SchemaElement[])[];
}

interface Stored {
  readonly element: SchemaElement;
  readonly children: readonly Stored[];
}

interface Position {
  readonly path: ColumnPath;
  readonly ancestors: readonly Ancestor[];
}

export function leavesOf(node: SchemaNode): LeafNode[] {
  return node.kind === "leaf" ? [node] : node.children.flatMap(leavesOf);
}

/** The type of a group with these children. */
export function groupType(kind: GroupNode["kind"], children: readonly SchemaNode[]): DataType {
  const fields = children.map((child) => child.field);
  if (kind === "struct") return structOf(fields);
  if (kind === "list") return { kind, element: fields[0]! };
  if (kind === "variant") return { kind };
  return { kind, key: { ...fields[0]!, nullable: false }, value: fields[1] ?? field("value", { kind: "null" }) };
}

function nest(elements: readonly SchemaElement[], maxDepth: number): Stored {
  let next = 0;
  const take = (depth: number): Stored => {
    const element = elements[next++];
    if (element === undefined) throw corrupt("its schema is cut short");
    if (depth > maxDepth) throw overLimit("its schema's depth", "nestingDepth", maxDepth);
    if (depth > 0 && element.repetitionType === "UNRECOGNIZED") {
      throw corrupt(`the field ${formatPath([element.name])} has an unknown repetition`);
    }
    const children: Stored[] = [];
    while (children.length < (element.numChildren ?? 0)) children.push(take(depth + 1));
    // Some writers leave out a repetition of REQUIRED, since it is the enum's zero.
    const isBare = depth > 0 && element.repetitionType === undefined;
    return { element: isBare ? { ...element, repetitionType: "REQUIRED" } : element, children };
  };
  const root = take(0);
  if (next < elements.length) throw corrupt("its schema has fields outside its root");
  return root;
}

function flatten(stored: Stored): SchemaElement[] {
  return [stored.element, ...stored.children.flatMap(flatten)];
}

function isRepeated(stored: Stored): boolean {
  return stored.element.repetitionType === "REPEATED";
}

function kindOf({ element, children }: Stored): GroupNode["kind"] {
  const { logicalType, convertedType } = element;
  if (logicalType?.VARIANT) return "variant";
  const isList = logicalType?.LIST !== undefined || convertedType === "LIST";
  const isMap = logicalType?.MAP !== undefined || convertedType === "MAP";
  const wrapsRepeated = children.length === 1 && isRepeated(children[0]!);
  if (isList || isMap) {
    const entryFields = children[0]?.children.length;
    if (wrapsRepeated && (isList || entryFields === 1 || entryFields === 2)) return isList ? "list" : "map";
    throw corrupt(`the field ${formatPath([element.name])} is not laid out as a ${isList ? "list" : "map"}`);
  }
  return convertedType === "MAP_KEY_VALUE" && wrapsRepeated && children[0]!.children.length === 2 ? "map" : "struct";
}

/** Whether a list's repeated field is itself the element, by the backward-compatibility rules of LogicalTypes.md. */
function isTwoLevel(list: Stored): boolean {
  const { element, children } = list.children[0]!;
  if (children.length !== 1 || isRepeated(children[0]!)) return true;
  return element.name === "array" || element.name === `${list.element.name}_tuple`;
}

function inside(position: Position, name: string, ...ancestors: readonly Ancestor[]): Position {
  return { path: [...position.path, name], ancestors: [...position.ancestors, ...ancestors] };
}

class TreeBuilder {
  readonly leaves: LeafNode[] = [];
  readonly #int96: "micro" | "exact" | "nano";

  constructor(int96: "micro" | "exact" | "nano") {
    this.#int96 = int96;
  }

  /** A field with its own repetition: a repeated one is a required list of required values. */
  field(stored: Stored, position: Position): SchemaNode {
    if (!isRepeated(stored)) return this.value(stored, position, stored.element.repetitionType === "OPTIONAL");
    const bare = { ...stored, element: { ...stored.element, fieldId: undefined } };
    const children = [this.value(bare, inside(position, "element", { kind: "list", nullable: false }), false)];
    const own = fieldOf(stored, position, groupType("list", children), false);
    return { kind: "list", field: own, path: position.path, children };
  }

  value(stored: Stored, position: Position, nullable: boolean): SchemaNode {
    if (stored.children.length === 0 && stored.element.type !== undefined) return this.leaf(stored, position, nullable);
    const kind = kindOf(stored);
    const children = this.children(kind, stored, position, nullable);
    const own = fieldOf(stored, position, groupType(kind, children), nullable);
    return { kind, field: own, path: position.path, children };
  }

  children(kind: GroupNode["kind"], stored: Stored, position: Position, nullable: boolean): SchemaNode[] {
    if (kind === "struct" || kind === "variant") {
      const self: Ancestor = { kind: "struct", nullable };
      return stored.children.map((child) => this.field(child, inside(position, child.element.name, self)));
    }
    const list: Ancestor = { kind: "list", nullable };
    const repeated = stored.children[0]!;
    if (kind === "map") {
      const entry: Ancestor = { kind: "struct", nullable: false };
      return repeated.children.map((child, i) => this.field(child, inside(position, i ? "value" : "key", list, entry)));
    }
    const element = inside(position, "element", list);
    return [isTwoLevel(stored) ? this.value(repeated, element, false) : this.field(repeated.children[0]!, element)];
  }

  leaf(stored: Stored, position: Position, nullable: boolean): LeafNode {
    const { path, ancestors } = position;
    const physicalType = stored.element.type!;
    if (physicalType === "UNRECOGNIZED") throw unsupported(`the unknown physical type of ${formatPath(path)}`);
    const { type, conversion, order } = leafTypeOf(
      stored.element,
      physicalType,
      this.#int96 === "nano" ? "nano" : "micro",
    );
    const typeLength = physicalType === "FIXED_LEN_BYTE_ARRAY" ? stored.element.typeLength! : 0;
    const unsigned = type.kind.startsWith("uint");
    const isExact = physicalType === "INT96" && this.#int96 === "exact";
    const leaf = { physicalType, typeLength, conversion, unsigned, nullable, ancestors, ...(isExact && { isExact }) };
    const own = fieldOf(stored, position, type, nullable);
    const node: LeafNode = { kind: "leaf", field: own, path, index: this.leaves.length, leaf, order };
    this.leaves.push(node);
    return node;
  }
}

function fieldOf({ element }: Stored, { path }: Position, type: DataType, nullable: boolean): Field {
  const own = field(path.at(-1)!, type, nullable);
  return element.fieldId === undefined ? own : { ...own, fieldId: element.fieldId };
}

/** Inner fields of lists and maps are named `element`, `key` and `value`, whatever the file calls them. */
export function buildSchemaTree(
  elements: readonly SchemaElement[],
  maxDepth: number,
  int96: "micro" | "exact" | "nano",
): SchemaTree {
  const builder = new TreeBuilder(int96);
  const { children } = nest(elements, maxDepth);
  const roots = children.map((child) => builder.field(child, { path: [child.element.name], ancestors: [] }));
  return { roots, leaves: builder.leaves, elements: children.map(flatten) };
}
