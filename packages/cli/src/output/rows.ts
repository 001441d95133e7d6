import { type Batch, type Schema, sliceBatch, toArrow } from "@varve/columnar";
import { UsageError } from "../usage-error.ts";
import { isNumeric, jsonCells, objectWriter, textCells } from "./cells.ts";
import { CsvFormat } from "./csv.ts";
import { escapeLines } from "./escape.ts";
import { Grid, type GridRow } from "./grid.ts";
import type { Terminal } from "./terminal.ts";
import { counted } from "./units.ts";

export interface FormatFlags {
  readonly format: "table" | "json" | "ndjson" | "csv" | "arrow" | "parquet";
  readonly raw?: boolean | undefined;
  readonly quoteNumbers?: boolean | undefined;
  /** Rows are shown as they come, since more may be long in coming. */
  readonly follow?: boolean | undefined;
}

export type RowSource = (AsyncIterable<Batch> | Iterable<Batch>) & { readonly schema: Schema | Promise<Schema> };

/** Rows are turned into text this many at a time. */
const PAGE_ROWS = 1024;

async function* pagesOf(source: RowSource, terminal: Terminal): AsyncGenerator<Batch> {
  for await (const batch of source) {
    for (let start = 0; start < batch.rowCount; start += PAGE_ROWS) {
      terminal.signal.throwIfAborted();
      yield sliceBatch(batch, start, Math.min(batch.rowCount, start + PAGE_ROWS));
    }
    // Writes to a file or a terminal finish at once, so without this a Ctrl-C would wait for the next read.
    if (batch.rowCount > PAGE_ROWS) await new Promise(setImmediate);
  }
}

async function printTable(
  terminal: Terminal,
  schema: Schema,
  pages: AsyncIterable<Batch>,
  isLive: boolean,
): Promise<void> {
  const grid = new Grid(
    terminal,
    schema.fields.map(({ name, type }) => ({ name, alignRight: isNumeric(type) })),
  );
  const held: GridRow[] = [];
  let count = 0;
  for await (const page of pages) {
    const cells = page.columns.map(textCells);
    for (let row = 0; row < page.rowCount; row++) held.push(cells.map((column) => column[row] ?? null));
    count += page.rowCount;
    if (isLive || held.length >= PAGE_ROWS) await grid.print(held.splice(0));
  }
  await grid.print(held);
  const hint = grid.hasCut ? "; long values are cut to fit, and --format json shows them whole" : "";
  if (terminal.isScreen) await terminal.write(`${terminal.paint("dim", `${counted(count, "row")}${hint}`)}\n`);
}

async function printJsonRows(terminal: Terminal, pages: AsyncIterable<Batch>, flags: FormatFlags): Promise<void> {
  const isArray = flags.format === "json";
  let opening = "[\n";
  for await (const { schema, columns, rowCount } of pages) {
    const write = objectWriter(
      schema.fields.map(({ name }) => name),
      columns.map((column) => jsonCells(column, flags.quoteNumbers)),
    );
    const rows = Array.from({ length: rowCount }, (_, row) => write(row));
    const text = isArray ? opening + rows.join(",\n") : `${rows.join("\n")}\n`;
    await terminal.write(terminal.isScreen ? escapeLines(text) : text);
    opening = ",\n";
  }
  if (isArray) await terminal.write(opening === "[\n" ? "[]\n" : "\n]\n");
}

export async function printRows(terminal: Terminal, source: RowSource, flags: FormatFlags): Promise<void> {
  const schema = await source.schema;
  const pages = pagesOf(source, terminal);
  if (flags.format === "table") return printTable(terminal, schema, pages, flags.follow === true);
  if (flags.format === "csv") {
    const csv = new CsvFormat(terminal, flags.raw === true);
    await terminal.write(csv.header(schema));
    for await (const page of pages) await terminal.write(csv.rows(page));
  } else if (flags.format === "arrow" || flags.format === "parquet") {
    const [name, extension] = flags.format === "arrow" ? ["Arrow", "arrows"] : ["Parquet", "parquet"];
    if (terminal.isScreen)
      throw new UsageError(`${name} is binary. Send it to a file or a pipe, as in > rows.${extension}.`);
    if (flags.follow && name === "Parquet")
      throw new UsageError("A Parquet file is whole only at its end, which --follow never reaches.");
    const chunks =
      name === "Arrow"
        ? toArrow(source)
        : (await import("@varve/table")).toParquet(source, { signal: terminal.signal });
    for await (const bytes of chunks) await terminal.write(bytes);
  } else {
    await printJsonRows(terminal, pages, flags);
  }
}
