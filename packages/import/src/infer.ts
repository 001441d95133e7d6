import { type DataType, type Field, field, listOf, numberType, structOf } from "@varve/columnar";
import { describePosition, quoteValue } from "./input-error.ts";
import type { Profile } from "./profile.ts";

/** One column's profile in one file. */
export interface Sighting {
  readonly file: string;
  readonly profile: Profile;
  readonly keptAsText: ReadonlySet<Profile>;
}

const STRING: DataType = { kind: "string" };
const KINDS = ["number", "time", "boolean", "list", "object", "text"] as const;
const NOUNS = {
  number: "numbers",
  time: "dates",
  boolean: "booleans",
  list: "arrays",
  object: "objects",
  text: "text",
};

function booleanType(profiles: readonly Profile[]): DataType {
  const words = new Set(profiles.flatMap((profile) => [...profile.booleanWords]));
  // A column of nothing but NO may be Norway.
  return words.size === 1 && words.has("no") ? STRING : { kind: "boolean" };
}

/** Says why a column that a person would call numbers or dates is not. */
function doubtAbout({ name, first, counts, code, numbers, mark }: Profile): string | undefined {
  const { text, number } = first;
  if (code && numbers[mark].hasCode && code.line !== number?.line)
    return `the column is kept as text, since ${quoteValue(code.text)} on line ${code.line} is like a code. For numbers, give --types.`;
  if (text && /^-?\p{Sc} ?-?[\d.,]+$|^-?[\d.,]+ ?[\p{Sc}%]$/u.test(text.text)) {
    return `the column is kept as text, since ${quoteValue(text.text)} has a unit. For numbers, save the file without it.`;
  }
  const isSerial = number && counts.text === 0 && /^[34]\d{4}(\.\d+)?$/.test(number.text);
  if (!isSerial || !/date|(^|[\s_])(day|at|on)$/i.test(name)) return undefined;
  return `the column is read as numbers. If ${number.text} is a spreadsheet's serial number, save the column as dates.`;
}

/** The fields of several files or objects, in order of first appearance. */
export function inferFields(sightings: readonly Sighting[], notice: (message: string) => void): Field[] {
  const byName = new Map<string, Sighting[]>();
  for (const sighting of sightings) {
    const name = sighting.profile.name.toLowerCase();
    byName.set(name, [...(byName.get(name) ?? []), sighting]);
  }
  return [...byName.values()].map((group) => field(group[0]!.profile.name, inferType(group, notice)));
}

function within(sightings: readonly Sighting[], children: (profile: Profile) => readonly Profile[]): Sighting[] {
  return sightings.flatMap((sighting) => children(sighting.profile).map((profile) => ({ ...sighting, profile })));
}

function elementsOf(sightings: readonly Sighting[]): Sighting[] {
  return within(sightings, ({ element }) => (element ? [element] : []));
}

/** A stated type, with any nested fields that the data has and it lacks. */
function extend(known: DataType, sightings: readonly Sighting[], notice: (message: string) => void): DataType {
  const elements = elementsOf(sightings);
  if (known.kind === "list" && elements.length > 0)
    return { ...known, element: { ...known.element, type: inferType(elements, notice) } };
  if (known.kind === "map" && elements.length > 0)
    return { ...known, value: { ...known.value, type: inferType(elements, notice) } };
  if (known.kind !== "struct") return known;
  const seen = new Map(
    inferFields(
      within(sightings, (profile) => profile.fields),
      notice,
    ).map((found) => [found.name, found]),
  );
  const kept = known.fields.map((stated) => ({ ...stated, type: seen.get(stated.name)?.type ?? stated.type }));
  for (const { name } of kept) seen.delete(name);
  return structOf([...kept, ...seen.values()]);
}

/** The narrowest of a few plain types that loses no digit or leading zero of any value. Text holds everything. */
function inferType(sightings: readonly Sighting[], notice: (message: string) => void): DataType {
  const profiles = sightings.map((sighting) => sighting.profile);
  if (profiles[0]?.known) return extend(profiles[0].known, sightings, notice);
  const total = (kind: (typeof KINDS)[number]): number => profiles.reduce((sum, { counts }) => sum + counts[kind], 0);
  const [usual, odd] = KINDS.filter((kind) => total(kind) > 0).sort((a, b) => total(b) - total(a));
  if (usual && odd && (usual !== "text" || odd === "list" || odd === "object")) {
    const { file, profile } = sightings.find((sighting) => sighting.profile.first[odd])!;
    const { text, line } = profile.first[odd]!;
    const position = describePosition({ file, line, column: profile.path });
    notice(
      `${position}: the column is kept as text, since it holds ${quoteValue(text)} among ${NOUNS[usual]}. If that means no value, give it to --null.`,
    );
  }
  for (const { file, profile } of odd ? [] : sightings) {
    const doubt = doubtAbout(profile);
    if (doubt) notice(`${describePosition({ file, column: profile.path })}: ${doubt}`);
  }
  if (odd || sightings.some(({ profile, keptAsText }) => keptAsText.has(profile))) return STRING;
  switch (usual) {
    case "number":
      return numberType(
        profiles.map(({ numbers, mark }) => numbers[mark]),
        profiles.some(({ nonFiniteCount }) => nonFiniteCount > 0),
      );
    case "boolean":
      return booleanType(profiles);
    case "time":
      if (profiles.some((profile) => profile.hasNanos)) return STRING;
      return profiles.some((profile) => profile.hasTime)
        ? { kind: "timestamp", unit: "micro", utc: true }
        : { kind: "date" };
    case "list":
      return listOf(inferType(elementsOf(sightings), notice));
    case "object": {
      const fields = inferFields(
        within(sightings, (profile) => profile.fields),
        notice,
      );
      return fields.length > 0 ? structOf(fields) : STRING;
    }
    default:
      return STRING;
  }
}

/** The field that a column would be, were there no more to see of it. */
export function likelyField(profile: Profile): Field {
  return field(
    profile.name,
    inferType([{ file: "", profile, keptAsText: new Set() }], () => {}),
  );
}
