import { type Batch, batchFromRows, field, parseSchema, type Schema } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import type { CommitResult, Scan, Snapshot, TableRead } from "@varve/table";

export const PLAN_SCHEMA = "explain_key string, explain_value string";

export function readOf({ metadata, version }: Snapshot, where?: Expression): TableRead {
  return { tableId: metadata.id, version, where };
}

/** Batches of one schema. Each call of `read` starts again. */
export interface Rows {
  readonly schema: Schema;
  read(): AsyncIterable<Batch> | Iterable<Batch>;
  /** The latest versions of Delta tables that the rows depend on, which a write to one of them counts as read. */
  readonly reads?: readonly TableRead[] | undefined;
  readonly estimatedRows?: number | undefined;
  readonly warnings?: CommitResult["warnings"];
}

export function fixedRows(columns: string | Schema, rows: readonly object[]): Rows {
  const schema = typeof columns === "string" ? parseSchema(columns) : columns;
  const batches = rows.length > 0 ? [batchFromRows(rows, schema)] : [];
  return { schema, read: () => batches };
}

/** One row: the version, whether anything was committed, and each metric that is a count. */
export function commitRows({ version, committed, metrics, warnings }: CommitResult<object>): Rows {
  const counts = Object.entries(metrics).filter(([, value]) => Number.isSafeInteger(value));
  const fields = [
    field("version", { kind: "int64" }),
    field("committed", { kind: "boolean" }),
    ...counts.map(([name]) => field(name, { kind: "int64" })),
  ];
  return { ...fixedRows({ fields }, [{ version, committed, ...Object.fromEntries(counts) }]), warnings };
}

/**
 * Rows as input for a write, which are not looked for until the write asks. By then it has its snapshot, so a commit
 * that the rows did not see is one that the write conflicts with.
 */
export function lazyInput(
  load: () => Promise<Rows>,
): AsyncIterable<Batch> & Pick<Scan, "schema" | "tablesRead"> & { afresh(): AsyncIterable<Batch> } {
  let loading: Promise<Rows> | undefined;
  const rows = (): Promise<Rows> => {
    loading ??= load();
    return loading;
  };
  return {
    get schema() {
      return rows().then(({ schema }) => schema);
    },
    afresh: () => lazyInput(load),
    tablesRead: async () => (await rows()).reads ?? [],
    async *[Symbol.asyncIterator]() {
      yield* (await rows()).read();
    },
  };
}

export function mapRows(rows: Rows, schema: Schema, change: (batch: Batch) => Batch["columns"]): Rows {
  return {
    schema,
    reads: rows.reads,
    async *read() {
      for await (const batch of rows.read()) yield { schema, rowCount: batch.rowCount, columns: change(batch) };
    },
  };
}
