import { decodePath } from "../actions/paths.ts";
import type { Sidecar } from "../actions/types.ts";

export const LOG_DIRECTORY = "_delta_log";
export const LAST_CHECKPOINT = "_last_checkpoint";
export const SIDECAR_DIRECTORY = "_sidecars";
export const STAGED_DIRECTORY = "_staged_commits";

/** An entry of a listing. Here and in every function, names are relative to `_delta_log/`. */
export interface ListedFile {
  readonly name: string;
  readonly size: number;
  /** Milliseconds since the epoch. */
  readonly modifiedAt: number;
  /** Differs when the content does, where the store has such a thing. */
  readonly tag?: string | undefined;
}

export interface LogFileName {
  readonly kind: "commit" | "compacted" | "checkpoint" | "checksum";
  /** For a compacted log, the last version that it covers. */
  readonly version: number;
  /** Below `version` only for a compacted log. */
  readonly firstVersion: number;
  readonly format: "json" | "parquet";
  /** Set for a part of a multi-part checkpoint, counted from 1. */
  readonly part?: { readonly index: number; readonly count: number } | undefined;
}

export interface LogFile extends ListedFile, LogFileName {}

/** The start of every file name of a version. Listing after it gives that version and the later ones. */
export function versionPrefix(version: number): string {
  return String(version).padStart(20, "0");
}

export function commitName(version: number): string {
  return `${versionPrefix(version)}.json`;
}

/** The name in `_staged_commits/` of a commit that is proposed to a catalog. */
export function stagedName(version: number, uuid: string): string {
  return `${versionPrefix(version)}.${uuid}.json`;
}

export function checksumName(version: number): string {
  return `${versionPrefix(version)}.crc`;
}

export function compactedName(firstVersion: number, lastVersion: number): string {
  return `${versionPrefix(firstVersion)}.${versionPrefix(lastVersion)}.compacted.json`;
}

/** The classic name, or with a UUID the name that only V2 checkpoints may have. */
export function checkpointName(version: number, uuid?: string, format: "json" | "parquet" = "parquet"): string {
  return `${versionPrefix(version)}.checkpoint.${uuid === undefined ? "parquet" : `${uuid}.${format}`}`;
}

/** Sidecars always lie in the table's own `_sidecars/`, however their path is spelled. */
export function sidecarName(sidecar: Pick<Sidecar, "path">): string {
  return `${SIDECAR_DIRECTORY}/${decodePath(sidecar.path.slice(sidecar.path.lastIndexOf("/") + 1))}`;
}

/** Undefined for any name that is not exactly one of the log's. */
function parseLogFileName(name: string): LogFileName | undefined {
  if (!/^\d{20}\./.test(name)) return undefined;
  const version = Number(name.slice(0, 20));
  if (!Number.isSafeInteger(version)) return undefined;
  const rest = name.slice(21);
  const format = rest.endsWith("parquet") ? "parquet" : "json";
  if (rest === "json") return { kind: "commit", version, firstVersion: version, format };
  if (rest === "crc") return { kind: "checksum", version, firstVersion: version, format };
  if (/^checkpoint\.(?:parquet|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.(?:json|parquet))$/i.test(rest)) {
    return { kind: "checkpoint", version, firstVersion: version, format };
  }
  const multiPart = /^checkpoint\.(\d{10})\.(\d{10})\.parquet$/.exec(rest);
  if (multiPart !== null) {
    const part = { index: Number(multiPart[1]), count: Number(multiPart[2]) };
    const valid = part.index >= 1 && part.index <= part.count;
    return valid ? { kind: "checkpoint", version, firstVersion: version, format, part } : undefined;
  }
  const last = Number(/^(\d{20})\.compacted\.json$/.exec(rest)?.[1]);
  return last > version ? { kind: "compacted", version: last, firstVersion: version, format } : undefined;
}

/** The log's own files in a listing, ordered by name. */
export function logFiles(listing: Iterable<ListedFile>): LogFile[] {
  const files = new Map<string, LogFile>();
  for (const { name, size, modifiedAt, tag } of listing) {
    const parsed = parseLogFileName(name);
    if (parsed !== undefined) files.set(name, { name, size, modifiedAt, ...(tag && { tag }), ...parsed });
  }
  return [...files.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
