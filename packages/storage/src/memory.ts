import { checkOptions } from "@varve/base";
import { notFound, outOfRange, StorageError } from "./errors.ts";
import { checkBytes, checkKey, checkKeys, checkPrefix, checkRange, compareKeys } from "./keys.ts";
import type { CallOptions, ListableStore, ListOptions, ObjectInfo, Upload } from "./store.ts";
import { guardUpload, joinBytes } from "./upload.ts";

export interface MemoryOptions {
  /** The store's `url` is "memory://" and this name. */
  readonly name?: string | undefined;
  /** Gives the time, in epoch milliseconds, that stamps each write. Defaults to `Date.now`. */
  readonly clock?: (() => number) | undefined;
}

const PAGE_SIZE = 1000;

/** Keeps objects in memory. Bytes are copied in and out, so no caller can change a stored object. */
export class MemoryStore implements ListableStore {
  readonly url: string;
  readonly isLocal = true;
  readonly #clock: () => number;
  readonly #objects = new Map<string, { readonly bytes: Uint8Array; readonly info: ObjectInfo }>();

  constructor(options: MemoryOptions = {}) {
    checkOptions("The memory store", options, ["name", "clock"], StorageError);
    this.url = `memory://${options.name ?? ""}`;
    this.#clock = options.clock ?? (() => Date.now());
  }

  async get(key: string, options?: CallOptions): Promise<Uint8Array> {
    return this.#read(key, options).slice();
  }

  async getRange(key: string, offset: number, length: number, options?: CallOptions): Promise<Uint8Array> {
    checkRange(offset, length);
    const bytes = this.#read(key, options);
    if (offset + length > bytes.length) throw outOfRange(this.url, key, offset, length);
    return bytes.slice(offset, offset + length);
  }

  async head(key: string, options?: CallOptions): Promise<ObjectInfo | undefined> {
    checkKey(key);
    options?.signal?.throwIfAborted();
    return this.#objects.get(key)?.info;
  }

  async *list(prefix: string, { after, shallow, signal }: ListOptions = {}): AsyncGenerator<ObjectInfo[]> {
    checkPrefix(prefix);
    signal?.throwIfAborted();
    const found: ObjectInfo[] = [];
    for (const [key, { info }] of this.#objects) {
      if (!key.startsWith(prefix) || (shallow && key.includes("/", prefix.length))) continue;
      if (after === undefined || compareKeys(key, after) > 0) found.push(info);
    }
    found.sort((a, b) => compareKeys(a.key, b.key));
    for (let start = 0; start < found.length; start += PAGE_SIZE) {
      signal?.throwIfAborted();
      yield found.slice(start, start + PAGE_SIZE);
    }
  }

  async put(key: string, bytes: Uint8Array, options?: CallOptions): Promise<void> {
    checkKey(key);
    checkBytes(bytes);
    options?.signal?.throwIfAborted();
    this.#write(key, [bytes]);
  }

  async putIfAbsent(key: string, bytes: Uint8Array, options?: CallOptions): Promise<boolean> {
    checkKey(key);
    checkBytes(bytes);
    options?.signal?.throwIfAborted();
    if (this.#objects.has(key)) return false;
    this.#write(key, [bytes]);
    return true;
  }

  upload(key: string, options?: CallOptions): Upload {
    checkKey(key);
    const chunks: Uint8Array[] = [];
    const sink: Upload = {
      write: async (bytes) => void chunks.push(new Uint8Array(bytes)),
      finish: async () => this.#write(key, chunks.splice(0)),
      abort: async () => void chunks.splice(0),
    };
    return guardUpload(key, sink, options?.signal);
  }

  async delete(keys: readonly string[], options?: CallOptions): Promise<void> {
    checkKeys(keys);
    options?.signal?.throwIfAborted();
    for (const key of keys) this.#objects.delete(key);
  }

  #read(key: string, options: CallOptions | undefined): Uint8Array {
    checkKey(key);
    options?.signal?.throwIfAborted();
    const object = this.#objects.get(key);
    if (!object) throw notFound(this.url, key);
    return object.bytes;
  }

  #write(key: string, chunks: readonly Uint8Array[]): void {
    const bytes = joinBytes(chunks);
    const info = Object.freeze({ key, size: bytes.length, modifiedAt: Math.floor(this.#clock()) });
    this.#objects.set(key, { bytes, info });
  }
}
