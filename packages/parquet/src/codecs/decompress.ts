/** Returns the `length` bytes that `input` holds, or throws. The reader checks the length. */
export type Decompress = (input: Uint8Array, length: number) => Uint8Array;
