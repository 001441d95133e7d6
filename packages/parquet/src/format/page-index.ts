import { binary, bool, enumOf, i32, i64, list, struct, type ThriftType } from "../thrift/types.ts";

const BOUNDARY_ORDER_NAMES = ["UNORDERED", "ASCENDING", "DESCENDING"] as const;
export type BoundaryOrder = NonNullable<(typeof BOUNDARY_ORDER_NAMES)[number]> | "UNRECOGNIZED";
const BOUNDARY_ORDER: ThriftType<BoundaryOrder> = enumOf(BOUNDARY_ORDER_NAMES);

/** The size includes the page's header. */
export interface PageLocation {
  readonly offset: number;
  readonly compressedPageSize: number;
  readonly firstRowIndex: number;
}

const PAGE_LOCATION: ThriftType<PageLocation> = struct<PageLocation>("PageLocation", {
  offset: [1, i64, "required"],
  compressedPageSize: [2, i32, "required"],
  firstRowIndex: [3, i64, "required"],
});

export interface OffsetIndex {
  readonly pageLocations: readonly PageLocation[];
  readonly unencodedByteArrayDataBytes?: readonly number[] | undefined;
}

export const OFFSET_INDEX: ThriftType<OffsetIndex> = struct<OffsetIndex>("OffsetIndex", {
  pageLocations: [1, list(PAGE_LOCATION), "required"],
  unencodedByteArrayDataBytes: [2, list(i64)],
});

export interface ColumnIndex {
  readonly nullPages: readonly boolean[];
  readonly minValues: readonly Uint8Array[];
  readonly maxValues: readonly Uint8Array[];
  readonly boundaryOrder: BoundaryOrder;
  readonly nullCounts?: readonly number[] | undefined;
  readonly repetitionLevelHistograms?: readonly number[] | undefined;
  readonly definitionLevelHistograms?: readonly number[] | undefined;
  readonly nanCounts?: readonly number[] | undefined;
}

export const COLUMN_INDEX: ThriftType<ColumnIndex> = struct<ColumnIndex>("ColumnIndex", {
  nullPages: [1, list(bool), "required"],
  minValues: [2, list(binary), "required"],
  maxValues: [3, list(binary), "required"],
  boundaryOrder: [4, BOUNDARY_ORDER, "required"],
  nullCounts: [5, list(i64)],
  repetitionLevelHistograms: [6, list(i64)],
  definitionLevelHistograms: [7, list(i64)],
  nanCounts: [8, list(i64)],
});
