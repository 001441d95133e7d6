import { childFields, type DataType } from "@varve/columnar";
import { converterFor } from "../cast-values.ts";
import type { Datum } from "../data.ts";
import type { Context } from "../plan.ts";
import { isInterval, STRING, sparkType } from "../sql-types.ts";
import { elementsOf, fieldsOf, notConvertible, primitiveOf, printVariant, type Variant } from "./variant-values.ts";

export function isVariantTarget(type: DataType): boolean {
  if (type.kind === "variant") return true;
  if (isInterval(type) || type.kind === "null" || sparkType(type) !== type) return false;
  if (type.kind === "map" && type.key.type.kind !== "string") return false;
  return childFields(type).every((child) => isVariantTarget(child.type));
}

/** Converts by the type of each value. With `orNull`, only the part that does not convert becomes NULL. */
export function castVariant(variant: Variant, to: DataType, orNull: boolean, context: Context): Datum {
  if (to.kind === "variant") return variant;
  const primitive = primitiveOf(variant);
  if (primitive?.value === null) return null;
  const inner = (child: Variant | undefined, type: DataType): Datum =>
    child ? castVariant(child, type, orNull, context) : null;
  let result: Datum | undefined;
  if (to.kind === "list") result = elementsOf(variant)?.map((element) => inner(element, to.element.type));
  else if (to.kind === "map") result = fieldsOf(variant)?.map(([name, value]) => [name, inner(value, to.value.type)]);
  else if (to.kind === "struct") {
    const fields = fieldsOf(variant);
    const byName = new Map(fields);
    result = fields && to.fields.map(({ name, type }) => inner(byName.get(name), type));
  } else if (primitive === undefined) result = to.kind === "string" ? printVariant(variant, context.zone) : undefined;
  else result = castPrimitive(primitive.type, primitive.value, to, context);
  if (result === undefined && !orNull) throw notConvertible(variant, to, context.zone);
  return result ?? null;
}

function castPrimitive(from: DataType, value: Datum, to: DataType, context: Context): Datum | undefined {
  if (from.kind === "uuid") return to.kind === "string" ? value : undefined;
  if (from.kind === to.kind && from.kind !== "decimal" && from.kind !== "timestamp") return value;
  if (from === STRING && to.kind === "binary") return new TextEncoder().encode(value as string);
  return converterFor(from, to, context)?.(value as never) ?? undefined;
}
