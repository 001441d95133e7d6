import { sliceBatch } from "@varve/columnar";
import type { RowSource } from "./rows.ts";

/** The first rows of a source. `onCut` hears if there were more. */
export function limited(source: RowSource, limit: number | undefined, onCut?: () => void): RowSource {
  if (limit === undefined) return source;
  return {
    schema: source.schema,
    async *[Symbol.asyncIterator]() {
      let left = limit;
      for await (const batch of source) {
        yield left < batch.rowCount ? sliceBatch(batch, 0, left) : batch;
        left -= batch.rowCount;
        if (left < 0) return onCut?.();
        if (left === 0 && !onCut) return;
      }
    },
  };
}
