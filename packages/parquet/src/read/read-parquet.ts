import { checkOptions } from "@varve/base";
import { type Convert, checkConvert, type Row, rowsOf } from "@varve/columnar";
import { openContext } from "./open-context.ts";
import { checkReadOptions, OPEN_OPTIONS } from "./options.ts";
import { project } from "./projection.ts";
import type { ParquetSource } from "./sources.ts";
import { streamBatches } from "./stream.ts";
import type { OpenOptions, ReadOptions } from "./types.ts";

export interface ReadParquetOptions extends OpenOptions, Omit<ReadOptions, "rowNumbers"> {
  /** Default "exact". */
  readonly convert?: Convert | undefined;
}

/** Reads a file into rows, all in memory. */
export async function readParquet<Shape = Row>(
  source: ParquetSource,
  options: ReadParquetOptions = {},
): Promise<Shape[]> {
  checkOptions("readParquet", options, [...OPEN_OPTIONS, "columns", "rowGroups", "rows", "convert"]);
  const { columns, rowGroups, rows, convert = "exact", ...open } = options;
  checkConvert(convert);
  const file = await openContext(source, open);
  const reading = { columns, rowGroups, rows, signal: open.signal };
  checkReadOptions(reading, file.rowGroups.length);
  const isUsual = !rows && !file.calendar && !file.metadata.schema.some(({ logicalType }) => logicalType?.VARIANT);
  const extras = isUsual ? undefined : await import("./extras-on-demand.ts");
  const parts: Shape[][] = [];
  for await (const batch of streamBatches({ ...file, extras }, project(file.tree.roots, columns), reading)) {
    parts.push(rowsOf<Shape>(batch, convert, extras?.decodeVariant));
  }
  return joined(parts);
}

/** `concat` copies many times faster than `flat` or a loop, but a call takes only so many arguments. */
function joined<Item>(parts: Item[][]): Item[] {
  let all: Item[] = [];
  while (parts.length > 0) all = all.concat(...parts.splice(0, 10_000));
  return all;
}
