export type { KeyRange } from "./box.ts";
export {
  type BooleanColumn,
  type BytesColumn,
  type Column,
  type DictionaryColumn,
  type NumberArray,
  type NumberColumn,
  stringColumn,
} from "./column.ts";
export { Curve } from "./curve.ts";
export { cutFiles } from "./cuts.ts";
export { CurveError, type CurveErrorCode } from "./errors.ts";
export type { Keys } from "./keys.ts";
export type { CurveOptions } from "./options.ts";
export { orderKeys } from "./order-keys.ts";
export { RankBuckets, type RankBucketsOptions } from "./rank-buckets.ts";
export { sortKeys } from "./sort.ts";
