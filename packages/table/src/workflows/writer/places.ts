import type { Position } from "./options.ts";

/** Where an event stands among all of a commit's, and in its source. */
export interface Place {
  readonly order: number;
  readonly position: Position;
}

/** The places of many events, with no object for each. */
export class Places {
  readonly orders: number[] = [];
  readonly #offsets: Position["offset"][] = [];
  readonly #partitions: Position["partition"][] = [];

  add(order: number, { offset, partition }: Position): void {
    this.orders.push(order);
    if (partition !== undefined) this.#partitions[this.#offsets.length] = partition;
    this.#offsets.push(offset);
  }

  at(index: number): Place {
    const [offset, partition] = [this.#offsets[index], this.#partitions[index]];
    return { order: this.orders[index]!, position: { offset, partition } };
  }
}
