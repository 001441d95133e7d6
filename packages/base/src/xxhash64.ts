const PRIME1_HIGH = 0x9e3779b1 | 0;
const PRIME1_LOW = 0x85ebca87 | 0;
const PRIME2_HIGH = 0xc2b2ae3d | 0;
const PRIME2_LOW = 0x27d4eb4f;
const PRIME3_HIGH = 0x165667b1;
const PRIME3_LOW = 0x9e3779f9 | 0;
const PRIME4_HIGH = 0x85ebca77 | 0;
const PRIME4_LOW = 0xc2b2ae63 | 0;
const PRIME5_HIGH = 0x27d4eb2f;
const PRIME5_LOW = 0x165667c5;

/** The upper half of the unsigned product of two 32-bit integers. */
export function multiplyHigh(a: number, b: number): number {
  const low = Math.imul(a & 0xffff, b & 0xffff) >>> 16;
  const middle = (Math.imul(a >>> 16, b & 0xffff) + low) | 0;
  const carried = (Math.imul(a & 0xffff, b >>> 16) + (middle & 0xffff)) | 0;
  return (Math.imul(a >>> 16, b >>> 16) + (middle >>> 16) + (carried >>> 16)) | 0;
}

// 64-bit registers as a low and a high word, named by the position of the low one.
const HASH = 0;
const WORK = 2;
const LANES = 4;
const words = /* @__PURE__ */ new Int32Array(12);

function load(register: number, high: number, low: number): void {
  words[register] = low;
  words[register + 1] = high;
}

function multiply(register: number, high: number, low: number): void {
  const own = words[register]!;
  const upper = multiplyHigh(own, low) + Math.imul(own, high) + Math.imul(words[register + 1]!, low);
  load(register, upper, Math.imul(own, low));
}

function add(register: number, high: number, low: number): void {
  const sum = (words[register]! + low) | 0;
  load(register, words[register + 1]! + high + (sum >>> 0 < low >>> 0 ? 1 : 0), sum);
}

/** By 1 to 31 bits. */
function rotate(register: number, bits: number): void {
  const low = words[register]!;
  const high = words[register + 1]!;
  load(register, (high << bits) | (low >>> (32 - bits)), (low << bits) | (high >>> (32 - bits)));
}

function mix(high: number, low: number): void {
  load(HASH, words[HASH + 1]! ^ high, words[HASH]! ^ low);
}

/** Leaves in WORK the accumulator after it has taken the input. */
function round(accumulatorHigh: number, accumulatorLow: number, inputHigh: number, inputLow: number): void {
  load(WORK, inputHigh, inputLow);
  multiply(WORK, PRIME2_HIGH, PRIME2_LOW);
  add(WORK, accumulatorHigh, accumulatorLow);
  rotate(WORK, 31);
  multiply(WORK, PRIME1_HIGH, PRIME1_LOW);
}

function word(bytes: Uint8Array, at: number): number {
  return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
}

function seedLanes(seedHigh: number, seedLow: number): void {
  load(LANES, PRIME1_HIGH, PRIME1_LOW);
  add(LANES, PRIME2_HIGH, PRIME2_LOW);
  load(LANES + 2, PRIME2_HIGH, PRIME2_LOW);
  load(LANES + 4, 0, 0);
  load(LANES + 6, ~PRIME1_HIGH, -PRIME1_LOW);
  for (let lane = LANES; lane < LANES + 8; lane += 2) add(lane, seedHigh, seedLow);
}

/** Takes every whole stripe of 32 bytes into the lanes, and returns where they end. */
function takeStripes(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at + 32 <= end) {
    for (let lane = LANES; lane < LANES + 8; lane += 2, at += 8) {
      round(words[lane + 1]!, words[lane]!, word(bytes, at + 4), word(bytes, at));
      load(lane, words[WORK + 1]!, words[WORK]!);
    }
  }
  return at;
}

function mergeLanes(): void {
  load(HASH, 0, 0);
  takeLane(LANES, 1);
  takeLane(LANES + 2, 7);
  takeLane(LANES + 4, 12);
  takeLane(LANES + 6, 18);
  for (let lane = LANES; lane < LANES + 8; lane += 2) {
    round(0, 0, words[lane + 1]!, words[lane]!);
    mix(words[WORK + 1]!, words[WORK]!);
    multiply(HASH, PRIME1_HIGH, PRIME1_LOW);
    add(HASH, PRIME4_HIGH, PRIME4_LOW);
  }
}

function takeLane(lane: number, rotation: number): void {
  load(WORK, words[lane + 1]!, words[lane]!);
  rotate(WORK, rotation);
  add(HASH, words[WORK + 1]!, words[WORK]!);
}

/** XXH64 of `bytes[start..end]`. Stores the low word at `out[position]` and the high word after it. */
export function xxhash64(
  bytes: Uint8Array,
  start: number,
  end: number,
  out: Int32Array,
  position: number,
  seedHigh = 0,
  seedLow = 0,
): void {
  let at = start;
  if (end - start >= 32) {
    seedLanes(seedHigh, seedLow);
    at = takeStripes(bytes, start, end);
    mergeLanes();
  } else {
    load(HASH, PRIME5_HIGH, PRIME5_LOW);
    add(HASH, seedHigh, seedLow);
  }
  add(HASH, 0, end - start);
  finish(bytes, at, end, out, position);
}

/** XXH64, with seed 0, of bytes that come in pieces. */
export class Xxhash64 {
  #lanes: Int32Array | undefined;
  #length = 0;

  /** Takes whole stripes of 32 bytes, and says how many bytes that was. The rest must be given again. */
  take(bytes: Uint8Array): number {
    if (bytes.length < 32) return 0;
    if (this.#lanes) words.set(this.#lanes, LANES);
    else seedLanes(0, 0);
    const taken = takeStripes(bytes, 0, bytes.length);
    this.#lanes = words.slice(LANES);
    this.#length += taken;
    return taken;
  }

  /** The low word and the high word, from what `take` has left. */
  digest(rest: Uint8Array): Int32Array {
    const [out, length] = [new Int32Array(2), this.#length + rest.length];
    if (this.#lanes) {
      words.set(this.#lanes, LANES);
      mergeLanes();
    } else load(HASH, PRIME5_HIGH, PRIME5_LOW);
    add(HASH, Math.floor(length / 2 ** 32), length | 0);
    finish(rest, 0, rest.length, out, 0);
    return out;
  }
}

function finish(bytes: Uint8Array, start: number, end: number, out: Int32Array, position: number): void {
  let at = start;
  for (; at + 8 <= end; at += 8) {
    round(0, 0, word(bytes, at + 4), word(bytes, at));
    mix(words[WORK + 1]!, words[WORK]!);
    rotate(HASH, 27);
    multiply(HASH, PRIME1_HIGH, PRIME1_LOW);
    add(HASH, PRIME4_HIGH, PRIME4_LOW);
  }
  if (at + 4 <= end) {
    load(WORK, 0, word(bytes, at));
    multiply(WORK, PRIME1_HIGH, PRIME1_LOW);
    mix(words[WORK + 1]!, words[WORK]!);
    rotate(HASH, 23);
    multiply(HASH, PRIME2_HIGH, PRIME2_LOW);
    add(HASH, PRIME3_HIGH, PRIME3_LOW);
    at += 4;
  }
  for (; at < end; at++) {
    load(WORK, 0, bytes[at]!);
    multiply(WORK, PRIME5_HIGH, PRIME5_LOW);
    mix(words[WORK + 1]!, words[WORK]!);
    rotate(HASH, 11);
    multiply(HASH, PRIME1_HIGH, PRIME1_LOW);
  }
  mix(0, words[HASH + 1]! >>> 1);
  multiply(HASH, PRIME2_HIGH, PRIME2_LOW);
  mix(words[HASH + 1]! >>> 29, (words[HASH]! >>> 29) | (words[HASH + 1]! << 3));
  multiply(HASH, PRIME3_HIGH, PRIME3_LOW);
  out[position] = words[HASH]! ^ words[HASH + 1]!;
  out[position + 1] = words[HASH + 1]!;
}
