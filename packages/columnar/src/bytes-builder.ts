import { fillBits, newBitmap, setBit } from "./bitmap.ts";
import { bytesColumn, checkOffset, MAX_OFFSET } from "./build.ts";
import type { Bitmap, BytesColumn } from "./column.ts";
import type { DataType } from "./types.ts";
import { writeUtf8 } from "./utf8.ts";

/** Builds a string or binary column row by row. */
export class BytesBuilder {
  readonly #type: DataType;
  #offsets: Int32Array;
  #data: Uint8Array;
  #validity: Bitmap | null = null;
  #length = 0;
  #size = 0;

  constructor(type: DataType, expectedRows = 16, expectedBytes = 256) {
    this.#type = type;
    this.#data = new Uint8Array(Math.min(expectedBytes, MAX_OFFSET));
    this.#offsets = new Int32Array(expectedRows + 1);
  }

  append(bytes: Uint8Array, start = 0, end: number = bytes.length): void {
    this.#reserve(end - start);
    const data = this.#data;
    if (end - start > 32) data.set(bytes.subarray(start, end), this.#size);
    else for (let from = start, to = this.#size; from < end; ) data[to++] = bytes[from++]!;
    this.#size += end - start;
    this.#endRow(true);
  }

  appendText(text: string): void {
    this.#reserve(text.length * 3);
    this.#size = writeUtf8(text, this.#data, this.#size);
    this.#endRow(true);
  }

  appendNull(): void {
    if (this.#validity === null) {
      this.#validity = newBitmap(this.#offsets.length);
      fillBits(this.#validity, 0, this.#length);
    }
    this.#endRow(false);
  }

  finish(): BytesColumn {
    const offsets = this.#offsets.subarray(0, this.#length + 1);
    return bytesColumn(this.#type, offsets, this.#data.subarray(0, this.#size), this.#validity);
  }

  #reserve(bytes: number): void {
    const needed = this.#size + bytes;
    if (needed <= this.#data.length) return;
    const data = new Uint8Array(Math.max(needed, Math.min(this.#data.length * 2, MAX_OFFSET)));
    data.set(this.#data.subarray(0, this.#size));
    this.#data = data;
  }

  #endRow(present: boolean): void {
    if (this.#length + 1 === this.#offsets.length) {
      const offsets = new Int32Array(this.#offsets.length * 2);
      offsets.set(this.#offsets);
      this.#offsets = offsets;
      if (this.#validity !== null) {
        const validity = newBitmap(offsets.length);
        validity.set(this.#validity);
        this.#validity = validity;
      }
    }
    if (present && this.#validity !== null) setBit(this.#validity, this.#length);
    this.#offsets[++this.#length] = checkOffset(this.#size);
  }
}
