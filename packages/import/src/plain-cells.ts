import {
  BytesBuilder,
  type Column,
  type DataType,
  fixedColumn,
  newBitmap,
  newValues,
  plainDays,
  plainMicros,
  setBit,
  wordsOf,
} from "@varve/columnar";
import type { DecimalMark } from "./options.ts";
import { plainTail } from "./plain-numbers.ts";

/** Gives the stored value of a cell in its plainest spelling, or NaN. */
type Parse = (text: string) => number;

function parserFor(type: DataType, mark: DecimalMark, isUtc: boolean): Parse | undefined {
  switch (type.kind) {
    case "int32":
      return (text) => (plainTail(text) === 0 && Math.abs(Number(text)) < 2 ** 31 ? Number(text) : Number.NaN);
    case "int64":
      return (text) => (plainTail(text) === 0 ? Number(text) : Number.NaN);
    case "float64":
      return mark === ","
        ? undefined
        : (text) => (plainTail(text) >= 0 || String(Number(text)) === text ? Number(text) : Number.NaN);
    case "date":
      return (text) => (text.length === 10 ? plainDays(text) : Number.NaN);
    case "timestamp":
      if (type.unit !== "micro") return undefined;
      return (text) => ((text.endsWith("Z") ? type.utc : isUtc || !type.utc) ? plainMicros(text) : Number.NaN);
    default:
      return undefined;
  }
}

function textColumn(type: DataType, cells: readonly (string | null)[]): Column {
  const builder = new BytesBuilder(type, cells.length);
  for (const cell of cells) {
    if (cell === null) builder.appendNull();
    else builder.appendText(cell);
  }
  return builder.finish();
}

/** Builds a column with no object or BigInt for each value, or gives up at the first cell that is not plain. */
export function plainColumn(
  type: DataType,
  cells: readonly (string | null)[],
  mark: DecimalMark,
  isUtc: boolean,
): Column | undefined {
  if (type.kind === "string") return textColumn(type, cells);
  const parse = parserFor(type, mark, isUtc);
  if (parse === undefined) return undefined;
  const values = newValues(type, cells.length);
  const words = values instanceof BigInt64Array ? wordsOf(values) : undefined;
  const validity = newBitmap(cells.length);
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    if (!cell) continue;
    const value = parse(cell);
    if (Number.isNaN(value)) return undefined;
    setBit(validity, row);
    if (words === undefined) {
      values[row] = value;
    } else {
      words[row * 2] = value;
      words[row * 2 + 1] = Math.floor(value / 2 ** 32);
    }
  }
  return fixedColumn(type, values, validity);
}
