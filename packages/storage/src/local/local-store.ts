import { checkOptions } from "@varve/base";
import { invalidOption, notFound, outOfRange, StorageError } from "../errors.ts";
import { checkBytes, checkKey, checkKeys, checkPrefix, checkRange } from "../keys.ts";
import { isUrl, parseLocation } from "../location.ts";
import type { CallOptions, ListableStore, ListOptions, ObjectInfo, Upload } from "../store.ts";
import { guardUpload } from "../upload.ts";
import { inReadSlot } from "./descriptors.ts";
import { Disk, errnoOf, INLINE_BYTES, isMissing, MAX_CALL_BYTES } from "./disk.ts";
import { StagedFile } from "./staged-file.ts";
import { infoOf, walk } from "./walk.ts";

export interface LocalOptions {
  /** Whether a write is on disk when it resolves. Defaults to true; false is for scratch data. */
  readonly fsync?: boolean | undefined;
  /** Supplies the buffer that `getRange` fills and returns, of at least `length` bytes. */
  readonly allocate?: ((length: number) => Uint8Array) | undefined;
}

const PARALLEL_DELETES = 32;
/** A URL after a space, a quote or a second scheme, or one that has lost its slashes or had them turned round. */
const MANGLED_URL = /^(?![a-z]:)[^./\\][^/\\]*:\/\/|^\s*(?:s3a?|gs|az|abfss?|wasbs?|dbfs|hdfs|https?):/i;

/** Opens the local file system at a plain path, absolute or relative, or at a `file:` URL. Touches no file. */
export function openLocal(location: string | URL, options: LocalOptions = {}): { store: ListableStore; key: string } {
  checkOptions("The local store", options, ["fsync", "allocate"], StorageError);
  const { fsync = true, allocate = allocateUnfilled } = options;
  if (typeof fsync !== "boolean") throw invalidOption("fsync", "true or false");
  if (typeof allocate !== "function") throw invalidOption("allocate", "a function");
  const text = location instanceof URL ? location.href : location;
  if (typeof text !== "string" || text === "" || (isUrl(text) && parseLocation(text).scheme !== "file")) {
    throw new StorageError("INVALID_LOCATION", "A local location is a path or a file: URL.");
  }
  if (!isUrl(text) && MANGLED_URL.test(text)) {
    const message = 'The location looks like a mistyped URL. If it is a local folder, start its path with "./".';
    throw new StorageError("INVALID_LOCATION", message);
  }
  const disk = new Disk();
  return {
    store: new LocalStore(disk, fsync, allocate),
    key: isUrl(text) ? parseLocation(text).key : disk.keyOf(text),
  };
}

function allocateUnfilled(length: number): Uint8Array {
  const { Buffer } = process.getBuiltinModule("node:buffer");
  return length <= INLINE_BYTES ? new Uint8Array(length) : new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);
}

class LocalStore implements ListableStore {
  readonly url = "file://";
  readonly isLocal = true;
  readonly #disk: Disk;
  readonly #fsync: boolean;
  readonly #allocate: (length: number) => Uint8Array;

  constructor(disk: Disk, fsync: boolean, allocate: (length: number) => Uint8Array) {
    this.#disk = disk;
    this.#fsync = fsync;
    this.#allocate = allocate;
  }

  get(key: string, options?: CallOptions): Promise<Uint8Array> {
    return this.#read(key, 0, undefined, options?.signal);
  }

  async getRange(key: string, offset: number, length: number, options?: CallOptions): Promise<Uint8Array> {
    checkRange(offset, length);
    return await this.#read(key, offset, length, options?.signal);
  }

  pathOf(key: string): string {
    checkKey(key);
    return this.#disk.pathOf(key);
  }

  async head(key: string, options?: CallOptions): Promise<ObjectInfo | undefined> {
    checkKey(key);
    await this.#disk.shareTurn();
    options?.signal?.throwIfAborted();
    try {
      const stats = this.#disk.fs.statSync(this.#disk.pathOf(key), { throwIfNoEntry: false });
      return stats?.isFile() ? infoOf(key, stats) : undefined;
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw translate(error, "read", key);
    }
  }

  async *list(prefix: string, options: ListOptions = {}): AsyncGenerator<ObjectInfo[]> {
    checkPrefix(prefix);
    options.signal?.throwIfAborted();
    try {
      yield* walk(this.#disk, prefix, options);
    } catch (error) {
      throw translate(error, "list", prefix);
    }
  }

  put(key: string, bytes: Uint8Array, options?: CallOptions): Promise<void> {
    return this.#write(key, bytes, options?.signal, (file) => file.replace(options?.signal));
  }

  putIfAbsent(key: string, bytes: Uint8Array, options?: CallOptions): Promise<boolean> {
    return this.#write(key, bytes, options?.signal, (file) => file.create(options?.signal));
  }

  upload(key: string, options?: CallOptions): Upload {
    checkKey(key);
    const file = new StagedFile(this.#disk, key, this.#fsync);
    const fail = (error: unknown): never => {
      throw translate(error, "write", key);
    };
    const sink: Upload = {
      write: (bytes) => file.write(bytes).catch(fail),
      finish: () => file.replace(options?.signal).catch(fail),
      abort: () => file.discard(),
    };
    return guardUpload(key, sink, options?.signal);
  }

  async delete(given: readonly string[], options?: CallOptions): Promise<void> {
    checkKeys(given);
    const keys = [...given];
    for (let start = 0; start < keys.length; start += PARALLEL_DELETES) {
      options?.signal?.throwIfAborted();
      const group = keys.slice(start, start + PARALLEL_DELETES);
      const results = await Promise.allSettled(
        group.map((key) => this.#disk.fs.promises.unlink(this.#disk.pathOf(key))),
      );
      for (const [index, result] of results.entries()) {
        if (result.status === "fulfilled" || isMissing(result.reason) || errnoOf(result.reason) === "EISDIR") continue;
        throw translate(result.reason, "delete", group[index]!);
      }
    }
  }

  async removeEmptyFolders(prefix: string, shouldRemove: (folder: string) => boolean): Promise<void> {
    checkPrefix(prefix);
    const { readdir, rmdir } = this.#disk.fs.promises;
    const path = (folder: string): string => this.#disk.pathOf(prefix + folder);
    const ignoreRace = (error: unknown): [] => {
      if (isMissing(error) || ["ENOTEMPTY", "EEXIST"].includes(errnoOf(error) ?? "")) return [];
      throw translate(error, "delete", prefix);
    };
    const clear = async (folder: string): Promise<void> => {
      for (const entry of await readdir(path(folder), { withFileTypes: true }).catch(ignoreRace))
        if (entry.isDirectory()) await clear(`${folder}${entry.name}/`);
      if (folder !== "" && shouldRemove(folder)) await rmdir(path(folder)).catch(ignoreRace);
    };
    await clear("");
  }

  async #read(key: string, offset: number, length: number | undefined, signal?: AbortSignal): Promise<Uint8Array> {
    checkKey(key);
    await this.#disk.shareTurn();
    signal?.throwIfAborted();
    return await inReadSlot(() => this.#readInSlot(key, offset, length, signal));
  }

  async #readInSlot(
    key: string,
    offset: number,
    length: number | undefined,
    signal?: AbortSignal,
  ): Promise<Uint8Array> {
    signal?.throwIfAborted();
    const { fs } = this.#disk;
    let fd: number | undefined;
    try {
      // Without O_NONBLOCK, opening a named pipe would hang the process.
      fd = fs.openSync(this.#disk.pathOf(key), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      const stats = fs.fstatSync(fd);
      if (!stats.isFile()) throw notFound(this.url, key);
      const size = length ?? stats.size;
      if (offset + size > stats.size) throw outOfRange(this.url, key, offset, size);
      const bytes = length === undefined ? allocateUnfilled(size) : this.#rangeBuffer(size);
      // Ranges are of data files, which may not be cached, and a busy disk can take a second over the shortest.
      const isInline = length === undefined && size <= INLINE_BYTES;
      for (let at = 0; at < size; ) {
        const count = isInline
          ? fs.readSync(fd, bytes, at, size - at, offset + at)
          : await this.#readOffLoop(fd, bytes.subarray(at, at + MAX_CALL_BYTES), offset + at);
        signal?.throwIfAborted();
        if (count === 0) throw outOfRange(this.url, key, offset, size);
        at += count;
      }
      return bytes;
    } catch (error) {
      throw isMissing(error) ? notFound(this.url, key) : translate(error, "read", key);
    } finally {
      if (fd !== undefined) fs.closeSync(fd);
    }
  }

  #rangeBuffer(length: number): Uint8Array {
    const bytes = this.#allocate(length);
    if (bytes.length < length) throw invalidOption("allocate", `a function that gives the ${length} bytes asked for`);
    return bytes.length === length ? bytes : bytes.subarray(0, length);
  }

  #readOffLoop(fd: number, into: Uint8Array, position: number): Promise<number> {
    return new Promise((resolve, reject) => {
      this.#disk.fs.read(fd, into, 0, into.length, position, (error, count) =>
        error ? reject(error) : resolve(count),
      );
    });
  }

  async #write<T>(
    key: string,
    bytes: Uint8Array,
    signal: AbortSignal | undefined,
    publish: (file: StagedFile) => Promise<T>,
  ): Promise<T> {
    checkKey(key);
    checkBytes(bytes);
    const copy = new Uint8Array(bytes);
    await this.#disk.shareTurn();
    signal?.throwIfAborted();
    const file = new StagedFile(this.#disk, key, this.#fsync);
    try {
      await file.write(copy);
      return await publish(file);
    } catch (error) {
      await file.discard();
      throw translate(error, "write", key);
    }
  }
}

function translate(error: unknown, verb: string, key: string): unknown {
  const errno = errnoOf(error);
  if (errno === undefined || !(error instanceof Error)) return error;
  const facts = { store: "file://", key, errno, cause: error };
  const message = `Could not ${verb} file:///${key} (${error.message.split(",")[0]}).`;
  if (errno === "EROFS") return new StorageError("READ_ONLY", message, facts);
  if (errno !== "EACCES" && errno !== "EPERM") return new StorageError("STORAGE_FAILED", message, facts);
  return new StorageError("ACCESS_DENIED", `${message} Check its permissions and those of its folders.`, facts);
}
