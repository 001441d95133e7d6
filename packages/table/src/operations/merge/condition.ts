import { hasCode } from "@varve/base";
import {
  andBits,
  type Batch,
  type Bitmap,
  bitsToIndices,
  type Column,
  filterColumn,
  hashColumns,
  type Schema,
} from "@varve/columnar";
import {
  allOf,
  type BoundExpression,
  bindExpression,
  bindPredicate,
  conjuncts,
  type Expression,
  evaluate,
  matchRows,
} from "@varve/expressions";
import { refuseCollated } from "../../scan/collations.ts";
import { project } from "../../scan/projection.ts";
import { pick } from "../../support/rows.ts";
import type { Scopes, Side } from "./scopes.ts";

/** An equality between the two sides, each cast to the type in which Spark would compare them. */
export interface Key extends Readonly<Record<Side, BoundExpression>> {
  readonly isNullSafe: boolean;
  /** The target's side before the cast. */
  readonly targetOperand: Expression;
}

/** The rows of one side that can match at all, with their keys. */
export interface Keyed {
  /** Undefined for every row. */
  readonly rows: Int32Array | undefined;
  /** These and the hashes have one entry for each of `rows`. */
  readonly keys: readonly Column[];
  readonly hashes: Int32Array;
}

/** An ON condition, split into equalities to hash, terms that read one side, and the rest. */
export class JoinCondition {
  readonly scopes: Scopes;
  readonly keys: Key[] = [];
  readonly only: Readonly<Record<Side, BoundExpression | undefined>>;
  readonly residual: BoundExpression | undefined;
  /** The columns of each side that the condition reads. */
  readonly schemas: Readonly<Record<Side, Schema>>;

  constructor(on: Expression, scopes: Scopes) {
    this.scopes = scopes;
    const both = scopes.seeing("target", "source");
    const terms = { target: [] as Expression[], source: [] as Expression[], both: [] as Expression[] };
    for (const term of conjuncts(scopes.condition(on, "target", "source").expression)) {
      const side = this.#sideOf(term) ?? "target";
      const key = side === "both" ? this.#keyOf(term) : undefined;
      if (key) this.keys.push(key);
      else terms[side].push(term);
    }
    const bind = (list: Expression[]): BoundExpression | undefined =>
      list.length > 0 ? bindPredicate(allOf(list), ...both) : undefined;
    this.only = { target: bind(terms.target), source: bind(terms.source) };
    this.residual = bind(terms.both);
    const read = (side: Side): Schema => {
      const paths = scopes.paths(side, [this.only[side], this.residual, ...this.keys.map((key) => key[side])]);
      // The source is at hand already, so there is no gain in narrowing its structs.
      return project(scopes.schemas[side], side === "source" ? paths.map((path) => path.slice(0, 1)) : paths);
    };
    this.schemas = { target: read("target"), source: read("source") };
    refuseCollated(
      scopes.schemas.target,
      scopes.paths("target", [this.residual, ...this.keys.map((key) => key.target)]),
    );
  }

  /** The side's own terms come first, since they may guard a key that fails on other rows. */
  keyed(side: Side, batch: Batch): Keyed {
    const { scopes } = this;
    const only = this.only[side];
    let rows = only && bitsToIndices(matchRows(only, scopes.join({ [side]: batch })), batch.rowCount);
    const bound = this.keys.map((key) => key[side]);
    const input = scopes.join({ [side]: scopes.take(side, batch, rows, bound) });
    let keys = bound.map((key) => evaluate(key, input));
    let present: Bitmap | undefined;
    for (const [index, { validity }] of keys.entries()) {
      if (validity && !this.keys[index]!.isNullSafe)
        present = present ? andBits(present, validity, input.rowCount) : validity;
    }
    if (present) {
      rows = pick(rows, bitsToIndices(present, input.rowCount));
      keys = keys.map((key) => filterColumn(key, present));
    }
    return { rows, keys, hashes: keys.length > 0 ? hashColumns(keys) : new Int32Array(input.rowCount) };
  }

  #sideOf(expression: Expression): Side | "both" | undefined {
    const bound = bindExpression(expression, ...this.scopes.seeing("target", "source"));
    const sides = (["target", "source"] as const).filter((side) => this.scopes.paths(side, [bound]).length > 0);
    return sides.length === 2 ? "both" : sides[0];
  }

  #keyOf(term: Expression): Key | undefined {
    if (term.kind !== "call" || (term.name !== "=" && term.name !== "<=>")) return undefined;
    const sides = term.args.map((arg) => this.#sideOf(arg));
    const [target, source] = [term.args[sides.indexOf("target")], term.args[sides.indexOf("source")]];
    if (!target || !source) return undefined;
    const both = this.scopes.seeing("target", "source");
    try {
      const { type } = bindExpression({ kind: "call", name: "coalesce", args: term.args }, ...both);
      const cast = (operand: Expression): BoundExpression => bindExpression({ kind: "cast", operand, type }, ...both);
      return { target: cast(target), source: cast(source), isNullSafe: term.name === "<=>", targetOperand: target };
    } catch (error) {
      // Structs whose fields have different names compare, but share no type.
      if (hasCode(error, "DATATYPE_MISMATCH")) return undefined;
      throw error;
    }
  }
}
