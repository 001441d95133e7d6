import { type Column, type DataType, isNested, parseType, sameType } from "@varve/columnar";
import { cast } from "../cast.ts";
import { coerce } from "../coerce.ts";
import { columnOf, type Datum, datumReader, onData } from "../data.ts";
import { invalidArgument, mismatch, quoted } from "../errors.ts";
import {
  type Context,
  constant,
  constantValue,
  type Definition,
  type Definitions,
  type Node,
  orNull,
  type Traits,
} from "../plan.ts";
import { readJson } from "../semi-structured/json-text.ts";
import { castVariant, isVariantTarget } from "../semi-structured/variant-casts.ts";
import { schemaOfVariant } from "../semi-structured/variant-schema.ts";
import {
  elementsOf,
  fieldsOf,
  fitsVariant,
  primitiveOf,
  type Variant,
  variantOfDatum,
  variantOfJson,
} from "../semi-structured/variant-values.ts";
import { BOOLEAN, isFloating, isNumeric, STRING } from "../sql-types.ts";
import { coalesce } from "./conditional.ts";
import { constantText, lastCompiled } from "./define.ts";

const VARIANT: DataType = { kind: "variant" };
const STEP = /\.([^.[]+)|\['([^']*)'\]|\["([^"]*)"\]|\[(\d+)\]/gy;

function asVariant(name: string, node: Node, context: Context): Node {
  if (node.type.kind === "variant") return node;
  if (node.type.kind === "null") return cast(node, VARIANT, context);
  throw mismatch(name, [node]);
}

function parsePath(path: string): (string | number)[] {
  const steps = [...path.slice(1).matchAll(STEP)];
  if (`$${steps.map(([text]) => text).join("")}` === path)
    return steps.map(([, plain, single, double, index]) => plain ?? single ?? double ?? Number(index));
  throw invalidArgument("variant_get", `${quoted(path)} is no path such as $.a[0]['b']`);
}

/** Whether a cast from a value of one type to another keeps order. NaN would not survive one to an exact type. */
function keepsOrder(from: DataType, to: DataType): boolean {
  if (isNumeric(from)) return isFloating(from) ? isFloating(to) : isNumeric(to);
  return ["string", "date", "timestamp"].includes(from.kind) && sameType(from, to);
}

/** A writer states bounds only for a path whose values are all of one type. */
function partBound(steps: readonly (string | number)[], type: DataType, context: Context): Traits {
  if (!steps.every((step) => typeof step === "string" && /^[^'\\\p{Cc}]+$/u.test(step))) return {};
  const key = `$${steps.map((step) => `['${step}']`).join("")}`;
  const boundOf = (whole: Variant | null): Datum => {
    const part = whole && fieldsOf(whole)?.find(([name]) => name === key)?.[1];
    const primitive = part && primitiveOf(part);
    const isUsable = primitive && keepsOrder(primitive.type, type) && !Number.isNaN(primitive.value);
    return isUsable ? castVariant(part, type, true, context) : null;
  };
  return {
    partBound(bounds: Column): Column {
      const read = datumReader(bounds);
      return columnOf(
        type,
        Array.from({ length: bounds.length }, (_, row) => boundOf(read(row) as Variant | null)),
      );
    },
  };
}

function get(name: string, isLenient: boolean): Definition {
  const bind = ([value, path, target]: Node[], context: Context): Node => {
    const type = target ? parseType(constantText(name, target, context) ?? "") : VARIANT;
    if (!isVariantTarget(type)) throw mismatch(name, [value!, path!, { type }]);
    const args = [asVariant(name, value!, context), coerce(name, path!, STRING, context)];
    const stepsOf = lastCompiled(parsePath);
    const fixed = constantValue(args[1]!);
    const steps = typeof fixed === "string" ? stepsOf(fixed) : undefined;
    const traits = steps && !isNested(type) ? partBound(steps, type, context) : undefined;
    return onData(
      name,
      type,
      args,
      (whole: Variant, text: string) => {
        let part: Variant | undefined = whole;
        for (const step of stepsOf(text))
          part &&=
            typeof step === "number" ? elementsOf(part)?.[step] : fieldsOf(part)?.find(([key]) => key === step)?.[1];
        return part ? castVariant(part, type, isLenient, context) : null;
      },
      traits,
    );
  };
  return [2, 3, bind];
}

function parse([text]: Node[], context: Context): Node {
  return onData("parse_json", VARIANT, [coerce("parse_json", text!, STRING, context)], (source: string) => {
    const json = readJson(source);
    if (json === undefined)
      throw invalidArgument("parse_json", `${quoted(source)} is not JSON. Use try_parse_json to get NULL`);
    return variantOfJson(json);
  });
}

function isVariantNull([value]: Node[], context: Context): Node {
  const name = "is_variant_null";
  const test = onData(name, BOOLEAN, [asVariant(name, value!, context)], (variant: Variant) => variant[1][0] === 0);
  return coalesce([test, constant(BOOLEAN, false)], context);
}

function toObject([value]: Node[]): Node {
  const { type } = value!;
  if (!isNested(type) || type.kind === "variant" || !fitsVariant(type, true))
    throw mismatch("to_variant_object", [value!]);
  return onData("to_variant_object", VARIANT, [value!], (datum: Datum) => variantOfDatum(type, datum));
}

export const VARIANT_FUNCTIONS: Definitions = {
  parse_json: [1, 1, parse],
  try_parse_json: [1, 1, (args, context) => orNull(parse(args, context))],
  variant_get: get("variant_get", false),
  try_variant_get: get("try_variant_get", true),
  is_variant_null: [1, 1, isVariantNull],
  to_variant_object: [1, 1, toObject],
  schema_of_variant: [
    1,
    1,
    ([value], context) =>
      onData("schema_of_variant", STRING, [asVariant("schema_of_variant", value!, context)], schemaOfVariant),
  ],
};
