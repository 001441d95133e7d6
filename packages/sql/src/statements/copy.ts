// COPY INTO. Each file that is loaded is recorded in the same commit, as an application transaction named by its URL.
import { hasCode, restate, VarveError } from "@varve/base";
import { type Batch, conformBatch, findField, type Schema } from "@varve/columnar";
import type { ImportedRows, InputFormat } from "@varve/import";
import type { CommitResult, Table } from "@varve/table";
import { type Context, commitOptions } from "../context.ts";
import { commitRows, mapRows, type Rows } from "../rows.ts";
import { byteSource } from "../sources/files.ts";
import { SparkQueries } from "../spark/query.ts";
import type { Query } from "../spark/syntax/tree.ts";
import { notSupported } from "../text/clause-parser.ts";
import type { Mention } from "../text/table-names.ts";
import { type FileChoice, type FoundFile, findFiles } from "./copy-files.ts";
import { type CopySettings, copySettings } from "./copy-options.ts";
import type { Action, StatementParser } from "./statement-parser.ts";
import { assign } from "./store-assignment.ts";

interface Copy {
  readonly files: FileChoice;
  readonly settings: CopySettings;
  /** Over the files' rows, which `mention` stands for. */
  readonly select: { readonly query: Query; readonly mention: Mention } | undefined;
}

const FORMATS: readonly InputFormat[] = ["csv", "tsv", "json", "parquet", "arrow"];
const READ_BYTES = 4 << 20;
const ATTEMPTS = 5;

const appIdOf = ({ url }: FoundFile): string => `varve copy ${url}`;

/** A partition's value is in its folder's name alone, so its column would come out as NULL. */
function refusePartitionFolders(files: readonly FoundFile[], table: Schema, read: Schema): void {
  for (const { path } of files) {
    for (const [, name] of path.matchAll(/([^/=]+)=[^/]*\//g)) {
      if (findField(table.fields, name!) >= 0 && findField(read.fields, name!) < 0)
        throw notSupported(
          `COPY INTO from partition folders, as in ${path}`,
          "Make the folder a table with convertToDelta, or select the value as a constant.",
        );
    }
  }
}

async function selected(
  imported: ImportedRows,
  { query, mention }: NonNullable<Copy["select"]>,
  target: Schema,
  context: Context,
): Promise<Rows> {
  // Each Parquet or Arrow file gives batches in its own types, and a query takes those of the first.
  async function* read(): AsyncGenerator<Batch> {
    for await (const batch of imported) yield conformBatch(batch, imported.schema);
  }
  const rows = await (await SparkQueries.open([mention], context, { schema: imported.schema, read })).prepare(query);
  const fields = rows.schema.fields.map((own) => target.fields[findField(target.fields, own.name)] ?? own);
  const options = { timeZone: context.timeZone };
  return mapRows(rows, { fields }, ({ columns }) => fields.map((own, at) => assign(columns[at]!, own, options)));
}

/** The import's messages name the command's flags. */
function inSqlTerms(error: unknown): never {
  if (!hasCode(error, "AMBIGUOUS_INPUT", "UNKNOWN_COLUMN") || !("file" in error)) throw error;
  const advice =
    "In COPY INTO a flag is an option, as in FORMAT_OPTIONS ('date-order' = 'dmy') or COPY_OPTIONS ('merge-schema' = 'true').";
  throw restate(error, `${error.message} ${advice}`);
}

async function load(
  table: Table,
  { select, settings, ...copy }: Copy,
  context: Context,
): Promise<CommitResult<object>> {
  const { signal, timeZone } = context;
  const { force, mergeSchema, ...spelling } = settings;
  const snapshot = await table.snapshot({ signal });
  const all = await findFiles(copy.files, context);
  const [files, txn, warnings]: [FoundFile[], { appId: string; version: number }[], VarveError[]] = [[], [], []];
  const warn = (message: string): void => void warnings.push(new VarveError("AMBIGUOUS_INPUT", message));
  for (const file of all) {
    const loadedSize = await snapshot.txnVersion(appIdOf(file), { signal });
    if (file.size === 0) warn(`${file.path} is empty, and is left for a later COPY INTO.`);
    else if (loadedSize === undefined || force) files.push(file);
    else if (loadedSize !== BigInt(file.size))
      warn(`${file.path} has changed since it was loaded, and is not loaded again.`);
    if (file.size > 0 && loadedSize === undefined) txn.push({ appId: appIdOf(file), version: file.size });
  }
  if (all.length === 0) warn(`There are no files at ${copy.files.location}.`);
  const counts = { numLoadedFiles: files.length, numSkippedFiles: all.length - files.length, numOutputRows: 0 };
  if (files.length === 0) return { version: snapshot.version, committed: false, metrics: counts, warnings };

  const { importFiles } = await import("@varve/import");
  const inputs = files.map(({ store, key, size, path }) => ({
    ...byteSource(store, key, size),
    name: path,
    readSize: READ_BYTES,
    close: async () => {},
  }));
  const target = select ? undefined : snapshot.schema;
  const options = {
    ...spelling,
    timeZone,
    target,
    allowNewColumns: mergeSchema,
    kernels: context.kernels(),
    memoryBudget: context.memoryBudget,
    signal,
    notice: warn,
  };
  const imported = await importFiles(inputs, options).catch(inSqlTerms);
  try {
    const rows = select && (await selected(imported, select, snapshot.schema, context));
    refusePartitionFolders(files, snapshot.schema, (rows ?? imported).schema);
    const result = await table.append(rows ? rows.read() : imported, { ...commitOptions(context), mergeSchema, txn });
    const metrics = result.committed
      ? { ...counts, ...result.metrics }
      : { ...counts, numLoadedFiles: 0, numSkippedFiles: all.length };
    return { ...result, metrics, warnings: [...warnings, ...result.warnings] };
  } catch (error) {
    throw select ? error : imported.locate(error);
  } finally {
    await imported.close();
  }
}

function readSource(parser: StatementParser): [location: string, select: Copy["select"]] {
  const start = parser.peek();
  if (!parser.accept("(")) return [parser.text(), undefined];
  if (parser.dialect !== "spark") throw notSupported("a query of DuckDB's in COPY INTO", "Use the default dialect.");
  const query = parser.sparkQuery();
  parser.expect(")");
  const [mention, other] = parser.mentions;
  if (!mention || other || !("location" in mention.table))
    return parser.fail("Expected a query of one location, in quotes", start);
  return [mention.table.location, { query, mention }];
}

export function copyStatement(parser: StatementParser): Action {
  parser.expect("INTO");
  const name = parser.tableName();
  parser.expect("FROM");
  const [location, select] = readSource(parser);
  const after = (word: string): boolean => parser.accept(word, "=") || parser.accept(word);
  const readFormat = (): InputFormat => {
    const token = parser.next();
    return (
      FORMATS.find((format) => format === token.text.toLowerCase()) ??
      parser.fail(`Expected one of ${FORMATS.join(", ").toUpperCase()}`, token)
    );
  };
  const inputFormat = after("FILEFORMAT") ? readFormat() : undefined;
  const names = after("FILES") ? parser.list(() => parser.text()) : undefined;
  const pattern = !names && after("PATTERN") ? parser.text() : undefined;
  const [format, own] = (["FORMAT_OPTIONS", "COPY_OPTIONS"] as const).map(
    (clause) => after(clause) && copySettings(clause, parser.properties()),
  );
  const copy = { files: { location, names, pattern }, settings: { inputFormat, ...format, ...own }, select };
  return async (context) => {
    const table = await context.catalog.openDelta(name, context.signal);
    for (let attempt = 1; ; attempt++) {
      try {
        return commitRows(await load(table, copy, context));
      } catch (error) {
        // A rival has loaded some of the files.
        if (attempt === ATTEMPTS || !hasCode(error, "COMMIT_CONFLICT") || error.kind !== "concurrentTransaction")
          throw error;
      }
    }
  };
}
