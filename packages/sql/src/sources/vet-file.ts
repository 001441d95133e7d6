import { childFields, type Field } from "@varve/columnar";
import type { ParquetFile } from "@varve/parquet";

const READABLE_CODECS = ["uncompressed", "snappy", "gzip", "brotli", "zstd", "lz4_raw"];
const PLAIN_ENCODINGS = ["PLAIN", "PLAIN_DICTIONARY", "RLE", "RLE_DICTIONARY", "BIT_PACKED"];
/** Columns that DuckDB adds, unless the file has its own of those names. */
const VIRTUAL_COLUMNS = ["file_index", "file_row_number"];

type Chunk = NonNullable<ParquetFile["metadata"]["rowGroups"][number]["columns"][number]["metaData"]>;

function holdsTimes({ type }: Field): boolean {
  return type.kind === "date" || type.kind === "timestamp" || childFields(type).some(holdsTimes);
}

/** Whether DuckDB decodes a chunk, and to the values that Varve does. */
function isReadable({ type, codec, encodings }: Chunk): boolean {
  if (type === "INT96" || !READABLE_CODECS.includes(codec)) return false;
  return encodings.every(
    (encoding) =>
      PLAIN_ENCODINGS.includes(encoding) || (type !== "FIXED_LEN_BYTE_ARRAY" && /^(DELTA|BYTE_STREAM)/.test(encoding)),
  );
}

/** DuckDB skips rows by whatever bounds and bloom filters it finds, so none may be one that Varve would ignore. */
function cannotMislead(file: ParquetFile, columns: readonly string[], chunks: readonly Chunk[]): boolean {
  const { metadata } = file;
  const isOrdered = metadata.columnOrders?.every((order) => order.TYPE_ORDER ?? order.IEEE_754_TOTAL_ORDER);
  return (
    columns.every((name) => file.hasSoundStatistics(name)) &&
    chunks.every(({ statistics: { min, max, minValue, maxValue } = {}, bloomFilterOffset }) => {
      // The deprecated min and max are in signed order, whatever the type.
      const hasOnlyOldBounds = (min && !minValue) || (max && !maxValue);
      // A bloom filter tells 0 from -0, which SQL does not.
      return !hasOnlyOldBounds && (isOrdered || !(minValue ?? maxValue)) && bloomFilterOffset === undefined;
    })
  );
}

/** Whether DuckDB, reading some columns of the file itself, gives the values that Varve's reader does. */
export async function readsAlike(
  file: ParquetFile,
  columns: readonly string[],
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const { schema, metadata, keyValueMetadata } = file;
  const chunks = metadata.rowGroups
    .flatMap((group) => group.columns.map(({ metaData }) => metaData!))
    .filter(({ pathInSchema }) => columns.includes(pathInSchema[0]!));
  const hasTimes = schema.fields.some((field) => columns.includes(field.name) && holdsTimes(field));
  // DuckDB turns GeoParquet into geometries, and knows nothing of the old calendar that Spark may have used.
  const changesMeaning = (key: string): boolean => key === "geo" || (hasTimes && key.startsWith("org.apache.spark."));
  const names = [...VIRTUAL_COLUMNS, ...schema.fields.map(({ name }) => name.toLowerCase())];
  return (
    new Set(names).size === names.length &&
    ![...keyValueMetadata.keys()].some(changesMeaning) &&
    chunks.every(isReadable) &&
    cannotMislead(file, columns, chunks) &&
    // DuckDB would not check them.
    !(await file.hasPageChecksums({ signal }))
  );
}
