import type { Leaf } from "@varve/base";
import { maxDefinition, maxRepetition } from "../levels.ts";
import type { Page } from "./pages.ts";

/** Present once a chunk has needed it. */
export let uncommon: typeof import("./uncommon.ts") | undefined;

function isUncommon({ encoding, header: { dataPageHeader: levels } }: Page, leaf: Leaf): boolean {
  // Writers name BIT_PACKED for levels that are not there, too.
  const hasOldLevels =
    levels !== undefined &&
    ((maxDefinition(leaf) > 0 && levels.definitionLevelEncoding !== "RLE") ||
      (maxRepetition(leaf) > 0 && levels.repetitionLevelEncoding !== "RLE"));
  return hasOldLevels || /^(DELTA|BYTE)_/.test(encoding);
}

export async function loadUncommon(leaf: Leaf, pages: readonly Page[]): Promise<void> {
  if (leaf.isExact || leaf.conversion === "int96Nanos" || pages.some((page) => isUncommon(page, leaf))) {
    uncommon ??= await import("./uncommon.ts");
  }
}
