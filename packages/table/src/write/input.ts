import { type Batch, isBatch, type Schema, sliceBatch, VarveError } from "@varve/columnar";
import type { AnyIterable } from "../support/streams.ts";
import { detached } from "./detach.ts";

/** Rows or batches: one batch, or an array or (async) iterable of rows, batches or arrays of rows. A scan is one. */
export type WriteInput = Batch | AnyIterable<object>;

/** Some of the input, with the position of its first row in the whole. */
export type Chunk = { readonly firstRow: number } & ({ readonly rows: readonly unknown[] } | { readonly batch: Batch });

/** Small enough that converting one leaves the event loop responsive. */
const ROWS_PER_CHUNK = 8192;
const BATCH_ROWS_PER_CHUNK = 1 << 18;

function isIterable(data: unknown): data is AnyIterable<unknown> {
  return (
    typeof data === "object" &&
    data !== null &&
    !ArrayBuffer.isView(data) &&
    (Symbol.iterator in data || Symbol.asyncIterator in data)
  );
}

/** Ends a wait for the caller's next item when the signal aborts, since that item may never come. */
async function* abortable<Item>(items: AsyncIterable<Item>, signal: AbortSignal): AsyncGenerator<Item> {
  const iterator = items[Symbol.asyncIterator]();
  let stop: (reason: unknown) => void = () => {};
  const onAbort = (): void => stop(signal.reason);
  signal.addEventListener("abort", onAbort, { once: true });
  let state: "idle" | "waiting" | "done" = "idle";
  try {
    while (state === "idle") {
      signal.throwIfAborted();
      state = "waiting";
      const next = await new Promise<IteratorResult<Item>>((resolve, reject) => {
        stop = reject;
        Promise.resolve(iterator.next()).then(resolve, reject);
      });
      state = next.done ? "done" : "idle";
      if (!next.done) yield next.value;
    }
  } finally {
    signal.removeEventListener("abort", onAbort);
    if (state === "idle") await iterator.return?.();
    // A generator that is still working answers `return` only afterwards, so this one cannot be awaited.
    else if (state === "waiting") Promise.resolve(iterator.return?.()).catch(() => {});
  }
}

class Chunker {
  #rows: unknown[] = [];
  #position = 0;

  /** Whether the item was a row that fitted, so that there is nothing to yield. */
  keep(item: unknown): boolean {
    const fits = this.#rows.length < ROWS_PER_CHUNK && !Array.isArray(item) && !isBatch(item);
    if (fits) this.#rows.push(item);
    return fits;
  }

  *take(item: unknown): Generator<Chunk> {
    if (Array.isArray(item)) {
      for (const inner of item) if (!this.keep(inner)) yield* this.#takeOne(inner);
    } else {
      yield* this.#takeOne(item);
    }
  }

  *flush(): Generator<Chunk> {
    if (this.#rows.length === 0) return;
    const chunk = { firstRow: this.#position, rows: this.#rows };
    this.#position += this.#rows.length;
    this.#rows = [];
    yield chunk;
  }

  *#takeOne(item: unknown): Generator<Chunk> {
    yield* this.flush();
    if (!isBatch(item)) {
      this.#rows.push(item);
      return;
    }
    let start = 0;
    do {
      const end = Math.min(item.rowCount, start + BATCH_ROWS_PER_CHUNK);
      yield {
        firstRow: this.#position + start,
        batch: end - start === item.rowCount ? item : sliceBatch(item, start, end),
      };
      start = end;
    } while (start < item.rowCount);
    this.#position += item.rowCount;
  }
}

/** Reads the input once, in pieces of bounded size. */
export async function* chunksOf(data: WriteInput, signal: AbortSignal | undefined): AsyncGenerator<Chunk> {
  const items: unknown = isBatch(data) ? [data] : data;
  if (!isIterable(items)) {
    const hint = ArrayBuffer.isView(items) ? "For Arrow bytes, use fromArrow(bytes)." : "For one row, use [row].";
    throw new VarveError("INVALID_VALUE", `The data must be an array or an iterable of rows or batches. ${hint}`);
  }
  const chunker = new Chunker();
  if (Symbol.asyncIterator in items) {
    for await (const given of signal ? abortable(items, signal) : items) {
      const item = detached(given);
      if (!chunker.keep(item)) yield* chunker.take(item);
    }
  } else if (Array.isArray(items)) {
    for (const item of items) if (!chunker.keep(item)) yield* chunker.take(item);
  } else {
    for (const given of items) {
      const item = detached(given);
      if (!chunker.keep(item)) yield* chunker.take(item);
    }
  }
  yield* chunker.flush();
}

/** The schema that a source such as a scan states, which holds even if it has no rows. */
export async function statedSchema(data: WriteInput): Promise<Schema | undefined> {
  const schema = await (data as { readonly schema?: Schema | Promise<Schema> } | null)?.schema;
  return Array.isArray(schema?.fields) ? schema : undefined;
}
