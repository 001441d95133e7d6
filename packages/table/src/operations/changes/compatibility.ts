import {
  type ColumnPath,
  childFields,
  type Field,
  findField,
  formatPath,
  formatType,
  isNested,
  sameType,
} from "@varve/columnar";
import { canWiden, FIELD_KEYS, type TableConfig } from "@varve/delta-protocol";

function physicalName({ name, metadata }: Field, config: TableConfig): unknown {
  return (config.mappingMode === "none" ? undefined : metadata?.get(FIELD_KEYS.physicalName)) ?? name;
}

/**
 * Why rows written under one configuration cannot be given under another's schema; undefined if they can.
 * @param names The top-level columns that matter. All of them by default.
 */
export function incompatibility(
  written: TableConfig,
  read: TableConfig,
  names?: readonly string[],
): string | undefined {
  if (written === read) return undefined;
  const compare = (from: readonly Field[], to: readonly Field[], parent: ColumnPath): string | undefined => {
    for (const field of from) {
      const path = [...parent, field.name];
      const column = `the column ${formatPath(path)}`;
      const other = to[findField(to, field.name)];
      if (other === undefined) return `${column} is in one but not the other`;
      if (physicalName(field, written) !== physicalName(other, read))
        return `${column} was replaced by another of its name`;
      if (field.nullable && !other.nullable) return `${column} is NOT NULL in only one`;
      if (isNested(field.type) && field.type.kind === other.type.kind) {
        const problem = compare(childFields(field.type), childFields(other.type), path);
        if (problem) return problem;
      } else if (field.type.kind !== "null" && !sameType(field.type, other.type) && !canWiden(field.type, other.type)) {
        return `${column} is ${formatType(field.type)} in one and ${formatType(other.type)} in the other`;
      }
    }
    const required = to.find((field) => !field.nullable && findField(from, field.name) < 0);
    return required && `the NOT NULL column ${formatPath([...parent, required.name])} is in one but not the other`;
  };
  const matters = ({ name }: Field): boolean =>
    names?.some((wanted) => wanted.toLowerCase() === name.toLowerCase()) ?? true;
  const partitions = ({ partitionFields }: TableConfig): string =>
    JSON.stringify(
      partitionFields
        .filter(matters)
        .map(({ name }) => name)
        .sort(),
    );
  const problem = compare(written.schema.fields.filter(matters), read.schema.fields.filter(matters), []);
  return problem ?? (partitions(written) === partitions(read) ? undefined : "they are partitioned differently");
}
