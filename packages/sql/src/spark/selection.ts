// A query that computes nothing is a scan, whose batches need not be copied into DuckDB and out again.
import { type Batch, type Schema, sameType } from "@varve/columnar";
import { allOf, formatExpression } from "@varve/expressions";
import { fixedRows, mapRows, PLAN_SCHEMA, type Rows } from "../rows.ts";
import type { Selection } from "./clauses/table-use.ts";
import type { TypedSource } from "./tables.ts";
import { fromCarrier } from "./values/carriers.ts";

/** Undefined unless the source can scan, and sees values and times as the query does. */
export function selectionRows(
  { use, places, ...page }: Selection,
  source: TypedSource,
  schema: Schema,
  { timeZone, prefix }: { readonly timeZone: string | undefined; readonly prefix: string },
): Rows | undefined {
  const stored = places.map((at) => source.schema.fields[at]!);
  const hasSameTypes = stored.every(({ type }, at) => sameType(type, schema.fields[at]!.type));
  if (!source.scan || source.timeZone !== timeZone || !hasSameTypes) return undefined;
  const columns = [...new Set(stored.map(({ name }) => name))];
  const where = use.filters.length > 0 ? allOf(use.filters.map((filter) => filter.where)) : undefined;
  const rows = source.scan({ columns, ...(where && { where }), ...page });
  if (prefix) {
    const plan = `Varve scans ${columns.join(", ")}${where ? ` where ${formatExpression(where)}` : ""}. DuckDB has no part.`;
    return fixedRows(PLAN_SCHEMA, [{ explain_key: "physical_plan", explain_value: plan }]);
  }
  const picked = (batch: Batch): Batch["columns"] =>
    stored.map(({ name }, at) => fromCarrier(batch.columns[columns.indexOf(name)]!, schema.fields[at]!.type));
  return mapRows(rows, schema, picked);
}
