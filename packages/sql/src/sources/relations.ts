import type { Batch } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import type { Snapshot, Table } from "@varve/table";
import type { Context } from "../context.ts";
import type { Relation } from "../duckdb/feed.ts";
import type { Rows } from "../rows.ts";
import type { Mention } from "../text/table-names.ts";

type Reporting = Pick<Context, "onProgress">;

/** Only the order of magnitude matters, and sizes cost less to read than statistics. */
const BYTES_PER_ROW = 32;

export function snapshotRelation(
  snapshot: Snapshot,
  where: Expression | undefined,
  { onProgress }: Reporting,
): Relation {
  return {
    schema: snapshot.schema,
    read: (columns, signal) => snapshot.scan({ columns, ...(where && { where }), signal, onProgress }),
  };
}

export async function estimateRows(
  snapshot: Snapshot,
  where: Expression | undefined,
  signal: AbortSignal | undefined,
): Promise<number> {
  let bytes = 0;
  for await (const { size } of snapshot.files({ ...(where && { where }), signal })) bytes += size;
  return Math.ceil(bytes / BYTES_PER_ROW);
}

export function changesRelation(
  table: Table,
  range: NonNullable<Mention["changes"]> & { readonly derive?: boolean },
  schema: Relation["schema"],
  where?: Expression,
): Relation {
  return {
    schema,
    async *read(columns, signal) {
      for await (const batch of table.changes({ ...range, columns, ...(where && { where }), signal }))
        yield picked(batch, columns);
    },
  };
}

export function rowsRelation({ schema, estimatedRows, read }: Rows): Relation {
  return {
    schema,
    estimatedRows,
    async *read(columns) {
      for await (const batch of read()) yield picked(batch, columns);
    },
  };
}

function picked({ schema, rowCount, columns }: Batch, names: readonly string[]): Batch {
  const places = names.map((name) => schema.fields.findIndex((field) => field.name === name));
  return {
    schema: { fields: places.map((place) => schema.fields[place]!) },
    rowCount,
    columns: places.map((place) => columns[place]!),
  };
}
