import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { type Reply, textOf } from "./messages.ts";

/** A reply is looked at twice, for a flaw and then for its content, but parsed once. */
const roots = /* @__PURE__ */ new WeakMap<Reply, XmlElement | null>();

function parseRoot(reply: Reply): XmlElement | null {
  try {
    // S3 sends spaces ahead of the declaration, to keep a slow request alive.
    return parseXml(textOf(reply).trimStart()).root;
  } catch {
    return null;
  }
}

/** The root of a reply, if that is a whole document with this root, and not an error or the start of one. */
export function documentOf(reply: Reply, name: string): XmlElement | undefined {
  if (!roots.has(reply)) roots.set(reply, parseRoot(reply));
  const root = roots.get(reply);
  return root?.name === name ? root : undefined;
}

export function children(parent: XmlElement | undefined, name?: string): XmlElement[] {
  const all = parent?.children.filter((node) => node instanceof XmlElement) ?? [];
  return name === undefined ? all : all.filter((element) => element.name === name);
}

export function child(parent: XmlElement | undefined, name: string): XmlElement | undefined {
  return parent?.children.find((node): node is XmlElement => node instanceof XmlElement && node.name === name);
}

export function childText(parent: XmlElement | undefined, name: string): string | undefined {
  return child(parent, name)?.text;
}

export function element(name: string, text: string): string {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return `<${name}>${escaped}</${name}>`;
}
