import { VarveError } from "@varve/base";

let encoder: TextEncoder | undefined;
let decoder: TextDecoder | undefined;

/** Writes `text` at `offset`, where there must be room for it (three bytes a unit at most), and returns where it ends. */
export function writeUtf8(text: string, out: Uint8Array, offset: number): number {
  if (text.length <= 64) {
    let all = 0;
    for (let i = 0; i < text.length; i++) {
      const unit = text.charCodeAt(i);
      out[offset + i] = unit;
      all |= unit;
    }
    if (all < 0x80) return offset + text.length;
  }
  checkWellFormed(text);
  encoder ??= new TextEncoder();
  return offset + encoder.encodeInto(text, out.subarray(offset, offset + text.length * 3)).written;
}

function checkWellFormed(text: string): void {
  if (!text.isWellFormed()) {
    throw new VarveError("INVALID_VALUE", "The text holds half of a surrogate pair, which UTF-8 cannot store.");
  }
}

/** Unlike TextEncoder, refuses a lone surrogate rather than replace it. */
export function encodeUtf8(text: string): Uint8Array {
  checkWellFormed(text);
  encoder ??= new TextEncoder();
  return encoder.encode(text);
}

/** Unlike a default TextDecoder, keeps a leading U+FEFF and refuses invalid bytes. */
export function decodeUtf8(bytes: Uint8Array, start = 0, end: number = bytes.length): string {
  decoder ??= new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  try {
    return decoder.decode(bytes.subarray(start, end));
  } catch (cause) {
    if (cause instanceof TypeError) throw new VarveError("CORRUPT_DATA", "Text is not valid UTF-8.", { cause });
    throw new VarveError("LIMIT_EXCEEDED", `A text of ${end - start} bytes is too long for a string.`, { cause });
  }
}

export function isValidUtf8(bytes: Uint8Array, start = 0, end: number = bytes.length): boolean {
  const isUtf8 = end - start > 256 && globalThis.process?.getBuiltinModule?.("node:buffer")?.isUtf8;
  if (isUtf8) return isUtf8(bytes.subarray(start, end));
  for (let at = start; at < end; ) {
    const lead = bytes[at++]!;
    if (lead < 0x80) continue;
    const following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    if (lead < 0xc2 || lead > 0xf4 || at + following > end) return false;
    // The second byte rules out overlong forms, surrogates and code points past U+10FFFF.
    const low = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
    const high = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
    if (bytes[at]! < low || bytes[at]! > high) return false;
    for (let i = 1; i < following; i++) if ((bytes[at + i]! & 0xc0) !== 0x80) return false;
    at += following;
  }
  return true;
}
