import type { PlainKind, ReadColumn, TextColumn } from "@varve/base";
import { type Column, type DataType, fromLeafBuffers, takeColumn } from "@varve/columnar";
import type { DecimalMark } from "./options.ts";
import { type CleanBlock, spelledCells } from "./text-blocks.ts";

/** What to ask the kernel for, to get a column of this type. */
export function taskFor(type: DataType, mark: DecimalMark, isUtc: boolean): TextColumn {
  switch (type.kind) {
    case "string":
    case "int32":
    case "int64":
    case "date":
      return { task: type.kind };
    case "float64":
      return { task: mark === "." ? "float64" : "spell" };
    case "decimal":
      return mark === "." && type.precision <= 38
        ? { task: "decimal", precision: type.precision, scale: type.scale }
        : { task: "spell" };
    case "timestamp": {
      const plain: PlainKind[] = type.utc ? (isUtc ? ["zoned", "local"] : ["zoned"]) : ["local"];
      return { task: type.unit === "micro" ? "timestamp" : "spell", plain };
    }
    default:
      return { task: "spell" };
  }
}

export function lineOfRow({ firstLine, lines }: Pick<CleanBlock, "firstLine" | "lines">): (row: number) => number {
  return (row) => firstLine + lines[row]!;
}

/** The distinct cells of a column that the kernel did not take as plain, and the line where each first stands. */
export function oddCells(block: CleanBlock, { spellings }: ReadColumn): { cells: string[]; lines: number[] } {
  if (spellings === undefined) return { cells: [], lines: [] };
  return { cells: spelledCells(spellings), lines: Array.from(spellings.firstRows, lineOfRow(block)) };
}

/** A column as the kernel built it, or else from its distinct cells, which `convert` reads once each. */
export function cleanColumn(
  block: CleanBlock,
  index: number,
  type: DataType,
  convert: (cells: string[], lines: number[]) => Column,
): Column {
  const column = block.columns[index]!;
  if (column.values) return fromLeafBuffers(type, column.values);
  const { cells, lines } = oddCells(block, column);
  return takeColumn(convert(cells, lines), column.spellings!.numbers);
}
