import { type Batch, batchBytes } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { openDataWriter } from "../data-writer.ts";
import { type DataWriterOptions, targetSizeOf } from "../file-series.ts";
import { pinScope, type WriteScope } from "../file-writer.ts";
import { writeCube } from "./external-sort.ts";
import type { Layout } from "./tags.ts";

/** Fewer rows than this fill too few pages for their order to skip any. */
const LARGE_ROWS = 100_000;

/** Writes large input to a clustered table in curve order, as one cube for each half of the memory budget. */
export class ClusteredSink {
  readonly #scope: WriteScope;
  readonly #layout: Layout;
  readonly #options: DataWriterOptions;
  readonly #targetSize: number;
  readonly #held: Batch[] = [];
  #added: AddFile[] = [];
  #heldRows = 0;
  #heldBytes = 0;

  constructor(scope: WriteScope, options: DataWriterOptions) {
    const { config, clusteringColumns } = scope;
    this.#scope = pinScope(scope);
    this.#layout = { kind: "cluster", columns: clusteringColumns };
    this.#options = options;
    this.#targetSize = targetSizeOf(config, options.targetSize);
  }

  async write(batch: Batch): Promise<void> {
    if (batch.rowCount === 0) return;
    this.#held.push(batch);
    this.#heldRows += batch.rowCount;
    this.#heldBytes += batchBytes(batch);
    if (this.#heldBytes >= this.#scope.context.memoryBudget / 2) await this.#writeHeld();
  }

  async finish(): Promise<AddFile[]> {
    if (this.#added.length > 0 || this.#heldRows >= LARGE_ROWS || this.#heldBytes > this.#targetSize * 2) {
      await this.#writeHeld();
      return this.#added;
    }
    const writer = openDataWriter(this.#scope, this.#options);
    for (const batch of this.#held) await writer.write(batch);
    return writer.finish();
  }

  async #writeHeld(): Promise<void> {
    const destination = { ...this.#options, partitionValues: new Map(), targetSize: this.#targetSize };
    this.#heldRows = 0;
    this.#heldBytes = 0;
    this.#added = this.#added.concat(
      await writeCube(this.#scope, { held: this.#held.splice(0) }, this.#layout, destination),
    );
  }
}
