import { VarveError } from "@varve/base";

export type CatalogScheme = "uc" | "glue";

const FORMS = { uc: "uc://catalog.schema.table", glue: "glue://database.table" };
const TABLE_PARTS = { uc: 3, glue: 2 };

function invalidName(scheme: CatalogScheme, problem: string): VarveError {
  // A name can hold a secret by mistake, so it is not quoted.
  return new VarveError("INVALID_LOCATION", `The name ${problem}. A table's looks like ${FORMS[scheme]}.`);
}

export function schemeOf(name: string): CatalogScheme {
  const scheme = /^(uc|glue):\/\//i.exec(name)?.[1]?.toLowerCase();
  if (scheme === "uc" || scheme === "glue") return scheme;
  throw invalidName("uc", "starts with neither uc:// nor glue://");
}

/** The parts of a name, any of which may stand in backticks, as in SQL. */
function partsOf(name: string, scheme: CatalogScheme): string[] {
  if (schemeOf(name) !== scheme) throw invalidName(scheme, "is for another kind of catalog");
  const text = name.slice(`${scheme}://`.length).replace(/\/$/, "");
  const part = /(?:`((?:[^`/]|``)+)`|([^.`/@?#]+))(\.|$)/y;
  const parts: string[] = [];
  while (text !== "") {
    const [, quoted, plain, dot] = part.exec(text) ?? [];
    const found = plain ?? quoted?.replaceAll("``", "`");
    // A part of dots alone would be a step in a request's path.
    if (found === undefined || /^\.+$/.test(found) || !found.isWellFormed())
      throw invalidName(scheme, "has an empty part, or one with a / @ ? or #");
    parts.push(found);
    if (dot === "") break;
  }
  return parts;
}

export function tableParts(name: string, scheme: CatalogScheme): string[] {
  const parts = partsOf(name, scheme);
  if (parts.length === TABLE_PARTS[scheme]) return parts;
  throw invalidName(scheme, `has ${parts.length} of the ${TABLE_PARTS[scheme]} parts that it needs`);
}

export function parentParts(name: string, scheme: CatalogScheme): string[] {
  const parts = partsOf(name, scheme);
  if (parts.length < TABLE_PARTS[scheme]) return parts;
  throw invalidName(scheme, "has too many parts for something that holds tables");
}

export function formatName(scheme: CatalogScheme, parts: readonly string[]): string {
  const spell = (part: string): string => (/[.`@?#]/.test(part) ? `\`${part.replaceAll("`", "``")}\`` : part);
  return `${scheme}://${parts.map(spell).join(".")}`;
}
