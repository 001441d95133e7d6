import { bytesOf, countBits } from "./bits.ts";
import { Chunks } from "./chunks.ts";
import { BITSET_WORDS, CONTAINER_SPAN, type Container, MAX_ARRAY_CARDINALITY, valuesOf } from "./container.ts";
import { corrupt, type DeletionVectorError } from "./errors.ts";

const COOKIE_WITHOUT_RUNS = 12346;
const COOKIE_WITH_RUNS = 12347;
const MIN_CONTAINERS_FOR_OFFSETS = 4;
const KEYS_PER_BUCKET = 65536;

function damaged(reason: string): DeletionVectorError {
  return corrupt("The Roaring bitmap", reason);
}

class Reader {
  position = 0;
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly #copies: Uint16Array[] = [];

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Moves past `length` bytes, and returns where they start. */
  take(length: number): number {
    if (length > this.bytes.length - this.position) throw damaged("it is cut short");
    this.position += length;
    return this.position - length;
  }

  /** The input as 16-bit values, from a copy in which those at `position` are aligned. */
  valuesAt(position: number): Uint16Array {
    const parity = position & 1;
    this.#copies[parity] ??= new Uint16Array(
      new Uint8Array(this.bytes.subarray(parity)).buffer,
      0,
      (this.bytes.length - parity) >>> 1,
    );
    return this.#copies[parity];
  }

  uint32(): number {
    return this.view.getUint32(this.take(4), true);
  }
}

function readAll(bytes: Uint8Array, read: (reader: Reader, chunks: Chunks) => void): Chunks {
  const reader = new Reader(bytes);
  const chunks = new Chunks();
  read(reader, chunks);
  if (reader.position !== bytes.length) throw damaged(`${bytes.length - reader.position} bytes follow its end`);
  return chunks;
}

export function read32(bytes: Uint8Array): Chunks {
  return readAll(bytes, (reader, chunks) => readBucket(reader, 0, chunks));
}

export function read64(bytes: Uint8Array): Chunks {
  return readAll(bytes, (reader, chunks) => {
    const bucketCount = reader.uint32() + reader.uint32() * 2 ** 32;
    for (let i = 0, previous = -1; i < bucketCount; i++) {
      const bucket = reader.uint32();
      if (bucket <= previous) throw damaged("its buckets are out of order");
      readBucket(reader, bucket, chunks);
      previous = bucket;
    }
  });
}

/** Delta's older layout: a count, then buckets 0, 1, 2 and so on, each after its size. */
export function readDenseBuckets(bytes: Uint8Array): Chunks {
  return readAll(bytes, (reader, chunks) => {
    const bucketCount = reader.uint32();
    for (let bucket = 0; bucket < bucketCount; bucket++) {
      const end = reader.uint32() + reader.position;
      readBucket(reader, bucket, chunks);
      if (reader.position !== end) throw damaged("a bucket does not have its stated size");
    }
  });
}

function readBucket(reader: Reader, bucket: number, chunks: Chunks): void {
  const { bytes, view, position: start } = reader;
  const cookie = reader.uint32();
  const hasRuns = (cookie & 0xffff) === COOKIE_WITH_RUNS;
  if (!hasRuns && cookie !== COOKIE_WITHOUT_RUNS) throw damaged(`its cookie, ${cookie}, is not Roaring's`);
  const count = hasRuns ? (cookie >>> 16) + 1 : reader.uint32();
  const runFlags = reader.take(hasRuns ? Math.ceil(count / 8) : 0);
  const headers = reader.take(count * 4);
  const hasOffsets = !hasRuns || count >= MIN_CONTAINERS_FOR_OFFSETS;
  const offsets = reader.take(hasOffsets ? count * 4 : 0);
  chunks.reserve(count);
  for (let i = 0, previous = -1; i < count; i++) {
    const key = view.getUint16(headers + i * 4, true);
    const cardinality = view.getUint16(headers + i * 4 + 2, true) + 1;
    if (key <= previous) throw damaged("its containers are out of order");
    if (hasOffsets && view.getUint32(offsets + i * 4, true) !== reader.position - start) {
      throw damaged("a container is not at its stated offset");
    }
    const isRuns = hasRuns && ((bytes[runFlags + (i >>> 3)]! >>> (i & 7)) & 1) === 1;
    const isArray = !isRuns && cardinality <= MAX_ARRAY_CARDINALITY;
    const fullKey = bucket * KEYS_PER_BUCKET + key;
    if (isArray) readArray(reader, fullKey, cardinality, chunks);
    else chunks.insert(chunks.length, fullKey, (isRuns ? readRuns : readBitset)(reader, cardinality));
    previous = key;
  }
}

/** The next `length` bytes, in memory of their own: aligned, and safe from later changes to the input. */
function readCopy(reader: Reader, length: number): ArrayBuffer {
  const start = reader.take(length);
  return new Uint8Array(reader.bytes.subarray(start, start + length)).buffer;
}

function readArray(reader: Reader, key: number, cardinality: number, chunks: Chunks): void {
  const position = reader.take(cardinality * 2);
  const data = reader.valuesAt(position);
  const start = position >>> 1;
  for (let i = start + 1, previous = data[start]!; i < start + cardinality; i++) {
    const value = data[i]!;
    if (value <= previous) throw damaged("an array is out of order");
    previous = value;
  }
  if (chunks.values.length === 0) chunks.values = data;
  if (chunks.values === data) chunks.pushArray(key, start, cardinality);
  else chunks.insert(chunks.length, key, { kind: "array", cardinality, data, start });
}

function readBitset(reader: Reader, cardinality: number): Container {
  const data = new Int32Array(readCopy(reader, BITSET_WORDS * 4));
  if (countBits(data) !== cardinality) throw damaged("a bitset does not hold its stated number of values");
  return { kind: "bitset", cardinality, data, start: 0 };
}

function readRuns(reader: Reader, cardinality: number): Container {
  const data = new Uint16Array(readCopy(reader, reader.view.getUint16(reader.take(2), true) * 4));
  let total = 0;
  for (let i = 0, end = 0; i < data.length; i += 2) {
    if (data[i]! < end) throw damaged("its runs overlap");
    end = data[i]! + data[i + 1]! + 1;
    if (end > CONTAINER_SPAN) throw damaged("a run passes the end of its container");
    total += data[i + 1]! + 1;
  }
  if (total !== cardinality) throw damaged("its runs do not hold their stated number of values");
  return { kind: "runs", cardinality, data, start: 0 };
}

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
