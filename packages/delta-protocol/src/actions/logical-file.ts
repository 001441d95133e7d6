import { canonicalPath } from "./paths.ts";
import type { AddFile, DeletionVectorDescriptor, RemoveFile } from "./types.ts";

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
