import { type Keys, rowCountOf, signed } from "./keys.ts";

const DIGIT_BITS = 11;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;

/** Rows in their order so far, each beside the word that is being sorted. */
interface Run {
  readonly words: Int32Array;
  readonly rows: Int32Array;
}

/** Fetches each row's word, and returns the bits that are not the same in all. */
function load(source: Int32Array, { words, rows }: Run): number {
  let varying = 0;
  for (let i = 0; i < rows.length; i++) {
    words[i] = source[rows[i]!]!;
    varying |= words[i]! ^ words[0]!;
  }
  return varying;
}

function digitStarts(words: Int32Array, shift: number): Int32Array {
  const starts = new Int32Array(DIGIT_MASK + 2);
  for (let i = 0; i < words.length; i++) starts[((words[i]! >>> shift) & DIGIT_MASK) + 1]!++;
  for (let digit = 0; digit < DIGIT_MASK; digit++) starts[digit + 1]! += starts[digit]!;
  return starts;
}

function scatter({ words, rows }: Run, shift: number, starts: Int32Array, { words: toWords, rows: toRows }: Run): void {
  for (let i = 0; i < words.length; i++) {
    const word = words[i]!;
    const at = starts[(word >>> shift) & DIGIT_MASK]!++;
    toWords[at] = word;
    toRows[at] = rows[i]!;
  }
}

/** The rows in ascending order of key, by radix sort. Rows with equal keys keep their order. */
export function sortKeys(keys: Keys): Int32Array {
  const rowCount = rowCountOf(keys, "Keys");
  let run: Run = { words: new Int32Array(rowCount), rows: new Int32Array(rowCount) };
  let spare: Run = { words: new Int32Array(rowCount), rows: new Int32Array(rowCount) };
  for (let row = 0; row < rowCount; row++) run.rows[row] = row;
  for (const words of keys.toReversed()) {
    const varying = load(signed(words), run);
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      if (((varying >>> shift) & DIGIT_MASK) === 0) continue;
      scatter(run, shift, digitStarts(run.words, shift), spare);
      [run, spare] = [spare, run];
    }
  }
  return run.rows;
}
