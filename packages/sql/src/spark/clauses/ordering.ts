import { VarveError } from "@varve/base";
import { formatType, isFloat } from "@varve/columnar";
import type { SortItem } from "../syntax/tree.ts";
import { isOrderable, orderSql } from "../values/carriers.ts";
import type { Value } from "../values/terms.ts";

export function orderable<Given extends Value>(what: string, value: Given): Given {
  if (isOrderable(value.type)) return value;
  const type = formatType(value.type);
  const message = `${what} does not apply to ${type}, whose values do not compare. Take a part of it, or cast it to STRING.`;
  throw new VarveError("DATATYPE_MISMATCH", message, { operator: what, types: [type] });
}

/** A value to group by. As in Spark, -0.0 becomes 0.0. */
export function groupSql(what: string, value: Value): string {
  const { sql, type } = orderable(what, value);
  return isFloat(type) ? `(${sql} + CAST(0 AS ${type.kind === "float32" ? "FLOAT" : "DOUBLE"}))` : sql;
}

export function sortSql(value: Value, { isDescending, nullsFirst }: Omit<SortItem, "value">): string {
  const { sql, type } = orderable("ORDER BY", value);
  return `${orderSql(sql, type)} ${isDescending ? "DESC" : "ASC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`;
}
