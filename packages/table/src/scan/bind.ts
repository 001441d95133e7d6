import { checkOptions, VarveError } from "@varve/base";
import type { Convert, Schema } from "@varve/columnar";
import type { Expression, ExpressionInput } from "@varve/expressions";
import type { TableState } from "../log/state.ts";
import { flag, invalidOption, LONG_OPTIONS, type LongOptions, wholeNumber } from "../support/options.ts";
import { parseCursor } from "./ordered/cursor.ts";
import { bindKeys, type Key, type OrderTerm } from "./ordered/keys.ts";
import { type ColumnName, project, resolveColumns } from "./projection.ts";
import { ROW_COMMIT_VERSION, ROW_ID } from "./row-ids.ts";
import { bindFilter, type Filter } from "./skipping.ts";

export interface ScanOptions extends LongOptions {
  /** All of them by default. A nested field comes back inside its struct. */
  readonly columns?: readonly ColumnName[] | undefined;
  readonly where?: ExpressionInput;
  /** Gives the first `limit` rows in this order, and skips the files that cannot hold them. */
  readonly orderBy?: OrderTerm | readonly OrderTerm[] | undefined;
  /** The `cursor` of the page before. The scan goes on from there, in the same version. */
  readonly after?: string | undefined;
  readonly offset?: number | undefined;
  readonly limit?: number | undefined;
  /** Reads one of `count` parts of the files, which between them hold each file once. */
  readonly share?: { readonly index: number; readonly count: number } | undefined;
  /** How `rows` and `toArray` give values. Batches are always exact. */
  readonly convert?: Convert | undefined;
  /** Adds the columns `_metadata.row_id` and `_metadata.row_commit_version`, where the table tracks rows. */
  readonly rowIds?: boolean | undefined;
}

const SCAN_OPTIONS = [
  "columns",
  "where",
  "orderBy",
  "after",
  "offset",
  "limit",
  "share",
  "convert",
  "rowIds",
  ...LONG_OPTIONS,
];

/** Checks what can be checked without the table. */
export function checkScanOptions(options: ScanOptions): void {
  checkOptions("scan", options, SCAN_OPTIONS);
  wholeNumber("offset", options.offset);
  wholeNumber("limit", options.limit);
  flag("rowIds", options.rowIds);
  const { share, orderBy, after, limit } = options;
  const isPaged = orderBy !== undefined || after !== undefined;
  if (isPaged && limit === undefined)
    throw invalidOption("limit", (spell) => `given with ${spell(after ? "after" : "orderBy")}`);
  if (isPaged && share !== undefined) throw invalidOption("share", "left out of a scan with an order or a cursor");
  if (after !== undefined) parseCursor(after);
  if (share === undefined) return;
  checkOptions("share", share, ["index", "count"]);
  if (!(wholeNumber("share.index", share.index)! < wholeNumber("share.count", share.count, 1)!))
    throw invalidOption("share", "an index below a count");
}

/** A scan's options, checked against its table. */
export interface BoundScan {
  readonly state: TableState;
  readonly schema: Schema;
  readonly filter: Filter | undefined;
  readonly keys: readonly Key[];
}

export function bindScan(
  state: TableState,
  { columns, rowIds, orderBy }: ScanOptions,
  where: Expression | undefined,
): BoundScan {
  const whole = state.config.schema;
  if (whole.fields.length === 0) {
    const message = `Version ${state.version} has no columns: its metaData holds no schema. Read a version that has one.`;
    throw new VarveError("INVALID_SCHEMA", message, { version: state.version });
  }
  const schema = columns === undefined ? whole : project(whole, resolveColumns("columns", whole, columns));
  if (rowIds && !state.config.isEnabled("rowTracking")) {
    const message = "The table does not track rows. Set delta.enableRowTracking to true, or scan without rowIds.";
    throw new VarveError("INVALID_OPTION", message, { option: "rowIds" });
  }
  return {
    state,
    schema: rowIds ? { fields: [...schema.fields, ROW_ID, ROW_COMMIT_VERSION] } : schema,
    filter: where && bindFilter(state, where),
    keys: bindKeys(whole, orderBy),
  };
}
