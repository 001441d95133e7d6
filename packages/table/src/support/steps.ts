import { type Batch, plainBytes } from "@varve/columnar";

const FIRST_ROWS = 128;
const MAX_GROWTH = 16;
/** Few enough that a sudden run of large values does little harm, and enough that a step's own cost vanishes. */
const MAX_ROWS = 1 << 15;

/** What one step of an operation may make. */
export function stepBytes(memoryBudget: number): number {
  return Math.max(1 << 16, memoryBudget / 16);
}

/** Makes new rows a range at a time, where they may be far larger than the rows that they are made from. */
export class Steps {
  readonly #maxBytes: number;
  #rows = FIRST_ROWS;

  constructor(memoryBudget: number) {
    this.#maxBytes = stepBytes(memoryBudget);
  }

  /** Covers the rows from 0 up to `count`. Each range is sized by what the one before it made. */
  async *over(
    count: number,
    make: (start: number, end: number) => Batch | Promise<Batch>,
  ): AsyncGenerator<{ start: number; end: number; made: Batch }> {
    for (let start = 0, end = 0; start < count; start = end) {
      end = Math.min(count, start + this.#rows);
      const made = await make(start, end);
      const fitting = Math.floor((this.#maxBytes * (end - start)) / Math.max(1, plainBytes(made)));
      this.#rows = Math.max(1, Math.min(fitting, MAX_ROWS, Math.max(this.#rows, (end - start) * MAX_GROWTH)));
      yield { start, end, made };
    }
  }
}
