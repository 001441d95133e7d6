import type { AddFile } from "@varve/delta-protocol";
import type { Draft } from "../commit/draft.ts";
import { readFiles } from "../scan/read-files.ts";
import type { PlannedFile } from "../scan/read-request.ts";
import { mapAhead } from "../support/streams.ts";
import { openDataWriter } from "../write/data-writer.ts";
import { trackingFields } from "./rewrite.ts";

/**
 * Reads some files as the table was, and writes their rows again as the draft now defines it. No row changes. It counts
 * as a read of the whole table, since a rival's new file would be of the old kind.
 */
export async function rewriteFiles(
  draft: Draft,
  isDue: (add: AddFile, signal: AbortSignal) => boolean | Promise<boolean>,
): Promise<void> {
  const { config, signal, onProgress } = draft;
  const base = draft.base!;
  const extraFields = base.config.isEnabled("rowTracking") ? trackingFields(config) : [];
  const writer = openDataWriter(draft, { extraFields });
  const judge = async (file: PlannedFile, signal: AbortSignal): Promise<PlannedFile[]> =>
    (await isDue(file.add, signal)) ? [file] : [];
  async function* due(): AsyncGenerator<PlannedFile> {
    for await (const files of mapAhead(draft.files(), { width: 16, signal }, judge)) {
      draft.removeFiles(
        files.map(({ add }) => add),
        false,
      );
      yield* files;
    }
  }
  const schema = { fields: [...base.config.schema.fields, ...extraFields] };
  for await (const batch of readFiles(base, due(), schema, { signal, onProgress })) await writer.write(batch);
  draft.addFiles(await writer.finish(), false);
}
