import { VarveError } from "@varve/columnar";
import { corruptLog } from "../errors.ts";
import type { AddFile, DeletionVectorDescriptor, PartitionValues, RemoveFile } from "./types.ts";

function percentEscape(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}

/** Spells a file's name, relative to the table or from a store's root, as the log needs it. */
export function encodePath(name: string): string {
  if (!name.isWellFormed()) {
    throw new VarveError("INVALID_VALUE", `The path ${JSON.stringify(name)} holds a lone surrogate.`, { path: name });
  }
  return encodeURI(name).replace(/[#?:]/g, percentEscape);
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

function escapePartitionText(text: string): string {
  return text.replace(/[^ -~\u0080-\uffff]|["#%'*/:=?\\{[\]^]/g, percentEscape);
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

type VectorIdentity = Pick<DeletionVectorDescriptor, "storageType" | "pathOrInlineDv" | "offset">;

/** The identity of a logical file: its path and its deletion vector. */
export function fileKey(file: { readonly path: string; readonly deletionVector?: VectorIdentity | undefined }): string {
  const path = canonicalPath(file.path);
  const vector = file.deletionVector;
  if (vector === undefined) return path;
  return `${path}\0${vector.storageType}${vector.pathOrInlineDv}${vector.offset === undefined ? "" : `@${vector.offset}`}`;
}

/** The action that removes a file, repeating all that identifies and describes it. */
export function removeFor(add: AddFile, deletionTimestamp: number, dataChange = true): RemoveFile {
  return {
    path: add.path,
    deletionTimestamp,
    dataChange,
    extendedFileMetadata: true,
    partitionValues: add.partitionValues,
    size: add.size,
    tags: add.tags,
    deletionVector: add.deletionVector,
    baseRowId: add.baseRowId,
    defaultRowCommitVersion: add.defaultRowCommitVersion,
  };
}
