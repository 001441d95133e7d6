import { FOLDER_ORDER } from "./order.mjs";

/** One cycle from each tangle in a Map of a node to the nodes that it points to. */
export function* cycles(edges) {
  const [finished, reported, path] = [new Set(), new Set(), []];
  function* visit(node) {
    if (finished.has(node)) return;
    const start = path.indexOf(node);
    if (start >= 0) {
      if (!reported.has(node)) yield [...path.slice(start), node];
      reported.add(node);
      return;
    }
    path.push(node);
    for (const next of edges.get(node) ?? []) yield* visit(next);
    finished.add(path.pop());
  }
  for (const node of edges.keys()) yield* visit(node);
}

/** The same imports, between top-level folders. A top-level file counts as a folder of its own. */
function folderEdges(imports) {
  const edges = new Map();
  for (const [file, targets] of imports) {
    const [from] = file.split("/");
    if (!edges.has(from)) edges.set(from, new Set());
    for (const target of targets) if (!target.startsWith(`${from}/`)) edges.get(from).add(target.split("/")[0]);
  }
  return edges;
}

function placeIn(order, file) {
  const [top, inner] = file.split("/");
  const shared = order.indexOf(`${top}/*`);
  return shared < 0 ? { name: top, rank: order.indexOf(top) } : { name: `${top}/${inner}`, rank: shared };
}

/** What is wrong with the imports among a package's own files, given as a Map of a file to those that it imports. */
export function* innerProblems(name, imports) {
  for (const cycle of cycles(imports)) yield `In ${name}, files form a cycle: ${cycle.join(" > ")}.`;
  const order = FOLDER_ORDER[name];
  if (order === undefined) {
    for (const cycle of cycles(folderEdges(imports))) yield `In ${name}, folders form a cycle: ${cycle.join(" > ")}.`;
    return;
  }
  for (const [file, targets] of imports) {
    const from = placeIn(order, file);
    if (from.rank < 0) yield `In ${name}, ${file} has no place in scripts/lib/layers/order.mjs.`;
    for (const target of from.rank < 0 ? [] : targets) {
      const to = placeIn(order, target);
      if (to.name !== from.name && to.rank >= from.rank)
        yield `In ${name}, ${file} imports ${target}, which is not below it.`;
    }
  }
}
