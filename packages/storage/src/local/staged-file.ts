import { outcomeUnknown, StorageError } from "../errors.ts";
import { inWriteSlot, stopKeepingOpen, tryToKeepOpen } from "./descriptors.ts";
import { type Disk, errnoOf, INLINE_BYTES, isMissing, MAX_CALL_BYTES } from "./disk.ts";

const FLUSH_BYTES = 1 << 20;
const FLUSH_CHUNKS = 1024;
/** A large file starts on its way to the disk in steps of this size, so that little is left to wait for at its end. */
const EARLY_SYNC_BYTES = 16 << 20;
/** EISDIR is what Node makes of the answer of FAT and exFAT on Windows. */
const NO_HARD_LINKS = ["EPERM", "ENOTSUP", "EOPNOTSUPP", "ENOSYS", "EINVAL", "EISDIR", "EXDEV", "EMLINK"];
const REFUSALS = ["EACCES", "ENOENT", "ENOTDIR", "ENOSPC", "EDQUOT", "EROFS", "ENAMETOOLONG", "ELOOP", "ENOMEM"];

export function isStagedName(name: string): boolean {
  return name.startsWith(".varve-") && name.endsWith(".tmp");
}

/**
 * A file written under a hidden name beside its final one, so that no reader sees a part of it. Only a few stay open
 * between writes. The others are opened again for each, so any number can be under way.
 */
export class StagedFile {
  readonly #disk: Disk;
  readonly #key: string;
  readonly #fsync: boolean;
  readonly #target: string;
  readonly #folder: string;
  #staged: string | undefined;
  /** Set only while the file is one of those kept open. */
  #fd: number | undefined;
  #pending: Uint8Array[] = [];
  #pendingBytes = 0;
  #unsyncedBytes = 0;
  /** Stays set if it fails: the system reports a lost write only once. */
  #earlySync: Promise<void> | undefined;

  constructor(disk: Disk, key: string, fsync: boolean) {
    this.#disk = disk;
    this.#key = key;
    this.#fsync = fsync;
    this.#target = disk.pathOf(key);
    this.#folder = disk.path.dirname(this.#target);
  }

  async write(bytes: Uint8Array): Promise<void> {
    for (let at = 0; at < bytes.length; at += MAX_CALL_BYTES) {
      const chunk = bytes.subarray(at, at + MAX_CALL_BYTES);
      this.#pendingBytes += chunk.length;
      const isDue = this.#pendingBytes >= FLUSH_BYTES || this.#pending.length >= FLUSH_CHUNKS - 1;
      // What is not written by the time this resolves is copied, since the caller may then fill its buffer again.
      this.#pending.push(isDue ? chunk : new Uint8Array(chunk));
      if (!isDue) continue;
      await this.#withDescriptor(true, (fd) => this.#flush(fd));
      this.#syncEarly();
    }
  }

  /** Publishes the file over any other of its name. */
  async replace(signal: AbortSignal | undefined): Promise<void> {
    const staged = await this.#seal();
    signal?.throwIfAborted();
    // A rename that replaces a file waits for the disk, which a busy one can stretch to a quarter of a second.
    await this.#disk.fs.promises.rename(staged, this.#target);
    this.#staged = undefined;
    if (this.#fsync) await this.#disk.syncFolder(this.#folder);
  }

  /** Publishes the file unless its name is taken. Unlike a rename, a hard link never overwrites. */
  async create(signal: AbortSignal | undefined): Promise<boolean> {
    const staged = await this.#seal();
    signal?.throwIfAborted();
    const created = this.#link(staged);
    await this.discard();
    if (!created || !this.#fsync) return created;
    try {
      await this.#disk.syncFolder(this.#folder);
    } catch (error) {
      throw outcomeUnknown("file://", this.#key, `its folder could not be synced: ${errnoOf(error)}`);
    }
    return true;
  }

  /** Never rejects: a leftover hidden file harms nothing, and must not hide the outcome of the write. */
  async discard(): Promise<void> {
    // A descriptor that is closed under a running call could pass to another file.
    if (this.#earlySync) await this.#earlySync.catch(() => {});
    const { fs } = this.#disk;
    const staged = this.#staged;
    this.#staged = undefined;
    this.#pending = [];
    ignoreFailure(() => this.#close());
    ignoreFailure(() => staged !== undefined && fs.unlinkSync(staged));
  }

  #link(staged: string): boolean {
    const { fs } = this.#disk;
    try {
      fs.linkSync(staged, this.#target);
      return true;
    } catch (error) {
      // NFS can report a failure for a link that it made; link(2) says to check the link count.
      if (ignoreFailure(() => fs.statSync(staged).nlink) === 2) return true;
      const errno = errnoOf(error) ?? "";
      if (errno === "EEXIST") return false;
      if (REFUSALS.includes(errno)) throw error;
      if (!NO_HARD_LINKS.includes(errno)) throw outcomeUnknown("file://", this.#key, `link failed with ${errno}`);
      const message =
        `The file system at ${this.#folder} has no hard links, so it cannot create a file atomically. ` +
        "Use another disk or, for a mounted bucket, the bucket's own URL.";
      throw new StorageError("UNSUPPORTED_FEATURE", message, { store: "file://", key: this.#key, cause: error });
    }
  }

  #open(): number {
    const { fs, path } = this.#disk;
    // Without O_CREAT, a file that has been removed meanwhile fails rather than start again from the middle.
    if (this.#staged !== undefined) return fs.openSync(this.#staged, fs.constants.O_WRONLY | fs.constants.O_APPEND);
    const staged = `${this.#folder}${path.sep}.varve-${crypto.randomUUID()}.tmp`;
    if (this.#disk.expectsNewFolder) this.#disk.makeFolder(this.#folder);
    let fd: number;
    try {
      fd = fs.openSync(staged, "wx");
    } catch (error) {
      if (!isMissing(error)) throw error;
      this.#disk.makeFolder(this.#folder);
      fd = fs.openSync(staged, "wx");
    }
    this.#staged = staged;
    return fd;
  }

  #close(): void {
    const fd = this.#fd;
    if (fd === undefined) return;
    this.#fd = undefined;
    stopKeepingOpen();
    this.#disk.fs.closeSync(fd);
  }

  #withDescriptor(mayKeep: boolean, use: (fd: number) => Promise<void>): Promise<void> {
    if (this.#fd !== undefined) return use(this.#fd);
    return inWriteSlot(async () => {
      const fd = this.#open();
      if (mayKeep && tryToKeepOpen()) this.#fd = fd;
      try {
        await use(fd);
      } finally {
        if (this.#fd === undefined) this.#disk.fs.closeSync(fd);
      }
    });
  }

  async #flush(fd: number): Promise<void> {
    const { fs } = this.#disk;
    while (this.#pendingBytes > 0) {
      const written =
        this.#pendingBytes <= INLINE_BYTES
          ? fs.writevSync(fd, this.#pending)
          : await new Promise<number>((resolve, reject) => {
              fs.writev(fd, this.#pending, (error, count) => (error ? reject(error) : resolve(count)));
            });
      this.#pendingBytes -= written;
      this.#unsyncedBytes += written;
      this.#pending = this.#pendingBytes === 0 ? [] : dropBytes(this.#pending, written);
    }
  }

  #syncEarly(): void {
    if (this.#fd === undefined || !this.#fsync || this.#earlySync || this.#unsyncedBytes < EARLY_SYNC_BYTES) return;
    this.#unsyncedBytes = 0;
    this.#earlySync = this.#disk.sync(this.#fd).then(() => {
      this.#earlySync = undefined;
    });
    this.#earlySync.catch(() => {});
  }

  async #seal(): Promise<string> {
    await this.#withDescriptor(false, async (fd) => {
      await this.#flush(fd);
      await this.#earlySync;
      if (this.#fsync) await this.#disk.sync(fd);
    });
    this.#close();
    return this.#staged!;
  }
}

function dropBytes(chunks: readonly Uint8Array[], count: number): Uint8Array[] {
  let left = count;
  let first = 0;
  while (left >= chunks[first]!.length) left -= chunks[first++]!.length;
  return [chunks[first]!.subarray(left), ...chunks.slice(first + 1)];
}

function ignoreFailure<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
