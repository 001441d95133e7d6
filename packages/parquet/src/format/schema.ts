import { bool, enumOf, i8, i32, string, struct, type ThriftType } from "../thrift/types.ts";

const STORED_TYPE_NAMES = [
  "BOOLEAN",
  "INT32",
  "INT64",
  "INT96",
  "FLOAT",
  "DOUBLE",
  "BYTE_ARRAY",
  "FIXED_LEN_BYTE_ARRAY",
] as const;
export type StoredType = NonNullable<(typeof STORED_TYPE_NAMES)[number]> | "UNRECOGNIZED";
export const STORED_TYPE: ThriftType<StoredType> = enumOf(STORED_TYPE_NAMES);

const REPETITION_NAMES = ["REQUIRED", "OPTIONAL", "REPEATED"] as const;
export type Repetition = NonNullable<(typeof REPETITION_NAMES)[number]> | "UNRECOGNIZED";
const REPETITION: ThriftType<Repetition> = enumOf(REPETITION_NAMES);

const CONVERTED_TYPE_NAMES = [
  "UTF8",
  "MAP",
  "MAP_KEY_VALUE",
  "LIST",
  "ENUM",
  "DECIMAL",
  "DATE",
  "TIME_MILLIS",
  "TIME_MICROS",
  "TIMESTAMP_MILLIS",
  "TIMESTAMP_MICROS",
  "UINT_8",
  "UINT_16",
  "UINT_32",
  "UINT_64",
  "INT_8",
  "INT_16",
  "INT_32",
  "INT_64",
  "JSON",
  "BSON",
  "INTERVAL",
] as const;
export type ConvertedType = NonNullable<(typeof CONVERTED_TYPE_NAMES)[number]> | "UNRECOGNIZED";
const CONVERTED_TYPE: ThriftType<ConvertedType> = enumOf(CONVERTED_TYPE_NAMES);

/** A member of a union that says nothing but its name. */
export type Empty = Readonly<Record<never, never>>;
export const EMPTY: ThriftType<Empty> = struct<Empty>("Empty", {});

export interface UnitAnnotation {
  readonly MILLIS?: Empty | undefined;
  readonly MICROS?: Empty | undefined;
  readonly NANOS?: Empty | undefined;
}

const UNIT_ANNOTATION: ThriftType<UnitAnnotation> = struct<UnitAnnotation>("UnitAnnotation", {
  MILLIS: [1, EMPTY],
  MICROS: [2, EMPTY],
  NANOS: [3, EMPTY],
});

export interface TimeAnnotation {
  readonly isAdjustedToUTC: boolean;
  readonly unit: UnitAnnotation;
}

const TIME_ANNOTATION: ThriftType<TimeAnnotation> = struct<TimeAnnotation>("TimeAnnotation", {
  isAdjustedToUTC: [1, bool, "required"],
  unit: [2, UNIT_ANNOTATION, "required"],
});

export interface DecimalAnnotation {
  readonly scale: number;
  readonly precision: number;
}

const DECIMAL_ANNOTATION: ThriftType<DecimalAnnotation> = struct<DecimalAnnotation>("DecimalAnnotation", {
  scale: [1, i32, "required"],
  precision: [2, i32, "required"],
});

export interface IntegerAnnotation {
  readonly bitWidth: number;
  readonly isSigned: boolean;
}

const INTEGER_ANNOTATION: ThriftType<IntegerAnnotation> = struct<IntegerAnnotation>("IntegerAnnotation", {
  bitWidth: [1, i8, "required"],
  isSigned: [2, bool, "required"],
});

export interface VariantAnnotation {
  readonly specificationVersion?: number | undefined;
}

const VARIANT_ANNOTATION: ThriftType<VariantAnnotation> = struct<VariantAnnotation>("VariantAnnotation", {
  specificationVersion: [1, i8],
});

export interface SpatialAnnotation {
  readonly crs?: string | undefined;
  readonly algorithm?: number | undefined;
}

const SPATIAL_ANNOTATION: ThriftType<SpatialAnnotation> = struct<SpatialAnnotation>("SpatialAnnotation", {
  crs: [1, string],
  algorithm: [2, i32],
});

/** A union: one member is set, or none when the type is newer than this reader. */
export interface LogicalType {
  readonly STRING?: Empty | undefined;
  readonly MAP?: Empty | undefined;
  readonly LIST?: Empty | undefined;
  readonly ENUM?: Empty | undefined;
  readonly DECIMAL?: DecimalAnnotation | undefined;
  readonly DATE?: Empty | undefined;
  readonly TIME?: TimeAnnotation | undefined;
  readonly TIMESTAMP?: TimeAnnotation | undefined;
  readonly INTEGER?: IntegerAnnotation | undefined;
  readonly UNKNOWN?: Empty | undefined;
  readonly JSON?: Empty | undefined;
  readonly BSON?: Empty | undefined;
  readonly UUID?: Empty | undefined;
  readonly FLOAT16?: Empty | undefined;
  readonly VARIANT?: VariantAnnotation | undefined;
  readonly GEOMETRY?: SpatialAnnotation | undefined;
  readonly GEOGRAPHY?: SpatialAnnotation | undefined;
}

const LOGICAL_TYPE: ThriftType<LogicalType> = struct<LogicalType>("LogicalType", {
  STRING: [1, EMPTY],
  MAP: [2, EMPTY],
  LIST: [3, EMPTY],
  ENUM: [4, EMPTY],
  DECIMAL: [5, DECIMAL_ANNOTATION],
  DATE: [6, EMPTY],
  TIME: [7, TIME_ANNOTATION],
  TIMESTAMP: [8, TIME_ANNOTATION],
  INTEGER: [10, INTEGER_ANNOTATION],
  UNKNOWN: [11, EMPTY],
  JSON: [12, EMPTY],
  BSON: [13, EMPTY],
  UUID: [14, EMPTY],
  FLOAT16: [15, EMPTY],
  VARIANT: [16, VARIANT_ANNOTATION],
  GEOMETRY: [17, SPATIAL_ANNOTATION],
  GEOGRAPHY: [18, SPATIAL_ANNOTATION],
});

/** One node of the schema, which a footer lists depth first. */
export interface SchemaElement {
  readonly type?: StoredType | undefined;
  readonly typeLength?: number | undefined;
  readonly repetitionType?: Repetition | undefined;
  readonly name: string;
  readonly numChildren?: number | undefined;
  readonly convertedType?: ConvertedType | undefined;
  readonly scale?: number | undefined;
  readonly precision?: number | undefined;
  readonly fieldId?: number | undefined;
  readonly logicalType?: LogicalType | undefined;
}

export const SCHEMA_ELEMENT: ThriftType<SchemaElement> = struct<SchemaElement>("SchemaElement", {
  type: [1, STORED_TYPE],
  typeLength: [2, i32],
  repetitionType: [3, REPETITION],
  name: [4, string, "required"],
  numChildren: [5, i32],
  convertedType: [6, CONVERTED_TYPE],
  scale: [7, i32],
  precision: [8, i32],
  fieldId: [9, i32],
  logicalType: [10, LOGICAL_TYPE],
});
