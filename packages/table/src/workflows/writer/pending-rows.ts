// The rows that wait for a commit, as columns, and the operation that commits them.
import {
  type Batch,
  type Bitmap,
  booleanColumn,
  clearBit,
  columnToValues,
  conformBatch,
  field,
  filterBatch,
  findField,
  formatPath,
  markFresh,
  newBitmap,
  type RowCopies,
  type Schema,
} from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import { allOf, type Expression } from "@varve/expressions";
import type { Handle } from "../../commit/handle.ts";
import type { CommitOptions, CommitResult } from "../../commit/transact.ts";
import { append } from "../../operations/append.ts";
import { merge } from "../../operations/merge/merge.ts";
import type { WriteOptions } from "../../write/options.ts";
import type { Places } from "./places.ts";

/** Rows that have passed the table's rules, or keys to delete. */
export interface Admitted {
  readonly batch: Batch;
  readonly isDelete: boolean;
  /** Those of its rows are the ones from `start` on. */
  readonly places: Places;
  readonly start: number;
  /** The events themselves, where a batch could not give them back: a variant's values come out in other types. */
  readonly events: RowCopies | undefined;
}

export interface PendingRows {
  add(admitted: Admitted): void;
  /** It may be called again after a conflict. `config` is the table as the rows need it. */
  commit(handle: Handle, config: TableConfig, options: WriteOptions & CommitOptions): Promise<CommitResult>;
}

export function withColumns(batch: Batch, isKept: (name: string) => boolean): Batch {
  const { fields } = batch.schema;
  const columns = batch.columns.filter((_, index) => isKept(fields[index]!.name));
  return { ...batch, schema: { fields: fields.filter(({ name }) => isKept(name)) }, columns };
}

function isIdentity({ identityColumns }: TableConfig, name: string): boolean {
  return identityColumns.some(({ column }) => column === name);
}

export class PendingAppends implements PendingRows {
  readonly #batches: Batch[] = [];

  add({ batch }: Admitted): void {
    this.#batches.push(batch);
  }

  commit(handle: Handle, config: TableConfig, options: WriteOptions & CommitOptions): Promise<CommitResult> {
    // With one schema for all, a new column starts no new file.
    const grown = (batch: Batch): Batch => {
      const isGiven = (name: string): boolean => !isIdentity(config, name) || findField(batch.schema.fields, name) >= 0;
      return conformBatch(batch, { fields: config.schema.fields.filter(({ name }) => isGiven(name)) });
    };
    const batches = (options.mergeSchema ? this.#batches.map(grown) : this.#batches).values();
    markFresh(batches);
    return append(handle, batches, options);
  }
}

const DELETED = "_metadata.deleted";

const column = (...path: string[]): Expression => ({ kind: "column", path });
const call = (name: string, ...args: Expression[]): Expression => ({ kind: "call", name, args });

interface Part extends Admitted {
  /** The rows that no later event has replaced. */
  readonly latest: Bitmap;
}

function orderOf({ part, row }: { readonly part: Part; readonly row: number }): number {
  return part.places.orders[part.start + row]!;
}

/** Keeps the last event of each key. */
export class PendingUpserts implements PendingRows {
  readonly #key: readonly string[];
  readonly #parts: Part[] = [];
  readonly #byKey = new Map<unknown, { readonly part: Part; readonly row: number }>();

  constructor(key: readonly string[]) {
    this.#key = key;
  }

  add(admitted: Admitted): void {
    const { batch } = admitted;
    const part = { ...admitted, latest: newBitmap(batch.rowCount, true) };
    this.#parts.push(part);
    // From the columns, since 7, 7n and "7" are one key.
    const keys = this.#key.map((name) => columnToValues(batch.columns[findField(batch.schema.fields, name)]!, "json"));
    for (let row = 0; row < batch.rowCount; row++) {
      const key = JSON.stringify(keys.map((values) => values[row]));
      const [other, own] = [this.#byKey.get(key), { part, row }];
      const [earlier, later] = other && orderOf(other) > orderOf(own) ? [own, other] : [other, own];
      if (earlier) clearBit(earlier.part.latest, earlier.row);
      this.#byKey.set(key, later);
    }
  }

  commit(handle: Handle, config: TableConfig, options: WriteOptions & CommitOptions): Promise<CommitResult> {
    const key = this.#key;
    const fields = config.schema.fields
      .filter(({ name }) => key.includes(name) || !isIdentity(config, name))
      .map(({ name, type }) => field(name, type));
    const schema: Schema = { fields: [...fields, field(DELETED, { kind: "boolean" })] };
    const source = this.#parts.map(({ batch, latest, isDelete }): Batch => {
      const rows = filterBatch(batch, latest);
      const { rowCount, columns } = conformBatch(rows, { fields });
      return { schema, rowCount, columns: [...columns, booleanColumn(newBitmap(rowCount, isDelete), rowCount)] };
    });
    const valuesOf = (names: readonly string[]): Map<string, Expression> =>
      new Map(names.map((name) => [formatPath([name]), column("source", name)]));
    const names = fields.map(({ name }) => name);
    const others = names.filter((name) => !key.includes(name));
    const isDeleted = column("source", DELETED);
    const batches = Object.assign(source.values(), { schema });
    markFresh(batches);
    return merge(handle, batches, {
      on: allOf(key.map((name) => call("=", column("target", name), column("source", name)))),
      whenMatched: [{ where: isDeleted, delete: true }, ...(others.length > 0 ? [{ update: valuesOf(others) }] : [])],
      whenNotMatched: [{ where: call("not", isDeleted), insert: valuesOf(names) }],
      mergeSchema: options.mergeSchema,
      txn: options.txn,
      signal: options.signal,
    });
  }
}
