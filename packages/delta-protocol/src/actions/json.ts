import { hasCode } from "@varve/base";
import {
  concatBytes,
  decodeUtf8,
  encodeUtf8,
  isJsonObject,
  isRecord,
  type JsonValue,
  parseJson,
  stringifyJson,
} from "@varve/columnar";
import { corruptLog } from "../errors.ts";
import { readRow } from "./read.ts";
import type { Action, CommitInfo } from "./types.ts";

const NEWLINE = 10;
const QUOTE = 34;
const BACKSLASH = 92;
const OPEN_BRACE = 123;
const CLOSE_BRACE = 125;
/** Text is decoded this many bytes at a time, since a commit can be longer than the longest string. */
const CHUNK_BYTES = 1 << 22;

/** Whether `JSON.parse` was exact for this file action: no field that it keeps can hold a rounded number. */
function isExactFileAction(file: unknown): boolean {
  if (!isRecord(file)) return false;
  if (typeof file.baseRowId === "number" && !Number.isSafeInteger(file.baseRowId)) return false;
  const values = file.partitionValues;
  if (isRecord(values)) for (const key in values) if (typeof values[key] === "number") return false;
  return true;
}

/** A line this short nests too little for the exact parser to refuse what `JSON.parse` takes. */
const MAX_DEFERRED_LENGTH = 2000;

/** Few commits' `commitInfo` is ever looked at, so a line that holds only that is checked now and parsed on first use. */
function deferCommitInfo(line: string): Action | undefined {
  if (line.length > MAX_DEFERRED_LENGTH || !line.startsWith('{"commitInfo"')) return undefined;
  const row: Record<string, unknown> = JSON.parse(line);
  if (!isRecord(row.commitInfo) || Object.keys(row).length > 1) return undefined;
  let info: CommitInfo | undefined;
  return {
    get commitInfo(): CommitInfo {
      info ??= (parseJson(line) as { commitInfo: CommitInfo }).commitInfo;
      return info;
    },
  };
}

function parseLine(line: string, actions: Action[]): void {
  if (line.startsWith('{"add"') || line.startsWith('{"remove"')) {
    const row: Record<string, unknown> = JSON.parse(line);
    if (isExactFileAction(row.add ?? row.remove) && row.txn === undefined && row.commitInfo === undefined) {
      readRow(row, actions);
      return;
    }
  }
  const deferred = deferCommitInfo(line);
  if (deferred) actions.push(deferred);
  if (deferred || line.trim() === "") return;
  const row = parseJson(line);
  readRow(row, actions);
  const commitInfo = isJsonObject(row) ? row.commitInfo : undefined;
  if (commitInfo !== undefined && isJsonObject(commitInfo)) actions.push({ commitInfo });
}

function decodeLines(bytes: Uint8Array, start: number, end: number, file: string): string {
  try {
    return decodeUtf8(bytes, start, end);
  } catch (cause) {
    throw hasCode(cause, "CORRUPT_DATA") ? corruptLog(`${file} is not UTF-8 text`, { file, cause }) : cause;
  }
}

function parseText(text: string, line: number, file: string, actions: Action[]): void {
  try {
    parseLine(text, actions);
  } catch (cause) {
    const field = hasCode(cause, "CORRUPT_DATA") && typeof cause.field === "string" ? cause.field : undefined;
    const problem = field === undefined ? "is not valid JSON" : `has no valid ${field}`;
    throw corruptLog(`line ${line} of ${file} ${problem}`, { file, line, field, cause });
  }
}

function parseByLine(bytes: Uint8Array, from: number, file: string): Action[] {
  const actions: Action[] = [];
  let lineNumber = 0;
  for (let start = from; start < bytes.length; ) {
    const newline = bytes.indexOf(NEWLINE, start + CHUNK_BYTES);
    const end = newline < 0 ? bytes.length : newline;
    for (const line of decodeLines(bytes, start, end, file).split("\n")) parseText(line, ++lineNumber, file, actions);
    start = end + 1;
  }
  return actions;
}

/** Spark takes objects one after another however they are laid out: indented, or several to a line. */
function parseByObject(bytes: Uint8Array, from: number, file: string): Action[] {
  const actions: Action[] = [];
  let [start, depth, line, firstLine, inString] = [from, 0, 1, 1, false];
  for (let at = from; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === NEWLINE) line++;
    if (byte === QUOTE) inString = !inString;
    else if (inString) at += Number(byte === BACKSLASH);
    else if (byte === OPEN_BRACE) depth++;
    else if (byte === CLOSE_BRACE) depth--;
    if (depth > 0 || (byte !== CLOSE_BRACE && byte !== NEWLINE)) continue;
    parseText(decodeLines(bytes, start, at + 1, file), firstLine, file, actions);
    [start, firstLine] = [at + 1, line];
  }
  parseText(decodeLines(bytes, start, bytes.length, file), firstLine, file, actions);
  return actions;
}

/**
 * Parses a commit, a compacted log or a JSON checkpoint. Unknown actions and fields are ignored.
 * @param file Names the file in errors.
 */
export function parseActions(bytes: Uint8Array, file = "a log file"): Action[] {
  const start = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
  try {
    return parseByLine(bytes, start, file);
  } catch (error) {
    if (!hasCode(error, "CORRUPT_DATA") || error.field !== undefined) throw error;
    return parseByObject(bytes, start, file);
  }
}

/** JSON for actions and their parts: a Map is an object, a bigint a number, and absent fields are left out. */
export function toJson(value: unknown): string {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(toJson).join(",")}]`;
  let members = "";
  if (value instanceof Map) {
    for (const [key, item] of value) members += `,${JSON.stringify(key)}:${toJson(item ?? null)}`;
  } else {
    for (const [key, item] of Object.entries(value)) {
      if (item !== undefined && item !== null) members += `,${JSON.stringify(key)}:${toJson(item)}`;
    }
  }
  return `{${members.slice(1)}}`;
}

function commitInfoJson(info: CommitInfo): string {
  const commitInfo: Record<string, JsonValue> = Object.create(null);
  for (const [key, value] of Object.entries(info)) if (value !== undefined) commitInfo[key] = value;
  return stringifyJson({ commitInfo });
}

/** One line of JSON for each action. */
export function serializeActions(actions: Iterable<Action>): Uint8Array {
  const chunks: Uint8Array[] = [];
  let lines = "";
  for (const action of actions) {
    lines += `${action.commitInfo ? commitInfoJson(action.commitInfo) : toJson(action)}\n`;
    if (lines.length >= CHUNK_BYTES) {
      chunks.push(encodeUtf8(lines));
      lines = "";
    }
  }
  chunks.push(encodeUtf8(lines));
  return chunks.length === 1 ? chunks[0]! : concatBytes(chunks);
}

export function commitInfoOf(actions: readonly Action[]): CommitInfo | undefined {
  return actions.find((action) => action.commitInfo !== undefined)?.commitInfo;
}

export function inCommitTimestampOf(actions: readonly Action[]): number | undefined {
  const timestamp = commitInfoOf(actions)?.inCommitTimestamp;
  return typeof timestamp === "number" && Number.isSafeInteger(timestamp) ? timestamp : undefined;
}
