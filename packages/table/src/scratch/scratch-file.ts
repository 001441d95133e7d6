import type { FileHandle } from "node:fs/promises";
import { VarveError } from "@varve/base";
import type { TableContext } from "../context.ts";

/** Bytes that an operation puts aside for a while. */
export interface ScratchFile {
  append(bytes: Uint8Array): Promise<void>;
  /** Makes what was appended readable, and says whether more may be appended. */
  settle(): Promise<boolean>;
  read(offset: number, length: number): Promise<Uint8Array>;
  remove(): Promise<void>;
}

/** Small pieces wait until there is this much to write. */
const WRITE_BYTES = 1 << 20;
/** Space comes back a whole file at a time, so a file stops growing here. */
const MAX_FILE_BYTES = 1 << 30;

function failed(folder: string, cause: unknown): VarveError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  const message = `A scratch file in ${folder} failed: ${reason}. Free some room there, or set TMPDIR to another folder.`;
  return new VarveError("SCRATCH_FAILED", message, { folder, cause });
}

function namelessFile(handle: FileHandle, folder: string, { kernels }: TableContext): ScratchFile {
  const waiting: Uint8Array[] = [];
  let [written, length] = [0, 0];
  const fail = (cause: unknown): never => {
    throw failed(folder, cause);
  };
  const flush = async (): Promise<void> => {
    if (written < length) written += (await handle.writev(waiting.splice(0), written).catch(fail)).bytesWritten;
    if (written < length) fail("the disk is full");
  };
  return {
    async append(bytes) {
      waiting.push(bytes);
      length += bytes.length;
      if (length - written >= WRITE_BYTES) await flush();
    },
    settle: () => flush().then(() => length < MAX_FILE_BYTES),
    async read(offset, size) {
      const bytes = (kernels.allocate?.(size) ?? new Uint8Array(size)).subarray(0, size);
      const { bytesRead } = await handle.read(bytes, 0, size, offset).catch(fail);
      return bytesRead === size ? bytes : fail("it was cut short");
    },
    remove: () => handle.close(),
  };
}

/** The file loses its name as soon as it is open, so the system frees it however the process ends. */
async function inTemporaryFolder(context: TableContext): Promise<ScratchFile | undefined> {
  const fs = globalThis.process?.getBuiltinModule?.("node:fs");
  const folder = globalThis.process?.getBuiltinModule?.("node:os")?.tmpdir();
  if (!fs || !folder) return undefined;
  const path = `${folder}/varve-scratch-${crypto.randomUUID()}`;
  // A runtime may have these modules and yet no folder that it can write to.
  const handle = await fs.promises.open(path, "wx+", 0o600).catch(() => undefined);
  if (handle === undefined) return undefined;
  try {
    fs.unlinkSync(path);
  } catch (error) {
    await handle.close();
    throw failed(folder, error);
  }
  return namelessFile(handle, folder, context);
}

/** The name is not a hidden one, so VACUUM clears what a crash leaves. */
function underTable({ store, root, environment }: TableContext, signal: AbortSignal | undefined): ScratchFile {
  const key = `${root}varve-scratch-${environment.uuid()}.arrows`;
  const upload = store.upload(key, { signal });
  return {
    append: (bytes) => upload.write(bytes),
    settle: () => upload.finish().then(() => false),
    read: (offset, length) => store.getRange(key, offset, length, { signal }),
    remove: () => upload.abort().finally(() => store.delete([key])),
  };
}

export async function openScratchFile(context: TableContext, signal: AbortSignal | undefined): Promise<ScratchFile> {
  return (await inTemporaryFolder(context)) ?? underTable(context, signal);
}
