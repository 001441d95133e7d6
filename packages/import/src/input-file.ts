import { randomUUID } from "node:crypto";
import { type FileHandle, open, stat, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addAbortSignal, pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { hasCode } from "@varve/base";
import { type ByteSource, readZstd } from "@varve/parquet";
import { isUrl, openStore } from "@varve/storage";
import { inputError } from "./input-error.ts";
import type { ImportOptions } from "./options.ts";

/** Bytes that can be read more than once, and in any order. */
export interface InputFile extends ByteSource {
  readonly name: string;
  /** The size of read that suits where the bytes are. */
  readonly readSize: number;
  /** As `read`, but into a buffer that has served before, where that spares work. */
  readInto?(offset: number, bytes: Uint8Array): Promise<Uint8Array>;
  close(): Promise<void>;
}

type OpenOptions = Pick<ImportOptions, "stdin" | "storageFor" | "signal">;

/** Text made from pieces of this size dies young, which keeps the heap small. */
const PIECE_BYTES = 1 << 18;

function localFile(name: string, handle: FileHandle, length: number): InputFile {
  const readInto = async (offset: number, bytes: Uint8Array): Promise<Uint8Array> => {
    const size = bytes.length;
    for (let filled = 0; filled < size; ) {
      const { bytesRead } = await handle.read(bytes, filled, Math.min(size - filled, 1 << 30), offset + filled);
      if (bytesRead === 0) throw inputError("CORRUPT_DATA", { file: name }, "the file shrank while it was being read.");
      filled += bytesRead;
    }
    return bytes;
  };
  const read = (offset: number, size: number): Promise<Uint8Array> => readInto(offset, new Uint8Array(size));
  return { name, length, readSize: 1 << 20, read, readInto, close: () => handle.close() };
}

/** Copies a stream to a temporary file. That has no name from the start, so not even a kill leaves it behind. */
export async function spool(
  name: string,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  signal?: AbortSignal,
): Promise<InputFile> {
  const path = join(tmpdir(), `varve-${randomUUID()}`);
  const handle = await open(path, "wx+", 0o600);
  try {
    await unlink(path);
    if (signal && chunks instanceof Readable) addAbortSignal(signal, chunks);
    let length = 0;
    for await (const chunk of chunks) {
      signal?.throwIfAborted();
      await handle.appendFile(chunk);
      length += chunk.length;
    }
    return localFile(name, handle, length);
  } catch (error) {
    await handle.close();
    throw signal?.aborted ? signal.reason : error;
  }
}

async function remoteFile(name: string, { storageFor, signal }: OpenOptions): Promise<InputFile> {
  const { store, key } = await openStore(name, await storageFor?.(name));
  const info = await store.head(key, { signal });
  if (info === undefined) throw inputError("NOT_FOUND", { file: name }, "there is no such file.");
  const read = (offset: number, size: number): Promise<Uint8Array> => store.getRange(key, offset, size, { signal });
  return { name, length: info.size, readSize: 8 << 20, read, close: async () => {} };
}

/** Opens a path, a URL, or standard input for "-". */
export async function openInput(name: string, options: OpenOptions): Promise<InputFile> {
  if (name === "-") return spool("stdin", options.stdin ?? Readable.from([]), options.signal);
  if (isUrl(name)) return remoteFile(name, options);
  const info = await stat(name).catch((error: unknown) => {
    throw hasCode(error, "ENOENT", "ENOTDIR")
      ? inputError("NOT_FOUND", { file: name }, "there is no such file.")
      : error;
  });
  if (info.isDirectory()) {
    throw inputError(
      "INVALID_OPTION",
      { file: name },
      `this is a folder. Name its files, as in ${join(name, "*.csv")}.`,
    );
  }
  const handle = await open(name);
  return info.isFile() ? localFile(name, handle, info.size) : spool(name, handle.createReadStream(), options.signal);
}

export async function compressionOf(file: InputFile): Promise<"gzip" | "zstd" | undefined> {
  const magic = Buffer.from(await file.read(0, Math.min(4, file.length))).toString("hex");
  // pzstd begins with a frame to skip.
  return magic.startsWith("1f8b") ? "gzip" : /^(28b52ffd|5.2a4d18)$/.test(magic) ? "zstd" : undefined;
}

/** One reading of a file from its start. */
export interface Pass {
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((fraction: number) => void) | undefined;
}

async function* storedChunks(
  file: InputFile,
  { signal, onProgress }: Pass,
  heldBytes = Number.POSITIVE_INFINITY,
): AsyncGenerator<Uint8Array> {
  const used: Uint8Array[] = [];
  for (let offset = 0; offset < file.length; offset += file.readSize) {
    const size = Math.min(file.readSize, file.length - offset);
    const free = (used.length - 1) * file.readSize >= heldBytes ? used.shift() : undefined;
    const bytes = await (free ? file.readInto!(offset, free.subarray(0, size)) : file.read(offset, size));
    if (file.readInto && Number.isFinite(heldBytes)) used.push(bytes);
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      signal?.throwIfAborted();
      yield bytes.subarray(start, start + PIECE_BYTES);
    }
    onProgress?.((offset + bytes.length) / file.length);
  }
}

/** The file's content, decompressed. A piece may be overwritten once `heldBytes` more have been given. */
export async function* contentOf(file: InputFile, pass: Pass, heldBytes?: number): AsyncGenerator<Uint8Array> {
  const compression = await compressionOf(file);
  if (compression === undefined) return yield* storedChunks(file, pass, heldBytes);
  const stored = storedChunks(file, pass);
  try {
    // The last stream is destroyed with any error in the pipeline, so the loop sees it.
    const chunks =
      compression === "zstd" ? readZstd(stored) : pipeline(stored, createGunzip({ chunkSize: PIECE_BYTES }), () => {});
    for await (const chunk of chunks) {
      pass.signal?.throwIfAborted();
      yield chunk;
    }
  } catch (error) {
    if (hasCode(error, "LIMIT_EXCEEDED"))
      throw inputError(error.code, { file: file.name }, "its zstd window is over 128 MiB. Decompress it first.");
    if (!hasCode(error, "Z_BUF_ERROR", "Z_DATA_ERROR") && !hasCode(error, "CORRUPT_DATA")) throw error;
    throw inputError("CORRUPT_DATA", { file: file.name }, `the ${compression} data is damaged or cut short.`);
  }
}
