import { VarveError } from "@varve/base";
import { encodeUtf8 } from "@varve/columnar";
import { corruptLog } from "../errors.ts";
import type { PartitionValues } from "./types.ts";

/** What `java.net.URI` escapes in a path, and a colon in the first segment, where it would end a scheme. */
const UNSAFE_IN_PATH = /[\p{Cc}\p{Z}"#%<>?[\\\]^`{|}]|(?<=^[^/]*):/gu;

/**
 * Spells a file's name, relative to the table or from a store's root, exactly as Spark would: letters beyond ASCII stay
 * raw. Spark's VACUUM compares logged paths with its own spelling of a listing, and deletes live files that differ.
 */
export function encodePath(name: string): string {
  if (!name.isWellFormed()) {
    throw new VarveError("INVALID_VALUE", `The path ${JSON.stringify(name)} holds a lone surrogate.`, { path: name });
  }
  return name.replace(UNSAFE_IN_PATH, encodeURIComponent);
}

/** Percent-decodes a logged path exactly once. */
export function decodePath(path: string): string {
  if (!path.includes("%")) return path;
  try {
    return decodeURIComponent(path);
  } catch (cause) {
    throw corruptLog(`the path ${JSON.stringify(path)} is not a valid URI`, { path, cause });
  }
}

/** Whether a logged path starts with a scheme or a slash, rather than at the table's root. */
export function isAbsolutePath(path: string): boolean {
  return /^(?:[a-z][a-z0-9+.-]*:)?\//i.test(path);
}

/**
 * Hive's escapes, those that Windows needs in a folder's name, and UTF-8 ones for all beyond ASCII. A raw `ã` has no spelling in the log that suits every engine:
 * delta-rs fails to remove a file logged with it, and Spark's VACUUM deletes a live one logged with `%C3%A3`.
 */
function escapePartitionText(text: string): string {
  return text.replace(/[^ -~]+|["#%'*/:=?\\{[\]^<>|]|[. ]$|(?<=^(?:con|prn|aux|nul|com\d|lpt\d))\./gi, (found) =>
    Array.from(encodeUtf8(found), (byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`).join(""),
  );
}

/** The Hive-style directory of a partition, such as `a=1/b=x%2Fy/`. Empty for an unpartitioned table. */
export function partitionDirectory(values: PartitionValues): string {
  let directory = "";
  for (const [name, value] of values) {
    directory += `${escapePartitionText(name)}=${value ? escapePartitionText(value) : "__HIVE_DEFAULT_PARTITION__"}/`;
  }
  return directory;
}

/** Paths match as logged, except that `/a`, `file:/a` and `file:///a` are one file, as in Spark. */
export function canonicalPath(path: string): string {
  if (!path.startsWith("file:/")) return path;
  return path.slice(path.startsWith("file:///") ? 7 : 5);
}

function normalize(key: string): string {
  if (!/(^|\/)\.{0,2}(\/|$)/.test(key)) return key;
  const segments: string[] = [];
  for (const segment of key.split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "." && segment !== "") segments.push(segment);
  }
  return segments.join("/");
}

/**
 * Where a logged path leads, from the table's root, which is a path or a URL in plain text. The result is in plain text
 * too, and a `file:` URL comes as a path. It may lie outside the table.
 */
export function resolvePath(root: string, loggedPath: string): string {
  const path = decodePath(canonicalPath(loggedPath));
  const partsOf = (text: string): RegExpExecArray =>
    /^([a-z][a-z0-9+.-]+:\/\/[^/]*\/?|\/|(?:\.\.?\/)*)(.*)$/is.exec(text)!;
  const [, start, folder] = partsOf(root);
  if (!isAbsolutePath(loggedPath))
    return (
      start!.replace(/^(.+:\/\/[^/]+)$/, "$1/") + normalize(folder ? `${folder.replace(/\/$/, "")}/${path}` : path)
    );
  const [, own, rest] = partsOf(path);
  return (loggedPath.startsWith("/") && start!.includes("://") ? start!.replace(/\/?$/, "/") : own!) + normalize(rest!);
}
