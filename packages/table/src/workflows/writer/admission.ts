// From single events to columns that the table will take.
import { hasCode, restate, VarveError } from "@varve/base";
import {
  type Batch,
  batchFromRows,
  checkNotNull,
  countBits,
  findField,
  formatSchema,
  isRecord,
  padChars,
  RowCopies,
  rowComparator,
  type Schema,
} from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import { Draft } from "../../commit/draft.ts";
import type { TableState } from "../../log/state.ts";
import { resolveColumns } from "../../scan/projection.ts";
import { invalidOption } from "../../support/options.ts";
import { admitChunk, rowsOmitting } from "../../write/admit.ts";
import { RowShaper } from "../../write/row-shaper.ts";
import { RowRules } from "../../write/rules.ts";
import { keyOf, type WriterOptions } from "./options.ts";
import { type Admitted, withColumns } from "./pending-rows.ts";
import type { Place, Places } from "./places.ts";
import { sift } from "./sift.ts";

export interface Placed extends Place {
  readonly row: unknown;
  readonly isDelete: boolean;
}

export interface BadRow extends Placed {
  readonly reason: VarveError;
  /** Whether `row` is one of Debezium's events, and so no row. */
  readonly isChange: boolean;
}

/** Copies of events of one kind. */
export interface Events {
  readonly rows: RowCopies;
  readonly places: Places;
}

/** All that decides whether the table takes a row, and how it fills one in. */
function demandsOf({
  schema,
  constraints,
  invariants,
  generatedColumns,
  defaultColumns,
  lengthLimits,
}: TableConfig): string {
  return JSON.stringify([
    formatSchema(schema),
    constraints,
    invariants,
    generatedColumns,
    defaultColumns,
    lengthLimits,
  ]);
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

/** A key's column may well be nullable, so its error must not say that it is NOT NULL. */
function needingKey(check: () => unknown): void {
  try {
    check();
  } catch (error) {
    if (!hasCode(error, "NOT_NULL_VIOLATION")) throw error;
    const reason = "The column is in the writer's key, but the value is null or missing.";
    throw restate(error, `Column ${error.column}: ${reason}`, { reason });
  }
}

/** Thrown for a row that would add a column, and has not been through `vet`. */
const NOT_VETTED = Symbol("not vetted");

export class Admission {
  readonly key: readonly string[] | undefined;
  readonly #options: WriterOptions<never>;
  readonly #shaper: RowShaper;
  #state: TableState;
  /** Those of the table as it is stored. */
  #demands: string;

  constructor(state: TableState, options: WriterOptions<never>) {
    const { context, config } = state;
    const key = keyOf(options);
    this.key = key && keyColumns(config, key);
    this.#options = options;
    this.#state = state;
    this.#demands = demandsOf(config);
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
  shape(row: unknown, isVetted: boolean): unknown {
    if (isVetted) return this.#shaper.shape(row);
    const { shaped, config } = this.#shaper.trial(row);
    if (config !== this.config) throw NOT_VETTED;
    return shaped;
  }

  /** Checks the table's rules at once for a row that would add columns, so that one which breaks them adds none. */
  async vet(row: unknown): Promise<void> {
    const { shaped, config } = this.#shaper.trial(row);
    if (config === this.config) return;
    const rows = new RowCopies();
    rows.add(shaped);
    await this.#admitRows(rows, this.#rules(config), config);
  }

  /** The key alone. Throws if the row lacks it. */
  keyIn(row: unknown): Record<string, unknown> {
    const schema = this.#keySchema(this.config);
    const entries = Object.entries(isRecord(row) ? row : {}).filter(([name]) => findField(schema.fields, name) >= 0);
    const key = Object.fromEntries(entries);
    needingKey(() => batchFromRows([isRecord(row) ? key : row], schema, { timeZone: this.#state.context.timeZone }));
    return key;
  }

  haveOneKey(first: unknown, second: unknown): boolean {
    const { timeZone } = this.#state.context;
    const { columns } = batchFromRows([this.keyIn(first), this.keyIn(second)], this.#keySchema(this.config), {
      timeZone,
    });
    return rowComparator(columns, columns)(0, 1) === 0;
  }

  /** Counts the changes that others have made to the table's columns or rules. */
  epoch = 0;

  /** Takes up a later version. Columns that events have added, and that are not yet committed, are kept. */
  follow(state: TableState): void {
    if (state.version < this.#state.version) return;
    const isSame = state.config === this.#state.config;
    this.#state = state;
    if (isSame || demandsOf(state.config) === this.#demands) return;
    this.#shaper.moveTo(state.config, demandsOf(this.config) === this.#demands ? { fields: [] } : this.config.schema);
    this.#demands = demandsOf(state.config);
    this.epoch++;
  }

  /** The table has now the columns that events had added to `config`. */
  expect(config: TableConfig): void {
    this.#demands = demandsOf(config);
  }

  /** `config` is what it was when the events were taken. */
  async admit(
    { rows, places }: Events,
    isDelete: boolean,
    config: TableConfig,
  ): Promise<{ good: Admitted[]; bad: BadRow[] }> {
    const rules = this.#rules(config);
    const events = config.supports("variantType") ? rows : undefined;
    const { good, bad } = await sift(rows, async (some) =>
      isDelete ? this.#admitKeys(some, config) : this.#admitRows(some, rules, config),
    );
    return {
      good: good.map(({ start, batch }) => ({ batch, isDelete, places, start, events })),
      bad: bad.map(({ index, reason }) => ({
        ...places.at(index),
        row: rows.toArray()[index],
        isDelete,
        isChange: false,
        reason,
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
    const batch = await admitChunk(chunk, rules, {
      timeZone: this.#state.context.timeZone,
      ignoreEmpty: this.#options.mergeSchema === true,
    });
    if (key) {
      const { fields } = batch.schema;
      const columns = key.map((name) => batch.columns[findField(fields, name)]!);
      needingKey(() => checkNotNull({ ...batch, schema: this.#keySchema(config), columns }));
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
