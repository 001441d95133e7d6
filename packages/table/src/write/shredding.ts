// Variant columns as one file shreds them, and the statistics that this yields.
import {
  type Bounds,
  type Column,
  type ColumnPath,
  childFields,
  concatBytes,
  type DataType,
  encodeUtf8,
  encodeVariantMetadata,
  type Field,
  inferShredding,
  type StructColumn,
  VariantWriter,
  valueAt,
} from "@varve/columnar";
import { encodeZ85 } from "@varve/deletion-vectors";
import { cutString, extremeGroup, type TableConfig } from "@varve/delta-protocol";

type BoundsOf = (path: ColumnPath) => Bounds | undefined;

/** Has the Parquet writer annotate a struct as a variant. */
const AS_VARIANT = new Map([["ARROW:extension:name", "arrow.parquet.variant"]]);

export function shredsVariants(config: TableConfig): boolean {
  return config.isEnabled("variantShredding") && config.schema.fields.some(({ type }) => type.kind === "variant");
}

/** How a file stores a field, judging by its first rows. */
export function shreddedField(field: Field, first: Column): Field {
  const type = field.type.kind === "variant" ? inferShredding(first as StructColumn) : undefined;
  return type ? { ...field, type, metadata: AS_VARIANT } : field;
}

/** The bounds of each path whose values all went into its typed column, by its JSON path. */
function* uniformPaths(
  group: DataType,
  stored: ColumnPath,
  path: string,
  boundsOf: BoundsOf,
): Generator<[string, Bounds]> {
  const typed = childFields(group).at(-1)!.type;
  for (const { name, type } of childFields(typed)) {
    // Other names would need escapes, on which engines may not agree.
    if (/^[^'\\\p{Cc}]+$/u.test(name))
      yield* uniformPaths(type, [...stored, "typed_value", name], `${path}['${name}']`, boundsOf);
  }
  const [rest, bounds] = [boundsOf([...stored, "value"])!, boundsOf([...stored, "typed_value"])];
  if (bounds && typed.kind !== "boolean" && rest.nullCounts.every((nulls, group) => nulls === rest.rowCounts[group]))
    yield [path, bounds];
}

/** The least and the greatest of a shredded field as the log spells them: each a variant of bounds by path, in Z85. */
export function variantBounds(
  { name, type }: Field,
  boundsOf: BoundsOf,
  stringLength: number,
): [string, string] | undefined {
  const paths = [...uniformPaths(type, [name], "$", boundsOf)]
    .map(([path, bounds]) => ({
      path,
      bounds,
      groups: [extremeGroup(bounds, bounds.min, -1), extremeGroup(bounds, bounds.max, 1)],
    }))
    .filter(({ groups }) => !groups.includes(-1));
  if (paths.length === 0) return undefined;
  const metadata = encodeVariantMetadata(paths.map(({ path }) => path));
  const encode = (side: -1 | 1): string => {
    const writer = new VariantWriter();
    const fields = paths.map(({ path, bounds, groups }, id) => {
      const [column, row] = side < 0 ? [bounds.min, groups[0]!] : [bounds.max, groups[1]!];
      const start = writer.length;
      if (column.type.kind !== "string") writer.writeCell(column, row);
      else writer.writeString(encodeUtf8(cutString(String(valueAt(column, row)), side, stringLength)));
      return { name: path, id, start };
    });
    writer.endObject(fields);
    return encodeZ85(concatBytes([metadata, writer.finish()]));
  };
  return [encode(-1), encode(1)];
}
