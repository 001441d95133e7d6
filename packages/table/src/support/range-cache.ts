/** One entry may take this part of the cache, so that a scan of large chunks does not push out every footer. */
const LARGEST_SHARE = 1 / 8;
/** About what a key and its place in the map take. */
const ENTRY_OVERHEAD = 400;

function untilAborted(work: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      signal?.removeEventListener("abort", end);
      resolve();
    };
    signal?.addEventListener("abort", end);
    work.then(end, end);
  });
}

/** Bytes that cannot change, by key. Those unused for longest go first. Each caller gets a copy, and may change it. */
export class RangeCache {
  readonly #capacity: number;
  readonly #kept = new Map<string, Uint8Array>();
  readonly #underWay = new Map<string, Promise<Uint8Array>>();
  #bytes = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  async read(
    key: string,
    size: number,
    signal: AbortSignal | undefined,
    load: () => Promise<Uint8Array>,
  ): Promise<Uint8Array> {
    if (size > this.#capacity * LARGEST_SHARE) return load();
    // Another caller's request may fail by that caller's own signal, so its failure is not this one's.
    while (this.#underWay.has(key) && !signal?.aborted) await untilAborted(this.#underWay.get(key)!, signal);
    signal?.throwIfAborted();
    const bytes = this.#kept.get(key);
    if (bytes === undefined) {
      const loading = load()
        .then((loaded) => this.#keep(key, loaded))
        .finally(() => this.#underWay.delete(key));
      this.#underWay.set(key, loading);
      return loading;
    }
    this.#kept.delete(key);
    this.#kept.set(key, bytes);
    return new Uint8Array(bytes);
  }

  clear(): void {
    this.#kept.clear();
    this.#bytes = 0;
  }

  #keep(key: string, bytes: Uint8Array): Uint8Array {
    this.#kept.set(key, new Uint8Array(bytes));
    this.#bytes += bytes.length + ENTRY_OVERHEAD;
    for (const [oldest, { length }] of this.#kept) {
      if (this.#bytes <= this.#capacity) break;
      this.#kept.delete(oldest);
      this.#bytes -= length + ENTRY_OVERHEAD;
    }
    return bytes;
  }
}
