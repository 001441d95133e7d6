import { hasCode, VarveError } from "@varve/base";
import { type AddFile, decodePath } from "@varve/delta-protocol";
import { openParquet } from "@varve/parquet";
import type { OpenedStore } from "@varve/storage";
import { byteSource, type TableContext } from "../context.ts";

/** The true cause of a failure to open a file, if the file is whole and the log has its size wrong. */
export async function wrongLoggedSize(
  { location }: TableContext,
  place: OpenedStore,
  { path, size: loggedSize }: AddFile,
  cause: unknown,
  signal: AbortSignal | undefined,
): Promise<VarveError | undefined> {
  if (!hasCode(cause, "CORRUPT_DATA")) return undefined;
  const size = (await place.store.head(place.key, { signal }))?.size ?? loggedSize;
  if (size === loggedSize) return undefined;
  try {
    await openParquet(byteSource(place, size), { name: path, signal });
  } catch (error) {
    if (hasCode(error, "CORRUPT_DATA")) return undefined;
    throw error;
  }
  const message =
    `The Delta log of ${location} gives the size of ${decodePath(path)} as ${loggedSize} bytes, but it is a whole Parquet file of ${size}. ` +
    "Its writer logged a wrong add.size, or the file was replaced since. Correct the log, or put the first file back.";
  return new VarveError("CORRUPT_DATA", message, { path, size, loggedSize, cause });
}
