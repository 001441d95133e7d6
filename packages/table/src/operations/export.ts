import { VarveError } from "@varve/base";
import { type ArrowSource, isFresh, toBatch } from "@varve/columnar";
import { ParquetWriter, type WriterOptions } from "@varve/parquet";
import { chooseKernels, type TableOptions } from "../context.ts";

export type ToParquetOptions = Omit<WriterOptions, "borrow" | "kernels"> & Pick<TableOptions, "native" | "kernels">;

/** Smaller than a data file's, since the writer holds three and there is no budget to go by. */
const ROW_GROUP_BYTES = 64 << 20;

/** The bytes of one Parquet file that holds the rows of a scan, of a query or of any batches. */
export async function* toParquet(source: ArrowSource, options: ToParquetOptions = {}): AsyncGenerator<Uint8Array> {
  const { native: _, ...own } = options;
  const settings = { rowGroupBytes: ROW_GROUP_BYTES, ...own, kernels: chooseKernels(options), borrow: isFresh(source) };
  const ready: Uint8Array[] = [];
  const sink = { write: (bytes: Uint8Array): void => void ready.push(bytes) };
  const stated = await source.schema;
  let writer = stated && new ParquetWriter(sink, stated, settings);
  try {
    for await (const item of source) {
      const batch = toBatch(item);
      writer ??= new ParquetWriter(sink, batch.schema, settings);
      await writer.write(batch);
      yield* ready.splice(0);
    }
    if (!writer)
      throw new VarveError("INVALID_SCHEMA", "There are no batches, and so no columns. Give the source a schema.");
    await writer.close();
    yield* ready;
  } finally {
    await writer?.abort();
  }
}
