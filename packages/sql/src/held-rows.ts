import { type ArrowTable, isArrowTable, VarveError } from "@varve/base";
import {
  type Batch,
  batchFromRows,
  conformBatch,
  copyBatch,
  fromArrow,
  inferSchema,
  isBatch,
  parseSchema,
  type Schema,
} from "@varve/columnar";
import { BatchStream } from "@varve/table";
import { checkOption } from "./options.ts";
import type { Rows } from "./rows.ts";

/** One batch; rows or batches in an array or another iterable; or a scan or a result, which is read at each use. */
export type RowSource = Batch | ArrowTable | Iterable<object> | BatchStream<unknown>;

export type HeldRows = () => Promise<Rows>;

function batchesOf(items: readonly object[], given: Schema | undefined): [Schema, Batch[]] {
  if (items.length > 0 && items.every(isBatch)) {
    const schema = given ?? items[0]!.schema;
    return [schema, items.map((batch) => conformBatch(copyBatch(batch), schema))];
  }
  const schema = given ?? inferSchema(items, undefined, { keepEmpty: true });
  checkOption("schema", schema.fields.length > 0, "given, since there are no rows to tell the columns by");
  return [schema, [batchFromRows(items, schema)]];
}

/** Takes rows as they are now, so that the caller may change its own. */
export function holdRows(source: RowSource, stated: string | Schema | undefined): HeldRows {
  if (isArrowTable(source)) return holdRows(fromArrow(source), stated);
  if (source instanceof BatchStream) {
    checkOption("schema", stated === undefined, "left out for a scan or a result, which has its own");
    return async () => ({
      schema: await source.schema,
      reads: "tablesRead" in source ? await (source.tablesRead as () => Promise<Rows["reads"]>)() : undefined,
      read: () => source,
    });
  }
  if (!isBatch(source) && (typeof source !== "object" || source === null || !(Symbol.iterator in source))) {
    const message =
      "A name is given to a location, an open table, rows, batches or a scan. A query may read it many times, so collect a stream first.";
    throw new VarveError("INVALID_OPTION", message, { option: "tables" });
  }
  const [schema, batches] = batchesOf(
    isBatch(source) ? [source] : [...source].flatMap((item) => (isArrowTable(item) ? fromArrow(item) : [item])),
    typeof stated === "string" ? parseSchema(stated) : stated,
  );
  const estimatedRows = batches.reduce((sum, { rowCount }) => sum + rowCount, 0);
  return async () => ({ schema, estimatedRows, read: () => batches });
}
