import { bytesOf } from "./bits.ts";
import type { Chunks } from "./chunks.ts";
import { type Container, valuesOf } from "./container.ts";
import {
  COOKIE_WITH_RUNS,
  COOKIE_WITHOUT_RUNS,
  KEYS_PER_BUCKET,
  MIN_CONTAINERS_FOR_OFFSETS,
} from "./roaring-format.ts";

function containerSize({ kind, data, cardinality }: Container): number {
  return kind === "array" ? 2 * cardinality : data.byteLength + (kind === "runs" ? 2 : 0);
}

/** Writes the containers from `first` up to `end`, which share a bucket. */
export function write32(chunks: Chunks, first = 0, end = chunks.length): Uint8Array<ArrayBuffer> {
  const [count, keys] = [end - first, chunks.keys.subarray(first, end)];
  const containers = Array.from(keys, (_, i) => chunks.at(first + i));
  const hasRuns = containers.some((container) => container.kind === "runs");
  const hasOffsets = !hasRuns || count >= MIN_CONTAINERS_FOR_OFFSETS;
  const headers = hasRuns ? 4 + Math.ceil(count / 8) : 8;
  const offsets = headers + count * 4;
  let position = offsets + (hasOffsets ? count * 4 : 0);
  const bytes = new Uint8Array(containers.reduce((size, container) => size + containerSize(container), position));
  const view = new DataView(bytes.buffer);
  view.setUint32(0, hasRuns ? COOKIE_WITH_RUNS + (count - 1) * 65536 : COOKIE_WITHOUT_RUNS, true);
  if (!hasRuns) view.setUint32(4, count, true);
  for (const [i, container] of containers.entries()) {
    const { kind, cardinality } = container;
    const data = kind === "array" ? valuesOf(container) : container.data;
    view.setUint16(headers + i * 4, keys[i]! % KEYS_PER_BUCKET, true);
    view.setUint16(headers + i * 4 + 2, cardinality - 1, true);
    if (hasOffsets) view.setUint32(offsets + i * 4, position, true);
    if (kind === "runs") {
      bytes[4 + (i >>> 3)]! |= 1 << (i & 7);
      view.setUint16(position, data.length / 2, true);
      position += 2;
    }
    bytes.set(bytesOf(data), position);
    position += data.byteLength;
  }
  return bytes;
}

export function write64(chunks: Chunks): Uint8Array<ArrayBuffer> {
  const keys = chunks.keys.subarray(0, chunks.length);
  const buckets = new Map<number, Uint8Array>();
  let size = 8;
  for (let start = 0, end = 0; start < keys.length; start = end) {
    const bucket = Math.floor(keys[start]! / KEYS_PER_BUCKET);
    while (end < keys.length && keys[end]! < (bucket + 1) * KEYS_PER_BUCKET) end++;
    const bitmap = write32(chunks, start, end);
    buckets.set(bucket, bitmap);
    size += 4 + bitmap.length;
  }
  const bytes = new Uint8Array(size);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, buckets.size, true);
  let position = 8;
  for (const [bucket, bitmap] of buckets) {
    view.setUint32(position, bucket, true);
    bytes.set(bitmap, position + 4);
    position += 4 + bitmap.length;
  }
  return bytes;
}
