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
  parser.expect("APPLY", "(", "PURGE", ")");
  return optimize(name, { ...filter, purge: true });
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
