import type { Batch } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { type DataWriterOptions, FileSeries } from "./file-series.ts";
import { pinScope, type WriteScope } from "./file-writer.ts";
import { PartitionedWriter } from "./partitions/partitioned-writer.ts";

/** Writes rows of the table's schema to data files: split by partition, ended at a size, within the memory budget. */
export interface DataWriter {
  /**
   * The batch holds the table's columns, then the extra ones. It has passed the table's rules. `given` is what it was
   * made from, if that stays in memory whatever the writer does.
   */
  write(batch: Batch, given?: Batch): Promise<void>;
  /** Ends every file, and returns all that were written. */
  finish(): Promise<AddFile[]>;
}

export function openDataWriter(scope: WriteScope, options: DataWriterOptions = {}): DataWriter {
  return scope.config.partitionFields.length === 0
    ? new FileSeries(pinScope(scope), new Map(), options)
    : new PartitionedWriter(pinScope(scope), options);
}
