import { type Column, concatColumns, takeColumn } from "@varve/columnar";
import { type Key, keyComparator } from "./keys.ts";

/** Where a row is. Rows whose keys are equal come in the order of these three. */
export interface Place {
  readonly file: number;
  readonly rowGroup: number;
  readonly row: number;
}

/** A row, with its keys at `index` of some columns. */
export interface Mark {
  readonly place: Place;
  readonly values: readonly Column[];
  readonly index: number;
}

export function comparePlaces(a: Place, b: Place): number {
  return a.file - b.file || a.rowGroup - b.rowGroup || a.row - b.row;
}

/** The first rows in an order, of all that it has been shown, that come after a given one. */
export class Leaders {
  /** In order. */
  places: Place[] = [];
  readonly #keys: readonly Key[];
  readonly #count: number;
  readonly #after: Mark | undefined;
  #values: readonly Column[] = [];

  constructor(keys: readonly Key[], count: number, after: Mark | undefined) {
    this.#keys = keys;
    this.#count = count;
    this.#after = after;
  }

  /** The row to beat, once there are enough. */
  get last(): Mark | undefined {
    const index = this.#count - 1;
    return this.places.length > index ? { place: this.places[index]!, values: this.#values, index } : undefined;
  }

  /** `rows` ascend, and `values` holds their keys. */
  consider(file: number, rowGroup: number, rows: Int32Array, values: readonly Column[]): void {
    const keys = this.#keys;
    const against = (mark: Mark | undefined, otherwise: number): ((index: number) => number) => {
      if (mark === undefined) return () => otherwise;
      const compare = keyComparator(keys, values, mark.values);
      return (index) => compare(index, mark.index) || comparePlaces({ file, rowGroup, row: rows[index]! }, mark.place);
    };
    const [sinceStart, untilLast] = [against(this.#after, 1), against(this.last, -1)];
    const byKeys = keyComparator(keys, values, values);
    const compare = (a: number, b: number): number => byKeys(a, b) || a - b;
    const best: number[] = [];
    let worst: number | undefined;
    // Rows mostly ascend, so the first to be tried are those most likely to stay.
    const backwards = keys[0]?.descending === true;
    for (let step = 0; step < rows.length; step++) {
      const index = backwards ? rows.length - 1 - step : step;
      if ((worst !== undefined && compare(index, worst) > 0) || untilLast(index) > 0 || sinceStart(index) <= 0)
        continue;
      if (best.push(index) < 2 * this.#count) continue;
      best.sort(compare).length = this.#count;
      worst = best.at(-1);
    }
    if (best.length === 0) return;
    const places = this.places.concat(best.map((index) => ({ file, rowGroup, row: rows[index]! })));
    const joined = values.map((column, at) =>
      concatColumns([this.#values[at] ?? [], takeColumn(column, Int32Array.from(best))].flat()),
    );
    const compareJoined = keyComparator(keys, joined, joined);
    const order = [...places.keys()]
      .sort((a, b) => compareJoined(a, b) || comparePlaces(places[a]!, places[b]!))
      .slice(0, this.#count);
    this.places = order.map((index) => places[index]!);
    this.#values = joined.map((column) => takeColumn(column, Int32Array.from(order)));
  }
}
