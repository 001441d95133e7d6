import { xxhash64 } from "@varve/base";
import { bloomInsert, newBloomFilter } from "../bloom/split-block.ts";
import { numberValues } from "./dictionary.ts";
import { type Values, wordBytes } from "./values.ts";

/** A filter of the values, sized for those that are distinct. */
export function buildBloomFilter(values: Values, falsePositiveRate: number): Uint8Array {
  const { firstUses } = numberValues(values, Number.MAX_SAFE_INTEGER);
  const filter = newBloomFilter(firstUses.length, falsePositiveRate);
  const hash = new Int32Array(2);
  const data = values.kind === "words" ? wordBytes(values, 0, values.count) : values.data;
  for (const position of firstUses) {
    if (values.kind === "words") {
      xxhash64(data, position * 4 * values.stride, (position + 1) * 4 * values.stride, hash, 0);
    } else {
      const entry = values.entries[position]!;
      xxhash64(data, values.offsets[entry]!, values.offsets[entry + 1]!, hash, 0);
    }
    bloomInsert(filter, hash[0]!, hash[1]!);
  }
  return filter;
}
