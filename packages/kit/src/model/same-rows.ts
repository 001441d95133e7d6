import { inspect } from "node:util";
import {
  type Batch,
  batchFromRows,
  batchToRows,
  type Column,
  childFields,
  type DataType,
  formatType,
  type Row,
  type Schema,
} from "@varve/columnar";

/** Engines give a variant as a struct of its two parts, in either order. */
const isVariant = (type: DataType): boolean =>
  childFields(type)
    .map(({ name }) => name)
    .sort()
    .join() === "metadata,value";

function plainType(type: DataType): string {
  if (isVariant(type)) return "variant";
  const parts = childFields(type).map(
    (child) => `${type.kind === "struct" ? `${child.name}: ` : ""}${plainType(child.type)}`,
  );
  return parts.length > 0 ? `${type.kind}<${parts.join(", ")}>` : formatType(type);
}

/** Names and types, but not whether a field may be null. */
export function schemaDifference(found: Schema, expected: Schema): string | undefined {
  const [own, due] = [found, expected].map(({ fields }) =>
    fields.map(({ name, type }) => `${name} ${plainType(type)}`).join(", "),
  );
  return own === due ? undefined : `The schema should be\n${due}\nbut is\n${own}`;
}

function withVariants(column: Column): Column {
  if (column.layout !== "struct" || column.type.kind === "variant" || !isVariant(column.type)) return column;
  const children = childFields(column.type)[0]!.name === "metadata" ? column.children : column.children.toReversed();
  return { ...column, type: { kind: "variant" }, children };
}

export function rowsIn(batches: readonly Batch[]): Row[] {
  return batches.flatMap((batch) => batchToRows<Row>({ ...batch, columns: batch.columns.map(withVariants) }));
}

/** The model's rows with each value in its one exact form. */
export function exactRows(rows: readonly Row[], schema: Schema): Row[] {
  return batchToRows(batchFromRows(rows, schema));
}

const SHOWN = {
  depth: null,
  breakLength: Infinity,
  maxArrayLength: null,
  maxStringLength: null,
  sorted: true,
  compact: true,
};

/** Those of `rows` that `others` lacks, each as often as it does. */
export function lacking(rows: readonly Row[], others: readonly Row[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others.map((row) => inspect(row, SHOWN))) counts.set(line, (counts.get(line) ?? 0) + 1);
  return rows
    .map((row) => inspect(row, SHOWN))
    .filter((line) => counts.set(line, (counts.get(line) ?? 0) - 1).get(line)! < 0);
}

/** In any order. Rows of `allowed` may come too. */
export function rowDifference(found: readonly Row[], expected: readonly Row[], allowed = expected): string | undefined {
  const [missing, extra] = [lacking(expected, found), lacking(found, allowed)];
  if (missing.length + extra.length === 0) return undefined;
  const examples = `Missing: ${missing[0]?.slice(0, 1000) ?? ""}\nOther:   ${extra[0]?.slice(0, 1000) ?? ""}`;
  return `Of ${expected.length} rows, ${missing.length} are missing, and ${extra.length} others came.\n${examples}`;
}
