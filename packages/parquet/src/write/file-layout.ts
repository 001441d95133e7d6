import { VarveError } from "@varve/base";
import { encodeUtf8 } from "@varve/columnar";
import { BLOOM_FILTER_HEADER } from "../format/bloom-header.ts";
import { type ColumnChunk, type ColumnMetaData, FILE_META_DATA, type KeyValue, MAGIC } from "../format/footer.ts";
import { COLUMN_INDEX, OFFSET_INDEX } from "../format/page-index.ts";
import { Output } from "../output.ts";
import { viewOf } from "../scratch.ts";
import { encodeThrift } from "../thrift/encode.ts";
import type { ReadyChunk } from "./chunk-metadata.ts";
import type { Settings } from "./options.ts";
import type { FieldPlan } from "./schema.ts";

/** Where a file's bytes go, in order. The sink may keep them. The writer waits for each write before the next. */
export interface ByteSink {
  write(bytes: Uint8Array): void | Promise<void>;
}

interface PlacedChunk {
  readonly metaData: ColumnMetaData;
  readonly columnIndex: Uint8Array | undefined;
  readonly offsetIndex: Uint8Array | undefined;
}

interface PlacedRowGroup {
  readonly numRows: number;
  readonly fileOffset: number;
  readonly chunks: readonly PlacedChunk[];
}

/** The build tells these files from those whose copied statistics are distrusted: see read/writers.ts. */
const CREATED_BY = "varve version 0.1.0 (build 2)";
/** Smaller writes are gathered, so that a small file takes one call. */
const GATHER_BYTES = 1 << 16;
/** About what one chunk adds to the footer, without its bounds. */
const CHUNK_FOOTER_BYTES = 80;
const BLOOM_KIND = { algorithm: { BLOCK: {} }, hash: { XXHASH: {} }, compression: { UNCOMPRESSED: {} } };

/** Puts row groups, each followed by its bloom filters, then page indexes and the footer into a sink. */
export class FileLayout {
  sentBytes = 0;
  /** About the size of a file of the row groups that are wholly placed. */
  settledBytes = 0;
  /** Bytes placed so far, some of which may not have reached the sink. */
  #position = 0;
  #trailerBytes = 0;
  #gathered = new Output();
  readonly #rowGroups: PlacedRowGroup[] = [];
  readonly #sink: ByteSink;
  readonly #pageIndex: Settings["pageIndex"];

  constructor(sink: ByteSink, pageIndex: Settings["pageIndex"]) {
    this.#sink = sink;
    this.#pageIndex = pageIndex;
    this.#gather(encodeUtf8(MAGIC));
  }

  async addRowGroup(numRows: number, ready: readonly ReadyChunk[]): Promise<void> {
    const fileOffset = this.#position;
    const offsets: number[] = [];
    this.#gathered.reserve(
      ready.reduce((sum, { bytes }) => Math.min(GATHER_BYTES, sum + bytes.length + CHUNK_FOOTER_BYTES * 2), 0),
    );
    for (const { bytes } of ready) {
      offsets.push(this.#position);
      await this.#put(bytes);
    }
    const chunks: PlacedChunk[] = [];
    const hasPages = ({ offsetIndex }: ReadyChunk): boolean => (offsetIndex?.pageLocations.length ?? 0) > 1;
    const isIndexed = this.#pageIndex === "auto" ? ready.some(hasPages) : this.#pageIndex;
    for (const [index, chunk] of ready.entries()) chunks.push(await this.#place(chunk, offsets[index]!, isIndexed));
    this.#rowGroups.push({ numRows, fileOffset, chunks });
    this.settledBytes = this.#position + this.#trailerBytes;
  }

  async finish(fields: readonly FieldPlan[], keyValues: readonly KeyValue[]): Promise<void> {
    const chunks = this.#rowGroups.flatMap((group) => group.chunks);
    const columnIndexOffsets = chunks.map(({ columnIndex }) => columnIndex && this.#gather(columnIndex));
    const offsetIndexOffsets = chunks.map(({ offsetIndex }) => offsetIndex && this.#gather(offsetIndex));
    const columns = chunks.map(
      (chunk, index): ColumnChunk => ({
        fileOffset: 0,
        metaData: chunk.metaData,
        columnIndexOffset: columnIndexOffsets[index],
        columnIndexLength: chunk.columnIndex?.length,
        offsetIndexOffset: offsetIndexOffsets[index],
        offsetIndexLength: chunk.offsetIndex?.length,
      }),
    );
    const footer = encodeThrift(FILE_META_DATA, {
      version: 1,
      schema: [{ name: "schema", numChildren: fields.length }, ...fields.flatMap((field) => field.elements)],
      numRows: this.#rowGroups.reduce((sum, group) => sum + group.numRows, 0),
      rowGroups: this.#rowGroups.map(({ numRows, fileOffset, chunks: own }, index) => ({
        columns: columns.slice(index * own.length, (index + 1) * own.length),
        numRows,
        fileOffset,
        totalByteSize: own.reduce((sum, chunk) => sum + chunk.metaData.totalUncompressedSize, 0),
        totalCompressedSize: own.reduce((sum, chunk) => sum + chunk.metaData.totalCompressedSize, 0),
      })),
      keyValueMetadata: keyValues.length > 0 ? keyValues : undefined,
      createdBy: CREATED_BY,
      columnOrders: fields.flatMap((field) => field.leaves.map(() => ({ TYPE_ORDER: {} }))),
    });
    if (footer.length >= 2 ** 31) {
      throw new VarveError("LIMIT_EXCEEDED", "The footer would pass 2 GB. Write larger row groups, or more files.");
    }
    const length = new Uint8Array(4);
    viewOf(length).setInt32(0, footer.length, true);
    for (const bytes of [footer, length, encodeUtf8(MAGIC)]) this.#gather(bytes);
    this.settledBytes = this.#position;
    await this.drain();
  }

  async drain(): Promise<void> {
    if (this.#gathered.length === 0) return;
    const bytes = this.#gathered.written();
    this.#gathered = new Output();
    await this.#send(bytes);
  }

  /** Writes the chunk's bloom filter, and moves its offsets to where it lies in the file. */
  async #place(chunk: ReadyChunk, offset: number, isIndexed: boolean): Promise<PlacedChunk> {
    const { metadata, bytes, bloomFilter } = chunk;
    const bloomFilterOffset = this.#position;
    if (bloomFilter !== undefined) {
      this.#gather(encodeThrift(BLOOM_FILTER_HEADER, { numBytes: bloomFilter.length, ...BLOOM_KIND }));
      await this.#put(bloomFilter);
    }
    const metaData = Object.assign({}, metadata, {
      totalCompressedSize: bytes.length,
      dataPageOffset: offset + metadata.dataPageOffset,
      dictionaryPageOffset: metadata.dictionaryPageOffset === undefined ? undefined : offset,
      bloomFilterOffset: bloomFilter && bloomFilterOffset,
      bloomFilterLength: bloomFilter && this.#position - bloomFilterOffset,
    });
    const { minValue, maxValue } = metadata.statistics ?? {};
    this.#trailerBytes += CHUNK_FOOTER_BYTES + (minValue?.length ?? 0) + (maxValue?.length ?? 0);
    if (!isIndexed || chunk.offsetIndex === undefined) {
      return { metaData, columnIndex: undefined, offsetIndex: undefined };
    }
    const pageLocations = chunk.offsetIndex.pageLocations.map((page) => ({ ...page, offset: offset + page.offset }));
    const offsetIndex = encodeThrift(OFFSET_INDEX, { ...chunk.offsetIndex, pageLocations });
    const bounds = chunk.columnIndex();
    const columnIndex = bounds && encodeThrift(COLUMN_INDEX, bounds);
    this.#trailerBytes += offsetIndex.length + (columnIndex?.length ?? 0);
    return { metaData, columnIndex, offsetIndex };
  }

  /** Returns where the bytes start in the file. */
  #gather(bytes: Uint8Array): number {
    this.#gathered.append(bytes);
    this.#position += bytes.length;
    return this.#position - bytes.length;
  }

  async #put(bytes: Uint8Array): Promise<void> {
    const small = bytes.length < GATHER_BYTES;
    if (small) this.#gather(bytes);
    if (!small || this.#gathered.length >= GATHER_BYTES) await this.drain();
    if (small) return;
    this.#position += bytes.length;
    await this.#send(bytes);
  }

  async #send(bytes: Uint8Array): Promise<void> {
    await this.#sink.write(bytes);
    this.sentBytes += bytes.length;
  }
}
