import { hasCode, restate } from "@varve/base";
import type { OptimizeOptions } from "@varve/table";
import { commitOptions } from "../context.ts";
import { commitRows, fixedRows } from "../rows.ts";
import type { TableName } from "../text/table-names.ts";
import type { Action, StatementParser } from "./statement-parser.ts";

const HOUR = 3_600_000;

function optimize(name: TableName, options: OptimizeOptions): Action {
  return async ({ catalog, signal, onProgress }) =>
    commitRows(await (await catalog.openDelta(name, signal)).optimize({ ...options, signal, onProgress }));
}

export function optimizeStatement(parser: StatementParser): Action {
  return optimize(parser.tableName(), {
    ...(parser.accept("FULL") && { full: true }),
    ...(parser.accept("WHERE") && { where: parser.expression() }),
    ...(parser.accept("ZORDER", "BY") && { zOrderBy: parser.looseList(() => parser.path()) }),
  });
}

export function reorgStatement(parser: StatementParser): Action {
  parser.expect("TABLE");
  const name = parser.tableName();
  const filter = parser.accept("WHERE") && { where: parser.expression() };
  parser.expect("APPLY", "(");
  if (!filter && parser.accept("UPGRADE", "UNIFORM")) return upgradeUniForm(parser, name);
  parser.expect("PURGE", ")");
  return optimize(name, { ...filter, purge: true });
}

function upgradeUniForm(parser: StatementParser, name: TableName): Action {
  parser.expect("(", "ICEBERG_COMPAT_VERSION", "=");
  const start = parser.peek();
  const version = parser.number();
  if (version !== 1 && version !== 2) parser.fail("Expected the version 1 or 2", start);
  parser.expect(")", ")");
  return async ({ catalog, signal, onProgress }) => {
    const table = await catalog.openDelta(name, signal);
    const { properties } = await table.snapshot({ signal });
    const compat = `delta.enableIcebergCompatV${version}`;
    const incompatible = [...properties.keys()].filter((key) =>
      /^delta\.enable(?:IcebergCompatV\d|DeletionVectors)$/.test(key),
    );
    const changes = {
      ...Object.fromEntries(incompatible.map((key) => [key, "false"])),
      [compat]: "true",
      "delta.universalFormat.enabledFormats": "iceberg",
    };
    return commitRows(await table.setProperties(changes, { signal, onProgress }));
  };
}

export function repairStatement(parser: StatementParser): Action {
  parser.expect("REPAIR", "TABLE");
  const name = parser.tableName();
  const dryRun = parser.accept("DRY", "RUN");
  return async ({ catalog, signal, onProgress }) => {
    const { files, warnings } = await (await catalog.openDelta(name, signal)).repair({ dryRun, signal, onProgress });
    return { ...fixedRows("path string, lost string", files), warnings };
  };
}

export function generateStatement(parser: StatementParser): Action {
  const format = parser.accept("SYMLINK_FORMAT_MANIFEST")
    ? "symlink_format_manifest"
    : parser.accept("ICEBERG")
      ? "iceberg"
      : parser.fail("Expected symlink_format_manifest or iceberg");
  parser.expect("FOR", "TABLE");
  const name = parser.tableName();
  return async ({ catalog, signal }) =>
    fixedRows("version long", [await (await catalog.openDelta(name, signal)).generate(format, { signal })]);
}

function inSqlTerms(error: unknown): never {
  if (hasCode(error, "RETENTION_TOO_SHORT"))
    throw restate(
      error,
      error.describe(() => "ALLOW SHORT RETENTION"),
    );
  throw error;
}

export function vacuumStatement(parser: StatementParser): Action {
  const name = parser.tableName();
  const retention = parser.accept("RETAIN") ? Math.ceil(parser.number() * HOUR) : undefined;
  if (retention !== undefined) parser.expect("HOURS");
  const allowShortRetention = parser.accept("ALLOW", "SHORT", "RETENTION");
  const dryRun = parser.accept("DRY", "RUN");
  return async ({ catalog, signal, onProgress }) => {
    const table = await catalog.openDelta(name, signal);
    const { files, bytes } = await table
      .vacuum({ retention, allowShortRetention, dryRun, signal, onProgress })
      .catch(inSqlTerms);
    if (!dryRun)
      return fixedRows("numDeletedFiles long, sizeOfDeletedData long", [
        { numDeletedFiles: files.length, sizeOfDeletedData: bytes },
      ]);
    return fixedRows(
      "path string",
      files.map((path) => ({ path })),
    );
  };
}

export function restoreStatement(parser: StatementParser): Action {
  parser.accept("TABLE");
  const name = parser.tableName();
  parser.accept("TO");
  const version = parser.version() ?? parser.fail("Expected VERSION AS OF or TIMESTAMP AS OF");
  return async (context) =>
    commitRows(
      await (await context.catalog.openDelta(name, context.signal)).restore({ ...version, ...commitOptions(context) }),
    );
}
