import { type Batch, batchBytes, conformColumn, fromArrow, type Schema, toArrow } from "@varve/columnar";
import { openStore, type Store } from "@varve/storage";
import type { TableContext } from "../context.ts";
import { gatherBatch } from "./gather.ts";
import { mapAhead, Turns } from "./streams.ts";
import { batchOverhead } from "./weight.ts";

export type Bucket = number | string;

export interface SpillOptions {
  /** How many bytes of batches may wait in memory. Nothing is written until they pass this. */
  readonly holdBytes: number;
  /** Small batches are joined up to this size. The default is small, for a reader that holds little at a time. */
  readonly segmentBytes?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

interface Scratch {
  readonly store: Store;
  readonly prefix: string;
  /** Removes what is left once the files are gone. */
  remove(): Promise<void>;
}

interface ScratchFile {
  readonly key: string;
  liveSegments: number;
}

/** One batch in a file, as an Arrow stream. */
interface Segment {
  readonly file: ScratchFile;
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

async function openScratch(context: TableContext): Promise<Scratch> {
  const fs = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  const os = globalThis.process?.getBuiltinModule?.("node:os");
  // A runtime may have these modules and yet no folder that it can write to.
  const folder = os && (await fs?.mkdtemp(`${os.tmpdir()}/varve-scratch-`).catch(() => undefined));
  if (fs && folder) {
    const { store, key } = await openStore(folder, { fsync: false, allocate: context.kernels?.allocate });
    return { store, prefix: `${key}/`, remove: () => fs.rm(folder, { recursive: true, force: true }) };
  }
  // The name is not a hidden one, so VACUUM clears what a crash leaves.
  const prefix = `${context.root}varve-scratch-${context.environment.uuid()}/`;
  return { store: context.store, prefix, remove: async () => {} };
}

function* smallRuns(batches: readonly Batch[], segmentBytes = DEFAULT_SEGMENT_BYTES): Generator<Batch[]> {
  let run: Batch[] = [];
  let bytes = 0;
  for (const batch of batches) {
    const size = batchBytes(batch);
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
  readonly #files = new Set<ScratchFile>();
  readonly #turns = new Turns();
  #scratch: Scratch | undefined;
  #fileCount = 0;
  #heldBytes = 0;

  constructor(context: TableContext, options: SpillOptions) {
    this.#context = context;
    this.#options = options;
  }

  /** Whether anything has left memory. */
  get hasSpilled(): boolean {
    return this.#fileCount > 0;
  }

  /** About how much memory a bucket's rows take; 0 if it has none. */
  bytes(bucket: Bucket): number {
    return this.#buckets.get(bucket)?.bytes ?? 0;
  }

  append(bucket: Bucket, batch: Batch): Promise<void> {
    return this.#turns.take(async () => {
      if (batch.rowCount === 0) return;
      const contents = this.#buckets.get(bucket) ?? { segments: [], held: [], heldBytes: 0, bytes: 0 };
      this.#buckets.set(bucket, contents);
      const bytes = Math.max(1, batchBytes(batch));
      const weight = bytes + batchOverhead(batch);
      contents.held.push(batch);
      contents.bytes += bytes;
      contents.heldBytes += weight;
      this.#heldBytes += weight;
      if (this.#heldBytes > this.#options.holdBytes) await this.#flush();
    });
  }

  /** A bucket's rows in the order appended, as often as asked. Batches may have been joined, but none is split. */
  async *read(bucket: Bucket): AsyncGenerator<Batch> {
    const { signal } = this.#options;
    const contents = this.#buckets.get(bucket);
    if (contents === undefined) return;
    const [segments, held] = await this.#turns.take(async () => [[...contents.segments], [...contents.held]] as const);
    for (const { file, offset, length, schema } of segments) {
      const bytes = await this.#scratch!.store.getRange(file.key, offset, length, { signal });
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
      if (unused.length > 0) await this.#scratch!.store.delete(unused.map(({ key }) => key));
      for (const file of unused) this.#files.delete(file);
    });
  }

  /** Removes every file. */
  close(): Promise<void> {
    return this.#turns.take(async () => {
      this.#buckets.clear();
      const keys = [...this.#files].map(({ key }) => key);
      this.#files.clear();
      try {
        if (keys.length > 0) await this.#scratch?.store.delete(keys);
      } finally {
        await this.#scratch?.remove();
      }
    });
  }

  async #flush(): Promise<void> {
    this.#scratch ??= await openScratch(this.#context);
    const file = { key: `${this.#scratch.prefix}${this.#fileCount++}.arrows`, liveSegments: 0 };
    this.#files.add(file);
    const upload = this.#scratch.store.upload(file.key, { signal: this.#options.signal });
    const join = (run: readonly Batch[]): Promise<Batch> => gatherBatch(this.#context.kernels, run);
    try {
      let offset = 0;
      for (const contents of this.#buckets.values()) {
        for await (const batch of mapAhead(smallRuns(contents.held, this.#options.segmentBytes), { width: 2 }, join)) {
          const start = offset;
          for await (const chunk of toArrow([batch])) {
            await upload.write(chunk);
            offset += chunk.length;
          }
          contents.segments.push({ file, offset: start, length: offset - start, schema: batch.schema });
          file.liveSegments++;
        }
        contents.held = [];
        contents.heldBytes = 0;
      }
      this.#heldBytes = 0;
      await upload.finish();
    } catch (error) {
      await Promise.allSettled([upload.abort()]);
      throw error;
    }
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
