import { type AddFile, fileKey } from "@varve/delta-protocol";
import type { PlannedFile } from "./read-request.ts";

export interface FileDifference {
  readonly removed: AddFile[];
  readonly added: AddFile[];
}

/** The files, by path and deletion vector, that only one of two versions has. `before` is gone through twice. */
export async function differingFiles(
  before: () => AsyncIterable<PlannedFile>,
  after: AsyncIterable<PlannedFile>,
): Promise<FileDifference> {
  const unmatched = new Set<string>();
  for await (const { add } of before()) unmatched.add(fileKey(add));
  const difference: FileDifference = { removed: [], added: [] };
  for await (const { add } of after) if (!unmatched.delete(fileKey(add))) difference.added.push(add);
  if (unmatched.size > 0)
    for await (const { add } of before()) if (unmatched.has(fileKey(add))) difference.removed.push(add);
  return difference;
}

export function totalSize(files: readonly { readonly size: number }[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}
