import { VarveError } from "@varve/base";

/** The members of Arrow's `Type` union, in order of their ids. */
export const TYPE_NAMES = [
  "None",
  "Null",
  "Int",
  "FloatingPoint",
  "Binary",
  "Utf8",
  "Bool",
  "Decimal",
  "Date",
  "Time",
  "Timestamp",
  "Interval",
  "List",
  "Struct",
  "Union",
  "FixedSizeBinary",
  "FixedSizeList",
  "Map",
  "Duration",
  "LargeBinary",
  "LargeUtf8",
  "LargeList",
  "RunEndEncoded",
  "BinaryView",
  "Utf8View",
  "ListView",
  "LargeListView",
] as const;
export type TypeName = (typeof TYPE_NAMES)[number];

export const UNIT = { second: 0, milli: 1, micro: 2, nano: 3 } as const;
export const DATE_UNIT = { day: 0, milli: 1 } as const;
export const INTERVAL_UNIT = { yearMonth: 0, dayTime: 1, monthDayNano: 2 } as const;
export const FLOAT_KINDS = ["float16", "float32", "float64"] as const;
export const HEADER = { schema: 1, dictionaryBatch: 2, recordBatch: 3 } as const;
export const VERSION = { v4: 3, v5: 4 } as const;
export const CONTINUATION = -1;

// The slots of the tables in Arrow's Message.fbs, Schema.fbs and File.fbs.
export const MESSAGE = { version: 0, headerType: 1, header: 2, bodyLength: 3 } as const;
export const SCHEMA = { endianness: 0, fields: 1 } as const;
export const FIELD = { name: 0, nullable: 1, typeId: 2, type: 3, dictionary: 4, children: 5, metadata: 6 } as const;
export const KEY_VALUE = { key: 0, value: 1 } as const;
export const DICTIONARY_ENCODING = { id: 0, indexType: 1 } as const;
export const RECORD_BATCH = { length: 0, nodes: 1, buffers: 2, compression: 3, variadicCounts: 4 } as const;
export const DICTIONARY_BATCH = { id: 0, data: 1, isDelta: 2 } as const;
export const COMPRESSION = { codec: 0, method: 1 } as const;
export const FOOTER = { schema: 1, dictionaries: 2, recordBatches: 3 } as const;

export const EXTENSION_NAME = "ARROW:extension:name";
export const EXTENSION_METADATA = "ARROW:extension:metadata";
export const VARIANT_EXTENSION = "arrow.parquet.variant";
export const UUID_EXTENSION = "arrow.uuid";
export const FIELD_ID = "PARQUET:field_id";
/** Arrow's metadata is text. This entry lists the keys whose values are JSON, so that they read back as they were. */
export const JSON_KEYS = "varve:json_keys";

export function damaged(reason: string): VarveError {
  return new VarveError("CORRUPT_DATA", `The Arrow data is damaged, or is not Arrow IPC: ${reason}.`, { reason });
}

export function unsupported(feature: string, nextStep: string): VarveError {
  return new VarveError("UNSUPPORTED_FEATURE", `Arrow's ${feature} is not supported. ${nextStep}`, { feature });
}

/** Runs `work`, and names the column in an error that does not name one yet. */
export function inColumn<Result>(column: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof VarveError) || error.column !== undefined) throw error;
    throw new VarveError(error.code, `Column ${column}: ${error.message}`, { ...error, column, cause: error.cause });
  }
}
