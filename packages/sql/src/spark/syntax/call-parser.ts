import type { Expression } from "@varve/expressions";
import { ClauseParser, notSupported } from "../../text/clause-parser.ts";
import { type Aggregate, call, type FrameBound, type SortItem, star, type Window } from "./tree.ts";

const AGGREGATES = new Set(
  `count count_if sum avg mean min max min_by max_by first first_value last last_value any_value bool_and every bool_or
  any some bit_and bit_or bit_xor collect_list array_agg collect_set listagg string_agg stddev std stddev_samp stddev_pop
  variance var_samp var_pop covar_samp covar_pop corr median percentile percentile_cont grouping grouping_id
  row_number rank dense_rank percent_rank cume_dist ntile lag lead nth_value`.split(/\s+/),
);
/** Aggregates whose values come from a sketch or an order that is Spark's own, and what to call instead. */
const INSTEAD = new Map([
  ["approx_count_distinct", "Use count(DISTINCT ...)."],
  ["approx_percentile", "Use percentile."],
  ["percentile_approx", "Use percentile."],
  ["percentile_disc", "Use percentile_cont, or a window."],
  ["mode", "Group, count and order instead."],
]);

/** Reads what only an expression in a query can hold: stars, aggregates and windows. */
export class CallParser extends ClauseParser {
  /** Whether the expressions that are being read may hold those, and subqueries. */
  protected isInQuery = false;

  protected override ownForm(): Expression | undefined {
    if (!this.isInQuery) return undefined;
    const name = this.peek().text.toLowerCase();
    if (this.peek().kind !== "word" || this.keyword(1) !== "(") return this.#star();
    if (INSTEAD.has(name)) throw notSupported(name, INSTEAD.get(name));
    return AGGREGATES.has(name) ? this.#aggregate(name) : undefined;
  }

  protected sortItems(): SortItem[] {
    return this.commaList(() => {
      const value = this.expression();
      const isDescending = !this.accept("ASC") && this.accept("DESC");
      const nullsFirst = this.accept("NULLS", "FIRST") || (!this.accept("NULLS", "LAST") && !isDescending);
      return { value, isDescending, nullsFirst };
    });
  }

  protected window(): Window {
    this.expect("(");
    const partitionBy = this.accept("PARTITION", "BY") ? this.commaList(() => this.expression()) : [];
    const orderBy = this.accept("ORDER", "BY") ? this.sortItems() : [];
    const frame = this.at("ROWS") || this.at("RANGE") ? this.#frame() : undefined;
    this.expect(")");
    return { partitionBy, orderBy, frame };
  }

  #star(): Expression | undefined {
    let ahead = 0;
    while (["word", "name"].includes(this.peek(ahead).kind) && this.keyword(ahead + 1) === ".") ahead += 2;
    if (this.keyword(ahead) !== "*") return undefined;
    const prefix = Array.from({ length: ahead / 2 }, (_, at) => this.peek(2 * at).text);
    this.position += ahead + 1;
    const hasExcept = this.at("EXCEPT", "(") && this.keyword(2) !== "SELECT" && this.accept("EXCEPT");
    return star(prefix, hasExcept ? this.list(() => this.path()) : []);
  }

  #ignoresNulls(): boolean {
    return !this.accept("RESPECT", "NULLS") && this.accept("IGNORE", "NULLS");
  }

  #aggregate(name: string): Aggregate {
    this.position += 2;
    const isDistinct = !this.accept("ALL") && this.accept("DISTINCT");
    const args = this.at(")") ? [] : this.commaList(() => this.expression());
    const ignoresInside = this.#ignoresNulls();
    this.expect(")");
    const withinGroup = this.accept("WITHIN", "GROUP", "(", "ORDER", "BY") ? this.sortItems() : [];
    if (withinGroup.length > 0) this.expect(")");
    const filter = this.accept("FILTER", "(", "WHERE") ? this.expression() : undefined;
    if (filter) this.expect(")");
    const ignoresNulls = this.#ignoresNulls() || ignoresInside;
    const over = this.accept("OVER") ? (this.at("(") ? this.window() : this.identifier().toLowerCase()) : undefined;
    return { ...call(name, ...args), isDistinct, ignoresNulls, filter, withinGroup, over };
  }

  #frame(): Window["frame"] {
    const unit = this.next().text.toUpperCase();
    if (!this.accept("BETWEEN")) return { unit, bounds: [this.#bound(), { side: "CURRENT ROW" }] };
    const start = this.#bound();
    this.expect("AND");
    return { unit, bounds: [start, this.#bound()] };
  }

  #bound(): FrameBound {
    if (this.accept("CURRENT", "ROW")) return { side: "CURRENT ROW" };
    const distance = this.accept("UNBOUNDED") ? undefined : this.expression();
    if (!this.at("PRECEDING") && !this.at("FOLLOWING")) this.fail("Expected PRECEDING or FOLLOWING");
    return { side: this.next().text.toUpperCase(), distance };
  }
}
