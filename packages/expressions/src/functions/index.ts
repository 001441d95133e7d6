import { parseType } from "@varve/columnar";
import { cast } from "../cast.ts";
import type { Definition } from "../plan.ts";
import { ARITHMETIC_FUNCTIONS } from "./arithmetic.ts";
import { COMPARISON_FUNCTIONS } from "./comparison.ts";
import { CONDITIONAL_FUNCTIONS } from "./conditional.ts";
import { DATE_ARITHMETIC_FUNCTIONS } from "./date-arithmetic.ts";
import { DATE_FUNCTIONS } from "./dates.ts";
import { LIKE_FUNCTIONS } from "./like.ts";
import { LOGIC_FUNCTIONS } from "./logic.ts";
import { MATH_FUNCTIONS } from "./math.ts";
import { NESTED_FUNCTIONS } from "./nested.ts";
import { REGEX_FUNCTIONS } from "./regex.ts";
import { STRING_BYTE_FUNCTIONS } from "./string-bytes.ts";
import { STRING_FUNCTIONS } from "./strings.ts";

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
];

/** Type names that can be called as casts. */
const CAST_NAME = /^(boolean|tinyint|smallint|int|bigint|float|double|decimal|string|binary|date|timestamp)$/;

export function findFunction(name: string): Definition | undefined {
  if (CAST_NAME.test(name)) return [1, 1, ([value], context) => cast(value!, parseType(name), context)];
  return FAMILIES.find((family) => Object.hasOwn(family, name))?.[name];
}
