// The files of named profiles that the clouds' own commands keep.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { hasCode, VarveError } from "@varve/base";
import type { Io } from "./io.ts";

/** A section's settings. One that is indented under another, as `s3 =` has them, is named "s3.endpoint_url". */
export type Section = ReadonlyMap<string, string>;

function parseSections(text: string): Map<string, Section> {
  const sections = new Map<string, Map<string, string>>();
  let section: Map<string, string> | undefined;
  let parent: { name: string; indent: number } | undefined;
  for (const line of text.split(/\r?\n/).map((whole) => whole.replace(/(^|\s)[#;].*/, ""))) {
    const title = /^\s*\[(.*)\]/.exec(line)?.[1]?.replace(/["']/g, "").trim().replace(/\s+/, " ");
    if (title !== undefined) {
      section = sections.get(title) ?? new Map();
      sections.set(title, section);
      parent = undefined;
    }
    const [, { length: indent } = "", name, value] = /^(\s*)(\w+)\s*=\s*(.*?)\s*$/.exec(line) ?? [];
    if (name === undefined) continue;
    if (parent && indent <= parent.indent) parent = undefined;
    if (value) section?.set(parent ? `${parent.name}.${name}` : name, value);
    else parent ??= { name, indent };
  }
  return sections;
}

export async function readSections(path: string | undefined): Promise<Map<string, Section>> {
  try {
    return parseSections(path === undefined ? "" : await readFile(path, "utf8"));
  } catch (cause) {
    if (hasCode(cause, "ENOENT", "ENOTDIR")) return new Map();
    const message = `${path} cannot be read, and may say where requests are to go. Check it, or set the variables that stand in for it.`;
    throw new VarveError("ACCESS_DENIED", message, { path, cause });
  }
}

/** The path that a variable gives, or else the usual one in the home folder. */
export function profilePath(
  env: Io["env"],
  given: string | undefined,
  ...usual: readonly string[]
): string | undefined {
  const home = env.HOME || env.USERPROFILE;
  return given ? given.replace(/^~(?=[/\\])/, () => home ?? "~") : home && join(home, ...usual);
}
