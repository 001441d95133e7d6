import { VarveError } from "@varve/base";
import { getBit } from "../bitmap.ts";
import { newValues, viewValues, wordsOf } from "../build.ts";
import type { Bitmap, FixedValues } from "../column.ts";
import { byteWidth } from "../schema.ts";
import { formatType } from "../type-text.ts";
import type { DataType, DecimalType, TimeType } from "../types.ts";
import { INTERVAL_UNIT, UNIT } from "./format.ts";
import type { ArrowField } from "./read-schema.ts";

const MILLIS_PER_DAY = 86_400_000;

/** Called for a row whose value does not fit. That is an error unless the row is null, where anything may lie. */
type Misfit = (row: number, reason: string) => void;

export function int32sOf(bytes: Uint8Array): Int32Array {
  return viewValues({ kind: "int32" }, bytes) as Int32Array;
}

function int64sOf(bytes: Uint8Array): BigInt64Array {
  return viewValues({ kind: "int64" }, bytes) as BigInt64Array;
}

function scaleTicks(ticks: BigInt64Array, factor: bigint, misfit: Misfit): BigInt64Array {
  const scaled = new BigInt64Array(ticks.length);
  for (let row = 0; row < ticks.length; row++) {
    scaled[row] = BigInt.asIntN(64, ticks[row]! * factor);
    if (BigInt.asIntN(64, scaled[row]! / factor) !== ticks[row]) misfit(row, "is too large for");
  }
  return scaled;
}

function divideTicks(ticks: BigInt64Array, divisor: bigint, misfit: Misfit): BigInt64Array {
  const divided = new BigInt64Array(ticks.length);
  for (let row = 0; row < ticks.length; row++) {
    divided[row] = BigInt.asIntN(64, ticks[row]! / divisor);
    if (BigInt.asIntN(64, divided[row]! * divisor) !== ticks[row]) misfit(row, "is finer than");
  }
  return divided;
}

function readDates(bytes: Uint8Array, misfit: Misfit): Int32Array {
  const words = wordsOf(divideTicks(int64sOf(bytes), BigInt(MILLIS_PER_DAY), misfit));
  const days = new Int32Array(words.length / 2);
  for (let row = 0; row < days.length; row++) {
    days[row] = words[row * 2]!;
    if (words[row * 2 + 1] !== days[row]! >> 31) misfit(row, "is too large for");
  }
  return days;
}

function readTimes(bytes: Uint8Array, type: TimeType, unit: number, misfit: Misfit): FixedValues {
  const values = viewValues(type, bytes);
  const words = wordsOf(values);
  const perDay = 86_400 * 1000 ** unit;
  let checked = values;
  for (let row = 0; row < values.length; row++) {
    const ticks = unit <= UNIT.milli ? words[row]! : (words[row * 2]! >>> 0) + words[row * 2 + 1]! * 2 ** 32;
    if (ticks >= 0 && ticks < perDay) continue;
    misfit(row, "lies outside the day of");
    if (checked === values) checked = values.slice();
    checked[row] = unit <= UNIT.milli ? 0 : 0n;
  }
  return unit === UNIT.second ? (checked as Int32Array).map((seconds) => seconds * 1000) : checked;
}

function readIntervals(bytes: Uint8Array, unit: number, length: number, misfit: Misfit): Uint8Array {
  const words = int32sOf(bytes);
  const parts = new Uint32Array(length * 3);
  const nanos = int64sOf(bytes);
  for (let row = 0; row < length; row++) {
    const isDayTime = unit === INTERVAL_UNIT.dayTime;
    const months = isDayTime ? 0 : words[row * 4]!;
    const days = isDayTime ? words[row * 2]! : words[row * 4 + 1]!;
    const millis = isDayTime ? words[row * 2 + 1]! : Number(nanos[row * 2 + 1]) / 1e6;
    if (months < 0 || days < 0 || millis !== millis >>> 0)
      misfit(row, "is negative, too long or finer than the milliseconds of");
    parts[row * 3] = months;
    parts[row * 3 + 1] = days;
    parts[row * 3 + 2] = millis;
  }
  return new Uint8Array(parts.buffer);
}

/** Whether the `count` words at `start` lie strictly between a power of ten, given as eight words, and its negative. */
function isWithin(words: Int32Array, start: number, count: number, limit: Uint32Array): boolean {
  // Flipping the bits of a negative number gives its size less one, to be compared with the limit less one.
  const sign = words[start + count - 1]! >> 31;
  for (let word = count - 1; word >= 0; word--) {
    const size = (words[start + word]! ^ sign) >>> 0;
    if (size !== limit[word]) return size < limit[word]!;
  }
  return sign === 0;
}

function readDecimals(bytes: Uint8Array, type: DecimalType, width: number, misfit: Misfit): FixedValues {
  const stored = width === byteWidth(type) ? viewValues(type, bytes) : undefined;
  const from = stored ? wordsOf(stored) : int32sOf(bytes);
  const fromCount = width / 4;
  const toCount = byteWidth(type) / 4;
  const length = from.length / fromCount;
  const greatest = 10n ** BigInt(type.precision) - 1n;
  const limit = Uint32Array.from({ length: fromCount }, (_, word) =>
    Number((greatest >> BigInt(word * 32)) & 0xffffffffn),
  );
  const alwaysFits = greatest >> BigInt(width * 8 - 1) > 0n;
  let fitting = alwaysFits ? length : 0;
  while (fitting < length && isWithin(from, fitting * fromCount, fromCount, limit)) fitting++;
  if (stored && fitting === length) return stored;
  const values = newValues(type, length);
  const to = wordsOf(values);
  for (let row = 0; row < length; row++) {
    const start = row * fromCount;
    if (row >= fitting && !isWithin(from, start, fromCount, limit)) {
      misfit(row, "has more digits than");
      continue;
    }
    const sign = from[start + fromCount - 1]! >> 31;
    for (let word = 0; word < toCount; word++) to[row * toCount + word] = word < fromCount ? from[start + word]! : sign;
  }
  return values;
}

function misfitOf(type: DataType, validity: Bitmap | null): Misfit {
  return (row, reason) => {
    if (validity !== null && !getBit(validity, row)) return;
    const message = `The value in row ${row} of its Arrow batch ${reason} type ${formatType(type)}. Round or cast it first.`;
    throw new VarveError("INVALID_VALUE", message, { row });
  };
}

/** The values of a fixed-width column: a view of `bytes` where the layouts agree, else an exact conversion. */
export function readFixedValues(
  { type, unit = 0, width = 0 }: ArrowField,
  bytes: Uint8Array,
  validity: Bitmap | null,
): FixedValues {
  const misfit = misfitOf(type, validity);
  if (type.kind === "decimal") return readDecimals(bytes, type, width, misfit);
  if (type.kind === "time") return readTimes(bytes, type, unit, misfit);
  if (type.kind === "interval") return readIntervals(bytes, unit, bytes.length / width, misfit);
  if (type.kind === "date" && width === 8) return readDates(bytes, misfit);
  if (type.kind === "timestamp" && unit === UNIT.second) return scaleTicks(int64sOf(bytes), 1000n, misfit);
  if (type.kind === "dayTimeInterval" && unit === UNIT.nano) return divideTicks(int64sOf(bytes), 1000n, misfit);
  if (type.kind === "dayTimeInterval" && unit < UNIT.micro)
    return scaleTicks(int64sOf(bytes), 1000n ** BigInt(UNIT.micro - unit), misfit);
  return viewValues(type, bytes);
}

/** Integers of any width as positions. One that 31 bits cannot hold comes out negative. */
export function toPositions(values: FixedValues): Int32Array {
  if (values.BYTES_PER_ELEMENT === 4) return wordsOf(values);
  if (values.BYTES_PER_ELEMENT < 4) return new Int32Array(values as Int16Array);
  const words = wordsOf(values);
  const positions = new Int32Array(values.length);
  for (let i = 0; i < positions.length; i++) positions[i] = words[i * 2 + 1] === 0 ? words[i * 2]! : -1;
  return positions;
}
