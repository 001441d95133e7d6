import { fieldAt, findField, formatSchema, unknownColumn } from "@varve/columnar";
import { openInput, openParquetInput } from "@varve/import";
import type { ColumnMetaData, ParquetFile } from "@varve/parquet";
import { storageFor } from "../credentials.ts";
import { textCells } from "../output/cells.ts";
import { Grid } from "../output/grid.ts";
import { limited } from "../output/limit.ts";
import { type JsonFlag, printFacts, printJson } from "../output/report.ts";
import { type FormatFlags, printRows } from "../output/rows.ts";
import type { Terminal } from "../output/terminal.ts";
import { formatBytes, formatCount } from "../output/units.ts";

interface CatFlags extends FormatFlags {
  readonly columns?: string[];
  readonly limit?: number;
}

interface ChunkDetail {
  readonly path: string;
  readonly type: string;
  readonly codec: string;
  readonly encodings: readonly string[];
  readonly compressedBytes: number;
  readonly uncompressedBytes: number;
  readonly nullCount: number | null;
  readonly min: string | null;
  readonly max: string | null;
}

/** A value of the metadata is cut to this length, since some hold a whole schema. */
const SHOWN_METADATA_LENGTH = 80;

export async function withParquet(
  terminal: Terminal,
  name: string,
  use: (file: ParquetFile, bytes: number) => Promise<void>,
): Promise<void> {
  const { io, signal } = terminal;
  const stdin = name === "-" ? io.stdin : undefined;
  const input = await openInput(name, { stdin, signal, storageFor: (location) => storageFor(location, io.env) });
  try {
    await use(await openParquetInput(input, { signal }), input.length);
  } finally {
    await input.close();
  }
}

export function cat(terminal: Terminal, name: string, flags: CatFlags): Promise<void> {
  return withParquet(terminal, name, async (file) => {
    const all = file.schema.fields;
    const chosen = flags.columns?.map((column) => {
      const field = all[findField(all, column)];
      if (field === undefined) throw unknownColumn([column], all);
      return field;
    });
    const fields = chosen ? [...new Set(chosen)] : all;
    const batches = file.read({ columns: chosen && fields.map((field) => field.name), signal: terminal.signal });
    const rows = { schema: { fields }, [Symbol.asyncIterator]: () => batches[Symbol.asyncIterator]() };
    await printRows(terminal, limited(rows, flags.limit), flags);
  });
}

/** For each row group, its chunks. Bounds are given only where the reader trusts them. */
function chunksOf(file: ParquetFile): ChunkDetail[][] {
  const bounds = new Map<string, { min: (string | null)[]; max: (string | null)[] } | undefined>();
  const detailOf = (chunk: ColumnMetaData, group: number): ChunkDetail => {
    const key = JSON.stringify(chunk.pathInSchema);
    if (!bounds.has(key)) {
      const found = fieldAt(file.schema, chunk.pathInSchema) && file.rowGroupBounds(chunk.pathInSchema);
      bounds.set(key, found && { min: textCells(found.min), max: textCells(found.max) });
    }
    return {
      path: chunk.pathInSchema.join("."),
      type: String(chunk.type),
      codec: String(chunk.codec),
      encodings: chunk.encodings.map(String),
      compressedBytes: chunk.totalCompressedSize,
      uncompressedBytes: chunk.totalUncompressedSize,
      nullCount: chunk.statistics?.nullCount ?? null,
      min: bounds.get(key)?.min[group] ?? null,
      max: bounds.get(key)?.max[group] ?? null,
    };
  };
  return file.metadata.rowGroups.map(({ columns }, group) =>
    columns.flatMap(({ metaData }) => (metaData ? [detailOf(metaData, group)] : [])),
  );
}

export function meta(terminal: Terminal, name: string, flags: JsonFlag): Promise<void> {
  return withParquet(terminal, name, async (file, bytes) => {
    const { rowCount, createdBy, keyValueMetadata, schema } = file;
    const chunks = chunksOf(file);
    if (flags.json) {
      const rowGroups = file.rowGroups.map((group, index) => ({ ...group, columns: chunks[index] }));
      return printJson(terminal, {
        bytes,
        rowCount,
        createdBy,
        schema: formatSchema(schema),
        keyValueMetadata,
        rowGroups,
      });
    }
    const shortened = (text: string): string =>
      text.length > SHOWN_METADATA_LENGTH ? `${text.slice(0, SHOWN_METADATA_LENGTH)}…` : text;
    await printFacts(terminal, [
      ["Rows", formatCount(rowCount)],
      ["Row groups", formatCount(chunks.length)],
      ["Size", formatBytes(bytes)],
      ["Created by", createdBy],
      ["Columns", schema.fields.map((field) => formatSchema({ fields: [field] }))],
      ["Metadata", [...keyValueMetadata].map(([key, value = ""]) => shortened(`${key}=${value}`))],
    ]);
    await terminal.say("");
    const names = ["group", "column", "type", "codec", "encodings", "size", "nulls", "min", "max"];
    const grid = new Grid(
      terminal,
      names.map((column) => ({ name: column, alignRight: /group|size|nulls/.test(column) })),
    );
    await grid.print(
      chunks.flatMap((group, index) =>
        group.map(({ path, type, codec, encodings, compressedBytes, nullCount, min, max }) => [
          ...[String(index), path, type, codec, encodings.join(","), formatBytes(compressedBytes)],
          ...[String(nullCount ?? ""), min ?? "", max ?? ""],
        ]),
      ),
    );
  });
}
