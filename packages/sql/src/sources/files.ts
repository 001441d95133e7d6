import { VarveError } from "@varve/base";
import { type ByteSource, openParquet } from "@varve/parquet";
import { encodeKey, type Store } from "@varve/storage";
import type { DataFile } from "../catalog.ts";
import type { Context } from "../context.ts";
import type { Engine } from "../duckdb/engine.ts";
import type { Relation } from "../duckdb/feed.ts";
import { nodeModules } from "../duckdb/load.ts";
import { quoteText } from "../text/duckdb-dialect.ts";
import { exactCsvSql, exactJsonSql } from "./text-files.ts";

const DOWNLOAD_BYTES = 8 << 20;
/** Left to guess these, DuckDB drops rows that start with #, and strips apostrophes from around a value. */
const CSV_DIALECT = ["comment = ''", `quote = '"'`];

export function byteSource(store: Store, key: string, length: number): ByteSource {
  return { length, read: (offset, size, options) => store.getRange(key, offset, size, options) };
}

/** Varve reads the file, not DuckDB, so that it works on every store and old calendars are converted. */
export async function parquetRelation(
  { store, key, size, location }: DataFile,
  { kernels, signal }: Context,
): Promise<Relation> {
  const file = await openParquet(byteSource(store, key, size), { name: location, kernels: kernels(), signal });
  return {
    schema: file.schema,
    estimatedRows: file.rowCount,
    read: (columns, signal) => file.read({ columns, signal }),
  };
}

async function localPath(
  { store, key, size }: DataFile,
  engine: Engine,
  signal: AbortSignal | undefined,
): Promise<string> {
  const { fs, url } = nodeModules();
  if (store.url.startsWith("file:")) return url.fileURLToPath(`${store.url}/${encodeKey(key)}`);
  async function* pieces(): AsyncGenerator<Uint8Array> {
    for (let at = 0; at < size; at += DOWNLOAD_BYTES)
      yield store.getRange(key, at, Math.min(DOWNLOAD_BYTES, size - at), { signal });
  }
  // DuckDB tells the compression by the extension.
  const path = await engine.scratchFile(/(\.\w+){0,2}$/.exec(key)![0]);
  await fs.writeFile(path, pieces());
  return path;
}

/** DuckDB takes a path as a pattern. This is SQL for the one that matches only it. */
export function pathPattern(path: string): string {
  return quoteText(path.replace(/[[*?]/g, "[$&]"));
}

/** Where rows differ in length, DuckDB skips the first ones as it would a title, or takes whole lines for one column. */
async function refuseUnevenRows(
  engine: Engine,
  file: string,
  pattern: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  const rowsOf = (sql: string) => engine.run({ sql, signal }, (result) => result.getRows());
  const [found] = await rowsOf(
    `SELECT Delimiter, SkipRows, len(Columns) FROM sniff_csv(${pattern}, sample_size = -1, ${CSV_DIALECT.join(", ")})`,
  );
  const [separator, skipped, width] = [String(found![0]), Number(found![1]), Number(found![2])];
  if (skipped === 0 && width > 1) return;
  const asLines = "auto_detect = false, header = false, delim = '', quote = '', columns = {'line': 'VARCHAR'}";
  const rows = await rowsOf(`SELECT line FROM read_csv(${pattern}, ${asLines}) LIMIT ${skipped + 1}`);
  const lines = rows.map(([line]) => String(line ?? "").replace(/"[^"]*"/g, ""));
  const isUneven =
    width > 1
      ? lines.slice(0, skipped).some((line) => line.includes(separator))
      : lines.some((line) => /[,;|\t]/.test(line));
  if (!isUneven) return;
  const message = `The rows of ${file} have different numbers of cells. Import it with varve write, or query read_csv in DuckDB's dialect with the options that it needs.`;
  throw new VarveError("CORRUPT_DATA", message, { file });
}

/** A query for the rows of a CSV or JSON file, with types that DuckDB infers from all of it, widened to keep every digit. */
export async function textFileSql(file: DataFile, engine: Engine, signal: AbortSignal | undefined): Promise<string> {
  const pattern = pathPattern(await localPath(file, engine, signal));
  const always = [
    pattern,
    "sample_size = -1",
    "hive_partitioning = false",
    ...(file.format === "csv" ? CSV_DIALECT : []),
  ];
  const read = (...options: string[]): string => `FROM read_${file.format}(${[...always, ...options].join(", ")})`;
  if (file.format === "csv" && file.size > 0) await refuseUnevenRows(engine, file.location, pattern, signal);
  // Left to itself, DuckDB would guess which of 03/04/2026 is the month. Even so, it takes 03-04-26 for the year 3.
  const withDates = "dateformat = '%Y-%m-%d', timestampformat = 'iso'";
  const isEarly = "regexp_matches(typeof(COLUMNS(*)), '^(DATE|TIMESTAMP)') AND starts_with(COLUMNS(*)::VARCHAR, '00')";
  const [early] = await engine.run({ sql: `SELECT bool_or(${isEarly}) ${read(withDates)}`, signal }, (result) =>
    result.getRows(),
  );
  const withoutDates =
    file.format === "csv"
      ? "auto_type_candidates = ['BOOLEAN', 'BIGINT', 'HUGEINT', 'DOUBLE']"
      : "dateformat = 'none%Y', timestampformat = 'none%Y'";
  const dates = early!.includes(true) ? withoutDates : withDates;
  return file.format === "csv"
    ? exactCsvSql({ engine, signal }, (...options) => read(dates, ...options))
    : exactJsonSql({ engine, signal }, pattern, read(dates));
}
