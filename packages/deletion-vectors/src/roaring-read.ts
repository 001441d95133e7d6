import { countBits } from "./bits.ts";
import { Chunks } from "./chunks.ts";
import { BITSET_WORDS, CONTAINER_SPAN, type Container, MAX_ARRAY_CARDINALITY } from "./container.ts";
import { corrupt, type DeletionVectorError } from "./errors.ts";
import {
  COOKIE_WITH_RUNS,
  COOKIE_WITHOUT_RUNS,
  KEYS_PER_BUCKET,
  MIN_CONTAINERS_FOR_OFFSETS,
} from "./roaring-format.ts";

function damaged(reason: string): DeletionVectorError {
  return corrupt("The Roaring bitmap", reason);
}

/** The input from the byte at `origin` on, as 16-bit values. */
interface Values {
  readonly data: Uint16Array;
  readonly origin: number;
}

class Reader {
  position = 0;
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly #copies: Values[] = [];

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

  /** A copy in which the values at `position` are aligned. */
  values(): Values {
    const origin = this.position;
    this.#copies[origin & 1] ??= {
      data: new Uint16Array(new Uint8Array(this.bytes.subarray(origin)).buffer, 0, (this.bytes.length - origin) >>> 1),
      origin,
    };
    return this.#copies[origin & 1]!;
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

/** Where a bucket and the parts of its header begin. A part that is absent is at -1. */
interface Directory {
  readonly start: number;
  readonly count: number;
  readonly firstKey: number;
  readonly runFlags: number;
  readonly headers: number;
  readonly offsets: number;
}

function holdsRuns(bytes: Uint8Array, { runFlags }: Directory, index: number): boolean {
  return runFlags >= 0 && ((bytes[runFlags + (index >>> 3)]! >>> (index & 7)) & 1) === 1;
}

function checkEntry(view: DataView, { start, headers, offsets }: Directory, index: number, position: number): void {
  const at = headers + index * 4;
  if (index > 0 && view.getUint16(at, true) <= view.getUint16(at - 4, true))
    throw damaged("its containers are out of order");
  if (offsets >= 0 && view.getInt32(offsets + index * 4, true) !== position - start)
    throw damaged("a container is not at its stated offset");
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
  const directory = {
    start,
    count,
    firstKey: bucket * KEYS_PER_BUCKET,
    runFlags: hasRuns ? runFlags : -1,
    headers,
    offsets: hasOffsets ? offsets : -1,
  };
  const before = chunks.length;
  for (let i = 0; i < count; i = chunks.length - before) {
    checkEntry(view, directory, i, reader.position);
    if (holdsArray(reader, directory, i)) {
      readArrays(reader, directory, i, chunks);
      continue;
    }
    const cardinality = view.getUint16(headers + i * 4 + 2, true) + 1;
    const container = (holdsRuns(bytes, directory, i) ? readRuns : readBitset)(reader, cardinality);
    chunks.insert(chunks.length, directory.firstKey + view.getUint16(headers + i * 4, true), container);
  }
}

/** The next `length` bytes, in memory of their own: aligned, and safe from later changes to the input. */
function readCopy(reader: Reader, length: number): ArrayBuffer {
  const start = reader.take(length);
  return new Uint8Array(reader.bytes.subarray(start, start + length)).buffer;
}

/** 1 if `value` is no greater than `previous`, and else 0. */
function descent(previous: number, value: number): number {
  return (value - previous - 1) >>> 31;
}

/** Among the values from `start` up to `end`, four at a time. */
function countDescents(data: Uint16Array, start: number, end: number): number {
  const pairs = new Int32Array(data.buffer, 0, data.length >>> 1);
  const from = Math.min((start + 2) & ~1, end);
  const to = from + ((end - from) & ~3);
  let descents = from > start + 1 ? descent(data[start]!, data[start + 1]!) : 0;
  // The long loop comes last, since V8 compiles it while it runs and would know nothing of what follows.
  for (let at = to; at < end; at++) descents += descent(data[at - 1]!, data[at]!);
  for (let pair = from >> 1, previous = data[from - 1]!; pair < to >> 1; pair += 2) {
    const first = pairs[pair]!;
    const second = pairs[pair + 1]!;
    const inFirst = descent(previous, first & 0xffff) + descent(first & 0xffff, first >>> 16);
    previous = second >>> 16;
    descents = (descents + inFirst + descent(first >>> 16, second & 0xffff) + descent(second & 0xffff, previous)) | 0;
  }
  return descents;
}

function holdsArray({ bytes, view }: Reader, directory: Directory, index: number): boolean {
  const isSmall = view.getUint16(directory.headers + index * 4 + 2, true) < MAX_ARRAY_CARDINALITY;
  return isSmall && !holdsRuns(bytes, directory, index);
}

/** Lists the array containers from `first` on, for as long as their entries are sound, and counts those that begin with a descent. */
function listArrays(
  reader: Reader,
  directory: Directory,
  first: number,
  { data, origin }: Values,
  chunks: Chunks,
): number {
  const { bytes, view } = reader;
  const { start: bucketStart, count, headers, offsets, firstKey } = directory;
  const { keys, starts, cardinalities } = chunks;
  const shift = chunks.length - first;
  let start = (reader.position - origin) >> 1;
  let descents = 0;
  for (let index = first, previous = -1; index < count; index++) {
    const header = view.getInt32((headers + index * 4) | 0, true);
    const key = header & 0xffff;
    const cardinality = (header >>> 16) + 1;
    const end = (start + cardinality) | 0;
    if (
      key <= previous ||
      cardinality > MAX_ARRAY_CARDINALITY ||
      end > data.length ||
      holdsRuns(bytes, directory, index)
    )
      break;
    if (offsets >= 0 && view.getInt32((offsets + index * 4) | 0, true) !== ((origin + 2 * start - bucketStart) | 0))
      break;
    if (index > first) descents = (descents + descent(data[start - 1]!, data[start]!)) | 0;
    const at = (index + shift) | 0;
    keys[at] = firstKey + key;
    starts[at] = start;
    cardinalities[at] = cardinality;
    chunks.length = at + 1;
    previous = key;
    start = end;
  }
  return descents;
}

/**
 * Reads array containers for as long as they follow each other. A loop over each one's values would mispredict its end,
 * so their order is checked in one pass: values may fall only where a container begins.
 */
function readArrays(reader: Reader, directory: Directory, first: number, chunks: Chunks): void {
  const values = reader.values();
  const { data, origin } = values;
  const listed = chunks.length;
  const allowed = listArrays(reader, directory, first, values, chunks);
  if (chunks.length === listed) throw damaged("it is cut short");
  const start = (reader.position - origin) >> 1;
  const end = chunks.starts[chunks.length - 1]! + chunks.cardinalities[chunks.length - 1]!;
  reader.take(2 * (end - start));
  if (countDescents(data, start, end) !== allowed) throw damaged("an array is out of order");
  if (chunks.values.length === 0) chunks.values = data;
  if (chunks.values === data) return;
  for (let at = listed; at < chunks.length; at++)
    chunks.replace(at, { kind: "array", cardinality: chunks.cardinalities[at]!, data, start: chunks.starts[at]! });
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
