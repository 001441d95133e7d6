import type { ArrowTable } from "@varve/base";
import type { Batch } from "@varve/columnar";

/** The code that reads them loads on first use. */
export async function batchesOfArrow(table: ArrowTable): Promise<Batch[]> {
  return (await import("./arrow-reader.ts")).batchesOfArrow(table);
}
