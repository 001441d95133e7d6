import type { WriteInput } from "../write/input.ts";
import type { ShapedInput } from "../write/shaped-input.ts";
import { type RowWriteOptions, type Written, writeRows } from "../write/write-rows.ts";
import type { Draft } from "./draft.ts";
import { countReads, ownReadsOf } from "./input-reads.ts";

/** Writes input to new files, and adds those to the draft. */
export async function stageRows(
  draft: Draft,
  data: WriteInput | ShapedInput,
  options: RowWriteOptions,
): Promise<Written> {
  const written = await writeRows(draft, data, options);
  draft.addFiles(written.files);
  await countReads(draft, await ownReadsOf(draft.base, data));
  return written;
}
