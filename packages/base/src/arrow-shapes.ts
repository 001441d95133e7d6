// The tables and vectors of apache-arrow and flechette, known by their shapes. Both keep Arrow's own type ids.

export interface ArrowType {
  readonly typeId: number;
}

/** A Vector or a Data of apache-arrow, or a Column of flechette. */
export interface ArrowVector {
  readonly type: ArrowType;
  readonly length: number;
}

/** A Table or a RecordBatch of apache-arrow, or a Table of flechette. */
export interface ArrowTable {
  readonly schema: { readonly fields: readonly { readonly name: string; readonly type: ArrowType }[] };
  readonly numRows: number;
  getChildAt(index: number): ArrowVector | null;
}

/** What both libraries hold for one run of rows, under either's names. */
interface HeldChunk {
  readonly length: number;
  readonly nullCount: number;
  readonly offset?: number;
  readonly nullBitmap?: Uint8Array;
  readonly validity?: Uint8Array | null;
  readonly values?: ArrayBufferView;
  readonly valueOffsets?: ArrayBufferView;
  readonly offsets?: ArrayBufferView;
  readonly sizes?: ArrayBufferView;
  readonly variadicBuffers?: readonly Uint8Array[];
  readonly data?: readonly Uint8Array[];
  readonly children?: readonly HeldChunk[];
  readonly dictionary?: ArrowVector;
  /** flechette wraps the buffers of what it gives as objects, such as dates. */
  readonly source?: HeldChunk;
}

/** One run of rows, with each buffer as bytes that begin at its first row. */
export interface ArrowChunk {
  readonly length: number;
  readonly nullCount: number;
  /** Null if no row is null. */
  readonly validity: Uint8Array | null;
  readonly values: Uint8Array;
  /** `values` where they are a bit for each row. */
  bits(): Uint8Array;
  readonly offsets: Uint8Array;
  readonly sizes: Uint8Array;
  /** What the views of a view type point into. */
  readonly buffers: readonly Uint8Array[];
  readonly children: readonly ArrowChunk[];
  readonly dictionary: ArrowVector | undefined;
}

export function isArrowVector(value: unknown): value is ArrowVector {
  const { type, nullCount } = Object(value) as Partial<ArrowVector & HeldChunk>;
  return typeof type?.typeId === "number" && typeof nullCount === "number";
}

export function isArrowTable(value: unknown): value is ArrowTable {
  const table = value as Partial<ArrowTable> | null | undefined;
  return (
    typeof table?.getChildAt === "function" && typeof table.numRows === "number" && Array.isArray(table.schema?.fields)
  );
}

function bytesOf(view: ArrayBufferView | null | undefined): Uint8Array {
  return view ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength) : new Uint8Array(0);
}

/** A slice of apache-arrow's keeps its bitmaps whole, and says where it starts. */
function bitsFrom(bitmap: Uint8Array, offset: number, length: number): Uint8Array {
  const [start, shift] = [offset >>> 3, offset & 7];
  if (shift === 0) return bitmap.subarray(start);
  return new Uint8Array(Math.ceil(length / 8)).map(
    (_, at) => (bitmap[start + at]! >>> shift) | ((bitmap[start + at + 1] ?? 0) << (8 - shift)),
  );
}

function chunkOf(held: HeldChunk): ArrowChunk {
  if (held.source) return chunkOf(held.source);
  const { length, nullCount, offset = 0 } = held;
  return {
    length,
    nullCount,
    validity: nullCount > 0 ? bitsFrom(bytesOf(held.nullBitmap ?? held.validity), offset, length) : null,
    values: bytesOf(held.values),
    bits: () => bitsFrom(bytesOf(held.values), offset, length),
    offsets: bytesOf(held.valueOffsets ?? held.offsets),
    sizes: bytesOf(held.sizes),
    buffers: held.variadicBuffers ?? held.data ?? [],
    children: (held.children ?? []).map(chunkOf),
    dictionary: held.dictionary,
  };
}

function heldChunks(vector: ArrowVector): readonly HeldChunk[] {
  return (vector as { readonly data?: readonly HeldChunk[] }).data ?? [vector as unknown as HeldChunk];
}

export function arrowChunks(vector: ArrowVector): ArrowChunk[] {
  return heldChunks(vector).map(chunkOf);
}

const BUFFERS = ["nullBitmap", "validity", "values", "valueOffsets", "offsets", "sizes"] as const;

/** A copy of a table's buffers, in a shape that is read as the table is. */
export function copyArrowTable(table: ArrowTable): ArrowTable {
  const copies = new Map<ArrowVector, ArrowVector>();
  const copyBytes = (view: ArrayBufferView | null | undefined): Uint8Array => bytesOf(view).slice();
  const copyChunk = (held: HeldChunk): HeldChunk =>
    held.source
      ? copyChunk(held.source)
      : {
          ...Object.fromEntries(BUFFERS.map((name) => [name, held[name] && copyBytes(held[name])])),
          length: held.length,
          nullCount: held.nullCount,
          offset: held.offset ?? 0,
          data: (held.variadicBuffers ?? held.data ?? []).map(copyBytes),
          children: (held.children ?? []).map(copyChunk),
          ...(held.dictionary && { dictionary: copyVector(held.dictionary) }),
        };
  const copyVector = (vector: ArrowVector): ArrowVector => {
    const { type, length } = vector;
    if (!copies.has(vector))
      copies.set(vector, Object.assign({ type, length }, { data: heldChunks(vector).map(copyChunk) }));
    return copies.get(vector)!;
  };
  const vectors = table.schema.fields.map((_, at) => copyVector(table.getChildAt(at)!));
  return { schema: table.schema, numRows: table.numRows, getChildAt: (at) => vectors[at]! };
}
