import type { EncodedChunk, Leaf, ValueStatistics } from "@varve/base";
import { isFloat } from "@varve/columnar";
import { compareBounds } from "../encode/statistics.ts";
import type { PageEncodingStats, Statistics } from "../format/footer.ts";
import type { BoundaryOrder, ColumnIndex } from "../format/page-index.ts";
import type { RawChunk } from "../raw-field.ts";
import type { ChunkSettings } from "./options.ts";
import type { LeafPlan } from "./schema.ts";
import { truncateMax, truncateMin } from "./truncate.ts";

/** A chunk that is ready for the file. */
export interface ReadyChunk extends Omit<RawChunk, "columnOrder" | "columnIndex"> {
  readonly plan: LeafPlan;
  /** All that is known of its values, which may be more than the footer says. */
  readonly known: Statistics;
  columnIndex(): ColumnIndex | undefined;
}

const CHUNK_BOUND_BYTES = 128;
const PAGE_BOUND_BYTES = 64;
/** A bound that cannot be cut below this is left out. */
const MAX_BOUND_BYTES = 4096;
const NO_BOUND = /* @__PURE__ */ new Uint8Array(0);

function boundsOf({ leaf, type, inVariant }: LeafPlan, { min, max }: ValueStatistics, keep: number): Statistics {
  if (min === null || max === null || inVariant || type.kind === "interval") return {};
  const cuts = leaf.physicalType === "BYTE_ARRAY";
  const minValue = cuts ? truncateMin(min, keep, type.kind === "string") : min;
  const maxValue = cuts ? truncateMax(max, keep, type.kind === "string") : max;
  if (maxValue.length > MAX_BOUND_BYTES) return {};
  // Copies, since a kernel's bounds may be views that would keep a whole chunk alive.
  return {
    minValue: new Uint8Array(minValue),
    maxValue: new Uint8Array(maxValue),
    isMinValueExact: minValue === min,
    isMaxValueExact: maxValue === max,
  };
}

function orderOf(leaf: Leaf, series: readonly (readonly Uint8Array[])[]): BoundaryOrder {
  const moves = (direction: number): boolean =>
    series.every((bounds) =>
      bounds.every((bound, i) => i === 0 || direction * compareBounds(leaf, bound, bounds[i - 1]!) >= 0),
    );
  if (moves(1)) return "ASCENDING";
  return moves(-1) ? "DESCENDING" : "UNORDERED";
}

/** Undefined unless every page that has values has bounds for all of them. */
function columnIndexOf(plan: LeafPlan, { pages, nanCount }: EncodedChunk): ColumnIndex | undefined {
  const nullPages = pages.map((page) => page.nullCount === page.valueCount);
  const bounds = pages.map((page) => boundsOf(plan, page, PAGE_BOUND_BYTES));
  if (nanCount > 0 || bounds.some(({ minValue }, i) => minValue === undefined && !nullPages[i])) return undefined;
  const minValues = bounds.map(({ minValue }) => minValue ?? NO_BOUND);
  const maxValues = bounds.map(({ maxValue }) => maxValue ?? NO_BOUND);
  const present = [minValues, maxValues].map((values) => values.filter((_, i) => !nullPages[i]));
  return {
    nullPages,
    minValues,
    maxValues,
    boundaryOrder: orderOf(plan.leaf, present),
    nullCounts: pages.map((page) => page.nullCount),
    nanCounts: isFloat(plan.type) ? pages.map(() => 0) : undefined,
  };
}

function encodingStatsOf({ pages }: EncodedChunk, { encoding, pageVersion }: ChunkSettings): PageEncodingStats[] {
  const pageType = pageVersion === 1 ? "DATA_PAGE" : "DATA_PAGE_V2";
  const indexed = pages.filter((page) => page.usesDictionary).length;
  const stats: PageEncodingStats[] = [
    { pageType: "DICTIONARY_PAGE", encoding: "PLAIN", count: pages[0]!.offset === 0 ? 0 : 1 },
    { pageType, encoding: "RLE_DICTIONARY", count: indexed },
    { pageType, encoding, count: pages.length - indexed },
  ];
  return stats.filter(({ count }) => count > 0);
}

export function describeEncoded(plan: LeafPlan, settings: ChunkSettings, chunk: EncodedChunk): ReadyChunk {
  const { bytes, pages } = chunk;
  const counts = { nullCount: chunk.nullCount, nanCount: isFloat(plan.type) ? chunk.nanCount : undefined };
  const known = Object.assign(boundsOf(plan, chunk, CHUNK_BOUND_BYTES), counts);
  const encodingStats = encodingStatsOf(chunk, settings);
  const pageLocations = pages.map((page) => ({
    offset: page.offset,
    compressedPageSize: page.byteLength,
    firstRowIndex: page.firstRow,
  }));
  return {
    plan,
    known,
    bytes,
    metadata: {
      type: plan.leaf.physicalType,
      encodings: [...new Set(["RLE" as const, ...encodingStats.map((stats) => stats.encoding)])],
      pathInSchema: plan.pathInSchema,
      codec: settings.codec,
      numValues: pages.reduce((sum, page) => sum + page.valueCount, 0),
      totalUncompressedSize: chunk.uncompressedBytes,
      totalCompressedSize: bytes.length,
      dataPageOffset: pages[0]!.offset,
      dictionaryPageOffset: pages[0]!.offset === 0 ? undefined : 0,
      // Engines that rank NaN above all numbers would skip its rows by bounds that leave it out.
      statistics: chunk.nanCount > 0 ? counts : known,
      encodingStats,
    },
    columnIndex: () => columnIndexOf(plan, chunk),
    offsetIndex: { pageLocations },
    bloomFilter: chunk.bloomFilter ?? undefined,
  };
}

export function describeCopied(plan: LeafPlan, raw: RawChunk): ReadyChunk {
  const ordered = raw.columnOrder?.TYPE_ORDER !== undefined;
  const { min: _deprecatedMin, max: _deprecatedMax, ...statistics } = raw.metadata.statistics ?? {};
  const { nullCount, nanCount, minValue, maxValue } = statistics;
  // Copies, so that the source's footer is not kept alive.
  const bounds = { minValue: minValue && new Uint8Array(minValue), maxValue: maxValue && new Uint8Array(maxValue) };
  const known = ordered ? { ...statistics, ...bounds } : { nullCount, nanCount };
  const indexed = ordered && raw.offsetIndex !== undefined && raw.columnIndex?.boundaryOrder !== "UNRECOGNIZED";
  return {
    plan,
    known,
    bytes: raw.bytes,
    metadata: { ...raw.metadata, pathInSchema: plan.pathInSchema, statistics: known, indexPageOffset: undefined },
    columnIndex: () => (indexed ? raw.columnIndex : undefined),
    offsetIndex: raw.offsetIndex,
    bloomFilter: raw.bloomFilter,
  };
}
