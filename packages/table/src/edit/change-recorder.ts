import { type Batch, columnFromValues, type Field, field, repeatValue } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import type { Draft } from "../commit/draft.ts";
import { readFiles } from "../scan/read-files.ts";
import { Turns } from "../support/streams.ts";
import { type DataWriter, openDataWriter } from "../write/data-writer.ts";

export type ChangeType = "insert" | "delete" | "update_preimage" | "update_postimage";

export const CHANGE_TYPE: Field = field("_change_type", { kind: "string" });

/**
 * Writes a commit's change files. A reader that finds any uses them alone, so once one row is recorded, the files
 * that were added or removed whole are recorded too; otherwise their actions say enough.
 */
export class ChangeRecorder {
  readonly #draft: Draft;
  readonly #turns = new Turns();
  readonly #wholeFiles: { readonly type: ChangeType; readonly add: AddFile }[] = [];
  #writer: DataWriter | undefined;

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  /** Calls may overlap. The batch starts with the table's columns, and any after those are left out. */
  async record(type: ChangeType, batch: Batch): Promise<void> {
    if (batch.rowCount === 0) return;
    const { fields } = this.#draft.config.schema;
    const label = repeatValue(columnFromValues(CHANGE_TYPE.type, [type]), 0, batch.rowCount);
    const columns = [...batch.columns.slice(0, fields.length), label];
    this.#writer ??= openDataWriter(this.#draft, { extraFields: [CHANGE_TYPE], isChangeData: true });
    const writer = this.#writer;
    await this.#turns.take(() =>
      writer.write({ schema: { fields: [...fields, CHANGE_TYPE] }, rowCount: batch.rowCount, columns }),
    );
  }

  recordFile(type: "insert" | "delete", add: AddFile): void {
    this.#wholeFiles.push({ type, add });
  }

  /** Stages the change files, and says how many there are. */
  async finish(): Promise<number> {
    if (this.#writer === undefined) return 0;
    const draft = this.#draft;
    for (const type of ["delete", "insert"] as const) {
      const files = this.#wholeFiles.filter((file) => file.type === type).map(({ add }) => ({ add, allMatch: true }));
      for await (const batch of readFiles(draft, files, draft.config.schema, { signal: draft.signal }))
        await this.record(type, batch);
    }
    const written = await this.#writer.finish();
    for (const { path, partitionValues, size } of written)
      draft.stage({ cdc: { path, partitionValues, size, dataChange: false } });
    return written.length;
  }
}
