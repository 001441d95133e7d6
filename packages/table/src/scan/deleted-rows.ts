import { hasCode, VarveError } from "@varve/base";
import {
  type DeletionVectorDescriptor,
  locateDeletionVector,
  type Roaring64,
  readDeletionVector,
} from "@varve/deletion-vectors";
import { decodePath, encodePath } from "@varve/delta-protocol";
import { cachedSource, locate, type TableContext } from "../context.ts";

/** The path of a vector's file as the log would spell it; undefined for an inline vector or none. */
export function vectorPath(descriptor: DeletionVectorDescriptor | undefined): string | undefined {
  const location = descriptor && locateDeletionVector(descriptor);
  return location && (location.uri ?? encodePath(location.path));
}

export function missingFile(context: TableContext, path: string, cause?: unknown): VarveError {
  const message =
    `The file ${decodePath(path)} of the table at ${context.location} is missing. ` +
    "If this is an old version, VACUUM or erase may have removed it; otherwise put the file back from a backup, or give up its rows with repair.";
  return new VarveError("FILE_NOT_FOUND", message, { path, cause });
}

/** Says what a storage error means for a file that the log counts on. */
export function explainFileError(error: unknown, context: TableContext, path: string): unknown {
  if (hasCode(error, "NOT_FOUND")) return missingFile(context, path, error);
  if (!hasCode(error, "OUT_OF_RANGE")) return error;
  const message = `The file ${decodePath(path)} of the table at ${context.location} is shorter than the log says. Put it back from a backup.`;
  return new VarveError("CORRUPT_DATA", message, { path, cause: error });
}

export async function readDeletedRows(
  context: TableContext,
  descriptor: DeletionVectorDescriptor,
  signal: AbortSignal | undefined,
): Promise<Roaring64> {
  return readDeletionVector(descriptor, async (path, start, end) => {
    return cachedSource(context, await locate(context, path), end, descriptor.cardinality)
      .read(start, end - start, { signal })
      .catch((error) => Promise.reject(explainFileError(error, context, path)));
  });
}
