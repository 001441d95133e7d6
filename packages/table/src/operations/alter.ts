import { checkOptions } from "@varve/base";
import {
  type ColumnPath,
  type DataType,
  fieldAt,
  formatPath,
  formatSchema,
  parseType,
  type Schema,
} from "@varve/columnar";
import * as protocol from "@varve/delta-protocol";
import type { ExpressionInput } from "@varve/expressions";
import type { Draft } from "../commit/draft.ts";
import type { Handle } from "../commit/handle.ts";
import { COMMIT_OPTIONS, type CommitOptions, type CommitResult, transact } from "../commit/transact.ts";
import { rewriteFiles } from "../edit/rewrite-files.ts";
import { DataFile } from "../scan/data-file.ts";
import { type ColumnName, pathOf, project, resolveColumn, resolveColumns } from "../scan/projection.ts";
import { readFiles } from "../scan/read-files.ts";
import { flag, invalidOption, type TextMap, textMap } from "../support/options.ts";
import { bindCheck, enforce, enforceNotNull } from "../write/checks.ts";
import { checkDefinitions, schemaOption, storedSql, storedValue } from "../write/definition.ts";

interface ColumnPlace {
  readonly first?: boolean | undefined;
  /** The name of the sibling to follow. */
  readonly after?: string | undefined;
}

export interface AddColumnsOptions extends CommitOptions, ColumnPlace {
  readonly parent?: ColumnName | undefined;
}

export interface ColumnChanges extends ColumnPlace {
  /** A wider type. Needs `delta.enableTypeWidening`. */
  readonly type?: string | DataType | undefined;
  /** Null removes it. */
  readonly comment?: string | null | undefined;
  /** Spark SQL; null removes it. */
  readonly default?: ExpressionInput | null | undefined;
  /** False first checks the rows that exist. */
  readonly nullable?: boolean | undefined;
}

export interface DropOptions extends CommitOptions {
  readonly ifExists?: boolean | undefined;
}

async function alter(
  handle: Handle,
  { call, operation, extraOptions = [] }: { call: string; operation: string; extraOptions?: readonly string[] },
  options: CommitOptions,
  change: (draft: Draft) => Record<string, string> | Promise<Record<string, string>>,
): Promise<CommitResult> {
  checkOptions(call, options, [...extraOptions, ...COMMIT_OPTIONS]);
  return transact(handle, options, async (draft) => ({ operation, parameters: await change(draft), metrics: {} }));
}

function text(option: string, value: string): string {
  if (typeof value !== "string") throw invalidOption(option, "text");
  return value;
}

function positionOf({ first, after }: ColumnPlace): protocol.ColumnPosition | undefined {
  if (flag("first", first) && after !== undefined) throw invalidOption("after", "left out when first is given");
  return first ? "first" : after === undefined ? undefined : { after: text("after", after) };
}

export function addColumns(
  handle: Handle,
  columns: string | Schema,
  options: AddColumnsOptions,
): Promise<CommitResult> {
  return alter(
    handle,
    { call: "addColumns", operation: "ADD COLUMNS", extraOptions: ["parent", "first", "after"] },
    options,
    (draft) => {
      const added = schemaOption("columns", columns);
      const parent = options.parent === undefined ? undefined : pathOf(draft.config.schema, options.parent);
      let position = positionOf(options);
      for (const field of added.fields) {
        draft.config = protocol.addColumn(draft.config, field, draft.changeContext, { parent, position });
        position = { after: field.name };
      }
      return { columns: formatSchema(added) };
    },
  );
}

export function renameColumn(
  handle: Handle,
  column: ColumnName,
  name: string,
  options: CommitOptions,
): Promise<CommitResult> {
  return alter(handle, { call: "renameColumn", operation: "RENAME COLUMN" }, options, (draft) => {
    const path = pathOf(draft.config.schema, column);
    draft.config = protocol.renameColumn(draft.config, path, text("name", name), draft.changeContext);
    return { oldColumnPath: formatPath(path), newColumnPath: formatPath(path.with(-1, name)) };
  });
}

export function dropColumns(
  handle: Handle,
  columns: readonly ColumnName[],
  options: CommitOptions,
): Promise<CommitResult> {
  return alter(handle, { call: "dropColumns", operation: "DROP COLUMNS" }, options, (draft) => {
    if (!Array.isArray(columns)) throw invalidOption("columns", "a list of column names");
    const paths = columns.map((column) => pathOf(draft.config.schema, column));
    for (const path of paths) draft.config = protocol.dropColumn(draft.config, path, draft.changeContext);
    return { columns: JSON.stringify(paths.map(formatPath)) };
  });
}

/** Reads some columns of every row. That counts as a read of the whole table, so a rival's append conflicts. */
function readColumns(draft: Draft, paths: readonly ColumnPath[]): ReturnType<typeof readFiles> {
  return readFiles(draft, draft.files(), project(draft.config.schema, paths), {
    signal: draft.signal,
    onProgress: draft.onProgress,
  });
}

/** A scan narrows only structs, so a field inside an array or a map is read with the whole of that. */
function readablePart(schema: Schema, path: ColumnPath): ColumnPath {
  const last = path.findIndex((_, depth) => fieldAt(schema, path.slice(0, depth + 1))?.type.kind !== "struct");
  return resolveColumn(schema, last < 0 ? path : path.slice(0, last + 1));
}

export function alterColumn(
  handle: Handle,
  column: ColumnName,
  changes: ColumnChanges,
  options: CommitOptions,
): Promise<CommitResult> {
  return alter(handle, { call: "alterColumn", operation: "CHANGE COLUMN" }, options, async (draft) => {
    checkOptions("alterColumn", changes, ["type", "comment", "default", "nullable", "first", "after"]);
    const { type, comment, default: fallback, nullable } = changes;
    const path = pathOf(draft.config.schema, column);
    const position = positionOf(changes);
    if (type !== undefined && typeof type !== "string" && typeof type?.kind !== "string")
      throw invalidOption("type", 'text such as "long", or a DataType');
    if (type !== undefined)
      draft.config = protocol.widenColumn(
        draft.config,
        path,
        typeof type === "string" ? parseType(type) : type,
        draft.changeContext,
      );
    if (comment !== undefined)
      draft.config = protocol.setColumnComment(
        draft.config,
        path,
        comment === null ? undefined : text("comment", comment),
      );
    if (fallback !== undefined) {
      draft.config = protocol.setColumnDefault(
        draft.config,
        path,
        fallback === null ? undefined : storedValue(fallback, path, draft.config.schema),
      );
      checkDefinitions(draft.config, draft.bindOptions);
    }
    if (position !== undefined) draft.config = protocol.moveColumn(draft.config, path, position);
    if (nullable !== undefined)
      draft.config = protocol.setColumnNullable(draft.config, path, flag("nullable", nullable));
    if (nullable === false)
      for await (const batch of readColumns(draft, [readablePart(draft.config.schema, path)]))
        enforceNotNull(batch, undefined);
    return { column: formatPath(path) };
  });
}

export function addConstraint(
  handle: Handle,
  name: string,
  condition: ExpressionInput,
  options: CommitOptions,
): Promise<CommitResult> {
  return alter(handle, { call: "addConstraint", operation: "ADD CONSTRAINT" }, options, async (draft) => {
    const expr = storedSql(condition, draft.config.schema);
    draft.config = protocol.addConstraint(draft.config, text("name", name), expr);
    const check = bindCheck(draft.config, name, `the new constraint ${name}`, expr, draft.bindOptions);
    for await (const batch of readColumns(draft, check.predicate.columns))
      await enforce(draft.context.kernels, check, batch, undefined);
    return { name, expr };
  });
}

export function dropConstraint(handle: Handle, name: string, options: DropOptions): Promise<CommitResult> {
  return alter(
    handle,
    { call: "dropConstraint", operation: "DROP CONSTRAINT", extraOptions: ["ifExists"] },
    options,
    (draft) => {
      draft.config = protocol.dropConstraint(draft.config, text("name", name), {
        ifExists: flag("ifExists", options.ifExists),
      });
      return { name };
    },
  );
}

/** Adds each file that has no row ids again, so that the commit gives it some. */
async function backfillRowIds(draft: Draft): Promise<void> {
  const rewritten = new Set(draft.actions.map(({ remove }) => remove?.path));
  for await (const { add } of draft.files()) {
    if (add.baseRowId !== undefined || rewritten.has(add.path)) continue;
    const isCounted = protocol.recordCountOf(add) !== undefined;
    const stats = isCounted
      ? protocol.withVettedStats(draft.config, add).stats
      : JSON.stringify({ numRecords: (await DataFile.open(draft, add, draft.signal)).parquet.rowCount });
    draft.addFiles([{ ...add, stats }], false);
  }
}

function suitsIceberg({ tags, deletionVector }: protocol.AddFile, version: number): boolean {
  return tags?.get(protocol.ICEBERG_TAG) === String(version) && (version === 3 || deletionVector === undefined);
}

export function setProperties(handle: Handle, properties: TextMap, options: CommitOptions): Promise<CommitResult> {
  return alter(handle, { call: "setProperties", operation: "SET TBLPROPERTIES" }, options, async (draft) => {
    const given = textMap("properties", properties);
    const tracked = draft.config.isEnabled("rowTracking");
    if (given.size > 0) draft.config = protocol.setProperties(draft.config, given, draft.changeContext);
    const compat = draft.config.icebergCompat;
    if (compat !== undefined && compat !== draft.base!.config.icebergCompat)
      await rewriteFiles(draft, (add) => !suitsIceberg(add, compat));
    if (!tracked && draft.config.isEnabled("rowTracking")) await backfillRowIds(draft);
    return { properties: JSON.stringify(Object.fromEntries(given)) };
  });
}

export function unsetProperties(handle: Handle, names: readonly string[], options: DropOptions): Promise<CommitResult> {
  return alter(
    handle,
    { call: "unsetProperties", operation: "UNSET TBLPROPERTIES", extraOptions: ["ifExists"] },
    options,
    (draft) => {
      if (!Array.isArray(names)) throw invalidOption("names", "a list of property names");
      const ifExists = flag("ifExists", options.ifExists);
      draft.config = protocol.unsetProperties(
        draft.config,
        names.map((name) => text("names", name)),
        { ifExists },
      );
      return { properties: JSON.stringify(names), ifExists: String(ifExists) };
    },
  );
}

export function addFeature(handle: Handle, feature: string, options: CommitOptions): Promise<CommitResult> {
  return alter(handle, { call: "addFeature", operation: "SET TBLPROPERTIES" }, options, (draft) => {
    draft.config = protocol.addFeature(draft.config, text("feature", feature));
    return { properties: JSON.stringify({ [`delta.feature.${feature}`]: "supported" }) };
  });
}

export function clusterBy(
  handle: Handle,
  columns: readonly ColumnName[],
  options: CommitOptions,
): Promise<CommitResult> {
  return alter(handle, { call: "clusterBy", operation: "CLUSTER BY" }, options, (draft) => {
    const names = (): string => draft.clusteringColumns.map(formatPath).join(",");
    const oldClusteringColumns = names();
    draft.apply(protocol.setClusteringColumns(draft.config, resolveColumns("columns", draft.config.schema, columns)));
    return { oldClusteringColumns, newClusteringColumns: names() };
  });
}
