import { hasCode } from "@varve/base";
import { type Column, conformColumn, type DataType, type Field, isFloat, isInteger, isNested } from "@varve/columnar";
import { bindExpression, evaluate, type PredicateOptions } from "@varve/expressions";

function isExactNumber(type: DataType): boolean {
  return isInteger(type) || type.kind === "decimal";
}

/** Converts as Spark's assignment does, except that a number never loses digits to an integer or a decimal. */
export function assign(column: Column, { name, type }: Field, options: PredicateOptions): Column {
  if (isExactNumber(type) && (isExactNumber(column.type) || isFloat(column.type)))
    return conformColumn(column, type, [name]);
  if (isNested(type)) {
    try {
      return conformColumn(column, type, [name]);
    } catch (error) {
      if (!hasCode(error, "SCHEMA_MISMATCH", "UNKNOWN_COLUMN")) throw error;
    }
  }
  const schema = { fields: [{ name, type: column.type, nullable: true }] };
  const cast = bindExpression({ kind: "column", path: [name] }, schema, { ...options, as: type });
  return evaluate(cast, { schema, rowCount: column.length, columns: [column] });
}
