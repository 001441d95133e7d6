// Each 64 MiB of new typed arrays has V8 mark the whole heap, which is large when the caller holds many rows. The
// addon's pool spaces those collections by the size of the heap.
import type { Kernels } from "@varve/base";
import { type Batch, copyBatch } from "@varve/columnar";

/** Rows of this size in all set off a collection or two at most, and the pool would set off one. */
export const UNPOOLED_ROW_BYTES: number = 128 << 20;
/** The pool has no smaller buffers, so those are cut from slabs. */
const MIN_POOLED_BYTES = 32 << 10;
const SLAB_BYTES = 1 << 20;
const UNPOOLED_BYTES = 16 << 20;

const slabs = new WeakSet<ArrayBufferLike>();

/** Moves a batch's large buffers to the pool. */
export function inPool({ allocate }: Partial<Kernels>, batch: Batch): Batch {
  if (allocate === undefined) return batch;
  return copyBatch(batch, (bytes) => {
    if (bytes.length < MIN_POOLED_BYTES || slabs.has(bytes.buffer)) return bytes;
    const pooled = allocate(bytes.length);
    pooled.set(bytes);
    return pooled;
  });
}

/** Gives zeros for one input: from the pool, after the first `unpooledBytes`. */
export function pooledZeros(
  { allocate }: Partial<Kernels>,
  unpooledBytes: number = UNPOOLED_BYTES,
): (byteLength: number) => Uint8Array {
  let total = 0;
  let slab: Uint8Array = new Uint8Array(0);
  return (byteLength) => {
    total += byteLength;
    if (allocate === undefined || total <= unpooledBytes) return new Uint8Array(byteLength);
    if (slab.length < byteLength) {
      slab = allocate(Math.max(byteLength, SLAB_BYTES)).fill(0);
      slabs.add(slab.buffer);
    }
    const zeros = slab.subarray(0, byteLength);
    slab = slab.subarray(Math.ceil(byteLength / 8) * 8);
    return zeros;
  };
}
