export function byId<Found extends Element = HTMLInputElement>(id: string): Found {
  return document.querySelector<Found>(`#${id}`)!;
}

type Attributes = Readonly<Record<string, string | number>>;

function fill<Made extends Element>(node: Made, attributes: Attributes, children: readonly (Node | string)[]): Made {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  // Strings become text nodes, so nothing from a table is ever parsed as markup.
  node.append(...children);
  return node;
}

export function html(tag: string, attributes: Attributes, ...children: (Node | string)[]): HTMLElement {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes, ...children: (Node | string)[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}
