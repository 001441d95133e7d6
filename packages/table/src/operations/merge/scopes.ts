import { type Batch, batchAsStruct, type ColumnPath, field, type Schema, structOf, takeColumn } from "@varve/columnar";
import { type BindOptions, type BoundExpression, bindPredicate, type Expression } from "@varve/expressions";
import { matchAsStored } from "./comparisons.ts";
import type { Aliases } from "./options.ts";

export type Side = keyof Aliases;

/** Something for the target, the source or both. */
export type Sides<Value> = { readonly [Name in Side]?: Value | undefined };

const SIDES = ["target", "source"] as const;

/** The two tables as expressions see them: each a struct under its alias. */
export class Scopes {
  readonly aliases: Aliases;
  readonly schemas: Readonly<Record<Side, Schema>>;
  readonly #options: BindOptions;

  constructor(aliases: Aliases, schemas: Readonly<Record<Side, Schema>>, options: BindOptions) {
    this.aliases = aliases;
    this.schemas = schemas;
    this.#options = options;
  }

  /** The last two arguments of a call that binds an expression which may see these sides. */
  seeing(...sides: Side[]): [Schema, BindOptions] {
    const fields = sides.map((side) => field(this.aliases[side], structOf(this.schemas[side].fields)));
    return [{ fields }, { ...this.#options, scopes: fields.map(({ name }) => name) }];
  }

  condition(where: Expression, ...sides: Side[]): BoundExpression {
    const seen = this.seeing(...sides);
    const bound = bindPredicate(where, ...seen);
    return sides.length > 1 ? bindPredicate(matchAsStored(bound.expression, ...seen), ...seen) : bound;
  }

  /** What some expressions read of one side, without its alias. */
  paths(side: Side, expressions: readonly (BoundExpression | undefined)[]): ColumnPath[] {
    const paths = expressions
      .flatMap((bound) => bound?.columns ?? [])
      .filter(([alias]) => alias === this.aliases[side]);
    return paths.flatMap((path) =>
      path.length > 1 ? [path.slice(1)] : this.schemas[side].fields.map(({ name }) => [name]),
    );
  }

  /** Puts batches of the same length side by side, to evaluate expressions on. */
  join(batches: Sides<Batch>): Batch {
    const sides = SIDES.filter((side) => batches[side]);
    const columns = sides.map((side) => batchAsStruct(batches[side]!));
    const fields = sides.map((side, index) => field(this.aliases[side], columns[index]!.type));
    return { schema: { fields }, rowCount: columns[0]!.length, columns };
  }

  /** Some rows of one side, with only the columns that `expressions` read. */
  take(
    side: Side,
    batch: Batch,
    rows: Int32Array | undefined,
    expressions: readonly (BoundExpression | undefined)[],
  ): Batch {
    const names = new Set(this.paths(side, expressions).map(([name]) => name));
    const kept = [...batch.schema.fields.keys()].filter((index) => names.has(batch.schema.fields[index]!.name));
    return {
      schema: { fields: kept.map((index) => batch.schema.fields[index]!) },
      rowCount: rows?.length ?? batch.rowCount,
      columns: kept.map((index) => (rows ? takeColumn(batch.columns[index]!, rows) : batch.columns[index]!)),
    };
  }
}
