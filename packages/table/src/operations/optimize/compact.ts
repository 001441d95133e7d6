import { type Batch, batchBytes, type Schema, sliceBatch } from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import { ParquetWriter, type RawRows } from "@varve/parquet";
import { copyRowGroup } from "../../edit/rewrite.ts";
import type { LiveFile } from "../../layout/live-file.ts";
import { candidateWeight, mapCandidates, openFiles } from "../../scan/read-files.ts";
import type { Candidate } from "../../scan/skipping.ts";
import { pacer } from "../../support/streams.ts";
import { FileWriter, storesPlainly, type WriteScope } from "../../write/file-writer.ts";
import type { Destination } from "../../write/sort/cube-writer.ts";
import { storedForm } from "../../write/stored-form.ts";

/** A row group with this many rows or bytes reads as fast as a full one, so it is worth keeping as it is. */
const KEPT_ROWS = 1 << 17;
const KEPT_BYTES = 8 << 20;

/** A row group's rows, undecoded or decoded. With neither, it is to be copied. */
interface Loaded {
  readonly candidate: Candidate;
  readonly raw?: RawRows;
  readonly batches?: Batch[];
}

function isWorthCopying({ file, rowGroup, selection }: Candidate, targetSize: number): boolean {
  const { rowCount, byteLength } = file.parquet.rowGroups[rowGroup]!;
  return !selection && byteLength <= targetSize / 4 && (rowCount >= KEPT_ROWS || byteLength >= KEPT_BYTES);
}

/**
 * Streams the live rows of some files, in order, into files of the target size. Each is ended by its real size, so all
 * but the last are too large to be picked again.
 */
export async function compactFiles(
  scope: WriteScope,
  files: readonly LiveFile[],
  schema: Schema,
  destination: Destination,
  onRows: (rows: number) => void,
): Promise<AddFile[]> {
  const { signal } = scope;
  const { partitionValues, targetSize } = destination;
  async function* candidates(): AsyncGenerator<Candidate> {
    const planned = files.map(({ add }) => ({ add, allMatch: true }));
    for await (const opened of openFiles(scope, planned, { signal })) yield* opened.candidates;
  }
  // Rows that are tracked gain columns on the way, so they must be decoded.
  const storedSchema =
    destination.extraFields?.length || !storesPlainly(scope.config) ? undefined : storedForm(scope.config, []).schema;
  const mostRawBytes = Math.min(targetSize / 4, scope.context.memoryBudget / 16);
  const misstated = new Set(files.filter((file) => file.hasWrongStatistics).map(({ add }) => add));
  const load = async (candidate: Candidate, signal: AbortSignal): Promise<Loaded> => {
    const { file, rowGroup, selection } = candidate;
    if (isWorthCopying(candidate, targetSize) && !misstated.has(file.add)) return { candidate };
    const isSmall = !selection && candidateWeight(candidate, schema) <= mostRawBytes;
    if (isSmall && storedSchema && ParquetWriter.canRecode(storedSchema, file.parquet.storedFields)) {
      const raw = await file.parquet.readRawRows(rowGroup, { signal });
      if (raw) return { candidate, raw };
    }
    return { candidate, batches: await file.read(rowGroup, schema, selection, signal) };
  };

  const added: AddFile[] = [];
  let writer: FileWriter | undefined;
  let sourceBytes = 0;
  const put = async (storedBytes: number, write: (writer: FileWriter) => Promise<void>): Promise<void> => {
    writer ??= new FileWriter(scope, partitionValues, destination);
    await write(writer);
    // Until it has encoded a row group, the writer knows less of the rows' size than their old files do.
    const isDue = writer.parquet.writtenBytes < sourceBytes / 4 && sourceBytes + storedBytes >= targetSize;
    sourceBytes += storedBytes;
    if (isDue) {
      await writer.parquet.flush();
      sourceBytes = writer.parquet.writtenBytes;
    }
    if (!(await writer.hasReached(isDue ? targetSize * 0.8 : targetSize))) return;
    added.push(await writer.close());
    writer = undefined;
    sourceBytes = 0;
  };
  const pace = pacer(signal);
  for await (const { candidate, raw, batches } of mapCandidates(scope, candidates(), schema, { signal }, load)) {
    const { byteLength, rowCount } = candidate.file.parquet.rowGroups[candidate.rowGroup]!;
    if (raw) await put(byteLength, (to) => to.parquet.recode(raw));
    else if (batches === undefined)
      await put(byteLength, (to) => copyRowGroup(scope, () => to, candidate.file, candidate.rowGroup, {}));
    for (const batch of batches ?? []) {
      // Steps of a fraction of the target keep a file from running far past it.
      const step = Math.ceil((batch.rowCount * targetSize) / 4 / Math.max(1, batchBytes(batch)));
      for (let start = 0; start < batch.rowCount; start += step) {
        const rows = sliceBatch(batch, start, Math.min(batch.rowCount, start + step));
        await put((byteLength * rows.rowCount) / rowCount, (to) => to.write(rows));
      }
    }
    onRows(candidate.selectedRows);
    await pace();
  }
  return writer ? [...added, await writer.close()] : added;
}
