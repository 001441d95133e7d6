import { VarveError } from "@varve/base";
import {
  type Batch,
  bitsToIndices,
  type Column,
  type ColumnPath,
  childColumn,
  childFields,
  conformColumn,
  type DataType,
  type Field,
  findField,
  formatPath,
  nulls,
  orBits,
  type Schema,
  type StructColumn,
  takeColumn,
} from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import { replaceRows } from "../../support/rows.ts";
import { omittedRows } from "./source.ts";

interface Taken {
  /** In the table, and in the source. */
  readonly position: number;
  readonly from: number;
  readonly field: Field;
  /** Whether the source lacks some of its nested fields. */
  readonly isPartial: boolean;
  readonly isOptional: boolean;
}

function firstMissing(type: DataType, source: DataType): ColumnPath | undefined {
  if (type.kind !== source.kind || type.kind === "variant") return undefined;
  const sourceFields = childFields(source);
  for (const [index, { name, type: inner }] of childFields(type).entries()) {
    const found = sourceFields[type.kind === "struct" ? findField(sourceFields, name) : index];
    const missing = found ? firstMissing(inner, found.type) : [];
    if (missing) return [name, ...missing];
  }
  return undefined;
}

/** `next`, with the struct fields that its source type lacks taken from `old`. A null struct stays null if they are. */
function keepMissing(next: Column, old: Column, source: DataType): Column {
  if (next.layout !== "struct" || source.kind !== "struct" || next.type.kind !== "struct") return next;
  const { length } = next;
  let validity = next.validity;
  const children = next.type.fields.map(({ name }, index) => {
    const found = source.fields[findField(source.fields, name)];
    const previous = childColumn(old as StructColumn, index);
    const child = found ? keepMissing(childColumn(next, index), previous, found.type) : previous;
    validity = validity && child.validity && orBits(validity, child.validity, length);
    return child;
  });
  return { ...next, ...nulls(validity, length), children };
}

function missingColumn(label: string, path: ColumnPath, who: string): VarveError {
  const column = formatPath(path);
  const message = `${label} is "*", but ${who} has no ${column}. Give it, even if as null, or name the columns to set.`;
  return new VarveError("SCHEMA_MISMATCH", message, { column, missingFrom: "source" });
}

/** `"*"`: each of the table's columns from the source's column of that name, converted without loss. */
export class Star {
  readonly #label: string;
  readonly #taken: readonly Taken[];

  /** With `allowsMissing`, as for generated, identity and default columns, one that the source lacks is left alone. */
  constructor(label: string, config: TableConfig, source: Schema, allowsMissing: boolean) {
    this.#label = label;
    const filled = new Set(
      [...config.generatedColumns, ...config.identityColumns, ...config.defaultColumns].map(({ column }) => column),
    );
    this.#taken = config.schema.fields.flatMap((field, position) => {
      const from = findField(source.fields, field.name);
      const isOptional = allowsMissing || filled.has(field.name) || field.type.kind === "null";
      if (from < 0 && !isOptional) throw missingColumn(label, [field.name], "the source");
      if (from < 0) return [];
      const missing = firstMissing(field.type, source.fields[from]!.type);
      if (missing && !allowsMissing) throw missingColumn(label, [field.name, ...missing], "the source");
      return [{ position, from, field, isPartial: missing !== undefined, isOptional }];
    });
  }

  get assigned(): ColumnPath[] {
    return this.#taken.map(({ field }) => [field.name]);
  }

  /** The columns whose old values an update never needs. */
  replaced(sourceHasOmissions: boolean): string[] {
    return this.#taken
      .filter(({ isPartial, isOptional }) => !isPartial && !(isOptional && sourceHasOmissions))
      .map(({ field }) => field.name);
  }

  insert(blank: Batch, source: Batch): Batch {
    const columns = [...blank.columns];
    for (const { position, from, field } of this.#taken)
      columns[position] = conformColumn(source.columns[from]!, field.type, [field.name]);
    return { ...blank, columns };
  }

  /** A row that says nothing of a column must not erase its value. */
  update(before: Batch, source: Batch): Batch {
    const columns = [...this.insert(before, source).columns];
    for (const { position, from, field, isPartial, isOptional } of this.#taken) {
      const old = before.columns[position]!;
      if (isPartial) columns[position] = keepMissing(columns[position]!, old, source.schema.fields[from]!.type);
      const omitted = omittedRows(source, field.name);
      if (omitted === undefined) continue;
      if (!isOptional) throw missingColumn(this.#label, [field.name], "a source row that it takes");
      const rows = bitsToIndices(omitted, source.rowCount);
      columns[position] = replaceRows(columns[position]!, rows, takeColumn(old, rows));
    }
    return { ...before, columns };
  }
}
