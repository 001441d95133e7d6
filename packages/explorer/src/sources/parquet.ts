import { type Batch, filterBatch, getBit } from "@varve/columnar";
import { bindPredicate, matchRows, prune } from "@varve/expressions";
import type { ParquetFile } from "@varve/parquet";
import type { Source } from "../contract.ts";
import { firstRows, viewOf } from "./shown.ts";

/** A lone file, whose row groups are shown as a table's files are. */
export function parquetSource(file: ParquetFile, location: string): Source {
  const { schema, rowGroups } = file;
  return {
    overview: async () => ({ location, kind: "parquet", commits: [] }),
    async view(query, signal) {
      const predicate = bindPredicate(query.where || "true", schema);
      const { mayMatch } = prune(predicate, rowGroups.length, (path) => file.rowGroupBounds(path));
      const parts = rowGroups.map(({ byteLength: bytes, rowCount: rows }, index) => ({
        name: `Row group ${index}`,
        bytes,
        rows,
        isRead: getBit(mayMatch, index),
      }));
      async function* matches(): AsyncGenerator<Batch> {
        for (const [index, { isRead }] of parts.entries())
          for (const batch of isRead ? await file.readRowGroup(index, { signal }) : [])
            yield filterBatch(batch, matchRows(predicate, batch));
      }
      const rows = await firstRows(schema, matches());
      return viewOf({ ...query, version: undefined }, rows, parts, (column) => file.rowGroupBounds([column]));
    },
    changes: async () => ({ facts: [] }),
  };
}
