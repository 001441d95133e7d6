/**
 * Texts by 64-bit fingerprint, in 16 to 32 bytes each. It never misses a member, and takes another text for one about
 * once in 2^64 / size tries.
 */
export class FingerprintSet {
  /** Pairs of words. The second is odd, so that zero means an empty slot. */
  #slots = new Int32Array(2048);
  #size = 0;

  add(text: string): void {
    const [low, high] = fingerprint(text);
    if (this.#insert(low, high) && ++this.#size * 4 > this.#slots.length) this.#grow();
  }

  has(text: string): boolean {
    return this.#slots[this.#find(...fingerprint(text)) + 1] !== 0;
  }

  #find(low: number, high: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let at = (low << 1) & mask;
    while (slots[at + 1] !== 0 && (slots[at] !== low || slots[at + 1] !== high)) at = (at + 2) & mask;
    return at;
  }

  #insert(low: number, high: number): boolean {
    const at = this.#find(low, high);
    const isNew = this.#slots[at + 1] === 0;
    this.#slots[at] = low;
    this.#slots[at + 1] = high;
    return isNew;
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += 2) if (old[at + 1] !== 0) this.#insert(old[at]!, old[at + 1]!);
  }
}

function fingerprint(text: string): [low: number, high: number] {
  let low = 0x811c9dc5 | 0;
  let high = text.length;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high + unit, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return [low, high | 1];
}
