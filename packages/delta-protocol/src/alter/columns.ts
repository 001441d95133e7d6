import { checkOptions } from "@varve/base";
import {
  type ColumnPath,
  childFields,
  type DataType,
  type Field,
  findField,
  formatPath,
  formatType,
  type JsonValue,
  type Schema,
  sameType,
} from "@varve/columnar";
import type { TableConfig } from "../config/table-config.ts";
import { invalidSchema } from "../errors.ts";
import { deltaTypeJson } from "../schema/json.ts";
import { FIELD_KEYS } from "../schema/keys.ts";
import { fieldsAlong, findFields, startsWithPath, withChildren, withMetadata } from "../schema/walk.ts";
import { canWiden, typeChangesOf } from "../schema/widening.ts";
import {
  type ChangeContext,
  type ColumnName,
  importSchema,
  pathOf,
  type Revision,
  revise,
  reviseSchema,
} from "./revise.ts";

/** What stands in the way of renaming, dropping or retyping a column. */
export interface Dependents {
  /** The columns that a Spark SQL expression refers to. */
  readonly columnsIn: (expression: string) => readonly ColumnPath[];
  /** The table's clustering columns. `dropColumn` and `overwriteSchema` need them. */
  readonly clusteringColumns?: readonly ColumnPath[] | undefined;
}

export type ColumnPosition = "first" | "last" | { readonly after: string };

function refuse(path: ColumnPath, problem: string): Error {
  const column = formatPath(path);
  return invalidSchema(`Column ${column} ${problem}.`, { column });
}

/** Replaces the field at a path, which may pass through lists and maps. The empty path is the schema, as a struct. */
function updateField(schema: Schema, path: ColumnPath, change: (field: Field) => Field): Schema {
  if (path.length > 0) fieldsAlong(schema, path);
  const visit = (field: Field, depth: number): Field => {
    if (depth === path.length) return change(field);
    const children = childFields(field.type);
    const index = findField(children, path[depth]!);
    return { ...field, type: withChildren(field.type, children.with(index, visit(children[index]!, depth + 1))) };
  };
  return {
    fields: childFields(visit({ name: "", type: { kind: "struct", fields: schema.fields }, nullable: false }, 0).type),
  };
}

/** Spark keeps the whole type of a column with a char or varchar inside as text, which would go stale. */
export function checkShapeCanChange(top: Field, path: ColumnPath): void {
  if (top.metadata?.has(FIELD_KEYS.charType))
    throw refuse(path, "lies in a column that holds a char or varchar, whose shape Varve cannot change");
}

function updateSiblings(
  schema: Schema,
  path: ColumnPath,
  change: (fields: readonly Field[]) => readonly Field[],
): Schema {
  if (path.length === 0) throw invalidSchema("A column needs a name.");
  if (path.length > 1) checkShapeCanChange(fieldsAlong(schema, path.slice(0, 1))[0]!, path);
  return updateField(schema, path.slice(0, -1), (parent) => {
    if (parent.type.kind !== "struct") throw refuse(path, "is not a field of a struct");
    return { ...parent, type: { kind: "struct", fields: change(parent.type.fields) } };
  });
}

function updateNamed(config: TableConfig, column: ColumnName, change: (field: Field) => Field): TableConfig {
  const path = pathOf(column);
  const parent = fieldsAlong(config.schema, path).at(-2);
  if (parent !== undefined && parent.type.kind !== "struct") throw refuse(path, "is not a field of a struct");
  return revise(config, { schema: updateField(config.schema, path, change) });
}

function place(fields: readonly Field[], field: Field, position: ColumnPosition): Field[] {
  if (position === "first") return [field, ...fields];
  if (position === "last") return [...fields, field];
  const before = fieldsAlong({ fields }, [position.after])[0]!;
  return fields.toSpliced(fields.indexOf(before) + 1, 0, field);
}

function checkIndependent(config: TableConfig, path: ColumnPath, { columnsIn }: Dependents, verb: string): void {
  const users = [
    ...config.constraints.map(({ name, expression }) => ({ user: `the constraint "${name}"`, expression })),
    ...config.invariants.map(({ name, expression }) => ({ user: `the invariant of ${name}`, expression })),
    ...config.generatedColumns.map(({ column, expression }) => ({
      user: `the generated column ${column}`,
      expression,
    })),
  ];
  for (const { user, expression } of users) {
    if (columnsIn(expression).some((used) => startsWithPath(used, path) || startsWithPath(path, used))) {
      throw refuse(path, `cannot be ${verb}, because ${user} uses it: ${expression}`);
    }
  }
}

function checkMapped(config: TableConfig, path: ColumnPath, verb: string): void {
  if (config.mappingMode !== "none") return;
  throw refuse(path, `cannot be ${verb} without column mapping. First set delta.columnMapping.mode to "name"`);
}

/** Keeps `delta.dataSkippingStatsColumns` in step with a column that is renamed, or with no new name dropped. */
function followInStats(config: TableConfig, path: ColumnPath, name?: string): Partial<Revision> {
  const key = "delta.dataSkippingStatsColumns";
  const listed = config.property(key);
  if (listed === undefined) return {};
  const paths = listed.flatMap((entry) => {
    if (!startsWithPath(entry, path)) return [entry];
    return name === undefined ? [] : [entry.with(path.length - 1, name)];
  });
  const configuration = new Map(config.metaData.configuration);
  if (paths.length === 0) configuration.delete(key);
  else configuration.set(key, paths.map(formatPath).join(","));
  return { configuration };
}

export interface AddColumnOptions {
  /** The struct to add it to. Default: the table itself. */
  readonly parent?: ColumnPath | undefined;
  readonly position?: ColumnPosition | undefined;
}

export function addColumn(
  config: TableConfig,
  column: Field,
  context: ChangeContext,
  options: AddColumnOptions = {},
): TableConfig {
  checkOptions("addColumn", options, ["parent", "position"]);
  const path = [...(options.parent ?? []), column.name];
  if (!column.nullable)
    throw refuse(path, "cannot be added as NOT NULL, since the rows that exist have no value for it");
  if ([FIELD_KEYS.default, FIELD_KEYS.generation, FIELD_KEYS.identityStart].some((key) => column.metadata?.has(key))) {
    throw refuse(
      path,
      "cannot be added as generated, as an identity or with a default. A default can be set afterwards",
    );
  }
  const added = importSchema({ fields: [column] }, false).fields[0]!;
  const schema = updateSiblings(config.schema, path, (fields) => place(fields, added, options.position ?? "last"));
  return reviseSchema(config, schema, context);
}

export function renameColumn(
  config: TableConfig,
  column: ColumnName,
  name: string,
  dependents: Dependents,
): TableConfig {
  const path = pathOf(column);
  const old = fieldsAlong(config.schema, path).at(-1)!;
  checkMapped(config, path, "renamed");
  checkIndependent(config, path, dependents, "renamed");
  const schema = updateSiblings(config.schema, path, (fields) =>
    fields.map((field) => (field === old ? { ...old, name } : field)),
  );
  const partitionColumns = config.partitionFields.map((field) => (field === old ? name : field.name));
  return revise(config, { schema, partitionColumns, ...followInStats(config, path, name) });
}

export function dropColumn(config: TableConfig, column: ColumnName, dependents: Dependents): TableConfig {
  const path = pathOf(column);
  const old = fieldsAlong(config.schema, path).at(-1)!;
  checkMapped(config, path, "dropped");
  if (config.partitionFields.includes(old))
    throw refuse(path, "cannot be dropped, because the table is partitioned by it");
  if (dependents.clusteringColumns?.some((clustered) => startsWithPath(clustered, path))) {
    throw refuse(path, "cannot be dropped, because the table is clustered by it");
  }
  checkIndependent(config, path, dependents, "dropped");
  const schema = updateSiblings(config.schema, path, (fields) => fields.filter((field) => field !== old));
  return revise(config, { schema, ...followInStats(config, path) });
}

export function moveColumn(config: TableConfig, column: ColumnName, position: ColumnPosition): TableConfig {
  const path = pathOf(column);
  const moved = fieldsAlong(config.schema, path).at(-1)!;
  if (typeof position === "object" && findField([moved], position.after) === 0)
    throw refuse(path, "cannot be moved after itself");
  const schema = updateSiblings(config.schema, path, (fields) =>
    place(
      fields.filter((field) => field !== moved),
      moved,
      position,
    ),
  );
  return revise(config, { schema });
}

/** Widens one type in a schema, and records that on the nearest struct field. */
export function widenType(schema: Schema, path: ColumnPath, type: DataType): Schema {
  const along = fieldsAlong(schema, path);
  if (along.length > 1) checkShapeCanChange(along[0]!, path);
  const owner = along.findLastIndex((_, depth) => depth === 0 || along[depth - 1]!.type.kind === "struct");
  const change: JsonValue = {
    fromType: deltaTypeJson(along.at(-1)!.type),
    toType: deltaTypeJson(type),
    fieldPath:
      along
        .slice(owner + 1)
        .map(({ name }) => name)
        .join(".") || undefined,
  };
  const widened = updateField(schema, path, (field) => ({ ...field, type }));
  return updateField(widened, path.slice(0, owner + 1), (field) =>
    withMetadata(field, FIELD_KEYS.typeChanges, [...typeChangesOf(field), change]),
  );
}

export function checkWidenable(config: TableConfig, path: ColumnPath, dependents: Dependents): void {
  const field = findFields(config.schema, path)?.at(-1);
  // An old partition value is text, and a float's text is another number as a double.
  if (field?.type.kind === "float32" && config.partitionFields.includes(field)) {
    throw refuse(path, "cannot be widened, because its partition values would change");
  }
  if (field?.metadata?.has(FIELD_KEYS.generation)) throw refuse(path, "cannot be widened, because it is generated");
  checkIndependent(config, path, dependents, "widened");
}

/** A path may end in "element", "key" or "value". */
export function widenColumn(
  config: TableConfig,
  column: ColumnName,
  type: DataType,
  dependents: Dependents,
): TableConfig {
  const path = pathOf(column);
  const along = fieldsAlong(config.schema, path);
  const from = along.at(-1)!.type;
  const isLimited = config.lengthLimits.some((limit) => startsWithPath(limit.path, path));
  if (isLimited && from.kind === "string" && type.kind === "string") {
    if (along.length > 1) checkShapeCanChange(along[0]!, path);
    // The stored values stay as they are, so a char or a varchar becomes a string with no feature.
    return updateNamed(config, path, (field) => withMetadata({ ...field, type }, FIELD_KEYS.charType, undefined));
  }
  if (sameType(from, type)) return config;
  if (!canWiden(from, type))
    throw refuse(path, `cannot change from ${formatType(from)} to ${formatType(type)} without a rewrite`);
  if (!config.isEnabled("typeWidening"))
    throw refuse(path, 'cannot be widened until delta.enableTypeWidening is "true"');
  checkWidenable(config, path, dependents);
  return revise(config, { schema: widenType(config.schema, path, type) });
}

export function setColumnComment(config: TableConfig, column: ColumnName, comment: string | undefined): TableConfig {
  return updateNamed(config, column, (field) => withMetadata(field, FIELD_KEYS.comment, comment));
}

/** Before making a column NOT NULL, the caller must check that it holds no NULL. */
export function setColumnNullable(config: TableConfig, column: ColumnName, nullable: boolean): TableConfig {
  return updateNamed(config, column, (field) => ({ ...field, nullable }));
}

/** The caller must check that the expression is a constant of the column's type. */
export function setColumnDefault(config: TableConfig, column: ColumnName, expression: string | undefined): TableConfig {
  return updateNamed(config, column, (field) => withMetadata(field, FIELD_KEYS.default, expression));
}

/** Moves the high-water marks of identity columns, by name. A mark never moves back. */
export function advanceIdentityMarks(config: TableConfig, marks: ReadonlyMap<string, bigint>): TableConfig {
  let { schema } = config;
  for (const [column, mark] of marks) {
    const identity = config.identityColumns.find((known) => known.column.toLowerCase() === column.toLowerCase());
    if (identity === undefined) throw refuse([column], "is not an identity column");
    if (BigInt.asIntN(64, mark) !== mark) throw refuse([column], "has run out of identity values");
    if (identity.highWaterMark !== undefined && (mark - identity.highWaterMark) * identity.step <= 0n) continue;
    schema = updateField(schema, [column], (field) => withMetadata(field, FIELD_KEYS.identityMark, mark));
  }
  return schema === config.schema ? config : revise(config, { schema });
}
