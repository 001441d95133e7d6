export interface ObjectInfo {
  readonly key: string;
  readonly size: number;
  /** Whole milliseconds since the epoch. */
  readonly modifiedAt: number;
  /** Differs when the content does, and is the same from `list` and `head`. Absent where the service gives none. */
  readonly tag?: string;
  /** Marks the file of an unfinished write, which only a listing with `temporary` shows. */
  readonly isTemporary?: true;
  /** Marks a link to a folder, which only a listing with `folderLinks` shows. */
  readonly isFolderLink?: true;
}

export interface CallOptions {
  /** An aborted call throws the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

export interface ListOptions extends CallOptions {
  /** A whole key. Only keys greater than it, in UTF-8 byte order, are listed. */
  readonly after?: string | undefined;
  /** Lists only the objects directly in the folder. */
  readonly shallow?: boolean | undefined;
  /** Also lists the files of unfinished writes, where a store keeps those among its objects. */
  readonly temporary?: boolean | undefined;
  /** Also lists links to folders, where a store has those. No listing enters one. */
  readonly folderLinks?: boolean | undefined;
}

/** A streaming write. Nothing shows under the key until `finish` resolves; a failed call discards the upload. */
export interface Upload {
  /** Leave `bytes` unchanged until this resolves. They may then be filled again. */
  write(bytes: Uint8Array): Promise<void>;
  /** Publishes the object, replacing any other under its key. */
  finish(): Promise<void>;
  /** Discards what was written. Does nothing once the upload has finished or failed. */
  abort(): Promise<void>;
}

/**
 * Bytes by key, across a whole bucket, container, host or file system.
 * Keys are plain text: unescaped, separated by "/", with no leading slash and no "." or ".." segment.
 */
export interface Store {
  /** Identifies the store, and holds no secret: "s3://bucket", "file://", "memory://name". */
  readonly url: string;
  /**
   * True if a request costs no round trip and times are exact, as on a disk or in memory. A table then makes more and
   * smaller requests. Without it a store is taken to be remote, which is always safe.
   */
  readonly isLocal?: boolean | undefined;
  get(key: string, options?: CallOptions): Promise<Uint8Array>;
  /** Returns exactly the bytes asked for, or throws OUT_OF_RANGE. */
  getRange(key: string, offset: number, length: number, options?: CallOptions): Promise<Uint8Array>;
  /** The file that holds an object, in a store on local disk. */
  pathOf?(key: string): string;
  /** Returns undefined only if the store says that the object does not exist. */
  head(key: string, options?: CallOptions): Promise<ObjectInfo | undefined>;
  /**
   * Yields pages of the objects under `prefix`, a folder that ends in "/" or is empty. Folders are not listed.
   * Not every service lists in order, so sort the result if order matters. Absent on a store that cannot list.
   */
  list?(prefix: string, options?: ListOptions): AsyncIterable<ObjectInfo[]>;
  /** Creates or replaces an object atomically. Like `putIfAbsent` and `delete`, it takes its input as it is at the call. */
  put(key: string, bytes: Uint8Array, options?: CallOptions): Promise<void>;
  /**
   * Creates an object atomically, or returns false if the key was taken before this call.
   * @throws {StorageError} OUTCOME_UNKNOWN if the write may have landed, even when the cause is an abort.
   * Any other error means that it did not.
   */
  putIfAbsent(key: string, bytes: Uint8Array, options?: CallOptions): Promise<boolean>;
  upload(key: string, options?: CallOptions): Upload;
  /** Missing keys are not an error. */
  delete(keys: readonly string[], options?: CallOptions): Promise<void>;
  /** Removes the empty folders below `prefix`, in a store where a folder outlives its files. */
  removeEmptyFolders?(prefix: string, shouldRemove: (folder: string) => boolean): Promise<void>;
}

export interface ListableStore extends Store {
  list(prefix: string, options?: ListOptions): AsyncIterable<ObjectInfo[]>;
}

/** A store, and a place in it. The key has no trailing slash, and is empty at the store's root. */
export interface OpenedStore {
  readonly store: Store;
  readonly key: string;
}

/** Tells a store from settings, where an option takes either. */
export function isStore(value: unknown): value is Store {
  return typeof (value as Store | undefined)?.putIfAbsent === "function";
}
