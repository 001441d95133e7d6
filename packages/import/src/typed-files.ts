import { type Batch, type Field, findField, readArrow } from "@varve/columnar";
import { kernelsFor } from "@varve/native";
import { loadZstdDecompressor, openParquet, type ParquetFile } from "@varve/parquet";
import { contentOf, type InputFile, type Pass } from "./input-file.ts";
import type { ImportOptions } from "./options.ts";
import type { FileReader } from "./reader.ts";
import { matchField } from "./words.ts";

function typedReader(
  name: string,
  stored: readonly Field[],
  batches: (pass: Pass) => AsyncIterable<Batch>,
  options: ImportOptions,
): FileReader {
  // A file's own NOT NULL, ids and metadata are not the table's.
  const fields = stored.map(({ name, type }) => ({
    name: matchField(options.target?.fields, name)?.name ?? name,
    type,
    nullable: true,
  }));
  async function* read(wanted: readonly Field[], pass: Pass): AsyncGenerator<Batch> {
    const isWanted = fields.map((field) => findField(wanted, field.name) >= 0);
    const schema = { fields: fields.filter((_, index) => isWanted[index]) };
    for await (const { rowCount, columns } of batches(pass))
      yield { schema, rowCount, columns: columns.filter((_, index) => isWanted[index]) };
  }
  return { name, fields, profiles: [], keptAsText: new Set(), read };
}

export function openParquetInput(
  file: InputFile,
  { signal, kernels = kernelsFor() }: Pick<ImportOptions, "signal" | "kernels"> = {},
  int96: "micro" | "exact" = "micro",
): Promise<ParquetFile> {
  return openParquet(file, { name: file.name, kernels, int96, signal });
}

export async function parquetReader(file: InputFile, options: ImportOptions): Promise<FileReader> {
  const parquet = await openParquetInput(file, options, "exact");
  async function* batches({ signal, onProgress }: Pass): AsyncGenerator<Batch> {
    let rows = 0;
    for await (const batch of parquet.read({ signal })) {
      yield batch;
      rows += batch.rowCount;
      onProgress?.(rows / parquet.rowCount);
    }
  }
  return typedReader(file.name, parquet.schema.fields, batches, options);
}

export async function arrowReader(file: InputFile, options: ImportOptions): Promise<FileReader> {
  const codecs = { zstd: { decompress: await loadZstdDecompressor() } };
  const batches = (pass: Pass): AsyncIterable<Batch> => readArrow(contentOf(file, pass), { codecs });
  let fields: readonly Field[] = [];
  for await (const first of batches({ signal: options.signal })) {
    fields = first.schema.fields;
    break;
  }
  return typedReader(file.name, fields, batches, options);
}
