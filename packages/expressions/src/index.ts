export type { Token } from "@varve/columnar";
export {
  type BindOptions,
  type BoundExpression,
  bindExpression,
  bindPredicate,
  type PredicateOptions,
} from "./bind.ts";
export { type CastOptions, castColumn } from "./cast.ts";
export { evaluate, matchRows } from "./evaluate.ts";
export type {
  CallExpression,
  CastExpression,
  ColumnExpression,
  Expression,
  ExpressionInput,
  IntervalExpression,
  LiteralExpression,
  LiteralValue,
} from "./expression.ts";
export { allOf, conjuncts, isFragment, mapColumns } from "./expression.ts";
export { type FormatOptions, formatExpression } from "./format.ts";
export { compileFilter, evaluateOn, matchRest, matchRowsOn } from "./on-kernels.ts";
export { parseExpression, sql, toExpression } from "./parse.ts";
export { type ParseOptions, Parser } from "./parser.ts";
export { type Pruning, prune } from "./prune.ts";
export { refuseQuotedNames } from "./quoted-names.ts";
export { type RequiredValues, requiredValues } from "./required-values.ts";
export { parseStoredExpression, storedColumns } from "./stored.ts";
export type { CompiledFilter } from "./terms.ts";
export { tokenize } from "./tokenize.ts";
export { type TypedPart, typedTree } from "./typed-tree.ts";
