import { hasCode } from "@varve/base";
import {
  type Column,
  columnToValues,
  comparator,
  concatColumns,
  filterColumn,
  groupRows,
  isNested,
  sliceColumn,
  takeColumn,
} from "@varve/columnar";
import { allOf, type Expression, type LiteralValue, mapColumns, sql } from "@varve/expressions";
import type { Draft } from "../../commit/draft.ts";
import { bindFilter, type Filter } from "../../scan/skipping.ts";
import type { BoundClause } from "./clauses.ts";
import type { JoinCondition, Key, Keyed } from "./condition.ts";

/** Up to this many keys are listed, for partitions, bounds and bloom filters. More would pass any bloom filter. */
const MAX_LISTED_VALUES = 2048;

const call = (name: string, ...args: Expression[]): Expression => ({ kind: "call", name, args });

function extremes(values: Column): Column {
  const compare = comparator(values, values);
  let [least, greatest] = [0, 0];
  for (let row = 1; row < values.length; row++) {
    if (compare(row, greatest) > 0) greatest = row;
    else if (compare(row, least) < 0) least = row;
  }
  return takeColumn(values, Int32Array.of(least, greatest));
}

/** What is known of the values that the source has for one key. */
class KeyRange {
  #hasNull = false;
  /** The least and the greatest. */
  #bounds: Column | undefined;
  #distinct: Column | "many" | undefined;

  observe(column: Column): void {
    this.#hasNull ||= column.nullCount > 0;
    const values = column.validity ? filterColumn(column, column.validity) : column;
    if (values.length === 0) return;
    this.#bounds = this.#bounds ? extremes(concatColumns([this.#bounds, extremes(values)])) : extremes(values);
    const step = MAX_LISTED_VALUES + 1;
    for (let start = 0; start < values.length && this.#distinct !== "many"; start += step) {
      const slice = sliceColumn(values, start, Math.min(values.length, start + step));
      const seen: Column = this.#distinct ? concatColumns([this.#distinct, slice]) : slice;
      const groups = groupRows([seen]);
      this.#distinct =
        groups.length > MAX_LISTED_VALUES
          ? "many"
          : takeColumn(
              seen,
              Int32Array.from(groups, (rows) => rows[0]!),
            );
    }
  }

  /** TRUE for every target row whose key the source may have. */
  test({ targetOperand }: Key): Expression {
    const listed = this.#distinct === "many" ? this.#bounds : this.#distinct;
    const literals =
      listed &&
      columnToValues(listed).map(
        (value): Expression => ({ kind: "literal", value: value as LiteralValue, type: listed.type }),
      );
    const present = literals
      ? {
          kind: "call" as const,
          name: this.#distinct === "many" ? "between" : "in",
          args: [targetOperand, ...literals],
        }
      : sql`FALSE`;
    return this.#hasNull ? call("or", present, call("isnull", targetOperand)) : present;
  }
}

/** Turns the source's keys into a filter on the target. It only spares reading: the join decides what matches. */
export class KeyRanges {
  readonly #condition: JoinCondition;
  readonly #ranges: readonly (KeyRange | undefined)[];
  #isEmpty = true;

  constructor(condition: JoinCondition) {
    this.#condition = condition;
    this.#ranges = condition.keys.map(({ source }) => (isNested(source.type) ? undefined : new KeyRange()));
  }

  observe({ keys, hashes }: Keyed): void {
    this.#isEmpty &&= hashes.length === 0;
    for (const [index, range] of this.#ranges.entries()) range?.observe(keys[index]!);
  }

  /** Keeps every target row that may match, and every one that a clause for unmatched rows may take. */
  filter(draft: Draft, notMatchedBySource: readonly BoundClause[]): Filter | undefined {
    if (notMatchedBySource.some(({ where }) => where === undefined)) return undefined;
    const { keys, only } = this.#condition;
    const bind = (terms: readonly Expression[]): Filter => {
      const alternatives = [allOf(terms), ...notMatchedBySource.map(({ where }) => where!.expression)];
      const either = alternatives.length > 1 ? call("or", ...alternatives) : alternatives[0]!;
      return bindFilter(
        draft,
        mapColumns(either, (path) => path.slice(1)),
        draft.bindOptions.now,
      );
    };
    if (this.#isEmpty) return bind([sql`FALSE`]);
    const own = only.target ? [only.target.expression] : [];
    try {
      return bind([...own, ...this.#ranges.flatMap((range, index) => range?.test(keys[index]!) ?? [])]);
    } catch (error) {
      // Some values, such as dates millions of years away, have no literal.
      if (hasCode(error, "CAST_INVALID_INPUT", "CAST_OVERFLOW", "UNSUPPORTED_FEATURE", "DATATYPE_MISMATCH"))
        return bind(own);
      throw error;
    }
  }
}
