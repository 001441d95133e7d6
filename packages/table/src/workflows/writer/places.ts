import type { Position } from "./options.ts";

/** Where an event stands among all of a commit's, and in its source. */
export interface Place {
  readonly order: number;
  readonly position: Position;
}

/** The places of many events, with no object for each. */
export class Places {
  readonly orders: number[];
  readonly #offsets: Position["offset"][];
  readonly #partitions: Position["partition"][] = [];
  #count = 0;

  constructor(expected: number) {
    this.orders = new Array(expected);
    this.#offsets = new Array(expected);
  }

  add(order: number, { offset, partition }: Position): void {
    const at = this.#count++;
    this.orders[at] = order;
    this.#offsets[at] = offset;
    if (partition !== undefined) this.#partitions[at] = partition;
  }

  at(index: number): Place {
    const [offset, partition] = [this.#offsets[index], this.#partitions[index]];
    return { order: this.orders[index]!, position: { offset, partition } };
  }
}
