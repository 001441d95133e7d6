import { VarveError } from "@varve/base";
import { type Batch, conformBatch, findField, getBit, type Schema } from "@varve/columnar";
import { bindPredicate, type ExpressionInput, matchRows } from "@varve/expressions";

type Rows = AsyncIterable<Batch> & { readonly schema: Schema };

/** The rows of an overwrite that creates its table. Each must match `--where`, just as if the table were there. */
export function matchingRows(
  rows: Rows,
  stated: Schema | undefined,
  where: ExpressionInput,
  timeZone: string | undefined,
): Rows {
  const known = stated?.fields ?? [];
  const schema = { fields: [...known, ...rows.schema.fields.filter(({ name }) => findField(known, name) < 0)] };
  const predicate = bindPredicate(where, schema, { timeZone: timeZone ?? "UTC", now: Date.now() });
  return {
    schema: rows.schema,
    async *[Symbol.asyncIterator]() {
      let firstRow = 0;
      for await (const batch of rows) {
        const matches = matchRows(predicate, conformBatch(batch, schema, firstRow));
        for (let index = 0; index < batch.rowCount; index++) {
          if (getBit(matches, index)) continue;
          const row = firstRow + index;
          const message = `Row ${row} does not meet the condition of the overwrite. Nothing was written.`;
          throw new VarveError("CONSTRAINT_VIOLATION", message, { constraint: "where", row });
        }
        firstRow += batch.rowCount;
        yield batch;
      }
    },
  };
}
