import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  batchFromRows,
  type Column,
  columnFromValues,
  columnToValues,
  concatBatches,
  fixedColumn,
  formatTimestamp,
  fromArrow,
  toArrowBytes,
} from "@varve/columnar";
import { openParquet, readParquet, writeParquet } from "@varve/parquet";
import { collect, loadRows, saveRows, schemaOf } from "../arrow-files.ts";
import type { Case, Cases, Run } from "../case.ts";
import { rows, scaled } from "../datasets.ts";

/** Its fastest settings: whole column chunks, no rows, no Date objects, and snappy in WebAssembly. */
async function hyparquet({ inputs, folder, time }: Run): Promise<void> {
  const { parquetRead } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  const file = new Uint8Array(await readFile(join(inputs.file!, "data.parquet"))).buffer;
  const chunks: { columnName: string; rowStart: number; columnData: ArrayLike<unknown> }[] = [];
  const parsers = { timestampFromMicroseconds: (micros: bigint): bigint => micros };
  await time(() => parquetRead({ file, compressors, parsers, onChunk: (chunk) => chunks.push(chunk) }));

  chunks.sort((a, b) => a.rowStart - b.rowStart);
  const schema = await schemaOf(inputs.source!);
  const columns = schema.fields.map(({ name, type }) => {
    const values = chunks.flatMap((chunk) => (chunk.columnName === name ? Array.from(chunk.columnData) : []));
    if (type.kind !== "timestamp") return columnFromValues(type, values);
    return fixedColumn(type, BigInt64Array.from(values as bigint[]));
  });
  await saveRows([{ schema, columns, rowCount: columns[0]!.length }], folder);
}

async function timeRows({ inputs, folder, time }: Run, read: (file: ArrayBuffer) => Promise<object[]>): Promise<void> {
  const file = new Uint8Array(await readFile(join(inputs.file!, "data.parquet"))).buffer;
  const found = (await time(() => read(file))) as { called_at: unknown }[];
  for (const row of found)
    if (typeof row.called_at === "bigint") row.called_at = formatTimestamp(row.called_at, "micro", true);
  await saveRows([batchFromRows(found, await schemaOf(inputs.source!))], folder);
}

/** It gives a time as a Date, which drops the microseconds, so here it is given as a number of them. */
async function hyparquetRows(run: Run): Promise<void> {
  const { parquetReadObjects } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  const parsers = { timestampFromMicroseconds: (micros: bigint): bigint => micros };
  await timeRows(run, (file) => parquetReadObjects({ file, compressors, parsers }));
}

/** Typed arrays wherever it takes them. */
async function hyparquetWriter({ inputs, folder, time }: Run): Promise<void> {
  const { parquetWriteBuffer } = await import("hyparquet-writer");
  const batches = await loadRows(inputs.source!);
  const { schema, columns } = concatBatches(batches[0]!.schema, batches);
  const dataOf = (column: Column): unknown[] =>
    (column.layout === "fixed" && column.nullCount === 0 ? column.values : columnToValues(column)) as unknown[];
  const columnData = schema.fields.map(({ name }, index) => ({ name, data: dataOf(columns[index]!) }));
  const types = {
    int32: { type: "INT32" },
    int64: { type: "INT64" },
    float64: { type: "DOUBLE" },
    boolean: { type: "BOOLEAN" },
    string: { type: "BYTE_ARRAY", converted_type: "UTF8" },
    timestamp: { type: "INT64", logical_type: { type: "TIMESTAMP", isAdjustedToUTC: true, unit: "MICROS" } },
  } as const;
  const leaves = schema.fields.map(({ name, type }, index) => ({
    name,
    repetition_type: columns[index]!.nullCount > 0 ? ("OPTIONAL" as const) : ("REQUIRED" as const),
    ...types[type.kind as keyof typeof types],
  }));
  const elements = [{ name: "root", num_children: leaves.length }, ...leaves];
  const bytes = await time(() => parquetWriteBuffer({ columnData, schema: elements }));
  await writeFile(join(folder, "data.parquet"), new Uint8Array(bytes));
}

/** The rows stay in WebAssembly's memory while the clock runs. */
async function wasmReader({ inputs, folder, time }: Run): Promise<void> {
  const { readParquet } = await import("parquet-wasm/node");
  const bytes = await readFile(join(inputs.file!, "data.parquet"));
  const table = await time(() => readParquet(bytes, { batchSize: 1 << 20 }));
  await saveRows(fromArrow(table.intoIPCStream()), folder);
}

async function wasmWriter({ inputs, folder, time }: Run): Promise<void> {
  const wasm = await import("parquet-wasm/node");
  const table = wasm.Table.fromIPCStream(await toArrowBytes(await loadRows(inputs.source!)));
  const properties = new wasm.WriterPropertiesBuilder().setCompression(wasm.Compression.SNAPPY).build();
  await writeFile(join(folder, "data.parquet"), await time(() => wasm.writeParquet(table, properties)));
}

export const parquetCases: Cases = (size): Case[] => {
  const source = rows("variants", scaled(1_000_000, size, 2000));
  return [
    {
      name: "parquet-decode",
      inputs: { source, file: { make: "parquet_file", options: { rows: source } } },
      backEnd: "off",
      async varve({ inputs, folder, time }) {
        const bytes = await readFile(join(inputs.file!, "data.parquet"));
        await saveRows(await time(async () => collect((await openParquet(bytes)).read())), folder);
      },
      peers: [
        { name: "hyparquet", target: 4, routes: [hyparquet] },
        { name: "parquet-wasm", target: undefined, routes: [wasmReader] },
      ],
      check: { kind: "rows", sql: "FROM source" },
    },
    {
      name: "parquet-rows",
      inputs: { source, file: { make: "parquet_file", options: { rows: source } } },
      backEnd: "off",
      varve: (run) => timeRows(run, readParquet),
      peers: [{ name: "hyparquet", target: 2, routes: [hyparquetRows] }],
      check: { kind: "rows", sql: "FROM source" },
    },
    {
      name: "parquet-encode",
      inputs: { source },
      backEnd: "off",
      async varve({ inputs, folder, time }) {
        const batches = await loadRows(inputs.source!);
        await writeFile(
          join(folder, "data.parquet"),
          await time(() => writeParquet(batches, { compression: "snappy" })),
        );
      },
      peers: [
        { name: "hyparquet-writer", target: 4, routes: [hyparquetWriter] },
        { name: "parquet-wasm", target: undefined, routes: [wasmWriter] },
      ],
      check: { kind: "parquet", sql: "FROM source" },
    },
  ];
};
