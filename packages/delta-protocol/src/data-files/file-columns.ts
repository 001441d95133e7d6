import {
  type Column,
  type ColumnPath,
  childFields,
  conformColumn,
  type DataType,
  entryType,
  type Field,
  findField,
  type ListColumn,
  nullColumn,
  type StructColumn,
  unshredVariant,
} from "@varve/columnar";

/** How a table's fields are found in a file. */
export type Matching = "name" | "id";

/** A field that is wanted from a file: as the reader knows it, and as the table stores it. */
export interface WantedField {
  readonly logical: Field;
  /** The whole field under its physical names. `logical` may hold only some of its struct fields. */
  readonly physical: Field;
  /** The whole field under its logical names. */
  readonly whole: Field;
}

/** What to read from a file for some fields, and how to turn that into columns of the table's types. */
export interface FieldsPlan {
  readonly paths: ColumnPath[];
  build(fields: readonly Field[], columns: readonly Column[], length: number): Column[];
}

interface FieldPlan {
  readonly paths: ColumnPath[];
  build(column: Column): Column;
}

export function findStored(stored: readonly Field[], physical: Field, matching: Matching): Field | undefined {
  if (matching === "id" && physical.fieldId !== undefined)
    return stored.find((field) => field.fieldId === physical.fieldId);
  return stored[findField(stored, physical.name)];
}

/** Where the table's type settles what the file leaves open, or says in another way. */
function relabel(from: DataType, to: DataType): DataType {
  if (from.kind === "timestamp" && to.kind === "timestamp") return { ...from, utc: to.utc };
  if (from.kind === "int32" && (to.kind === "yearMonthInterval" || to.kind === "date")) return to;
  return from.kind === "int64" && to.kind === "dayTimeInterval" ? to : from;
}

/** A primitive column as the table's type, which may be wider than the file's. */
export function toTableType(column: Column, type: DataType, path: ColumnPath): Column {
  return conformColumn({ ...column, type: relabel(column.type, type) }, type, path);
}

function firstLeaf(field: Field): ColumnPath {
  const first = field.type.kind === "variant" ? undefined : childFields(field.type)[0];
  return first ? [field.name, ...firstLeaf(first)] : [field.name];
}

function wantedChildren({ logical, physical, whole }: WantedField): WantedField[] {
  const [wholes, physicals] = [childFields(whole.type), childFields(physical.type)];
  return childFields(logical.type).map((child, position) => {
    const index = logical.type.kind === "struct" ? findField(wholes, child.name) : position;
    return { logical: child, physical: physicals[index]!, whole: wholes[index]! };
  });
}

function planField(wanted: WantedField, stored: Field, matching: Matching, path: ColumnPath): FieldPlan {
  const { type } = wanted.logical;
  const under = (paths: ColumnPath[]): ColumnPath[] => paths.map((inner) => [stored.name, ...inner]);
  if (type.kind === "struct" && stored.type.kind === "struct") {
    const plan = planFields(wantedChildren(wanted), stored.type.fields, matching, path);
    return {
      // Even when none of its fields is wanted, some leaf must say where the struct is null.
      paths: plan.paths.length > 0 ? under(plan.paths) : [firstLeaf(stored)],
      build: (column) => {
        const struct = column as StructColumn;
        return { ...struct, type, children: plan.build(childFields(struct.type), struct.children, struct.length) };
      },
    };
  }
  if ((type.kind === "list" || type.kind === "map") && stored.type.kind === type.kind) {
    const parts = childFields(stored.type);
    const plans = wantedChildren(wanted).map((child, i) =>
      planField(child, parts[i]!, matching, [...path, child.logical.name]),
    );
    return {
      paths: under(plans.flatMap((plan) => plan.paths)),
      build: (column) => {
        const list = column as ListColumn;
        if (type.kind === "list") return { ...list, type, child: plans[0]!.build(list.child) };
        const pairs = list.child as StructColumn;
        const children = plans.map((plan, i) => plan.build(pairs.children[i]!));
        return { ...list, type, child: { ...pairs, type: entryType(type), children } };
      },
    };
  }
  const paths = [[stored.name]];
  if (type.kind === "variant" && stored.type.kind === "struct")
    return { paths, build: (column) => unshredVariant(column as StructColumn) };
  return { paths, build: (column) => toTableType(column, type, path) };
}

/** Matches wanted fields to those that a file stores. One that the file lacks reads as null. */
export function planFields(
  wanted: readonly WantedField[],
  stored: readonly Field[],
  matching: Matching,
  path: ColumnPath = [],
): FieldsPlan {
  const plans = wanted.map((field) => {
    const found = field.logical.type.kind === "null" ? undefined : findStored(stored, field.physical, matching);
    return found && { name: found.name, ...planField(field, found, matching, [...path, field.logical.name]) };
  });
  return {
    paths: plans.flatMap((plan) => plan?.paths ?? []),
    build: (fields, columns, length) =>
      plans.map((plan, i) =>
        plan ? plan.build(columns[findField(fields, plan.name)]!) : nullColumn(wanted[i]!.logical.type, length),
      ),
  };
}
