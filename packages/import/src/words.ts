import { type Field, findField } from "@varve/columnar";

/** Words for a missing value that are seldom meant as text. */
export const SURE_NULLS: ReadonlySet<string> = new Set(["\\N", "NULL", "#N/A"]);
/** Those that may be either: NA is also Namibia. */
export const LIKELY_NULLS: ReadonlySet<string> = new Set([...SURE_NULLS, "null", "NA", "N/A", "n/a", "<NA>", "(null)"]);
/** What stands for a missing number, date or boolean. */
export const TYPED_NULLS: ReadonlySet<string> = new Set([
  ...LIKELY_NULLS,
  ..."Null None none nil na n.a. NaT - -- – — .".split(" "),
]);

const BOOLEANS = new Map(
  [
    "true false",
    "yes no",
    "t f",
    "y n",
    "1 0",
    "on off",
    "wahr falsch",
    "vrai faux",
    "verdadero falso",
    "ja nein",
    "oui non",
  ].flatMap((pair) => pair.split(" ").map((word, index): [string, boolean] => [word, index === 0])),
);

export function readBoolean(text: string): boolean | undefined {
  return BOOLEANS.get(text) ?? BOOLEANS.get(text.toLowerCase());
}

function looseName(name: string): string {
  return name
    .normalize("NFKC")
    .replace(/(?<=\p{Ll})(?=\p{Lu})|[\s_-]+/gu, "_")
    .toLowerCase();
}

/** Finds a column by a name in any case, and failing that, "First Name" for first_name if only one fits. */
export function matchField(fields: readonly Field[] | undefined, name: string): Field | undefined {
  const found = fields?.[findField(fields, name)];
  if (found || !fields) return found;
  const loose = looseName(name);
  const alike = fields.filter((field) => looseName(field.name) === loose);
  return alike.length === 1 && loose !== "" ? alike[0] : undefined;
}
