import { type ColumnPath, childFields, type Field, formatPath, formatType, isNested, sameType } from "@varve/columnar";
import { canWiden, type TableConfig } from "@varve/delta-protocol";

export interface SchemaChange {
  readonly kind: "added" | "removed" | "renamed" | "retyped" | "nullability" | "partitioning";
  /** Its path in the version `to`; for a removed column, in the version `from`. */
  readonly column: string;
  /** A type, a name, "null" or "not null", or "partition" or "data", by `kind`. */
  readonly from?: string;
  readonly to?: string;
}

export interface PropertyChange {
  readonly name: string;
  /** Absent where the property was not set. */
  readonly from?: string;
  readonly to?: string;
}

/** A field with the name that files know it by, which a rename keeps. */
interface Stored {
  readonly field: Field;
  readonly physical: Field;
}

function pair(fields: readonly Field[], physical: readonly Field[]): Stored[] {
  return fields.map((field, index) => ({ field, physical: physical[index]! }));
}

/** Calls `visit` for each column of either version, at any depth, with its counterpart if it has one. */
function matchColumns(
  from: TableConfig,
  to: TableConfig,
  visit: (old: Field | undefined, now: Field | undefined, path: ColumnPath) => void,
): void {
  const children = ({ field, physical }: Stored): Stored[] => pair(childFields(field.type), childFields(physical.type));
  const isSame = (a: Stored, b: Stored): boolean => a.physical.name.toLowerCase() === b.physical.name.toLowerCase();
  const walk = (olds: readonly Stored[], news: readonly Stored[], oldParent: ColumnPath, parent: ColumnPath): void => {
    for (const old of olds)
      if (!news.some((now) => isSame(old, now))) visit(old.field, undefined, [...oldParent, old.field.name]);
    for (const now of news) {
      const old = olds.find((candidate) => isSame(candidate, now));
      const path = [...parent, now.field.name];
      visit(old?.field, now.field, path);
      if (old?.field.type.kind === now.field.type.kind)
        walk(children(old), children(now), [...oldParent, old.field.name], path);
    }
  };
  walk(pair(from.schema.fields, from.physicalSchema.fields), pair(to.schema.fields, to.physicalSchema.fields), [], []);
}

function isRetyped({ type: old }: Field, { type: now }: Field): boolean {
  return old.kind !== now.kind || (!isNested(old) && !sameType(old, now));
}

export function schemaChanges(from: TableConfig, to: TableConfig): SchemaChange[] {
  const changes: SchemaChange[] = [];
  matchColumns(from, to, (old, now, path) => {
    const column = formatPath(path);
    if (old && !now) changes.push({ kind: "removed", column, from: formatType(old.type) });
    if (now && !old) changes.push({ kind: "added", column, to: formatType(now.type) });
    if (!old || !now) return;
    const compare = (kind: SchemaChange["kind"], describe: (field: Field, config: TableConfig) => string): void => {
      const change = { kind, column, from: describe(old, from), to: describe(now, to) };
      if (change.from !== change.to) changes.push(change);
    };
    compare("renamed", ({ name }) => name);
    if (isRetyped(old, now)) compare("retyped", ({ type }) => formatType(type));
    compare("nullability", ({ nullable }) => (nullable ? "null" : "not null"));
    compare("partitioning", (field, { partitionFields }) => (partitionFields.includes(field) ? "partition" : "data"));
  });
  return changes;
}

/** Whether the files of one version can be read as if they were another's, as after any change that rewrites none. */
export function canReadFilesOf(reader: TableConfig, written: TableConfig): boolean {
  let fits = reader.mappingMode === written.mappingMode || reader.mappingMode === "name";
  matchColumns(written, reader, (old, now) => {
    if (now && reader.partitionFields.includes(now) !== (old !== undefined && written.partitionFields.includes(old)))
      fits = false;
    if (old && now && isRetyped(old, now) && !canWiden(old.type, now.type) && old.type.kind !== "null") fits = false;
  });
  return fits;
}

export function propertyChanges(from: TableConfig, to: TableConfig): PropertyChange[] {
  const [old, now] = [from.metaData.configuration, to.metaData.configuration];
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((name) => old.get(name) !== now.get(name))
    .sort()
    .map((name) => ({
      name,
      ...(old.has(name) && { from: old.get(name)! }),
      ...(now.has(name) && { to: now.get(name)! }),
    }));
}
