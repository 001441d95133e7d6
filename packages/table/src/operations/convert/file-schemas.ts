import { VarveError } from "@varve/base";
import {
  type ColumnPath,
  childFields,
  type DataType,
  type Field,
  field,
  findField,
  formatPath,
  formatType,
  isNested,
  mapChildFields,
  type Schema,
  sameType,
  structOf,
} from "@varve/columnar";
import { toDeltaSchema } from "@varve/delta-protocol";

/** Types that a Delta type could hold, but that engines cannot read from a file as it is. */
function isUnreadableInPlace(type: DataType): boolean {
  return type.kind === "timestamp" ? type.unit === "nano" : ["float16", "uuid", "time", "interval"].includes(type.kind);
}

/** Another file may lack any field, so none is NOT NULL. */
function loosened({ name, type }: Field, parent: ColumnPath, file: string): Field {
  const path = [...parent, name];
  if (isUnreadableInPlace(type)) {
    const column = formatPath(path);
    const message = `The column ${column} of ${file} is ${formatType(type)}, which Delta files cannot hold. Write the rows to a new table instead.`;
    throw new VarveError("INVALID_SCHEMA", message, { column, path: file });
  }
  return field(
    name,
    mapChildFields(type, (child) => loosened(child, path, file)),
  );
}

function mergeFields(known: readonly Field[], others: readonly Field[], parent: ColumnPath, file: string): Field[] {
  const merged = [...known];
  for (const other of others) {
    const index = findField(known, other.name);
    if (index < 0) merged.push(other);
    else
      merged[index] = {
        ...known[index]!,
        type: mergeTypes(known[index]!.type, other.type, [...parent, other.name], file),
      };
  }
  return merged;
}

function mergeTypes(known: DataType, other: DataType, path: ColumnPath, file: string): DataType {
  if (known.kind === "null") return other;
  if (other.kind === "null" || sameType(known, other)) return known;
  if (isNested(known) && known.kind === other.kind) {
    const children = mergeFields(childFields(known), childFields(other), path, file);
    return known.kind === "struct" ? structOf(children) : mapChildFields(known, (_, index) => children[index]!);
  }
  const column = formatPath(path);
  const message = `The column ${column} is ${formatType(other)} in ${file}, but ${formatType(known)} in the files before it. Write the rows to a new table instead.`;
  throw new VarveError("SCHEMA_MISMATCH", message, { column, path: file });
}

/** The columns known so far with those of one more file, as Delta types. Partition columns are left out. */
export function withFileSchema(known: Schema, stored: Schema, partitionFields: readonly Field[], file: string): Schema {
  const data = stored.fields.filter(({ name }) => findField(partitionFields, name) < 0);
  const { fields } = toDeltaSchema({ fields: data.map((column) => loosened(column, [], file)) });
  const twice = fields.find(
    ({ name }, index) => fields.findIndex((other) => other.name.toLowerCase() === name.toLowerCase()) < index,
  );
  if (twice) {
    throw new VarveError(
      "INVALID_SCHEMA",
      `${file} has two columns named ${twice.name}, as Delta ignores case. Rename one.`,
      { column: twice.name, path: file },
    );
  }
  return { fields: mergeFields(known.fields, fields, [], file) };
}
