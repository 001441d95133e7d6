import type { Kernels } from "@varve/base";
import { VarveError } from "@varve/base";
import { type Batch, batchBytes, copyBatch } from "@varve/columnar";

/** Copying this much takes some tens of milliseconds. More is used where it lies. */
const MAX_COPIED_BYTES = 64 << 20;

export function isWorthBorrowing(batches: readonly Batch[]): boolean {
  return batches.reduce((sum, batch) => sum + batchBytes(batch), 0) > MAX_COPIED_BYTES;
}

function mixed(state: number, word: number): number {
  const sum = (state + Math.imul(word, 0x85ebca77)) | 0;
  return Math.imul((sum << 13) | (sum >>> 19), 0x9e3779b1);
}

function printOf(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  // Four states, so that the processor works on four words at once.
  let [a, b, c, d] = [bytes.length | 0, 1, 2, 3];
  let at = 0;
  for (; at + 16 <= bytes.length; at += 16) {
    a = mixed(a, view.getInt32(at, true));
    b = mixed(b, view.getInt32(at + 4, true));
    c = mixed(c, view.getInt32(at + 8, true));
    d = mixed(d, view.getInt32(at + 12, true));
  }
  for (; at < bytes.length; at++) a = mixed(a, bytes[at]!);
  return mixed(mixed(mixed(mixed(0, a), b), c), d);
}

/** The twin of the addon's `fingerprint`. The two give different numbers, so compare only those of one. */
export function fingerprint(parts: readonly Uint8Array[]): number {
  return parts.reduce((state, bytes) => mixed(state, printOf(bytes)), 0);
}

function changedInput(): VarveError {
  const message =
    `A batch was changed while it was being written. Over ${MAX_COPIED_BYTES >> 20} MiB of batches in one call are not copied, ` +
    "so nothing was committed. Await the write before you reuse them, or yield them from a generator.";
  return new VarveError("INPUT_CHANGED", message);
}

/** A batch on the caller's own buffers. */
export interface Borrowed {
  readonly batch: Batch;
  /** Throws unless the buffers still hold what they held when they were borrowed. */
  readonly checkUnchanged: () => void;
}

export function borrowBatch(given: Batch, kernels: Partial<Kernels>): Borrowed {
  const measure = kernels.fingerprint ?? fingerprint;
  const borrowed: Uint8Array[] = [];
  const batch = copyBatch(given, (bytes) => {
    if (bytes.length > 0) borrowed.push(bytes);
    return bytes;
  });
  const print = measure(borrowed);
  const checkUnchanged = (): void => {
    // A buffer that was transferred away has no length.
    if (borrowed.some(({ length }) => length === 0) || measure(borrowed) !== print) throw changedInput();
  };
  return { batch, checkUnchanged };
}

/** The borrowed batches that a write has met. */
export class BorrowedBatches {
  readonly #checks = new Set<() => void>();

  /** Says whether the part is borrowed. */
  note<Part extends object>(part: Part): part is Part & Borrowed {
    const { checkUnchanged } = part as Partial<Borrowed>;
    if (checkUnchanged) this.#checks.add(checkUnchanged);
    return checkUnchanged !== undefined;
  }

  /** Call it once nothing reads them any more, and before the commit. */
  async checkUnchanged(pace: () => Promise<void>): Promise<void> {
    for (const check of this.#checks) {
      check();
      await pace();
    }
  }
}
