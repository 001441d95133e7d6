import { isNested, type Schema, sameType } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import { openParquet, type ParquetFile } from "@varve/parquet";
import { openStore } from "@varve/storage";
import type { AddFile, Snapshot } from "@varve/table";
import type { Engine } from "../duckdb/engine.ts";
import { nodeModules } from "../duckdb/load.ts";
import { duckTypeOf } from "../duckdb/types.ts";
import { hasChars } from "./char-padding.ts";
import { byteSource, pathPattern } from "./files.ts";

/** Smaller files are read sooner than they are vetted. */
const LEAST_MEAN_BYTES = 1 << 20;
const MOST_FILES = 1000;
const FOOTERS_AT_ONCE = 16;
const READABLE_CODECS = ["uncompressed", "snappy", "gzip", "brotli", "zstd", "lz4_raw"];
/** A name in the table's own folder that needs no decoding. */
const PLAIN_NAME = /^\w[\w.-]*$/;

async function plainFiles(
  snapshot: Snapshot,
  where: Expression | undefined,
  signal: AbortSignal | undefined,
): Promise<AddFile[] | undefined> {
  const files: AddFile[] = [];
  let bytes = 0;
  for await (const add of snapshot.files({ ...(where && { where }), signal })) {
    if (add.deletionVector || !PLAIN_NAME.test(add.path) || files.push(add) > MOST_FILES) return undefined;
    bytes += add.size;
  }
  return bytes / files.length >= LEAST_MEAN_BYTES ? files : undefined;
}

type Chunk = NonNullable<ParquetFile["metadata"]["rowGroups"][number]["columns"][number]["metaData"]>;

/** Whether DuckDB decodes a chunk, and to the values that Varve does. */
function isReadable({ type, codec, encodings }: Chunk): boolean {
  const isPlain = (encoding: string): boolean => /^(PLAIN|RLE|BIT_PACKED)/.test(encoding);
  if (type === "INT96" || !READABLE_CODECS.includes(codec)) return false;
  return encodings.every(
    (encoding) => isPlain(encoding) || (type !== "FIXED_LEN_BYTE_ARRAY" && /^(DELTA|BYTE_STREAM)/.test(encoding)),
  );
}

/** DuckDB skips rows by whatever bounds and bloom filters it finds, so none may be one that Varve would ignore. */
function cannotMislead(file: ParquetFile, chunks: readonly Chunk[]): boolean {
  const { schema, metadata } = file;
  const isOrdered = metadata.columnOrders?.every((order) => order.TYPE_ORDER ?? order.IEEE_754_TOTAL_ORDER);
  return (
    schema.fields.every(({ name }) => file.hasSoundStatistics(name)) &&
    chunks.every(({ statistics: { min, max, minValue, maxValue } = {}, bloomFilterOffset }) => {
      // The deprecated min and max are in signed order, whatever the type.
      const hasOnlyOldBounds = (min && !minValue) || (max && !maxValue);
      // A bloom filter tells 0 from -0, which SQL does not.
      return !hasOnlyOldBounds && (isOrdered || !(minValue ?? maxValue)) && bloomFilterOffset === undefined;
    })
  );
}

async function storesAsIs(file: ParquetFile, { fields }: Schema, signal: AbortSignal | undefined): Promise<boolean> {
  const { schema, metadata, keyValueMetadata } = file;
  const chunks = metadata.rowGroups.flatMap(({ columns }) => columns.map(({ metaData }) => metaData!));
  const hasTimes = fields.some(({ type }) => type.kind === "date" || type.kind === "timestamp");
  // DuckDB turns GeoParquet into geometries, and knows nothing of the old calendar that Spark may have used.
  const changesMeaning = (key: string): boolean => key === "geo" || (hasTimes && key.startsWith("org.apache.spark."));
  return (
    schema.fields.length === fields.length &&
    schema.fields.every(
      ({ name, type }, index) => name === fields[index]!.name && sameType(type, fields[index]!.type),
    ) &&
    ![...keyValueMetadata.keys()].some(changesMeaning) &&
    chunks.every(isReadable) &&
    cannotMislead(file, chunks) &&
    // DuckDB would not check them.
    !(await file.hasPageChecksums({ signal }))
  );
}

/** Whether every file stores exactly the table's columns, and all in one way. */
async function allStoreAsIs(
  location: string,
  files: readonly AddFile[],
  schema: Schema,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const { store, key: root } = await openStore(location);
  const forms = new Set<string | undefined>();
  const vet = async ({ path, size }: AddFile): Promise<void> => {
    const file = await openParquet(byteSource(store, `${root}/${path}`, size), { signal });
    forms.add((await storesAsIs(file, schema, signal)) ? JSON.stringify(file.metadata.schema.slice(1)) : undefined);
  };
  for (let at = 0; at < files.length; at += FOOTERS_AT_ONCE) {
    const outcomes = await Promise.allSettled(files.slice(at, at + FOOTERS_AT_ONCE).map(vet));
    signal?.throwIfAborted();
    // A scan meets the same failure, and says what it means for the table.
    if (outcomes.some(({ status }) => status === "rejected") || forms.size > 1 || forms.has(undefined)) return false;
  }
  return true;
}

/**
 * A query by which DuckDB reads a snapshot's files itself, on all its threads; or undefined unless that is sure to
 * give what a scan would. The table must be local and flat, and need nothing from its log but the list of files.
 */
export async function directReadSql(
  engine: Engine,
  location: string,
  snapshot: Snapshot,
  where: Expression | undefined,
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  const { schema, partitionBy, properties } = snapshot;
  const isMapped = (properties.get("delta.columnMapping.mode") ?? "none") !== "none";
  const isFlat = schema.fields.every(({ type }) => !isNested(type) && type.kind !== "variant");
  if (engine.isBorrowed || !location.startsWith("file:") || isMapped || !isFlat || partitionBy.length > 0)
    return undefined;
  // Files may hold a `char` without its padding.
  if (hasChars(schema)) return undefined;
  const files = await plainFiles(snapshot, where, signal);
  if (!files || !(await allStoreAsIs(location, files, schema, signal))) return undefined;

  const paths = files.map(({ path }) => pathPattern(nodeModules().url.fileURLToPath(`${location}/${path}`)));
  // Without can_have_nan, DuckDB skips rows by bounds that leave NaN out.
  const sql = `FROM read_parquet([${paths.join(", ")}], hive_partitioning = false, can_have_nan = true)`;
  const types = await engine.run({ sql: `${sql} LIMIT 0`, signal }, (result) => result.columnTypes().join());
  return types === schema.fields.map(({ type }) => duckTypeOf(engine.duckdb, type)).join() ? sql : undefined;
}
