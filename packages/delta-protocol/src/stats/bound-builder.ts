import {
  BytesBuilder,
  booleanColumn,
  type Column,
  type DataType,
  decodeUtf8,
  fixedColumn,
  floorDiv,
  isValidUtf8,
  newBitmap,
  newValues,
  nullColumn,
  parseDate,
  parseDecimal,
  parseTimestamp,
  setBit,
  setDecimal,
  wordsOf,
} from "@varve/columnar";
import { parseFloatText } from "../actions/partition-values.ts";
import { smallInteger, unquote } from "./scan.ts";

/** -1 for a minimum and 1 for a maximum: the direction in which a bound may safely move. */
export type Side = -1 | 1;

export const MINUTE_MICROS = 60_000_000n;
/** 1973. The last zone offset with seconds in it ended in 1972. */
export const HISTORIC_BEFORE_MICROS = 94_694_400_000_000n;
const QUOTE = 0x22;

/** Collects one side of a column's bounds from JSON values. Rows come in order; one that is never set is unknown. */
export interface BoundBuilder {
  set(row: number, start: number, end: number): void;
  finish(): Column;
}

function stringBuilder(type: DataType, data: Uint8Array, length: number): BoundBuilder {
  const builder = new BytesBuilder(type, length);
  let next = 0;
  const skipTo = (row: number): void => {
    for (; next < row; next++) builder.appendNull();
  };
  return {
    set(row, start, end) {
      if (data[start] !== QUOTE) return;
      let escaped = false;
      let high = 0;
      for (let at = start; at < end; at++) {
        escaped ||= data[at] === 0x5c;
        high |= data[at]!;
      }
      const text = escaped ? unquote(data, start, end) : undefined;
      if (escaped ? !text?.isWellFormed() : high > 0x7f && !isValidUtf8(data, start, end)) return;
      skipTo(row);
      if (text === undefined) builder.append(data, start + 1, end - 1);
      else builder.appendText(text);
      next++;
    },
    finish() {
      skipTo(length);
      return builder.finish();
    },
  };
}

function timestampBound(text: string, utc: boolean, side: Side): bigint | undefined {
  const parsed = parseTimestamp(text);
  if (parsed === undefined) return undefined;
  const wallClock = floorDiv(parsed.nanos, 1000n);
  if (!utc) return parsed.offsetSeconds ? undefined : wallClock;
  // With no zone, the writer's could have been any.
  if (parsed.offsetSeconds === undefined) return wallClock + BigInt(side * 18 * 60) * MINUTE_MICROS;
  const micros = wallClock - BigInt(parsed.offsetSeconds) * 1_000_000n;
  const mayLackSeconds = !text.endsWith("Z") && micros < HISTORIC_BEFORE_MICROS;
  return mayLackSeconds ? micros + BigInt(side) * MINUTE_MICROS : micros;
}

export function decimalBound(text: string, scale: number, side: Side): bigint | undefined {
  const parsed = parseDecimal(text);
  if (parsed === undefined) return undefined;
  const factor = 10n ** BigInt(Math.abs(scale - parsed.scale));
  if (parsed.scale <= scale) return parsed.unscaled * factor;
  return side < 0 ? floorDiv(parsed.unscaled, factor) : -floorDiv(-parsed.unscaled, factor);
}

/** Stores a value and returns true, if the JSON holds one of the type. */
type Store = (row: number, start: number, end: number) => boolean;

function fixedStore(type: DataType, data: Uint8Array, values: ReturnType<typeof newValues>, side: Side): Store {
  const textOf = (start: number, end: number): string =>
    data[start] === QUOTE ? decodeUtf8(data, start + 1, end - 1) : decodeUtf8(data, start, end);
  if (values instanceof BigUint64Array) return () => false;
  if (values instanceof BigInt64Array) {
    const words = wordsOf(values);
    return (row, start, end) => {
      const small = type.kind === "int64" ? smallInteger(data, start, end) : Number.NaN;
      if (!Number.isNaN(small)) {
        words[2 * row] = small | 0;
        words[2 * row + 1] = Math.floor(small / 2 ** 32);
        return true;
      }
      const text = textOf(start, end);
      if (type.kind === "decimal") {
        const unscaled = decimalBound(text, type.scale, side);
        if (unscaled === undefined || String(unscaled).replace("-", "").length > type.precision) return false;
        setDecimal(values, row, unscaled);
        return true;
      }
      // A long with a point or an exponent has been through a double.
      const value =
        type.kind === "timestamp"
          ? timestampBound(text, type.utc, side)
          : /^-?\d+$/.test(text)
            ? BigInt(text)
            : undefined;
      values[row] = value ?? 0n;
      return values[row] === value;
    };
  }
  if (type.kind === "float32" || type.kind === "float64") {
    return (row, start, end) => {
      const value = parseFloatText(textOf(start, end));
      values[row] = value ?? 0;
      return value !== undefined;
    };
  }
  return (row, start, end) => {
    const value = type.kind === "date" ? parseDate(textOf(start, end)) : smallInteger(data, start, end);
    values[row] = value ?? 0;
    return values[row] === value;
  };
}

const BOUNDED: readonly DataType["kind"][] = [
  "int8",
  "int16",
  "int32",
  "int64",
  "float32",
  "float64",
  "decimal",
  "date",
  "timestamp",
  "string",
];

/** Whether Spark keeps a minimum and a maximum for the type. */
export function hasBounds(type: DataType): boolean {
  return BOUNDED.includes(type.kind);
}

export function boundBuilder(type: DataType, data: Uint8Array, length: number, side: Side): BoundBuilder {
  if (type.kind === "string") return stringBuilder(type, data, length);
  const validity = newBitmap(length);
  if (type.kind === "boolean") {
    const bits = newBitmap(length);
    return {
      set(row, start, end) {
        const isTrue = data[start] === 0x74 && end - start === 4;
        if (isTrue) setBit(bits, row);
        if (isTrue || (data[start] === 0x66 && end - start === 5)) setBit(validity, row);
      },
      finish: () => booleanColumn(bits, length, validity),
    };
  }
  if (!hasBounds(type)) return { set: () => undefined, finish: () => nullColumn(type, length) };
  const values = newValues(type, length);
  const store = fixedStore(type, data, values, side);
  return {
    set(row, start, end) {
      if (store(row, start, end)) setBit(validity, row);
    },
    finish: () => fixedColumn(type, values, validity),
  };
}
