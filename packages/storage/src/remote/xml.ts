// The replies of S3 and Azure are flat lists of text elements, with no CDATA and no element inside its namesake.

const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** The raw contents of each element with this name. */
export function elements(xml: string, name: string): string[] {
  const pattern = new RegExp(`<${name}(?:\\s[^>]*)?(?<!/)>(.*?)</${name}>`, "gs");
  return Array.from(xml.matchAll(pattern), (match) => match[1]!);
}

/** The text of the first element with this name, or undefined if there is none or it closes itself. */
export function elementText(xml: string, name: string): string | undefined {
  const end = xml.indexOf(`</${name}>`);
  if (end < 0) return undefined;
  const text = xml.slice(xml.indexOf(">", xml.lastIndexOf(`<${name}`, end)) + 1, end);
  return text.replace(/&(?:#x([0-9a-fA-F]+)|#(\d+)|(amp|lt|gt|quot|apos));/g, (_, hex, decimal, entity) =>
    entity ? ENTITIES[entity]! : String.fromCodePoint(hex ? Number.parseInt(hex, 16) : Number(decimal)),
  );
}

/** Whether this is a whole document with the given root, not an error or the start of one. */
export function isDocument(xml: string, root: string): boolean {
  return xml.trimEnd().endsWith(`</${root}>`);
}

export function element(name: string, text: string): string {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return `<${name}>${escaped}</${name}>`;
}
