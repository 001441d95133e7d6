import { cutFiles } from "@varve/zorder";

const MAX_BITS = 20;
/** How finely the rows of one file stand in for it when cuts are chosen. */
const MARKS_PER_FILE = 48;

/** Counts the rows in each cell of an order, which places every cell boundary exactly before any row is sorted. */
export class CellCounts {
  readonly #shift: number;
  readonly #counts: Float64Array;
  #rowCount = 0;

  constructor(cellBits: number, expectedRows: number) {
    const bits = Math.min(cellBits, MAX_BITS, Math.ceil(Math.log2(expectedRows + 2)));
    this.#shift = cellBits - bits;
    this.#counts = new Float64Array(2 ** bits);
  }

  get rowCount(): number {
    return this.#rowCount;
  }

  add(cells: Uint32Array): void {
    const [counts, shift] = [this.#counts, this.#shift];
    for (let row = 0; row < cells.length; row++) counts[cells[row]! >>> shift]!++;
    this.#rowCount += cells.length;
  }

  /** Cuts the sorted rows from position `start` on into files of about `targetRows`, and gives where each ends. */
  cut(start: number, targetRows: number): number[] {
    const counts = this.#counts;
    const rowsBefore = new Float64Array(counts.length + 1);
    for (let cell = 0; cell < counts.length; cell++) rowsBefore[cell + 1] = rowsBefore[cell]! + counts[cell]!;
    const step = Math.max(1, targetRows / MARKS_PER_FILE);
    const positionOf = (mark: number): number => start + Math.floor(mark * step);
    const marks = new Uint32Array(Math.ceil((this.#rowCount - start) / step));
    for (let mark = 0, cell = 0; mark < marks.length; mark++) {
      while (cell + 1 < counts.length && rowsBefore[cell + 1]! <= positionOf(mark)) cell++;
      marks[mark] = cell;
    }
    const inOrder = Int32Array.from(marks.keys());
    return cutFiles([marks], inOrder, Math.round(targetRows / step)).map((end) => {
      if (end === marks.length) return this.#rowCount;
      const [before, after] = [marks[end - 1]!, marks[end]!];
      if (before === after) return positionOf(end);
      const level = 31 - Math.clz32(before ^ after);
      return rowsBefore[(after >>> level) << level]!;
    });
  }
}
