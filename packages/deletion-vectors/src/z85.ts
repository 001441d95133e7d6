import { corrupt, DeletionVectorError } from "./errors.ts";

const ALPHABET = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

/** Encodes bytes as Z85, padded with zeros to a multiple of 4 as Delta does. */
export function encodeZ85(bytes: Uint8Array): string {
  const text = new Uint8Array(Math.ceil(bytes.length / 4) * 5);
  for (let from = 0, to = 0; from < bytes.length; from += 4, to += 5) {
    let word = 0;
    for (let i = 0; i < 4; i++) word = word * 256 + (bytes[from + i] ?? 0);
    for (let i = 4; i >= 0; i--) {
      text[to + i] = ALPHABET.charCodeAt(word % 85);
      word = Math.floor(word / 85);
    }
  }
  return new TextDecoder().decode(text);
}

/** Decodes Z85. With `byteLength`, the length before padding, the result is cut back to it. */
export function decodeZ85(text: string, byteLength?: number): Uint8Array {
  if (byteLength !== undefined && !(Number.isSafeInteger(byteLength) && byteLength >= 0)) {
    throw new DeletionVectorError("INVALID_VALUE", `${byteLength} is not a length; give a whole number from 0.`, {
      byteLength,
    });
  }
  if (text.length % 5 !== 0) throw corrupt("The Z85 text", `its length, ${text.length}, is not a multiple of 5`);
  const bytes = new Uint8Array((text.length / 5) * 4);
  if (byteLength !== undefined && Math.ceil(byteLength / 4) * 4 !== bytes.length) {
    throw corrupt("The Z85 text", `it holds ${bytes.length} bytes, where ${byteLength} are expected`);
  }
  const view = new DataView(bytes.buffer);
  for (let from = 0, to = 0; from < text.length; from += 5, to += 4) {
    // Rust's z85 crate writes a "#" for each byte that the last group lacks. No group of plain Z85 starts with one.
    const lacking = Math.max(0, to + 4 - (byteLength ?? bytes.length));
    const marks = text.startsWith("#".repeat(lacking), from) ? lacking : 0;
    let word = 0;
    for (let i = from + marks; i < from + 5; i++) {
      const digit = ALPHABET.indexOf(text[i]!);
      if (digit < 0) throw corrupt("The Z85 text", `${JSON.stringify(text[i])} is not in its alphabet`);
      word = word * 85 + digit;
    }
    word *= 256 ** marks;
    if (word > 0xffffffff) throw corrupt("The Z85 text", `the group at ${from} is past 32 bits`);
    view.setUint32(to, word);
  }
  return bytes.subarray(0, byteLength);
}
