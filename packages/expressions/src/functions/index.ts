import { parseType } from "@varve/columnar";
import { cast } from "../cast.ts";
import { constant, type Definition } from "../plan.ts";
import { STRING, sparkName } from "../sql-types.ts";
import { ARITHMETIC_FUNCTIONS } from "./arithmetic.ts";
import { ARRAY_FUNCTIONS } from "./arrays.ts";
import { COMPARISON_FUNCTIONS } from "./comparison.ts";
import { CONDITIONAL_FUNCTIONS } from "./conditional.ts";
import { DATE_ARITHMETIC_FUNCTIONS } from "./date-arithmetic.ts";
import { DATE_FUNCTIONS } from "./dates.ts";
import { FORMATTING_FUNCTIONS } from "./formatting.ts";
import { HASH_FUNCTIONS } from "./hashes.ts";
import { JSON_FUNCTIONS } from "./json.ts";
import { LAMBDA_FUNCTIONS } from "./lambdas.ts";
import { LIKE_FUNCTIONS } from "./like.ts";
import { LOGIC_FUNCTIONS } from "./logic.ts";
import { MAP_FUNCTIONS } from "./maps.ts";
import { MATH_FUNCTIONS } from "./math.ts";
import { NESTED_FUNCTIONS } from "./nested.ts";
import { REGEX_FUNCTIONS } from "./regex.ts";
import { STRING_BYTE_FUNCTIONS } from "./string-bytes.ts";
import { STRING_FUNCTIONS } from "./strings.ts";
import { VARIANT_FUNCTIONS } from "./variants.ts";

const FAMILIES = [
  COMPARISON_FUNCTIONS,
  LOGIC_FUNCTIONS,
  ARITHMETIC_FUNCTIONS,
  CONDITIONAL_FUNCTIONS,
  LIKE_FUNCTIONS,
  REGEX_FUNCTIONS,
  STRING_BYTE_FUNCTIONS,
  STRING_FUNCTIONS,
  MATH_FUNCTIONS,
  DATE_FUNCTIONS,
  DATE_ARITHMETIC_FUNCTIONS,
  NESTED_FUNCTIONS,
  ARRAY_FUNCTIONS,
  MAP_FUNCTIONS,
  LAMBDA_FUNCTIONS,
  FORMATTING_FUNCTIONS,
  HASH_FUNCTIONS,
  JSON_FUNCTIONS,
  VARIANT_FUNCTIONS,
];

/** Type names that can be called as casts. */
const CAST_NAME = /^(boolean|tinyint|smallint|int|bigint|float|double|decimal|string|binary|date|timestamp)$/;

export function findFunction(name: string): Definition | undefined {
  if (CAST_NAME.test(name)) return [1, 1, ([value], context) => cast(value!, parseType(name), context)];
  if (name === "typeof") return [1, 1, ([value]) => constant(STRING, sparkName(value!.type))];
  return FAMILIES.find((family) => Object.hasOwn(family, name))?.[name];
}

export function takesLambdas(name: string): boolean {
  return Object.hasOwn(LAMBDA_FUNCTIONS, name) || name === "array_sort";
}
