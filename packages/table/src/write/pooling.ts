// Each 64 MiB of new typed arrays has V8 mark the whole heap, which is large when the caller holds many rows. The
// addon's pool spaces those collections by the size of the heap.
import type { Kernels } from "@varve/base";
import { type Batch, copyBatch } from "@varve/columnar";

/** Rows of this size in all set off a collection or two at most, which costs less than a copy of their batches. */
export const UNPOOLED_ROW_BYTES: number = 128 << 20;
const UNPOOLED_COPY_BYTES = 24 << 20;
const MIN_POOLED_BYTES = 4 << 10;

/** Moves a batch's large buffers to the pool. */
export function inPool({ allocate }: Partial<Kernels>, batch: Batch): Batch {
  if (allocate === undefined) return batch;
  return copyBatch(batch, (bytes) => {
    if (bytes.length < 8 * MIN_POOLED_BYTES) return bytes;
    const pooled = allocate(bytes.length);
    pooled.set(bytes);
    return pooled;
  });
}

/** Gives zeros for the copies of one input's rows: from the pool, once the input proves large. */
export function zerosForCopies({ allocate }: Partial<Kernels>): (byteLength: number) => Uint8Array {
  let total = 0;
  return (byteLength) => {
    total += byteLength;
    const isPooled = allocate && total > UNPOOLED_COPY_BYTES && byteLength >= MIN_POOLED_BYTES;
    return isPooled ? allocate(byteLength).fill(0) : new Uint8Array(byteLength);
  };
}
