import { StorageError } from "./errors.ts";
import { checkBytes } from "./keys.ts";
import type { Upload } from "./store.ts";

/**
 * Gives a store's bare upload the rules of `Upload`: calls run one at a time and in order, the first failure
 * discards what was written, and nothing can be published after it.
 */
export function guardUpload(key: string, sink: Upload, signal: AbortSignal | undefined): Upload {
  let queue: Promise<unknown> = Promise.resolve();
  let ended = false;
  let failure: { readonly error: unknown } | undefined;

  function enqueue(step: () => Promise<void>): Promise<void> {
    const result = queue.then(step);
    queue = result.catch(() => undefined);
    return result;
  }

  async function attempt(step: () => Promise<void>): Promise<void> {
    if (failure) throw failure.error;
    if (ended) throw new StorageError("INVALID_VALUE", `The upload of ${key} has ended. Start another.`, { key });
    try {
      signal?.throwIfAborted();
      await step();
    } catch (error) {
      failure = { error };
      ended = true;
      // The first failure is the one that explains the rest.
      await sink.abort().catch(() => undefined);
      throw error;
    }
  }

  async function write(bytes: Uint8Array): Promise<void> {
    checkBytes(bytes);
    if (bytes.length > 0) await sink.write(bytes);
  }

  async function finish(): Promise<void> {
    await sink.finish();
    ended = true;
  }

  async function abort(): Promise<void> {
    if (ended) return;
    ended = true;
    await sink.abort();
  }

  return {
    write: (bytes) => enqueue(() => attempt(() => write(bytes))),
    finish: () => enqueue(() => attempt(finish)),
    abort: () => enqueue(abort),
  };
}

/** Copies chunks into one new array. */
export function joinBytes(chunks: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    joined.set(chunk, at);
    at += chunk.length;
  }
  return joined;
}
