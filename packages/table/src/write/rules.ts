import type { Kernels } from "@varve/base";
import { VarveError } from "@varve/base";
import {
  type Batch,
  type Bitmap,
  bitsToIndices,
  type Column,
  type ColumnPath,
  charLengthAt,
  countBits,
  decodeDictionary,
  findField,
  fixedColumn,
  maskColumn,
  newBitmap,
  padChars,
  type Schema,
  setBit,
  takeBatch,
} from "@varve/columnar";
import type { IdentityColumn, TableConfig } from "@varve/delta-protocol";
import {
  type BindOptions,
  type BoundExpression,
  bindExpression,
  type Expression,
  evaluateOn,
  parseStoredExpression,
  sql,
  toExpression,
} from "@varve/expressions";
import type { TableContext } from "../context.ts";
import { replaceRows } from "../support/rows.ts";
import { bindCheck, bindRule, type Check, enforce, enforceLengths, enforceNotNull, tableChecks } from "./checks.ts";

export interface RulesScope {
  readonly context: TableContext;
  readonly config: TableConfig;
  readonly bindOptions: BindOptions;
  /** The last value given to each identity column by this transaction. */
  readonly identityMarks: Map<string, bigint>;
}

/** The rows that give a column no value, not even null. */
export type Omissions = (column: string) => Bitmap;

const NO_COLUMNS: Schema = { fields: [] };

interface Computed {
  readonly position: number;
  readonly value: BoundExpression;
}

function hasEmpty(offsets: Int32Array): boolean {
  for (let at = 1; at < offsets.length; at++) if (offsets[at] === offsets[at - 1]) return true;
  return false;
}

/** The log cannot tell an empty partition value from NULL, so the rules must see it as the NULL that it will be. */
function emptyToNull(column: Column): Column {
  const entries = column.layout === "dictionary" ? column.dictionary : column;
  if (entries.layout !== "bytes" || !hasEmpty(entries.offsets)) return column;
  const { offsets } = decodeDictionary(column as typeof entries);
  const present = newBitmap(column.length);
  for (let row = 0; row < column.length; row++) if (offsets[row + 1]! > offsets[row]!) setBit(present, row);
  return maskColumn(column, present);
}

/** What a table demands of every row written to it: defaults, generated and identity columns, and constraints. */
export class RowRules {
  readonly schema: Schema;
  /** The schema with its columns nullable, since an omitted one may yet be filled. */
  readonly inputSchema: Schema;
  readonly kernels: Partial<Kernels>;
  readonly #scope: RulesScope;
  readonly #config: TableConfig;
  readonly #identities: readonly IdentityColumn[];
  readonly #generated: readonly (Computed & { readonly check: Check })[];
  readonly #checks: readonly Check[];
  readonly #lengthLimits: TableConfig["lengthLimits"];

  constructor(scope: RulesScope) {
    const { config, bindOptions } = scope;
    this.schema = config.schema;
    this.inputSchema = { fields: config.schema.fields.map((field) => ({ ...field, nullable: true })) };
    this.kernels = scope.context.kernels;
    this.#scope = scope;
    this.#config = config;
    this.#identities = config.identityColumns;
    this.#generated = config.generatedColumns.map(({ column, expression }) => {
      const description = `the generation of ${column}`;
      const computed = this.#bind(column, description, expression, this.schema);
      const { type } = this.schema.fields[computed.position]!;
      const value = toExpression({ kind: "cast", operand: computed.value.expression, type });
      const isChar = charLengthAt(this.schema.fields, [column]) !== undefined;
      const equal: Expression = {
        kind: "call",
        name: "<=>",
        args: [toExpression({ kind: "column", path: [column] }), value].map((side) =>
          isChar ? sql`rtrim(${side})` : side,
        ),
      };
      return { ...computed, check: bindCheck(config, column, description, toExpression(equal), bindOptions) };
    });
    this.#checks = tableChecks(config, bindOptions);
    this.#lengthLimits = config.lengthLimits;
  }

  /** What `DEFAULT` means for a column. */
  defaultOf(path: ColumnPath): Expression {
    const found = path.length === 1 && this.#config.defaultColumns.find(({ column }) => column === path[0]);
    return found ? parseStoredExpression(found.expression, NO_COLUMNS) : sql`NULL`;
  }

  /** Completes and checks new rows, which hold the table's columns. `firstRow` is their position in the caller's input. */
  async admit(batch: Batch, omitted: Omissions, firstRow?: number): Promise<Batch> {
    const columns = [...batch.columns];
    const admitted = { schema: this.schema, rowCount: batch.rowCount, columns };
    const fill = async (position: number, compute: (rows: Int32Array) => Column | Promise<Column>): Promise<number> => {
      const rows = bitsToIndices(omitted(this.schema.fields[position]!.name), batch.rowCount);
      if (rows.length > 0) columns[position] = replaceRows(columns[position]!, rows, await compute(rows));
      return rows.length;
    };
    const on = (rows: Int32Array): Batch => (rows.length === batch.rowCount ? admitted : takeBatch(admitted, rows));
    for (const { column, expression } of this.#config.defaultColumns) {
      // Bound only when needed, so that a default that Varve cannot evaluate does not stop rows that give a value.
      await fill(this.#positionOf(column), (rows) =>
        evaluateOn(
          this.kernels,
          this.#bind(column, `the default of ${column}`, expression, NO_COLUMNS).value,
          on(rows),
        ),
      );
    }
    for (const identity of this.#identities) {
      const given = batch.rowCount - countBits(omitted(identity.column), batch.rowCount);
      if (given > 0 && !identity.allowExplicitInsert) throw alwaysGenerated(identity.column);
      await fill(this.#positionOf(identity.column), (rows) => this.#nextIdentities(identity, rows.length));
    }
    this.#normalize(columns);
    const supplied: { readonly check: Check }[] = [];
    for (const { position, value, check } of this.#generated) {
      const filled = await fill(position, (rows) => evaluateOn(this.kernels, value, on(rows)));
      if (filled < batch.rowCount) supplied.push({ check });
    }
    return this.#check(admitted, supplied, firstRow);
  }

  /** The positions of the columns whose values can change when these are assigned. */
  changedByUpdate(assigned: readonly ColumnPath[]): number[] {
    const identity = this.#identities.find(({ column }) => assigned.some((path) => path[0] === column));
    if (identity)
      throw new VarveError("INVALID_VALUE", `${identity.column} is an identity column, which cannot be updated.`, {
        column: identity.column,
      });
    return [
      ...new Set([
        ...assigned.map((path) => this.#positionOf(path[0]!)),
        ...this.#generated.map(({ position }) => position),
      ]),
    ];
  }

  /** Whether a constraint or a generated column looks at a column. */
  reads(column: string): boolean {
    const checks = [...this.#checks, ...this.#generated.map(({ check }) => check)];
    return checks.some(({ predicate }) => predicate.columns.some(([name]) => name === column));
  }

  /** Recomputes the generated columns of updated rows, and checks them. Columns after the table's own pass through. */
  async admitUpdated(batch: Batch, assigned: readonly ColumnPath[]): Promise<Batch> {
    const columns = [...batch.columns];
    const updated = { ...batch, columns };
    this.#normalize(columns);
    const supplied = this.#generated.filter(({ position }) =>
      assigned.some((path) => this.#positionOf(path[0]!) === position),
    );
    for (const generated of this.#generated)
      if (!supplied.includes(generated))
        columns[generated.position] = await evaluateOn(this.kernels, generated.value, updated);
    return this.#check(updated, supplied, undefined);
  }

  /** Checks rows that the table already holds. */
  async checkStored(batch: Batch): Promise<void> {
    await this.#check({ ...batch, columns: [...batch.columns] }, this.#generated, undefined);
  }

  #positionOf(column: string): number {
    return findField(this.schema.fields, column);
  }

  #bind(column: string, description: string, expression: string, readable: Schema): Computed {
    const position = this.#positionOf(column);
    const options = { ...this.#scope.bindOptions, as: this.schema.fields[position]!.type };
    const bind = (): BoundExpression =>
      bindExpression(parseStoredExpression(expression, readable), this.schema, options);
    return { position, value: bindRule(description, bind) };
  }

  /** Gives values the form in which they will be read. */
  #normalize(columns: Column[]): void {
    for (const { name } of this.#config.partitionFields)
      columns[this.#positionOf(name)] = emptyToNull(columns[this.#positionOf(name)]!);
    if (this.#lengthLimits.length === 0) return;
    for (const [position, field] of this.schema.fields.entries())
      columns[position] = padChars(columns[position]!, field);
  }

  async #check(
    batch: Batch & { readonly columns: Column[] },
    supplied: readonly { readonly check: Check }[],
    firstRow: number | undefined,
  ): Promise<Batch> {
    for (const { check } of supplied) await enforce(this.kernels, check, batch, firstRow);
    if (this.#generated.length > 0) this.#normalize(batch.columns);
    enforceNotNull(batch, firstRow);
    enforceLengths(this.#lengthLimits, batch, firstRow);
    for (const check of this.#checks) await enforce(this.kernels, check, batch, firstRow);
    return batch;
  }

  #nextIdentities({ column, start, step, highWaterMark }: IdentityColumn, count: number): Column {
    const mark = this.#scope.identityMarks.get(column) ?? highWaterMark;
    // A mark from another writer may lie off the sequence, or before its start.
    const stepsTaken = mark === undefined || (mark - start) * step < 0n ? 0n : (mark - start) / step + 1n;
    const first = start + stepsTaken * step;
    const last = first + BigInt(count - 1) * step;
    if (BigInt.asIntN(64, last) !== last) {
      throw new VarveError("LIMIT_EXCEEDED", `The identity column ${column} has run out of 64-bit values.`, { column });
    }
    const values = new BigInt64Array(count);
    for (let row = 0, value = first; row < count; row++, value += step) values[row] = value;
    this.#scope.identityMarks.set(column, last);
    return fixedColumn({ kind: "int64" }, values);
  }
}

function alwaysGenerated(column: string): VarveError {
  return new VarveError("INVALID_VALUE", `${column} is always generated as an identity. Leave it out of the rows.`, {
    column,
  });
}
