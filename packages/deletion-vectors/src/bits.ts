export function popCount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function countBits(words: Int32Array): number {
  let count = 0;
  for (let i = 0; i < words.length; i++) count += popCount(words[i]!);
  return count;
}

export function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

export function bytesOf(values: Int32Array | Uint16Array): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

/** Sets the bits from `start` up to, but not including, `end`. */
export function fillBits(bits: Uint8Array, start: number, end: number): void {
  if (start >= end) return;
  const first = start >>> 3;
  const last = (end - 1) >>> 3;
  const head = 0xff << (start & 7);
  const tail = 0xff >>> (7 - ((end - 1) & 7));
  if (first === last) {
    bits[first]! |= head & tail;
    return;
  }
  bits[first]! |= head;
  if (last - first > 1) bits.fill(0xff, first + 1, last);
  bits[last]! |= tail;
}

/** Copies `length` bits onto a range of `to` that is still clear. */
export function copyBits(from: Uint8Array, fromStart: number, to: Uint8Array, toStart: number, length: number): void {
  const head = Math.min(length, -toStart & 7);
  const wholeBytes = (length - head) >>> 3;
  const source = (fromStart + head) >>> 3;
  const target = (toStart + head) >>> 3;
  const shift = (fromStart + head) & 7;
  if (shift === 0) {
    to.set(from.subarray(source, source + wholeBytes), target);
  } else {
    for (let i = 0; i < wholeBytes; i++) {
      to[target + i] = (from[source + i]! >>> shift) | (from[source + i + 1]! << (8 - shift));
    }
  }
  const done = head + wholeBytes * 8;
  copySingly(from, fromStart, to, toStart, head);
  copySingly(from, fromStart + done, to, toStart + done, length - done);
}

function copySingly(from: Uint8Array, fromStart: number, to: Uint8Array, toStart: number, length: number): void {
  for (let i = 0; i < length; i++) {
    const bit = (from[(fromStart + i) >>> 3]! >>> ((fromStart + i) & 7)) & 1;
    to[(toStart + i) >>> 3]! |= bit << ((toStart + i) & 7);
  }
}
