import { type Batch, newBitmap, nullColumn, type Schema } from "@varve/columnar";
import { DeletionVectorFileBuilder, Roaring64 } from "@varve/deletion-vectors";
import { type AddFile, statsWithDeletions, withVettedStats } from "@varve/delta-protocol";
import type { Draft } from "../commit/draft.ts";
import type { DataFile } from "../scan/data-file.ts";
import { ROW_COMMIT_VERSION, ROW_ID } from "../scan/row-ids.ts";
import type { Candidate } from "../scan/skipping.ts";
import { Turns } from "../support/streams.ts";
import { type DataWriter, openDataWriter } from "../write/data-writer.ts";
import { ChangeRecorder } from "./change-recorder.ts";
import { type RowGroupEdit, rewriteFile, trackingFields } from "./rewrite.ts";

/** What any change of rows reports, beside its own counts of rows. */
export interface EditMetrics {
  numAddedFiles: number;
  numRemovedFiles: number;
  numAddedBytes: number;
  numRemovedBytes: number;
  /** Unchanged rows that were written again. */
  numCopiedRows: number;
  numDeletionVectorsAdded: number;
  numDeletionVectorsRemoved: number;
  numDeletionVectorsUpdated: number;
  numAddedChangeFiles: number;
}

/** Some live rows of one row group. */
export type RowSet = Pick<Candidate, "rowGroup" | "selection" | "selectedRows">;

const MAX_VECTOR_FILE_BYTES = 16 << 20;

export function countRowSets(rows: readonly RowSet[]): number {
  return rows.reduce((sum, set) => sum + set.selectedRows, 0);
}

/**
 * Takes rows out of a table's files and puts new ones in, within a transaction: by deletion vectors where the table
 * enables them, and else by rewriting. Calls for different files may overlap; each file is edited at most once.
 */
export class RowEditor {
  readonly usesVectors: boolean;
  /** Present when the table has a change feed. The caller records each row that it changes. */
  readonly changes: ChangeRecorder | undefined;
  /** The table's columns, then ROW_ID where rows are tracked: what to read of a row that will be put back changed. */
  readonly rowSchema: Schema;
  readonly #draft: Draft;
  readonly #writer: DataWriter;
  readonly #turns = new Turns();
  #vectors: DeletionVectorFileBuilder | undefined;
  readonly #metrics: EditMetrics = {
    numAddedFiles: 0,
    numRemovedFiles: 0,
    numAddedBytes: 0,
    numRemovedBytes: 0,
    numCopiedRows: 0,
    numDeletionVectorsAdded: 0,
    numDeletionVectorsRemoved: 0,
    numDeletionVectorsUpdated: 0,
    numAddedChangeFiles: 0,
  };

  constructor(draft: Draft) {
    const { config } = draft;
    this.#draft = draft;
    this.usesVectors = config.isEnabled("deletionVectors");
    this.changes = config.isEnabled("changeDataFeed") ? new ChangeRecorder(draft) : undefined;
    this.rowSchema = { fields: [...config.schema.fields, ...trackingFields(config).slice(0, 1)] };
    this.#writer = openDataWriter(draft, { extraFields: trackingFields(config) });
  }

  /** Removes a whole file unread, and records its rows as deleted. */
  deleteFile(add: AddFile): void {
    this.#remove(add);
    this.changes?.recordFile("delete", add);
  }

  /** Takes rows out of a file, with at most one set for each row group. */
  async removeRows(file: DataFile, rows: readonly RowSet[]): Promise<void> {
    const count = countRowSets(rows);
    if (count === 0) return;
    const { rowGroups, rowCount } = file.parquet;
    if (count === file.liveRowCount) return this.#remove(file.add);
    const masks = new Map(
      rows.map(({ rowGroup, selection }) => [rowGroup, selection ?? newBitmap(rowGroups[rowGroup]!.rowCount, true)]),
    );
    if (!this.usesVectors) return this.rewrite(file, count, (rowGroup) => ({ drop: masks.get(rowGroup) }));
    const deleted = file.deleted?.clone() ?? new Roaring64();
    for (const [rowGroup, mask] of masks)
      deleted.addMask(rowGroups[rowGroup]!.firstRow, mask, rowGroups[rowGroup]!.rowCount);
    this.#vectors ??= new DeletionVectorFileBuilder(this.#draft.context.environment.uuid());
    const deletionVector = this.#vectors.add(deleted);
    this.#draft.removeFiles([file.add]);
    const stats = statsWithDeletions(withVettedStats(this.#draft.config, file.add), rowCount);
    this.#draft.addFiles([{ ...file.add, dataChange: true, deletionVector, stats }]);
    this.#metrics.numDeletionVectorsAdded++;
    if (file.deleted) {
      this.#metrics.numDeletionVectorsRemoved++;
      this.#metrics.numDeletionVectorsUpdated++;
    }
    if (this.#vectors.byteLength > MAX_VECTOR_FILE_BYTES) await this.#storeVectors();
  }

  /** Replaces a file by an edited copy, in which `changedRows` of its live rows are dropped or patched. */
  async rewrite(
    file: DataFile,
    changedRows: number,
    editOf: (rowGroup: number) => RowGroupEdit | Promise<RowGroupEdit>,
  ): Promise<void> {
    this.#remove(file.add);
    this.#add(await rewriteFile(this.#draft, file, editOf));
    this.#metrics.numCopiedRows += file.liveRowCount - changedRows;
  }

  /** Writes rows that have passed the table's rules: the table's columns, then ROW_ID if they are updated rows. */
  insert(batch: Batch): Promise<void> {
    const { config } = this.#draft;
    const fields = [...config.schema.fields, ...trackingFields(config)];
    const columns = fields.map(
      (field, index) =>
        (field !== ROW_COMMIT_VERSION && batch.columns[index]) || nullColumn(ROW_ID.type, batch.rowCount),
    );
    return this.#turns.take(() => this.#writer.write({ schema: { fields }, rowCount: batch.rowCount, columns }));
  }

  /** Stores what is still held, and stages it. */
  async finish(): Promise<EditMetrics> {
    this.#add(await this.#writer.finish());
    await this.#storeVectors();
    return { ...this.#metrics, numAddedChangeFiles: (await this.changes?.finish()) ?? 0 };
  }

  #add(files: readonly AddFile[]): void {
    this.#draft.addFiles(files);
    this.#metrics.numAddedFiles += files.length;
    for (const file of files) this.#metrics.numAddedBytes += file.size;
  }

  #remove(add: AddFile): void {
    this.#draft.removeFiles([add]);
    this.#metrics.numRemovedFiles++;
    this.#metrics.numRemovedBytes += add.size;
    if (add.deletionVector) this.#metrics.numDeletionVectorsRemoved++;
  }

  async #storeVectors(): Promise<void> {
    const vectors = this.#vectors;
    if (vectors === undefined) return;
    this.#vectors = undefined;
    const upload = this.#draft.newFiles.create(vectors.path);
    await upload.write(vectors.toBytes());
    await upload.finish();
  }
}
