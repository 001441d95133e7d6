import { CurveError } from "./errors.ts";
import { cornerBitOf, cornerOf, nextState } from "./hilbert.ts";
import type { CurveOptions } from "./options.ts";

/** Both ends are included. */
export interface KeyRange {
  readonly first: bigint;
  readonly last: bigint;
}

/** The points whose keys share a prefix, which always form a box. */
interface Cell extends KeyRange {
  readonly low: readonly number[];
  readonly high: readonly number[];
  /** The bits of the current level's digit that are chosen so far. */
  readonly digit: number;
  readonly state: number;
}

/** A range that lies wholly in the box, or a cell that the box's edge runs through. */
type Piece = KeyRange | Cell;

const MAX_PIECES = 1 << 18;
/** Refining past the number of ranges wanted finds wider gaps to leave out. */
const PIECES_PER_RANGE = 8;

function isCell(piece: Piece): piece is Cell {
  return "low" in piece;
}

/** The half of a cell in which bit `keyBit` of the key is `bit`. */
function halve({ kind, dimensions }: CurveOptions, cell: Cell, keyBit: number, bit: number): Cell {
  const digitBit = keyBit % dimensions;
  const digit = cell.digit | (bit << digitBit);
  const isHilbert = kind === "hilbert";
  const cornerBit = isHilbert ? cornerBitOf(digitBit, cell.state, dimensions) : digitBit;
  const isUpper = ((isHilbert ? cornerOf(digit, cell.state, dimensions) : digit) >>> cornerBit) & 1;
  const dimension = dimensions - 1 - cornerBit;
  const middle = (cell.low[dimension]! + cell.high[dimension]! + 1) / 2;
  const size = 1n << BigInt(keyBit);
  return {
    first: bit ? cell.first + size : cell.first,
    last: bit ? cell.last : cell.last - size,
    low: isUpper ? cell.low.with(dimension, middle) : cell.low,
    high: isUpper ? cell.high : cell.high.with(dimension, middle - 1),
    digit: digitBit === 0 ? 0 : digit,
    state: digitBit === 0 && isHilbert ? nextState(digit, cell.state, dimensions) : cell.state,
  };
}

/** Appends a range, joining it to the one before where they touch. */
function append(pieces: Piece[], { first, last }: KeyRange): void {
  const previous = pieces.at(-1);
  if (previous && !isCell(previous) && previous.last + 1n === first)
    pieces[pieces.length - 1] = { first: previous.first, last };
  else pieces.push({ first, last });
}

/** Closes the narrowest gaps until `count` ranges are left. */
function closeGaps(ranges: readonly KeyRange[], count: number): KeyRange[] {
  const gapBefore = (index: number): bigint => ranges[index]!.first - ranges[index - 1]!.last;
  const widest = Array.from({ length: ranges.length - 1 }, (_, gap) => gap + 1).sort((a, b) =>
    Number(gapBefore(b) - gapBefore(a)),
  );
  const starts = [0, ...widest.slice(0, count - 1)].sort((a, b) => a - b);
  return starts.map((start, i) => ({
    first: ranges[start]!.first,
    last: ranges[(starts[i + 1] ?? ranges.length) - 1]!.last,
  }));
}

export function boxRanges(
  curve: CurveOptions,
  min: readonly number[],
  max: readonly number[],
  maxRanges: number | undefined,
): KeyRange[] {
  if (min.some((least, dimension) => least > max[dimension]!)) return [];
  const keyBits = curve.dimensions * curve.bits;
  const limit = Math.min(MAX_PIECES, (maxRanges ?? MAX_PIECES) * PIECES_PER_RANGE);
  const keep = (pieces: Piece[], cell: Cell): void => {
    const { low, high } = cell;
    if (low.some((least, i) => least > max[i]! || high[i]! < min[i]!)) return;
    if (low.every((least, i) => least >= min[i]! && high[i]! <= max[i]!)) append(pieces, cell);
    else pieces.push(cell);
  };
  let pieces: Piece[] = [];
  const high = min.map(() => 2 ** curve.bits - 1);
  keep(pieces, { first: 0n, last: (1n << BigInt(keyBits)) - 1n, low: min.map(() => 0), high, digit: 0, state: 0 });
  for (let keyBit = keyBits - 1; keyBit >= 0 && pieces.length <= limit; keyBit--) {
    const finer: Piece[] = [];
    for (const piece of pieces) {
      if (isCell(piece)) for (const bit of [0, 1]) keep(finer, halve(curve, piece, keyBit, bit));
      else append(finer, piece);
    }
    pieces = finer;
  }
  if (maxRanges === undefined && pieces.some(isCell)) {
    const message = `Covering this box exactly takes more than ${MAX_PIECES} pieces. Set maxRanges, or use fewer bits.`;
    throw new CurveError("LIMIT_EXCEEDED", message, { limit: MAX_PIECES });
  }
  const ranges: KeyRange[] = [];
  for (const piece of pieces) append(ranges, piece);
  return maxRanges !== undefined && ranges.length > maxRanges ? closeGaps(ranges, maxRanges) : ranges;
}
