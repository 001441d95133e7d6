export { type ArrowTable, type ArrowVector, hasCode, VarveError } from "@varve/base";
export {
  batchAsStruct,
  bytesAt,
  childColumn,
  columnAt,
  isBatch,
  isValid,
  maskColumn,
  unknownColumn,
} from "./access.ts";
export { batchToRows, columnToValues } from "./any-values.ts";
export {
  type ArrowCodecs,
  type ArrowSource,
  batchesOfArrow,
  fromArrow,
  type ReadArrowOptions,
  readArrow,
  toArrow,
  toArrowBytes,
  toBatch,
  toColumn,
} from "./arrow-ipc/index.ts";
export {
  andBits,
  andNotBits,
  bitsToIndices,
  clearBit,
  copyBits,
  countBits,
  fillBits,
  getBit,
  newBitmap,
  nextSetBit,
  notBits,
  orBits,
  setBit,
  sliceBits,
} from "./bitmap.ts";
export {
  booleanColumn,
  bytesColumn,
  bytesOf,
  fixedColumn,
  newValues,
  nullColumn,
  nulls,
  viewValues,
  wordsOf,
} from "./build.ts";
export { BytesBuilder } from "./bytes-builder.ts";
export {
  civilFromDays,
  daysFromCivil,
  daysInMonth,
  floorDiv,
  formatDate,
  formatTimestamp,
  parseDate,
  parseTimestamp,
  TICKS_PER_SECOND,
} from "./calendar.ts";
export type {
  Batch,
  Bitmap,
  BooleanColumn,
  Bounds,
  BytesColumn,
  Column,
  DictionaryColumn,
  FixedColumn,
  FixedValues,
  ListColumn,
  NullColumn,
  StructColumn,
} from "./column.ts";
export { concatBatches, concatBytes, concatColumns } from "./concat.ts";
export { conformBatch, conformColumn } from "./conform.ts";
export { type Convert, checkConvert } from "./convert.ts";
export { copyBatch, copyColumn, isFresh, markFresh } from "./copy-batch.ts";
export { copyOptions } from "./copy-options.ts";
export { isCollection, ValueCopier } from "./copy-value.ts";
export { parseSchema, parseType } from "./ddl.ts";
export { decimalBytes, formatDecimal, getDecimal, parseDecimal, rescaleDecimal, setDecimal } from "./decimal.ts";
export { float16ToNumber, shortestFloat } from "./floats.ts";
export { batchFromRows, columnFromValues, type FromValuesOptions, holdsNothing } from "./from-values.ts";
export { groupRows, hashColumns } from "./hash.ts";
export { inferSchema } from "./infer.ts";
export { isJsonObject, type JsonObject, type JsonValue, parseJson, stringifyJson } from "./json.ts";
export { JsonNumber } from "./json-number.ts";
export { type FlatColumn, fromLeafBuffers, toLeafBuffers } from "./leaf-buffers.ts";
export { charLengthAt, type LengthLimit, lengthLimits, padChars, paddedBounds, padText } from "./length-limits.ts";
export { keywordOf, readToken, type SqlDialect, type Token } from "./lexer.ts";
export { checkNotNull } from "./not-null.ts";
export { type Comparator, comparator, compareBytes, compareText, rowComparator, sortIndices } from "./order.ts";
export { isRecord } from "./place.ts";
export { plainDays, plainMicros } from "./plain-values.ts";
export { RowCopies } from "./row-copies.ts";
export {
  byteWidth,
  childFields,
  entryType,
  field,
  fieldAt,
  findField,
  formatPath,
  isFloat,
  isInteger,
  isNested,
  listOf,
  mapChildFields,
  mapOf,
  sameType,
  structOf,
} from "./schema.ts";
export {
  decodeDictionary,
  filterBatch,
  filterColumn,
  repeatValue,
  sliceBatch,
  sliceColumn,
  takeBatch,
  takeColumn,
} from "./select.ts";
export { inferShredding, shredVariant } from "./shred.ts";
export { batchBytes, LONG_ENTRY_BYTES, plainBytes, spelledOutBytes, splitBatch } from "./size.ts";
export {
  doubleKeepsDigits,
  isPrintedFloat,
  NumberRange,
  numberType,
  readNonFinite,
  readNumber,
} from "./spelled-numbers.ts";
export { findTimeZone, parseInstant, type TimeZone, timeZoneOf, UTC } from "./time-zone.ts";
export { valueAt } from "./to-values.ts";
export { formatSchema, formatType } from "./type-text.ts";
export type {
  ColumnPath,
  DataType,
  DecimalType,
  Field,
  FixedBinaryType,
  FloatKind,
  IntegerKind,
  ListType,
  MapType,
  Schema,
  SimpleType,
  StructType,
  TimestampType,
  TimeType,
  TimeUnit,
} from "./types.ts";
export { unshredVariant } from "./unshred.ts";
export { decodeUtf8, encodeUtf8, isValidUtf8 } from "./utf8.ts";
export { type Row, rowsOf } from "./value-readers.ts";
export { type ValueTest, valueTest } from "./value-test.ts";
export {
  decodeVariant,
  encodeVariant,
  encodeVariantMetadata,
  VariantMetadata,
  VariantWriter,
  variantElements,
  variantFields,
  variantPrimitive,
  variantToJson,
  type WrittenField,
} from "./variant/index.ts";
