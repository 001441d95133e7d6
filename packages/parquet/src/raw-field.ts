import type { DecodedChunk, StoredPiece } from "@varve/base";
import type { Field } from "@varve/columnar";
import type { ColumnMetaData, ColumnOrder } from "./format/footer.ts";
import type { ColumnIndex, OffsetIndex } from "./format/page-index.ts";
import type { SchemaElement } from "./format/schema.ts";

/** One leaf's column chunk, undecoded. */
export interface RawChunk {
  /** Its pages with their headers. */
  readonly bytes: Uint8Array;
  /** Page offsets count from the start of `bytes`; there is a dictionary page exactly when its offset is set (to 0). */
  readonly metadata: ColumnMetaData;
  /** The order of its bounds. Undefined when they cannot be trusted; they are then left out, with the column index. */
  readonly columnOrder: ColumnOrder | undefined;
  readonly columnIndex: ColumnIndex | undefined;
  /** Offsets count from the start of `bytes`. */
  readonly offsetIndex: OffsetIndex | undefined;
  /** The blocks of a split-block filter, without a header. */
  readonly bloomFilter: Uint8Array | undefined;
}

/** How a file stores a top-level field. */
export interface StoredField {
  readonly field: Field;
  /** The field's node and those under it, depth first. */
  readonly schemaElements: readonly SchemaElement[];
  /** True if it holds dates or timestamps in Spark's legacy calendar, which a copy would misread: decode it instead. */
  readonly legacyCalendar: boolean;
}

/** A top-level field of one row group as it is stored, for a writer to copy. */
export interface RawField extends StoredField {
  readonly rowCount: number;
  /** One for each leaf, in the order of `schemaElements`. */
  readonly chunks: readonly RawChunk[];
}

/** One leaf's column chunk, undecoded, with the means to decode it. */
export interface RawPiece {
  readonly stored: StoredPiece;
  /** Its errors name the file and the column. */
  decode(): Promise<DecodedChunk>;
}

/** A whole row group as it is stored, for a writer to join with others. */
export interface RawRows {
  readonly rowCount: number;
  /** About how much memory the rows take once decoded. */
  readonly decodedBytes: number;
  readonly storedFields: readonly StoredField[];
  /** For each of those, one for each leaf. */
  readonly pieces: readonly (readonly RawPiece[])[];
}
