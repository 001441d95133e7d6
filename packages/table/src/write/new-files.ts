import type { Upload } from "@varve/storage";
import type { TableContext } from "../context.ts";

const NOWHERE: Upload = { write: async () => {}, finish: async () => {}, abort: async () => {} };

/** The files that one write has created in a table, so that they can be removed again if it fails. */
export class NewFiles {
  readonly #context: TableContext;
  readonly #signal: AbortSignal | undefined;
  readonly #isDryRun: boolean;
  readonly #keys: string[] = [];
  readonly #unfinished = new Set<() => Promise<void>>();

  constructor(context: TableContext, signal: AbortSignal | undefined, isDryRun: boolean) {
    this.#isDryRun = isDryRun;
    this.#context = context;
    this.#signal = signal;
  }

  get count(): number {
    return this.#keys.length;
  }

  /** `path` is relative to the table. `stop` ends whatever feeds the upload, should it be discarded. */
  create(path: string, stop?: () => Promise<void>): Upload {
    const key = this.#context.root + path;
    const upload = this.#isDryRun ? NOWHERE : this.#context.store.upload(key, { signal: this.#signal });
    const abort = async (): Promise<void> => {
      await stop?.();
      await upload.abort();
    };
    this.#keys.push(key);
    this.#unfinished.add(abort);
    return {
      write: (bytes) => upload.write(bytes),
      finish: () => upload.finish().then(() => void this.#unfinished.delete(abort)),
      abort,
    };
  }

  /** Has `discard` also end something that the write keeps open. */
  onDiscard(end: () => Promise<void>): void {
    this.#unfinished.add(end);
  }

  /** Removes finished files that the write no longer needs. */
  async remove(paths: readonly string[]): Promise<void> {
    if (paths.length > 0)
      await Promise.allSettled([this.#context.store.delete(paths.map((path) => this.#context.root + path))]);
  }

  /** Removes them all. A file that cannot be removed is no part of the table, and VACUUM will find it. */
  async discard(): Promise<void> {
    await Promise.allSettled([...this.#unfinished].map((abort) => abort()));
    this.#unfinished.clear();
    const keys = this.#keys.splice(0);
    if (keys.length > 0 && !this.#isDryRun) await Promise.allSettled([this.#context.store.delete(keys)]);
  }
}
