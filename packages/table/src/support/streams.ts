export type AnyIterable<Item> = Iterable<Item> | AsyncIterable<Item>;

export async function collect<Item>(items: AnyIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** Ends a wait for the caller's next item when the signal aborts, since that item may never come. */
export async function* abortable<Item>(items: AsyncIterable<Item>, signal: AbortSignal): AsyncGenerator<Item> {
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

export interface ReadAhead<Item> {
  /** The most items begun and not yet yielded. */
  readonly width: number;
  /** Begin with one item and widen, for a consumer that may stop early. */
  readonly rampUp?: boolean | undefined;
  /** No further item begins while those under way weigh `budget` or more. */
  readonly budget?: number | undefined;
  readonly weigh?: ((item: Item) => number) | undefined;
  readonly signal?: AbortSignal | undefined;
}

/**
 * Works on several items at once and yields the results in order. However the iteration ends, work under way is
 * aborted through its signal and awaited.
 */
export async function* mapAhead<Item, Result>(
  items: AnyIterable<Item>,
  { width, rampUp, budget = Number.POSITIVE_INFINITY, weigh, signal }: ReadAhead<Item>,
  work: (item: Item, signal: AbortSignal) => Promise<Result>,
): AsyncGenerator<Result> {
  signal?.throwIfAborted();
  const stop = new AbortController();
  const forwardAbort = (): void => stop.abort(signal?.reason);
  signal?.addEventListener("abort", forwardAbort, { once: true });
  const begun: { result: Promise<Result>; weight: number }[] = [];
  let weight = 0;
  let window = rampUp ? 1 : width;
  const next = async (): Promise<Result> => {
    const result = await begun[0]!.result;
    signal?.throwIfAborted();
    weight -= begun.shift()!.weight;
    window = Math.min(width, window + 1);
    return result;
  };
  try {
    for await (const item of items) {
      signal?.throwIfAborted();
      const entry = { result: work(item, stop.signal), weight: weigh?.(item) ?? 0 };
      // The failure is thrown in its turn; until then it must not count as unhandled.
      entry.result.catch(() => {});
      begun.push(entry);
      weight += entry.weight;
      while (begun.length >= window || (begun.length > 0 && weight >= budget)) yield await next();
    }
    while (begun.length > 0) yield await next();
  } finally {
    signal?.removeEventListener("abort", forwardAbort);
    if (begun.length > 0) stop.abort();
    await Promise.allSettled(begun.map((entry) => entry.result));
  }
}

/** Runs tasks one after another, in the order asked. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(task);
    this.#last = result.catch(() => {});
    return result;
  }
}

/** Loops that run side by side, such as a writer's intake, commit and compaction, each take this in one turn. */
const MAX_BUSY_MILLISECONDS = 4;

/**
 * Returns a function to await between steps of long work. It lets timers and I/O run now and then, which a chain of
 * resolved promises never does, and throws once the signal has aborted.
 */
export function pacer(signal: AbortSignal | undefined): () => Promise<void> {
  let resumed = performance.now();
  return async () => {
    if (performance.now() - resumed > MAX_BUSY_MILLISECONDS) {
      await new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve));
      resumed = performance.now();
    }
    signal?.throwIfAborted();
  };
}

/** Empties a list from its start, so that each item can be collected once it is used. */
export function* drain<Item>(items: Item[]): Generator<Item> {
  for (items.reverse(); items.length > 0; ) yield items.pop()!;
}
