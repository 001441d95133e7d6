import type * as Fs from "node:fs";
import type * as Path from "node:path";
import { settleAll } from "@varve/base";
import { StorageError } from "../errors.ts";
import { checkKey } from "../keys.ts";
import { inWriteSlot } from "./descriptors.ts";

/** Up to this size, a system call costs less than the trip to the thread pool that would avoid it. */
export const INLINE_BYTES = 256 << 10;
/** Node takes the length of one read or write as a 32-bit integer. */
export const MAX_CALL_BYTES = 1 << 30;
const TURN_MS = 10;
const REMEMBERED_FOLDERS = 4096;

export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && "syscall" in error && "code" in error ? String(error.code) : undefined;
}

export function isMissing(error: unknown): boolean {
  const errno = errnoOf(error);
  return errno === "ENOENT" || errno === "ENOTDIR";
}

/** Node's file system, reached at run time so that a browser bundle can contain this module. */
export class Disk {
  readonly fs: typeof Fs;
  readonly path: typeof Path;
  /** Whether the last file needed a new folder, as each of a partitioned write does. A failed `open` is costly. */
  expectsNewFolder = false;
  readonly #windows: boolean;
  /** Folders whose own entries, and those of all their ancestors, are on disk. */
  readonly #durable = new Set<string>();
  #turnEnds = 0;

  constructor() {
    const fs = globalThis.process?.getBuiltinModule?.("node:fs");
    if (!fs) {
      const message = "This runtime has no file system. Use a memory://, https://, s3://, az:// or gs:// location.";
      throw new StorageError("UNSUPPORTED_FEATURE", message, { scheme: "file" });
    }
    this.fs = fs;
    this.path = process.getBuiltinModule("node:path");
    this.#windows = this.path.sep === "\\";
  }

  pathOf(key: string): string {
    if (!this.#windows) return `/${key}`;
    // Windows also separates at a backslash, which could hide a ".." segment.
    if (key.includes("\\")) checkKey(key.replaceAll("\\", "/"));
    return /^[a-z]:/i.test(key) ? key : `//${key}`;
  }

  keyOf(path: string): string {
    return this.path.resolve(path).split(this.path.sep).filter(Boolean).join("/");
  }

  /** Lets timers and other I/O run now and then, which a chain of inline calls would otherwise starve. */
  shareTurn(): Promise<void> | undefined {
    if (performance.now() < this.#turnEnds) return undefined;
    return new Promise((resolve) => {
      setImmediate(() => {
        this.#turnEnds = performance.now() + TURN_MS;
        resolve();
      });
    });
  }

  makeFolder(folder: string): void {
    this.expectsNewFolder = this.fs.mkdirSync(folder, { recursive: true }) !== undefined;
    // A folder that was removed and made again is not durable under its old name.
    if (this.expectsNewFolder) this.#durable.clear();
  }

  sync(fd: number): Promise<void> {
    return new Promise((resolve, reject) => this.fs.fsync(fd, (error) => (error ? reject(error) : resolve())));
  }

  /**
   * Makes the names in `folder` durable. Ancestors are synced on first use whoever made them,
   * since their maker may not have got that far yet.
   */
  async syncFolder(folder: string): Promise<void> {
    // Windows cannot sync a folder.
    if (this.#windows) return;
    const unsynced: string[] = [];
    for (let at = folder; at !== "/" && !this.#durable.has(at); at = this.path.dirname(at)) unsynced.push(at);
    const parents = unsynced.map((child) => inWriteSlot(() => this.#syncOne(this.path.dirname(child), true)));
    await settleAll([inWriteSlot(() => this.#syncOne(folder, false)), ...parents]);
    if (this.#durable.size > REMEMBERED_FOLDERS) this.#durable.clear();
    for (const synced of unsynced) this.#durable.add(synced);
  }

  async #syncOne(folder: string, isAncestor: boolean): Promise<void> {
    let fd: number | undefined;
    try {
      fd = this.fs.openSync(folder, "r");
      await this.sync(fd);
    } catch (error) {
      const errno = errnoOf(error);
      const hasNoFolderSync = errno === "EINVAL" || errno === "ENOTSUP";
      const belongsToOthers = isAncestor && (errno === "EACCES" || errno === "EPERM" || errno === "EROFS");
      if (!hasNoFolderSync && !belongsToOthers) throw error;
    } finally {
      if (fd !== undefined) this.fs.closeSync(fd);
    }
  }
}
