import { type DataType, formatType } from "@varve/columnar";
import { asDecimal, DOUBLE, decimal, isExact, isNumeric, MAX_PRECISION, NULL } from "../sql-types.ts";
import { checkDepth, elementsOf, fieldsOf, primitiveOf, type Variant } from "./variant-values.ts";

type Shape =
  | DataType
  | { readonly kind: "array"; readonly element: Shape }
  | { readonly kind: "object"; readonly fields: ReadonlyMap<string, Shape> };

const ANY: Shape = { kind: "variant" };

function mergeTypes(a: DataType, b: DataType): DataType {
  if (formatType(a) === formatType(b)) return a;
  if (isExact(a) && isExact(b)) {
    const [left, right] = [asDecimal(a), asDecimal(b)];
    const scale = Math.max(left.scale, right.scale);
    const precision = scale + Math.max(left.precision - left.scale, right.precision - right.scale);
    return precision > MAX_PRECISION ? DOUBLE : decimal(precision, scale);
  }
  if (isNumeric(a) && isNumeric(b))
    return [a, b].some(({ kind }) => kind === "int64") && [a, b].some(({ kind }) => kind === "float32")
      ? { kind: "float32" }
      : DOUBLE;
  const times = [a, b].filter(({ kind }) => kind === "timestamp");
  if (times.length + Number(a.kind === "date" || b.kind === "date") < 2) return ANY as DataType;
  return times.find((type) => "utc" in type && type.utc) ?? times[0]!;
}

function merge(a: Shape | undefined, b: Shape): Shape {
  if (a === undefined || a.kind === "null") return b;
  if (b.kind === "null") return a;
  if (a.kind === "array" || b.kind === "array")
    return a.kind === "array" && b.kind === "array" ? { kind: "array", element: merge(a.element, b.element) } : ANY;
  if (a.kind !== "object" || b.kind !== "object")
    return a.kind === "object" || b.kind === "object" ? ANY : mergeTypes(a, b);
  const fields = new Map(a.fields);
  for (const [name, shape] of b.fields) fields.set(name, merge(fields.get(name), shape));
  return { kind: "object", fields };
}

function shapeOf(variant: Variant, depth: number): Shape {
  checkDepth(depth);
  const fields = fieldsOf(variant)?.map(([name, value]) => [name, shapeOf(value, depth + 1)] as const);
  if (fields) return { kind: "object", fields: new Map(fields) };
  const elements = elementsOf(variant)?.map((element) => shapeOf(element, depth + 1));
  return elements ? { kind: "array", element: elements.reduce(merge, NULL) } : primitiveOf(variant)!.type;
}

function print(shape: Shape): string {
  if (shape.kind === "array") return `ARRAY<${print(shape.element)}>`;
  if (shape.kind !== "object")
    return shape.kind === "int64" ? "BIGINT" : shape.kind === "null" ? "VOID" : formatType(shape).toUpperCase();
  const quote = (name: string): string => (/^[a-zA-Z_]\w*$/.test(name) ? name : `\`${name.replaceAll("`", "``")}\``);
  const fields = [...shape.fields.keys()].sort().map((name) => `${quote(name)}: ${print(shape.fields.get(name)!)}`);
  return `OBJECT<${fields.join(", ")}>`;
}

export function schemaOfVariant(variant: Variant): string {
  return print(shapeOf(variant, 0));
}
