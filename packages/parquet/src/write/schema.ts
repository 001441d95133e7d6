import type { Ancestor, Leaf } from "@varve/base";
import { VarveError } from "@varve/base";
import { type ColumnPath, type DataType, type Field, formatPath, type Schema, sameType } from "@varve/columnar";
import type { SchemaElement } from "../format/schema.ts";
import type { RawChunk, RawField, StoredField } from "../raw-field.ts";
import { type PrimitiveType, storedAs } from "./stored-type.ts";

/** One column of the file. */
export interface LeafPlan {
  readonly leaf: Leaf;
  readonly type: PrimitiveType;
  /** With `element` under a list, and `key` or `value` under a map. */
  readonly path: ColumnPath;
  readonly pathInSchema: readonly string[];
  /** Which child leads here, at each of the leaf's ancestors. */
  readonly route: readonly number[];
  readonly inVariant: boolean;
}

/** One top-level field of the file. */
export interface FieldPlan {
  readonly field: Field;
  readonly elements: readonly SchemaElement[];
  /** The inner elements of lists and maps, whose names mean nothing. */
  readonly anonymous: ReadonlySet<SchemaElement>;
  readonly leaves: readonly LeafPlan[];
}

type Position = Pick<LeafPlan, "path" | "pathInSchema" | "route" | "inVariant"> & { ancestors: readonly Ancestor[] };

/** Room for 100 lists or maps, which take two groups each. It keeps levels within a byte, and is the reader's default. */
const MAX_DEPTH = 202;
const BINARY: DataType = { kind: "binary" };
const VARIANT_FIELDS: readonly Field[] = [
  { name: "metadata", type: BINARY, nullable: false },
  { name: "value", type: BINARY, nullable: false },
];

function invalid(path: ColumnPath, problem: string): VarveError {
  const column = formatPath(path);
  const subject = path.length === 0 ? "The schema" : `Column ${column}`;
  return new VarveError("INVALID_SCHEMA", `${subject} ${problem}`, path.length === 0 ? {} : { column });
}

function checkFields(fields: readonly Field[], path: ColumnPath): void {
  if (fields.length === 0) throw invalid(path, "has no fields, which Parquet cannot store. Add a field.");
  const names = new Set<string>();
  for (const { name } of fields) {
    if (!name.isWellFormed()) throw invalid([...path, name], "has a lone surrogate in its name. Rename it.");
    if (names.has(name)) throw invalid([...path, name], "appears twice. Rename one of them.");
    names.add(name);
  }
}

function enter(outer: Position, kind: Ancestor["kind"], nullable: boolean, child: number): Position {
  return { ...outer, ancestors: [...outer.ancestors, { kind, nullable }], route: [...outer.route, child] };
}

function planField(top: Field, variantAnnotation: boolean): FieldPlan {
  const elements: SchemaElement[] = [];
  const anonymous = new Set<SchemaElement>();
  const leaves: LeafPlan[] = [];

  const addRepeated = (name: string, numChildren: number, nullable: boolean, outer: Position): Position => {
    elements.push({ name, repetitionType: "REPEATED", numChildren });
    anonymous.add(elements.at(-1)!);
    return { ...enter(outer, "list", nullable, 0), pathInSchema: [...outer.pathInSchema, name] };
  };
  const addInner = (field: Field, name: string, outer: Position): void => {
    const index = elements.length;
    add({ ...field, name }, outer);
    anonymous.add(elements[index]!);
  };
  const add = ({ name, type, fieldId, nullable, metadata }: Field, outer: Position): void => {
    const here = { ...outer, path: [...outer.path, name], pathInSchema: [...outer.pathInSchema, name] };
    if (here.pathInSchema.length > MAX_DEPTH) throw invalid([top.name], `nests over ${MAX_DEPTH} deep. Flatten it.`);
    if (fieldId !== undefined && fieldId !== (fieldId | 0))
      throw invalid(here.path, "needs a 32-bit integer as its id.");
    const common = { name, fieldId, repetitionType: nullable ? "OPTIONAL" : "REQUIRED" } as const;
    if (type.kind === "list") {
      elements.push({ ...common, numChildren: 1, convertedType: "LIST", logicalType: { LIST: {} } });
      addInner(type.element, "element", addRepeated("list", 1, nullable, here));
    } else if (type.kind === "map") {
      elements.push({ ...common, numChildren: 1, convertedType: "MAP", logicalType: { MAP: {} } });
      const entries = addRepeated("key_value", 2, nullable, here);
      addInner({ ...type.key, nullable: false }, "key", enter(entries, "struct", false, 0));
      addInner(type.value, "value", enter(entries, "struct", false, 1));
    } else if (type.kind === "struct" || type.kind === "variant") {
      const inVariant = type.kind === "variant";
      const fields = type.kind === "struct" ? type.fields : VARIANT_FIELDS;
      checkFields(fields, here.path);
      const isShredded = metadata?.get("ARROW:extension:name") === "arrow.parquet.variant";
      const logicalType =
        (inVariant || isShredded) && variantAnnotation ? { VARIANT: { specificationVersion: 1 } } : undefined;
      elements.push({ ...common, numChildren: fields.length, logicalType });
      for (const [index, child] of fields.entries())
        add(child, { ...enter(here, "struct", nullable, index), inVariant });
    } else {
      const stored = storedAs(type);
      if (stored === undefined)
        throw invalid(here.path, `has a type that Parquet cannot store: ${JSON.stringify(type)}.`);
      const { conversion = "none", ...element } = stored;
      const { ancestors, ...position } = here;
      const physical = { physicalType: stored.type, typeLength: stored.typeLength ?? 0 };
      const unsigned = stored.logicalType?.INTEGER?.isSigned === false;
      elements.push({ ...common, ...element });
      leaves.push({ ...position, type, leaf: { ...physical, conversion, unsigned, nullable, ancestors } });
    }
  };
  add(top, { path: [], pathInSchema: [], route: [], ancestors: [], inVariant: false });
  return { field: top, elements, anonymous, leaves };
}

/** Fields are immutable, and planning them costs more than writing a small file does. */
const plans = /* @__PURE__ */ new WeakMap<Field, FieldPlan>();

export function planSchema(schema: Schema, variantAnnotation: boolean): FieldPlan[] {
  if (!Array.isArray(schema?.fields)) throw invalid([], "must be an object with `fields`; parseSchema makes one.");
  checkFields(schema.fields, []);
  return schema.fields.map((field) => {
    if (!variantAnnotation) return planField(field, false);
    if (!plans.has(field)) plans.set(field, planField(field, true));
    return plans.get(field)!;
  });
}

function isDescribable({ metadata }: RawChunk): boolean {
  const encodings = [...metadata.encodings, ...(metadata.encodingStats ?? []).map((stats) => stats.encoding)];
  const pageTypes = (metadata.encodingStats ?? []).map((stats) => stats.pageType);
  return ![metadata.codec, ...encodings, ...pageTypes].includes("UNRECOGNIZED");
}

/** Whether the field's pages would mean the same under the plan's schema. */
function storesAlike(plan: FieldPlan, raw: StoredField): boolean {
  const alike = (own: SchemaElement, other: SchemaElement): boolean =>
    (own.name === other.name || plan.anonymous.has(own)) &&
    own.repetitionType === other.repetitionType &&
    own.fieldId === other.fieldId &&
    (own.numChildren ?? 0) === (other.numChildren ?? 0) &&
    (own.type === undefined || own.type === other.type) &&
    (own.typeLength === undefined || own.typeLength === other.typeLength);
  return (
    !raw.legacyCalendar &&
    sameType(plan.field.type, raw.field.type) &&
    raw.schemaElements.length === plan.elements.length &&
    plan.elements.every((element, index) => alike(element, raw.schemaElements[index]!))
  );
}

export function matchesSchema(planned: readonly FieldPlan[], stored: readonly StoredField[]): boolean {
  return planned.length === stored.length && planned.every((plan, index) => storesAlike(plan, stored[index]!));
}

/** Whether the field's pages can go into the file as they are. */
export function isCopyable(plan: FieldPlan, raw: RawField): boolean {
  return storesAlike(plan, raw) && raw.chunks.length === plan.leaves.length && raw.chunks.every(isDescribable);
}
