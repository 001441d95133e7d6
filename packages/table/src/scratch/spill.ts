import { settleAll } from "@varve/base";
import { type Batch, batchBytes, conformColumn, fromArrow, plainBytes, type Schema, toArrow } from "@varve/columnar";
import type { TableContext } from "../context.ts";
import { gatherBatch } from "../support/gather.ts";
import { mapAhead, Turns } from "../support/streams.ts";
import { batchOverhead } from "../support/weight.ts";
import { openScratchFile, type ScratchFile } from "./scratch-file.ts";

export type Bucket = number | string;

export interface SpillOptions {
  /** How many bytes of batches may wait in memory. Nothing is written until they pass this. */
  readonly holdBytes: number;
  /** Small batches are joined up to this size. The default is small, for a reader that holds little at a time. */
  readonly segmentBytes?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

interface SpillFile {
  readonly scratch: ScratchFile;
  length: number;
  liveSegments: number;
}

/** One batch in a file, as an Arrow stream. */
interface Segment {
  readonly file: SpillFile;
  readonly offset: number;
  readonly length: number;
  readonly schema: Schema;
}

interface Contents {
  readonly segments: Segment[];
  held: Batch[];
  heldBytes: number;
  bytes: number;
}

const DEFAULT_SEGMENT_BYTES = 1 << 20;

function* smallRuns(batches: readonly Batch[], segmentBytes = DEFAULT_SEGMENT_BYTES): Generator<Batch[]> {
  let run: Batch[] = [];
  let bytes = 0;
  for (const batch of batches) {
    const size = plainBytes(batch);
    if (run.length > 0 && (bytes + size > segmentBytes || batch.schema !== run[0]!.schema)) {
      yield run;
      run = [];
      bytes = 0;
    }
    run.push(batch);
    bytes += size;
  }
  if (run.length > 0) yield run;
}

/**
 * Batches by bucket, in memory while they are few and in temporary files after that. Get one from `withSpill`.
 * Calls may overlap, but a bucket must be complete before it is read. Give batches of one schema the same schema
 * object, so that small ones can be joined.
 */
export class Spill {
  readonly #context: TableContext;
  readonly #options: SpillOptions;
  readonly #buckets = new Map<Bucket, Contents>();
  readonly #files = new Set<SpillFile>();
  readonly #turns = new Turns();
  /** The file that the next flush adds to. */
  #growing: SpillFile | undefined;
  #heldBytes = 0;

  constructor(context: TableContext, options: SpillOptions) {
    this.#context = context;
    this.#options = options;
  }

  /** About how much memory a bucket's rows take when read back; 0 if it has none. */
  bytes(bucket: Bucket): number {
    return this.#buckets.get(bucket)?.bytes ?? 0;
  }

  append(bucket: Bucket, batch: Batch): Promise<void> {
    return this.#turns.take(async () => {
      if (batch.rowCount === 0) return;
      const contents = this.#buckets.get(bucket) ?? { segments: [], held: [], heldBytes: 0, bytes: 0 };
      this.#buckets.set(bucket, contents);
      const weight = batchBytes(batch) + batchOverhead(batch);
      contents.held.push(batch);
      contents.bytes += Math.max(1, plainBytes(batch));
      contents.heldBytes += weight;
      this.#heldBytes += weight;
      if (this.#heldBytes > this.#options.holdBytes) await this.#flush();
    });
  }

  /** A bucket's rows in the order appended, as often as asked. Batches may have been joined or split. */
  async *read(bucket: Bucket): AsyncGenerator<Batch> {
    const { signal } = this.#options;
    const contents = this.#buckets.get(bucket);
    if (contents === undefined) return;
    const [segments, held] = await this.#turns.take(async () => [[...contents.segments], [...contents.held]] as const);
    for (const { file, offset, length, schema } of segments) {
      signal?.throwIfAborted();
      const bytes = await file.scratch.read(offset, length);
      for (const { rowCount, columns } of fromArrow(bytes)) {
        yield {
          schema,
          rowCount,
          columns: columns.map((column, index) => conformColumn(column, schema.fields[index]!.type)),
        };
      }
    }
    yield* held;
  }

  /** Forgets a bucket, and removes the files that nothing else is in. */
  drop(bucket: Bucket): Promise<void> {
    return this.#turns.take(async () => {
      const contents = this.#buckets.get(bucket);
      if (contents === undefined) return;
      this.#buckets.delete(bucket);
      this.#heldBytes -= contents.heldBytes;
      const unused = contents.segments.map(({ file }) => file).filter((file) => --file.liveSegments === 0);
      await this.#remove(unused);
    });
  }

  /** Removes every file. */
  close(): Promise<void> {
    return this.#turns.take(async () => {
      this.#buckets.clear();
      await this.#remove([...this.#files]);
    });
  }

  async #remove(files: readonly SpillFile[]): Promise<void> {
    for (const file of files) {
      this.#files.delete(file);
      if (file === this.#growing) this.#growing = undefined;
    }
    await settleAll(files.map(({ scratch }) => scratch.remove()));
  }

  async #flush(): Promise<void> {
    const { signal, segmentBytes } = this.#options;
    const file = this.#growing ?? { scratch: await openScratchFile(this.#context, signal), length: 0, liveSegments: 0 };
    this.#files.add(file);
    const join = (run: readonly Batch[]): Promise<Batch> => gatherBatch(this.#context.kernels, run);
    for (const contents of this.#buckets.values()) {
      if (contents.held.length === 0) continue;
      for await (const batch of mapAhead(smallRuns(contents.held, segmentBytes), { width: 2, signal }, join)) {
        const offset = file.length;
        for await (const chunk of toArrow([batch])) {
          await file.scratch.append(chunk);
          file.length += chunk.length;
        }
        contents.segments.push({ file, offset, length: file.length - offset, schema: batch.schema });
        file.liveSegments++;
      }
      contents.held = [];
      contents.heldBytes = 0;
    }
    this.#heldBytes = 0;
    this.#growing = (await file.scratch.settle()) ? file : undefined;
  }
}

/** Lends `work` a scratch area, which is removed however the work ends. */
export async function withSpill<Result>(
  context: TableContext,
  options: SpillOptions,
  work: (spill: Spill) => Promise<Result>,
): Promise<Result> {
  const spill = new Spill(context, options);
  let result: Result;
  try {
    result = await work(spill);
  } catch (error) {
    // The failure of the work says more than one of the cleaning would.
    await Promise.allSettled([spill.close()]);
    throw error;
  }
  await spill.close();
  return result;
}
