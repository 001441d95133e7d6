import type { Expression } from "@varve/expressions";
import type { Snapshot, Table } from "@varve/table";
import type { Context } from "../context.ts";
import type { Relation } from "../duckdb/feed.ts";
import type { Mention } from "./rewrite.ts";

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

export async function changesRelation(
  table: Table,
  range: NonNullable<Mention["changes"]> & { readonly derive?: boolean },
  filter: (schema: Relation["schema"]) => Expression | undefined,
  signal: AbortSignal | undefined,
): Promise<Relation> {
  const schema = await table.changes({ ...range, signal }).schema;
  const where = filter(schema);
  return {
    schema,
    async *read(columns, signal) {
      for await (const batch of table.changes({ ...range, columns, ...(where && { where }), signal })) {
        const places = columns.map((name) => batch.schema.fields.findIndex((field) => field.name === name));
        const fields = places.map((place) => batch.schema.fields[place]!);
        yield { schema: { fields }, rowCount: batch.rowCount, columns: places.map((place) => batch.columns[place]!) };
      }
    },
  };
}
