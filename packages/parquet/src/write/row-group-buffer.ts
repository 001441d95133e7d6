import { type Column, LONG_ENTRY_BYTES, sliceColumn, spelledOutBytes } from "@varve/columnar";
import type { RawPiece, RawRows } from "../raw-field.ts";
import { newDictionaryBytes, rangeBytes } from "./pieces.ts";

/** Roughly what the objects of one column take, so that many tiny batches fill a row group too. */
const PIECE_OVERHEAD = 256;
/** Once a column's dictionaries pass the default `dictionaryBytes`, the encoder may have to spell its values out. */
const SHARED_DICTIONARY_BYTES = 1 << 20;

/** Consecutive rows of one top-level field. */
export type FieldPiece = Column | readonly RawPiece[];

/** The rows of a row group that is not yet encoded, as the pieces that they came in. */
export class RowGroupBuffer {
  /** For each top-level field. */
  readonly pieces: FieldPiece[][] = [];
  rowCount = 0;
  /** The size of the rows alone, which is what their encoded size follows. */
  rowBytes = 0;
  #otherBytes = 0;
  #firstPieceBytes = 0;
  /** For each top-level field. */
  readonly #dictionaryBytes: number[] = [];
  readonly #dictionaries = new Set<Int32Array>();

  get bytes(): number {
    return Math.ceil(this.rowBytes + this.#otherBytes);
  }

  /**
   * What counts towards the limit. The dictionaries of the first piece are held however few rows are taken, so
   * counting them would only cut a batch with a large dictionary into single rows.
   */
  get dataBytes(): number {
    return this.rowBytes + this.#otherBytes - this.#firstPieceBytes;
  }

  addRaw({ pieces, rowCount, decodedBytes }: RawRows): void {
    for (const [index, leaves] of pieces.entries()) {
      this.pieces[index] ??= [];
      this.pieces[index].push(leaves);
      for (const { stored } of leaves) this.#otherBytes += PIECE_OVERHEAD + stored.pages.length;
    }
    this.rowBytes += decodedBytes;
    this.rowCount += rowCount;
  }

  /** Takes rows from `start` on, as many as keep it within the limits but at least one, and returns where they end. */
  fill(columns: readonly Column[], start: number, maxRows: number, maxBytes: number): number {
    const length = columns[0]!.length;
    const room = maxBytes - this.dataBytes;
    for (const [index, column] of columns.entries()) {
      const added = newDictionaryBytes(column, this.#dictionaries);
      this.#dictionaryBytes[index] = (this.#dictionaryBytes[index] ?? 0) + added;
      this.#otherBytes += PIECE_OVERHEAD + added;
    }
    const crowded = columns.filter((_, index) => this.#dictionaryBytes[index]! > SHARED_DICTIONARY_BYTES);
    const sizeTo = (end: number): number =>
      columns.reduce((sum, column) => sum + rangeBytes(column, start, end), 0) +
      crowded.reduce((sum, column) => sum + spelledOutBytes(column, start, end, LONG_ENTRY_BYTES), 0);
    let end = Math.min(length, start + maxRows - this.rowCount);
    if (sizeTo(end) > room) {
      // The first row that does not fit goes in too, so the group is then full.
      for (let fits = start; end - fits > 1; ) {
        const middle = Math.floor((fits + end) / 2);
        if (sizeTo(middle) > room) end = middle;
        else fits = middle;
      }
    }
    for (const [index, column] of columns.entries()) {
      this.pieces[index] ??= [];
      this.pieces[index].push(end - start === length ? column : sliceColumn(column, start, end));
    }
    if (this.rowCount === 0) this.#firstPieceBytes = this.#otherBytes;
    this.rowBytes += sizeTo(end);
    this.rowCount += end - start;
    return end;
  }
}
