// What to ask the kernel of JSON Lines, at every depth, and what to make of its answers.
import { hasCode, type ReadColumn, type TextColumn } from "@varve/base";
import {
  type Column,
  childFields,
  type DataType,
  type Field,
  findField,
  fromLeafBuffers,
  type JsonValue,
  nullColumn,
  parseJson,
} from "@varve/columnar";
import { oddCells, taskFor } from "./clean-columns.ts";
import type { Profile } from "./profile.ts";
import type { CleanBlock } from "./text-blocks.ts";

const NON_FINITE = ["NaN", "Infinity", "-Infinity"];
/** Each level has the kernel go over its text once more. */
const MAX_DEPTH = 8;

export function memberOf(written: string): JsonValue {
  return written === "" ? null : parseJson(written, { uniqueKeys: true });
}

/** The members or the element of a column that has held only objects, or only arrays, with the keys of each. */
function partsOf(profile: Profile): { profile: Profile; keys: string[] }[] {
  const { counts, element, fields } = profile;
  if (counts.list > 0) return element && counts.object === 0 ? [{ profile: element, keys: [] }] : [];
  return profile.keysOfFields().map((keys, at) => ({ profile: fields[at]!, keys }));
}

export function surveyTask(profile: Profile, keys: readonly string[], depth = 0): TextColumn {
  const parts = depth < MAX_DEPTH ? partsOf(profile).map((part) => surveyTask(part.profile, part.keys, depth + 1)) : [];
  return { task: "survey", keys, words: NON_FINITE, plain: profile.plainKinds(true), parts };
}

/** The steps that add a surveyed column to its profile. It throws, before any is taken, for a value that has an error. */
function additions(block: CleanBlock, column: ReadColumn, profile: Profile): (() => void)[] {
  const { tally, spellings, parts = [] } = column;
  const { cells, lines } = oddCells(block, column);
  const members = cells.map(memberOf);
  const { objects, lists } = tally!;
  const inner = lists > 0 ? [profile.element!] : objects > 0 ? profile.fields.slice(0, parts.length) : [];
  const add = (): void => {
    profile.addTally(tally!, true);
    profile.counts.object += objects;
    profile.counts.list += lists;
    for (const [at, member] of members.entries())
      for (let left = spellings!.counts[at]!; left > 0; left--) profile.addJson(member, lines[at]!);
  };
  return [add, ...inner.flatMap((own, at) => additions(block, parts[at]!, own))];
}

/** Adds a block to the profiles of its columns. It is false, with nothing added, if some value has an error to word. */
export function surveyBlock(block: CleanBlock, profiles: readonly Profile[]): boolean {
  let steps: (() => void)[];
  try {
    steps = block.columns.flatMap((column, at) => additions(block, column, profiles[at]!));
  } catch (error) {
    if (!hasCode(error, "INVALID_VALUE", "LIMIT_EXCEEDED", "CORRUPT_DATA")) throw error;
    return false;
  }
  for (const step of steps) step();
  return true;
}

/** The field of a struct or a list that each part fills. Undefined unless the kernel can build the whole. */
function fieldsOfParts(type: DataType, profile: Profile): Field[] | undefined {
  const fields = childFields(type);
  const isList = profile.counts.list > 0;
  if (type.kind !== (isList ? "list" : "struct") || !fields.every(({ nullable }) => nullable)) return undefined;
  const found = partsOf(profile).map((part) => fields[isList ? 0 : findField(fields, part.profile.name)]);
  return found.length > 0 && found.every((field) => field !== undefined) ? found : undefined;
}

/** `nests` is false where values have rules that hold only outside objects and arrays. */
export function readTask(type: DataType, profile: Profile, isUtc: boolean, nests: boolean, depth = 0): TextColumn {
  const fields = nests && depth < MAX_DEPTH ? fieldsOfParts(type, profile) : undefined;
  const parts =
    fields &&
    partsOf(profile).map(({ profile: own, keys }, at) => ({
      ...readTask(fields[at]!.type, own, isUtc, nests, depth + 1),
      keys,
    }));
  if (parts?.every(({ task }) => task !== "spell")) return { task: "nested", parts };
  return type.kind === "boolean" ? { task: "boolean" } : { plain: ["empty"], ...taskFor(type, ".", isUtc) };
}

/** A column that the kernel has built by `readTask`. */
export function builtColumn(type: DataType, profile: Profile, { values, parts }: ReadColumn): Column {
  if (parts === undefined) return fromLeafBuffers(type, values!);
  const { length, nullCount, validity, offsets } = values!;
  const [fields, profiles] = [fieldsOfParts(type, profile)!, partsOf(profile)];
  const children = childFields(type).map((field) => {
    const at = fields.indexOf(field);
    return at < 0 ? nullColumn(field.type, length) : builtColumn(field.type, profiles[at]!.profile, parts[at]!);
  });
  const base = { type, length, nullCount, validity };
  return offsets ? { layout: "list", ...base, offsets, child: children[0]! } : { layout: "struct", ...base, children };
}
