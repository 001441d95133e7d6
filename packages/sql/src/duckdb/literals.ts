import { bytesAt, type Column, columnToValues, type FixedColumn } from "@varve/columnar";
import { quoteText } from "../text/duckdb-dialect.ts";

function hex(bytes: Uint8Array): string {
  return `from_hex('${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}')`;
}

/** SQL that casts to just the one value of a column, in its carrier type, if it is simple enough to have any. */
export function literalSql(column: Column): string | undefined {
  const { type } = column;
  if (column.nullCount > 0) return "NULL";
  const raw = (): unknown => (column as FixedColumn).values[0];
  if (type.kind === "date") return `DATE '1970-01-01' + (${raw()})`;
  if (type.kind === "timestamp" && type.unit === "micro")
    return `make_timestamp${type.utc ? "tz" : ""}(CAST('${raw()}' AS BIGINT))`;
  if (type.kind === "binary") return hex(bytesAt(column, 0));
  if (/^(int\d+|float(32|64)|\w+Interval)$/.test(type.kind)) return Object.is(raw(), -0) ? "'-0.0'" : `'${raw()}'`;
  if (!/^(string|boolean|decimal)$/.test(type.kind)) return undefined;
  const text = String(columnToValues(column)[0]);
  return text.includes("\0") ? `decode(${hex(bytesAt(column, 0))})` : quoteText(text);
}
