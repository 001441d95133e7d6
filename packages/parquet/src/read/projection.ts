import { VarveError } from "@varve/base";
import { formatPath, unknownColumn } from "@varve/columnar";
import { groupType, type SchemaNode } from "./schema-tree.ts";
import type { ColumnSelector } from "./types.ts";

/** A variant is one value, whatever stores it. */
function selectable(node: SchemaNode): readonly SchemaNode[] {
  return node.kind === "leaf" || node.kind === "variant" ? [] : node.children;
}

/** The nodes from the top down to each field that has the id. */
function trailsToId(nodes: readonly SchemaNode[], fieldId: number): SchemaNode[][] {
  return nodes.flatMap((node) =>
    node.field.fieldId === fieldId ? [[node]] : trailsToId(selectable(node), fieldId).map((rest) => [node, ...rest]),
  );
}

function ambiguous(what: string): VarveError {
  return new VarveError("INVALID_SCHEMA", `Several columns have ${what}; select them another way, or read them all.`);
}

/** The nodes from the top down to the selected one. */
export function resolve(roots: readonly SchemaNode[], selector: ColumnSelector): SchemaNode[] {
  if (
    typeof selector === "object" &&
    selector !== null &&
    "fieldId" in selector &&
    Number.isInteger(selector.fieldId)
  ) {
    const { fieldId } = selector;
    const [trail, other] = trailsToId(roots, fieldId);
    if (trail === undefined) throw new VarveError("UNKNOWN_COLUMN", `No column has the id ${fieldId}.`, { fieldId });
    if (other !== undefined) throw ambiguous(`the id ${fieldId}`);
    return trail;
  }
  const path: unknown = typeof selector === "string" ? [selector] : selector;
  if (!Array.isArray(path) || path.length === 0 || path.some((name) => typeof name !== "string")) {
    throw new VarveError("INVALID_OPTION", "A column is a name, an array of names, or { fieldId }.", {
      option: "columns",
    });
  }
  let nodes = roots;
  return path.map((name) => {
    const [node, other] = nodes.filter((candidate) => candidate.field.name === name);
    if (node === undefined)
      throw unknownColumn(
        path,
        nodes.map((candidate) => candidate.field),
      );
    if (other !== undefined) throw ambiguous(`the name ${formatPath(path)}`);
    nodes = selectable(node);
    return node;
  });
}

function prune(trails: readonly (readonly SchemaNode[])[]): SchemaNode[] {
  const byHead = new Map<SchemaNode, SchemaNode[][]>();
  for (const [head, ...rest] of trails) byHead.set(head!, [...(byHead.get(head!) ?? []), rest]);
  return [...byHead].map(([node, rests]) => {
    if (node.kind === "leaf" || rests.some((rest) => rest.length === 0)) return node;
    const key = node.kind === "map" ? node.children[0] : undefined;
    // Keys are always read whole, since pruned ones could collide.
    const children = key === undefined ? prune(rests) : [key, ...prune(rests.filter((rest) => rest[0] !== key))];
    return { ...node, children, field: { ...node.field, type: groupType(node.kind, children) } };
  });
}

/** The selected fields and those above them, in the order first named. */
export function project(
  roots: readonly SchemaNode[],
  columns: readonly ColumnSelector[] | undefined,
): readonly SchemaNode[] {
  if (columns === undefined) return roots;
  if (!Array.isArray(columns))
    throw new VarveError("INVALID_OPTION", "columns must be an array.", { option: "columns" });
  return prune(columns.map((selector) => resolve(roots, selector)));
}
