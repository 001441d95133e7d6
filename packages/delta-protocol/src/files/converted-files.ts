import {
  type Bitmap,
  type Column,
  type ColumnPath,
  clearBit,
  fieldAt,
  getBit,
  isFloat,
  isValid,
} from "@varve/columnar";
import { bytesEqual, textView } from "../columns.ts";
import type { TableConfig } from "../config/table-config.ts";
import { isNamedByEngine, mayHaveWrongFooterBounds, VETTED_TAG_BYTES } from "../stats/known-faults.ts";

function tagFinder(tags: Column | undefined): (row: number) => boolean {
  const keys = tags?.layout === "list" && tags.child.layout === "struct" ? tags.child.children[0] : undefined;
  if (tags?.layout !== "list" || keys === undefined || keys.length === 0) return () => false;
  const { data, offsets, indices } = textView(keys, "tag name");
  return (row) => {
    if (!isValid(tags, row)) return false;
    for (let entry = tags.offsets[row]!; entry < tags.offsets[row + 1]!; entry++) {
      const slot = indices === undefined ? entry : indices[entry]!;
      if (bytesEqual(data, offsets[slot]!, offsets[slot + 1]!, VETTED_TAG_BYTES)) return true;
    }
    return false;
  };
}

/** The live files whose statistics may be an unvetted copy of their footer's. Without paths, that is all of them. */
export function convertedFiles(paths: Column | undefined, tags: Column | undefined, live: Bitmap): Bitmap {
  const converted = live.slice();
  if (paths === undefined) return converted;
  const { data, offsets, indices } = textView(paths, "add.path");
  const isVetted = tagFinder(tags);
  for (let row = 0; row < paths.length; row++) {
    if (!getBit(live, row) || !isValid(paths, row)) continue;
    const slot = indices === undefined ? row : indices[row]!;
    if (isNamedByEngine(data, offsets[slot]!, offsets[slot + 1]!) || isVetted(row)) clearBit(converted, row);
  }
  return converted;
}

/** The fields of `add`, beyond the statistics, without which `firstHandBounds` has no bounds for some of these columns. */
export function firstHandFields({ schema }: TableConfig, columns: readonly ColumnPath[]): ("path" | "tags")[] {
  const types = columns.map((path) => fieldAt(schema, path)!.type);
  return types.some(mayHaveWrongFooterBounds) ? ["path", "tags"] : types.some(isFloat) ? ["tags"] : [];
}
