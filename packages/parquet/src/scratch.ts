const MOST_KEPT_BYTES = 16 << 20;

/** Room that fast loops may write past the end of their output. */
export const SLACK = 32;

/** A buffer that one synchronous step fills and uses before it is asked for again. Its contents are stale. */
export class Scratch {
  #buffer: ArrayBuffer | undefined;

  bytes(length: number): Uint8Array {
    return new Uint8Array(this.#reserve(length), 0, length);
  }

  ints(length: number): Int32Array {
    return new Int32Array(this.#reserve(length * 4), 0, length);
  }

  #reserve(length: number): ArrayBuffer {
    if (length > MOST_KEPT_BYTES) return new ArrayBuffer(length);
    if (this.#buffer === undefined || this.#buffer.byteLength < length) {
      this.#buffer = new ArrayBuffer(length + (length >>> 2));
    }
    return this.#buffer;
  }
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Unlike `instanceof`, this holds for an array from another realm. */
export function isBytes(value: Uint8Array): boolean {
  return ArrayBuffer.isView(value) && value.BYTES_PER_ELEMENT === 1;
}

export function bytesOf(held: ArrayBufferLike | ArrayBufferView): Uint8Array {
  return ArrayBuffer.isView(held)
    ? new Uint8Array(held.buffer, held.byteOffset, held.byteLength)
    : new Uint8Array(held);
}
