import { VarveError } from "@varve/base";

const JULIAN_DAY_OF_EPOCH = 2_440_588;
/** The microseconds of a day are this times 2^13. */
const DAY_ODD_FACTOR = 10_546_875;

function nanosAt(ints: Int32Array, at: number): bigint {
  return (BigInt(ints[at + 1]!) << 32n) | BigInt(ints[at]! >>> 0);
}

export function refuseNanos(ints: Int32Array): void {
  for (let at = 0; at < ints.length; at += 3) {
    // 2^32 is 296 more than a multiple of 1,000.
    if ((ints[at + 1]! * 296 + (ints[at]! >>> 0)) % 1000 === 0) continue;
    const nextStep = 'Round it first, as int96: "micro", a SQL query on the file and Spark do.';
    throw new VarveError("INVALID_VALUE", "an INT96 timestamp has digits below a microsecond", { nextStep });
  }
}

export function int96ToMicros(ints: Int32Array, buffer: ArrayBufferLike): void {
  const out = new Int32Array(buffer);
  const longs = new BigInt64Array(buffer);
  for (let i = 0, at = 0; at < ints.length; i++, at += 3) {
    const days = ints[at + 2]! - JULIAN_DAY_OF_EPOCH;
    const nanosHigh = ints[at + 1]!;
    if (Math.abs(days) > 1e8 || nanosHigh < 0 || nanosHigh > 1 << 15) {
      // Spark wraps as it writes the farthest years, and wrapping again restores them.
      longs[i] = BigInt(days) * 86_400_000_000n + nanosAt(ints, at) / 1000n;
      continue;
    }
    // Every step stays under 2^53, so doubles are exact.
    const scaled = days * DAY_ODD_FACTOR;
    const high = Math.floor(scaled / 2 ** 19);
    const low = (scaled - high * 2 ** 19) * 2 ** 13 + Math.floor((nanosHigh * 2 ** 32 + (ints[at]! >>> 0)) / 1000);
    out[2 * i] = low;
    out[2 * i + 1] = high + Math.floor(low / 2 ** 32);
  }
}

export function int96ToNanos(ints: Int32Array, buffer: ArrayBufferLike): void {
  const longs = new BigInt64Array(buffer);
  for (let i = 0, at = 0; at < ints.length; i++, at += 3) {
    const nanos = BigInt(ints[at + 2]! - JULIAN_DAY_OF_EPOCH) * 86_400_000_000_000n + nanosAt(ints, at);
    longs[i] = nanos;
    if (longs[i] !== nanos) {
      const nextStep = 'Open the file with int96: "micro".';
      throw new VarveError("INVALID_VALUE", "a timestamp is beyond the reach of 64-bit nanoseconds", { nextStep });
    }
  }
}
