import { type Bitmap, type Column, decodeUtf8, encodeUtf8, getBit, isValid } from "@varve/columnar";
import { bytesEqual, hashBytes, textView } from "../columns.ts";
import { corruptLog } from "../errors.ts";

/** Row `i` holds `texts[indices[i]]`, or NULL where the index is -1. */
export interface DistinctTexts {
  readonly texts: string[];
  readonly indices: Int32Array;
}

/** One key of a `partitionValues` map column, for the live rows, with one string for each distinct value. */
export function distinctPartitionTexts(
  maps: Column | undefined,
  key: string,
  live: Bitmap,
  length: number,
): DistinctTexts {
  const texts: string[] = [];
  const indices = new Int32Array(length).fill(-1);
  if (maps === undefined) return { texts, indices };
  if (maps.layout !== "list" || maps.child.layout !== "struct") throw corruptLog("add.partitionValues is not a map");
  const [keyColumn, valueColumn] = maps.child.children;
  if (!keyColumn || !valueColumn || valueColumn.nullCount === valueColumn.length) return { texts, indices };
  const keys = textView(keyColumn, "partition column name");
  const values = textView(valueColumn, "partition value");
  const wanted = encodeUtf8(key);

  const entryOf = (row: number): number => {
    const [first, last] = [maps.offsets[row]!, maps.offsets[row + 1]!];
    for (let entry = first; entry < last; entry++) {
      const slot = keys.indices === undefined ? entry : keys.indices[entry]!;
      if (bytesEqual(keys.data, keys.offsets[slot]!, keys.offsets[slot + 1]!, wanted)) return entry;
    }
    // Some writers spell the column as the data did, in another case than the schema.
    for (let entry = first; entry < last; entry++) {
      const slot = keys.indices === undefined ? entry : keys.indices[entry]!;
      if (decodeUtf8(keys.data, keys.offsets[slot]!, keys.offsets[slot + 1]!).toLowerCase() === key.toLowerCase())
        return entry;
    }
    return -1;
  };

  const byHash = new Map<number, number>();
  const slots: number[] = [];
  const { data, offsets } = values;
  const indexOf = (slot: number): number => {
    const start = offsets[slot]!;
    const end = offsets[slot + 1]!;
    if (start === end) return -1;
    for (let hash = hashBytes(data, start, end); ; hash++) {
      const index = byHash.get(hash);
      if (index === undefined) {
        byHash.set(hash, texts.length);
        slots.push(slot);
        return texts.push(decodeUtf8(data, start, end)) - 1;
      }
      const seen = slots[index]!;
      if (seen === slot || bytesEqual(data, start, end, data, offsets[seen]!, offsets[seen + 1]!)) return index;
    }
  };

  for (let row = 0; row < length; row++) {
    if (!getBit(live, row) || !isValid(maps, row)) continue;
    const entry = entryOf(row);
    if (entry < 0 || !isValid(valueColumn, entry)) continue;
    indices[row] = indexOf(values.indices === undefined ? entry : values.indices[entry]!);
  }
  return { texts, indices };
}
