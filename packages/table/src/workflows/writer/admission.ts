// From single events to columns that the table will take.
import { VarveError } from "@varve/base";
import {
  type Batch,
  batchFromRows,
  checkNotNull,
  countBits,
  findField,
  isRecord,
  padChars,
  RowCopies,
  rowComparator,
  type Schema,
} from "@varve/columnar";
import { isSameDefinition, type TableConfig } from "@varve/delta-protocol";
import { Draft } from "../../commit/draft.ts";
import type { TableState } from "../../log/state.ts";
import { resolveColumns } from "../../scan/projection.ts";
import { invalidOption } from "../../support/options.ts";
import { admitChunk, rowsOmitting } from "../../write/admit.ts";
import { RowShaper } from "../../write/row-shaper.ts";
import { RowRules } from "../../write/rules.ts";
import { type Admitted, withColumns } from "./held-rows.ts";
import { keyOf, type Position, type WriterOptions } from "./options.ts";
import { sift } from "./sift.ts";

export interface BadRow {
  readonly row: unknown;
  readonly reason: VarveError;
  readonly position: Position;
}

/** Copies of events of one kind, each with its place among all the events and in its source. */
export class Events {
  readonly rows: RowCopies;
  readonly order: number[] = [];
  readonly offsets: Position["offset"][] = [];
  readonly partitions: Position["partition"][] = [];

  constructor(expectedRows: number) {
    this.rows = new RowCopies(expectedRows);
  }

  add(row: unknown, order: number, { offset, partition }: Position): void {
    this.rows.add(row);
    this.order.push(order);
    this.offsets.push(offset);
    this.partitions.push(partition);
  }
}

function keyColumns({ schema, identityColumns }: TableConfig, names: readonly string[]): string[] {
  return resolveColumns("key", schema, names).map(([name, nested]) => {
    const { kind } = schema.fields[findField(schema.fields, name!)]!.type;
    if (nested !== undefined || ["struct", "list", "map", "variant"].includes(kind))
      throw invalidOption("key", "a list of top-level columns of simple types");
    if (identityColumns.some(({ column, allowExplicitInsert }) => column === name && !allowExplicitInsert))
      throw invalidOption("key", `without ${name}, which no event can give, as it is always generated`);
    return name!;
  });
}

export class Admission {
  readonly key: readonly string[] | undefined;
  readonly #options: WriterOptions<never>;
  readonly #shaper: RowShaper;
  #state: TableState;
  /** The table as the last rows that are committed left it. */
  #committed: TableConfig;

  constructor(state: TableState, options: WriterOptions<never>) {
    const { context, config } = state;
    const key = keyOf(options);
    this.key = key && keyColumns(config, key);
    this.#options = options;
    this.#state = state;
    this.#committed = config;
    this.#shaper = new RowShaper(
      config,
      new Draft(context, state, config, {}).changeContext,
      context.timeZone,
      options,
    );
    // A rule that cannot be evaluated is the writer's fault, and no row's.
    this.#rules(this.config);
  }

  /** The table, with the columns that the events so far add. */
  get config(): TableConfig {
    return this.#shaper.config;
  }

  /** True if `shape` would give the row as it is. */
  fits(row: unknown): boolean {
    return this.#shaper.fits(row);
  }

  /** Throws if the row's values do not fit. Constraints are for `admit`. */
  shape(row: unknown): unknown {
    return this.#shaper.shape(row);
  }

  /** The key alone. Throws if the row lacks it. */
  keyIn(row: unknown): Record<string, unknown> {
    const schema = this.#keySchema(this.config);
    const entries = Object.entries(isRecord(row) ? row : {}).filter(([name]) => findField(schema.fields, name) >= 0);
    const key = Object.fromEntries(entries);
    batchFromRows([isRecord(row) ? key : row], schema, { timeZone: this.#state.context.timeZone });
    return key;
  }

  haveOneKey(first: unknown, second: unknown): boolean {
    const { timeZone } = this.#state.context;
    const { columns } = batchFromRows([this.keyIn(first), this.keyIn(second)], this.#keySchema(this.config), {
      timeZone,
    });
    return rowComparator(columns, columns)(0, 1) === 0;
  }

  /** Whether a later version has other rules or columns than those by which events are being taken. */
  isBehind({ config }: TableState): boolean {
    return config !== this.#committed && !isSameDefinition(config, this.#committed);
  }

  /** `written` is what `config` was for the rows that are now committed. Columns that have come since are kept. */
  moveTo(state: TableState, written: TableConfig): void {
    this.#shaper.moveTo(state.config, this.config === written ? { fields: [] } : this.config.schema);
    this.#state = state;
    this.#committed = state.config;
  }

  /** `config` is what it was when the events were taken. */
  async admit(events: Events, isDelete: boolean, config: TableConfig): Promise<{ good: Admitted[]; bad: BadRow[] }> {
    const rules = this.#rules(config);
    const { good, bad } = await sift(events.rows, async (rows) =>
      isDelete ? this.#admitKeys(rows, config) : this.#admitRows(rows, rules, config),
    );
    return {
      good: good.map(({ start, batch }) => ({
        batch,
        isDelete,
        order: events.order.slice(start, start + batch.rowCount),
      })),
      bad: bad.map(({ index, reason }) => ({
        row: withoutAbsent(events.rows.toArray()[index]),
        reason,
        position: { offset: events.offsets[index], partition: events.partitions[index] },
      })),
    };
  }

  #rules(config: TableConfig): RowRules {
    return new RowRules(new Draft(this.#state.context, this.#state, config, {}));
  }

  #keySchema({ schema: { fields } }: TableConfig): Schema {
    return { fields: this.key!.map((name) => ({ ...fields[findField(fields, name)]!, nullable: false })) };
  }

  #admitKeys(rows: RowCopies, config: TableConfig): Batch {
    const batch = rows.toBatch(this.#keySchema(config), { timeZone: this.#state.context.timeZone });
    return { ...batch, columns: batch.columns.map((column, index) => padChars(column, batch.schema.fields[index]!)) };
  }

  async #admitRows(rows: RowCopies, rules: RowRules, config: TableConfig): Promise<Batch> {
    const { key } = this;
    const chunk = { rows, firstRow: 0 };
    const batch = await admitChunk(chunk, rules, this.#state.context.timeZone, this.#options.mergeSchema === true);
    if (key) {
      const { fields } = batch.schema;
      checkNotNull({
        ...batch,
        schema: this.#keySchema(config),
        columns: key.map((name) => batch.columns[findField(fields, name)]!),
      });
    }
    // Identity values are given out by the commit. Rows that differ in whether they need one are sifted apart.
    const generated = config.identityColumns.flatMap(({ column }) => {
      const omitted = countBits(rowsOmitting(chunk, column), rows.length);
      const mustGive = key?.includes(column);
      if (mustGive === undefined ? omitted % rows.length === 0 : omitted === (mustGive ? 0 : rows.length))
        return omitted > 0 ? column : [];
      const reason = `The identity column ${column} must be ${mustGive ? "given, as it is in the key" : "left out, as it is not in the key"}.`;
      throw new VarveError("INVALID_VALUE", reason, { column, reason });
    });
    return generated.length === 0 ? batch : withColumns(batch, (name) => !generated.includes(name));
  }
}

/** A copy has every name that its neighbours had. */
function withoutAbsent(row: unknown): unknown {
  return isRecord(row) ? Object.fromEntries(Object.entries(row).filter(([, value]) => value !== undefined)) : row;
}
