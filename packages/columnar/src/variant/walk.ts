import { VarveError } from "@varve/base";
import { BASIC_TYPE, damaged, MAX_DEPTH, PRIMITIVES, type Primitive, readUnsigned } from "./format.ts";
import type { VariantMetadata } from "./metadata.ts";

/** One value, known to lie within its parent. Positions count from the start of the outermost value. */
interface Node {
  readonly type: Primitive | "object" | "array";
  /** Where a primitive's data, or the first of the children, starts. */
  readonly data: number;
  readonly end: number;
  readonly count: number;
  readonly idSize: number;
  readonly offsetSize: number;
}

function readNode(bytes: Uint8Array, at: number, limit: number): Node {
  const first = readUnsigned(bytes, at, 1);
  const node = (first & 3) >= BASIC_TYPE.object ? readParent(bytes, at, first) : readLeaf(bytes, at, first);
  if (node.end > limit) throw damaged("a value passes the end of what holds it");
  return node;
}

function leaf(type: Primitive, data: number, size: number): Node {
  return { type, data, end: data + size, count: 0, idSize: 0, offsetSize: 0 };
}

function readLeaf(bytes: Uint8Array, at: number, first: number): Node {
  const header = first >>> 2;
  if ((first & 3) === BASIC_TYPE.shortString) return leaf("string", at + 1, header);
  const primitive = PRIMITIVES[header];
  if (primitive === undefined) {
    const message = `A variant holds a value of type ${header}, which is newer than this reader, or is damaged.`;
    throw new VarveError("UNSUPPORTED_FEATURE", message, { typeId: header });
  }
  const [type, size] = primitive;
  if (type !== "string" && type !== "binary") return leaf(type, at + 1, size);
  return leaf(type, at + 1 + size, readUnsigned(bytes, at + 1, size));
}

function readParent(bytes: Uint8Array, at: number, first: number): Node {
  const header = first >>> 2;
  const isObject = (first & 3) === BASIC_TYPE.object;
  const countSize = header & (isObject ? 16 : 4) ? 4 : 1;
  const idSize = isObject ? ((header >>> 2) & 3) + 1 : 0;
  const offsetSize = (header & 3) + 1;
  const count = readUnsigned(bytes, at + 1, countSize);
  const data = at + 1 + countSize + count * idSize + (count + 1) * offsetSize;
  const end = data + readUnsigned(bytes, data - offsetSize, offsetSize);
  return { type: isObject ? "object" : "array", data, end, count, idSize, offsetSize };
}

function childStart(bytes: Uint8Array, { data, count, offsetSize }: Node, index: number): number {
  return data + readUnsigned(bytes, data - (count + 1 - index) * offsetSize, offsetSize);
}

function fieldId(bytes: Uint8Array, { data, count, idSize, offsetSize }: Node, index: number): number {
  return readUnsigned(bytes, data - (count + 1) * offsetSize - (count - index) * idSize, idSize);
}

function childBytes(bytes: Uint8Array, parent: Node, index: number): Uint8Array {
  const start = childStart(bytes, parent, index);
  return bytes.subarray(start, readNode(bytes, start, parent.end).end);
}

/** The fields of an object, each value a view of `value`. Undefined if it is not an object. */
export function variantFields(value: Uint8Array): { id: number; value: Uint8Array }[] | undefined {
  const node = readNode(value, 0, value.length);
  if (node.type !== "object") return undefined;
  return Array.from({ length: node.count }, (_, i) => ({
    id: fieldId(value, node, i),
    value: childBytes(value, node, i),
  }));
}

/** The elements of an array, each a view of `value`. Undefined if it is not an array. */
export function variantElements(value: Uint8Array): Uint8Array[] | undefined {
  const node = readNode(value, 0, value.length);
  return node.type === "array" ? Array.from({ length: node.count }, (_, i) => childBytes(value, node, i)) : undefined;
}

/** A primitive's type, by the specification's names, and a view of its data. Undefined for an object or an array. */
export function variantPrimitive(value: Uint8Array): { type: Primitive; data: Uint8Array } | undefined {
  const { type, data, end } = readNode(value, 0, value.length);
  return type === "object" || type === "array" ? undefined : { type, data: value.subarray(data, end) };
}

export interface Folder<Result> {
  primitive(type: Primitive, start: number, end: number): Result;
  array(elements: Result[]): Result;
  object(fields: Map<string, Result>): Result;
}

/** Builds a result from the leaves up, checking the whole structure. */
export function foldVariant<Result>(metadata: VariantMetadata, bytes: Uint8Array, folder: Folder<Result>): Result {
  // Children that shared bytes could make a few of them stand for billions of values.
  let unread = bytes.length;
  const fold = (at: number, limit: number, depth: number): Result => {
    if (depth > MAX_DEPTH) {
      throw new VarveError("LIMIT_EXCEEDED", `A variant is nested more than ${MAX_DEPTH} deep.`, { limit: MAX_DEPTH });
    }
    const node = readNode(bytes, at, limit);
    const { type, data, end, count } = node;
    unread -= (type === "array" || type === "object" ? data : end) - at;
    if (unread < 0) throw damaged("its values overlap");
    if (type === "array") {
      const elements: Result[] = [];
      for (let i = 0; i < count; i++) elements.push(fold(childStart(bytes, node, i), end, depth + 1));
      return folder.array(elements);
    }
    if (type !== "object") return folder.primitive(type, data, end);
    const fields = new Map<string, Result>();
    for (let i = 0; i < count; i++) {
      const name = metadata.nameOf(fieldId(bytes, node, i));
      if (fields.has(name)) throw damaged(`an object has the field ${JSON.stringify(name)} twice`);
      fields.set(name, fold(childStart(bytes, node, i), end, depth + 1));
    }
    return folder.object(fields);
  };
  return fold(0, bytes.length, 0);
}
