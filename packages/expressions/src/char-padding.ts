import { charLengthAt, padText, type Schema } from "@varve/columnar";
import { constant, constantValue, type Node, strict } from "./plan.ts";
import { STRING } from "./sql-types.ts";

// A `char(n)` is padded with spaces to n characters, and so is a constant or a `char` that it is compared with.

/** Makes a column that is a `char(n)` read as one. */
export function withCharLength(node: Node, schema: Schema): Node {
  const charLength = node.path && node.type.kind === "string" ? charLengthAt(schema.fields, node.path) : undefined;
  if (charLength === undefined || node.charLength !== undefined) return node;
  return { ...node, charLength, run: (frame, active) => padText(node.run(frame, active), charLength) };
}

/** A constant text with as many trailing spaces as make it `length` long. Any other node stays as it is. */
export function fitConstant(node: Node, length: number): Node {
  const text = node.type.kind === "string" ? constantValue(node) : undefined;
  if (typeof text !== "string") return node;
  let end = text.length;
  while (text[end - 1] === " ") end--;
  const trimmed = text.slice(0, end);
  return constant(STRING, trimmed + " ".repeat(Math.max(0, length - [...trimmed].length)));
}

function lengthOf(node: Node): number | undefined {
  const text = node.type.kind === "string" ? constantValue(node) : undefined;
  return typeof text === "string" ? [...text].length : node.charLength;
}

/** The two sides of a comparison, padded to one length if one is a `char` and the other a `char` or a constant. */
export function alignChars(nodes: readonly Node[]): readonly Node[] {
  const charLength = nodes.find((node) => node.charLength !== undefined)?.charLength;
  if (charLength === undefined) return nodes;
  const sides = nodes.map((node) => fitConstant(node, charLength));
  const lengths = sides.map(lengthOf);
  if (lengths.includes(undefined)) return nodes;
  const longest = Math.max(...(lengths as number[]));
  return sides.map((side, at) =>
    lengths[at] === longest ? side : strict("rpad", STRING, [side], ([column]) => padText(column!, longest)),
  );
}
