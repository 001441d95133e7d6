import type { Batch } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import type { Progress, Snapshot, Table } from "@varve/table";
import type { Context } from "../context.ts";
import type { Relation } from "../duckdb/feed.ts";
import { nodeModules } from "../duckdb/load.ts";
import type { Rows } from "../rows.ts";
import type { Mention } from "../text/table-names.ts";

type Reporting = Pick<Context, "onProgress">;

/** Only the order of magnitude matters, and sizes cost less to read than statistics. */
const BYTES_PER_ROW = 32;
/** The main thread copies the rows of them all. */
const MOST_SHARES = 4;
const LEAST_SHARE_BYTES = 1 << 20;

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

/** A snapshot's rows in as many shares as keep DuckDB's threads busy. Each has an estimate, by which DuckDB orders joins. */
export async function snapshotShares(
  snapshot: Snapshot,
  where: Expression | undefined,
  { signal, onProgress }: Pick<Context, "signal" | "onProgress">,
): Promise<Relation[]> {
  let [files, bytes] = [0, 0];
  for await (const { size } of snapshot.files({ ...(where && { where }), signal }))
    [files, bytes] = [files + 1, bytes + size];
  const count = Math.max(
    1,
    Math.min(MOST_SHARES, nodeModules().os.availableParallelism(), files, Math.floor(bytes / LEAST_SHARE_BYTES)),
  );
  const progress: Progress[] = [];
  const total = (unit: "rows" | "files"): number => progress.reduce((sum, each) => sum + (each[unit] ?? 0), 0);
  return Array.from({ length: count }, (_, index) => {
    const report = (own: Progress): void => {
      progress[index] = own;
      onProgress?.({ ...own, rows: total("rows"), files: total("files") });
    };
    return {
      schema: snapshot.schema,
      estimatedRows: Math.ceil(bytes / BYTES_PER_ROW / count),
      read: (columns, signal) =>
        snapshot.scan({ columns, ...(where && { where }), share: { index, count }, signal, onProgress: report }),
    };
  });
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
