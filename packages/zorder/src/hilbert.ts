/**
 * The Hilbert curve, one level at a time, after Hamilton's "Compact Hilbert Indices". A level halves the cell in every
 * dimension. A `corner` has one bit for each dimension and names a half in each; a `digit` is that corner's turn along
 * the curve. A `state` says how the curve lies in the cell: the corner at which it enters, and its direction.
 */

/** Levels are converted several at a time through tables of at most this many entries. */
const MAX_TABLE_ENTRIES = 1 << 15;

function rotateLeft(corner: number, by: number, dimensions: number): number {
  return ((corner << by) | (corner >>> (dimensions - by))) & ((1 << dimensions) - 1);
}

function entryOf(state: number, dimensions: number): number {
  return (state / dimensions) | 0;
}

function turnOf(state: number, dimensions: number): number {
  return (state % dimensions) + 1;
}

export function cornerOf(digit: number, state: number, dimensions: number): number {
  return rotateLeft(digit ^ (digit >>> 1), turnOf(state, dimensions), dimensions) ^ entryOf(state, dimensions);
}

function digitOf(corner: number, state: number, dimensions: number): number {
  let digit = rotateLeft(corner ^ entryOf(state, dimensions), dimensions - turnOf(state, dimensions), dimensions);
  for (let shift = 1; shift < dimensions; shift *= 2) digit ^= digit >>> shift;
  return digit;
}

/** Which bit of the corner is settled by a bit of the digit, once the higher ones are known. */
export function cornerBitOf(digitBit: number, state: number, dimensions: number): number {
  return (digitBit + turnOf(state, dimensions)) % dimensions;
}

export function nextState(digit: number, state: number, dimensions: number): number {
  const even = digit === 0 ? 0 : (digit - 1) & ~1;
  const odd = digit === 0 ? 0 : (digit - 1) | 1;
  const trailingOnes = 31 - Math.clz32(~odd & (odd + 1));
  const turn = turnOf(state, dimensions);
  const entry = entryOf(state, dimensions) ^ rotateLeft(even ^ (even >>> 1), turn, dimensions);
  return entry * dimensions + ((turn + trailingOnes) % dimensions);
}

/** Rewrites words of corners (Z-order) as words of digits (Hilbert order), or the other way. */
export class HilbertConverter {
  readonly #dimensions: number;
  readonly #toDigits: boolean;
  readonly #stateCount: number;
  readonly #tableLevels: number;
  readonly #tables: Int32Array[] = [];

  constructor(dimensions: number, toDigits: boolean) {
    this.#dimensions = dimensions;
    this.#toDigits = toDigits;
    this.#stateCount = dimensions << dimensions;
    this.#tableLevels = Math.floor(Math.log2(MAX_TABLE_ENTRIES / this.#stateCount) / dimensions);
  }

  /** Converts the low `levels` levels of each word in place, carrying each row's state on to its next word. */
  convert(words: Int32Array, levels: number, states: Int32Array): void {
    if (this.#tableLevels < 1 || words.length < 256) {
      this.#convertDirectly(words, levels, states);
      return;
    }
    for (let left = levels; left > 0; left -= this.#tableLevels) {
      const count = Math.min(left, this.#tableLevels);
      applyTable(this.#table(count), count * this.#dimensions, (left - count) * this.#dimensions, words, states);
    }
  }

  #convertDirectly(words: Int32Array, levels: number, states: Int32Array): void {
    const dimensions = this.#dimensions;
    const mask = (1 << dimensions) - 1;
    for (let row = 0; row < words.length; row++) {
      let state = states[row]!;
      let word = 0;
      for (let level = levels - 1; level >= 0; level--) {
        const from = (words[row]! >>> (level * dimensions)) & mask;
        const to = this.#toDigits ? digitOf(from, state, dimensions) : cornerOf(from, state, dimensions);
        state = nextState(this.#toDigits ? to : from, state, dimensions);
        word = (word << dimensions) | to;
      }
      words[row] = word;
      states[row] = state;
    }
  }

  /** Maps a state followed by `levels` levels to the next state followed by those levels, converted. */
  #table(levels: number): Int32Array {
    const known = this.#tables[levels];
    if (known) return known;
    const width = levels * this.#dimensions;
    const words = new Int32Array(this.#stateCount << width).map((_, entry) => entry);
    const states = words.map((entry) => entry >>> width);
    this.#convertDirectly(words, levels, states);
    this.#tables[levels] = words.map((word, entry) => (states[entry]! << width) | word);
    return this.#tables[levels];
  }
}

function applyTable(table: Int32Array, width: number, shift: number, words: Int32Array, states: Int32Array): void {
  const mask = (1 << width) - 1;
  for (let row = 0; row < words.length; row++) {
    const from = (words[row]! >>> shift) & mask;
    const entry = table[(states[row]! << width) | from]!;
    words[row]! ^= ((entry & mask) ^ from) << shift;
    states[row] = entry >>> width;
  }
}
