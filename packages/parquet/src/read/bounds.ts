import { settleAll } from "@varve/base";
import {
  type Bounds,
  BytesBuilder,
  booleanColumn,
  byteWidth,
  type Column,
  clearBit,
  comparator,
  countBits,
  type FixedColumn,
  fixedColumn,
  float16ToNumber,
  isFloat,
  isValid,
  isValidUtf8,
  maskColumn,
  newBitmap,
  setBit,
  viewValues,
} from "@varve/columnar";
import { convertFixed, fitsNarrow, readDecimal, storedWidth } from "../decode/convert.ts";
import { Budget } from "../decode/values.ts";
import { corrupt } from "../errors.ts";
import { COLUMN_INDEX, type ColumnIndex } from "../format/page-index.ts";
import { viewOf } from "../scratch.ts";
import { decodeThrift } from "../thrift/decode.ts";
import { chunkOf } from "./chunks.ts";
import type { JudgedFile } from "./context.ts";
import { usesLegacyCalendar } from "./legacy-calendar.ts";
import { firstModernValue } from "./old-dates.ts";
import { decodePageLocations, indexRange } from "./page-locations.ts";
import type { LeafNode } from "./schema-tree.ts";
import type { PageBounds } from "./types.ts";
import type { Trust } from "./writers.ts";

/** What a file says of one row group or page. */
interface Claim {
  readonly min: Uint8Array | undefined;
  readonly max: Uint8Array | undefined;
  readonly nullCount: number | undefined;
  readonly nanCount: number | undefined;
  readonly rowCount: number;
}

function believed(claim: Claim, trust: Trust): Claim {
  const bounded = trust.bounds ? claim : { ...claim, min: undefined, max: undefined, nanCount: undefined };
  return trust.nullCounts ? bounded : { ...bounded, nullCount: undefined };
}

/** Whether even a writer that knew only signed comparison ordered this column rightly. */
function isPlainlySigned({ order, leaf }: LeafNode): boolean {
  return order === "signed" && !leaf.physicalType.endsWith("BYTE_ARRAY");
}

/** Whether `min_value`, `max_value` and the column index follow the order of the column's type. */
export function hasTrustedOrder(file: JudgedFile, node: LeafNode): boolean {
  const { columnOrders } = file.metadata;
  if (node.order === "none") return false;
  if (columnOrders === undefined) return isPlainlySigned(node);
  const order = columnOrders[node.index];
  return order?.TYPE_ORDER !== undefined || (order?.IEEE_754_TOTAL_ORDER !== undefined && isFloat(node.field.type));
}

/** Decodes bounds. One that is no value of the type, as a careless truncation leaves it, becomes null. */
function columnOf({ field: { type }, leaf }: LeafNode, bounds: readonly (Uint8Array | undefined)[]): Column {
  if (type.kind === "string" || type.kind === "binary") {
    const builder = new BytesBuilder(type, bounds.length);
    for (const bytes of bounds) {
      if (bytes !== undefined && (type.kind === "binary" || isValidUtf8(bytes))) builder.append(bytes);
      else builder.appendNull();
    }
    return builder.finish();
  }
  const validity = newBitmap(bounds.length);
  const stored = storedWidth(leaf);
  const bigEndian = type.kind === "decimal" && leaf.physicalType.endsWith("BYTE_ARRAY");
  const narrow = leaf.conversion === "int8" || leaf.conversion === "int16";
  const width = bigEndian ? byteWidth(type) : stored;
  const budget = new Budget(2 ** 30);
  const values = budget.bytes(bounds.length * width);
  for (const [i, bytes] of bounds.entries()) {
    if (bytes === undefined || bytes.length === 0 || bytes.length > width) continue;
    if ((stored > 0 && bytes.length !== stored) || (narrow && !fitsNarrow(viewOf(bytes).getInt32(0, true), leaf)))
      continue;
    if (bigEndian) readDecimal(bytes, 0, bytes.length, values, i * width, width);
    else values.set(bytes, i * width);
    setBit(validity, i);
  }
  if (type.kind === "boolean") {
    const bits = newBitmap(bounds.length);
    for (const [i, value] of values.entries()) if (value !== 0) setBit(bits, i);
    return booleanColumn(bits, bounds.length, validity);
  }
  const bytes = bigEndian ? values : convertFixed(leaf, values, bounds.length, bounds.length, budget).bytes;
  return fixedColumn(type, viewValues(type, bytes), validity);
}

export function floatAt(column: FixedColumn, row: number): number {
  const value = Number(column.values[row]);
  return column.type.kind === "float16" ? float16ToNumber(value) : value;
}

function boundsOf(file: JudgedFile, node: LeafNode, claims: readonly Claim[]): Bounds {
  const min = columnOf(
    node,
    claims.map((claim) => claim.min),
  );
  const max = columnOf(
    node,
    claims.map((claim) => claim.max),
  );
  const compare = comparator(min, max);
  const keepMin = newBitmap(claims.length, true);
  const keepMax = newBitmap(claims.length, true);
  const mayHoldNaN = newBitmap(claims.length);
  const nullCounts = new Float64Array(claims.length);
  const neverNull = !node.leaf.nullable && node.leaf.ancestors.every((ancestor) => !ancestor.nullable);
  for (const [i, { nullCount = -1, nanCount, rowCount }] of claims.entries()) {
    nullCounts[i] = neverNull ? 0 : nullCount >= 0 && nullCount <= rowCount ? nullCount : Number.NaN;
    let sound = !isValid(min, i) || !isValid(max, i) || compare(i, i) <= 0;
    if (min.layout === "fixed" && max.layout === "fixed" && isFloat(min.type)) {
      // A writer that let a NaN into one bound compared the other with it too.
      sound &&= !Number.isNaN(floatAt(min, i)) && !Number.isNaN(floatAt(max, i));
      if (nanCount !== 0 && nullCounts[i] !== rowCount) setBit(mayHoldNaN, i);
      if (floatAt(min, i) === 0) min.values[i] = min.type.kind === "float16" ? 0x8000 : -0;
      if (floatAt(max, i) === 0) max.values[i] = 0;
    }
    for (const [bound, keep] of [
      [min, keepMin],
      [max, keepMax],
    ] as const) {
      const legacy = bound.layout === "fixed" && usesLegacyCalendar(file.calendar, node);
      if (!sound || (legacy && bound.values[i]! < firstModernValue(bound))) clearBit(keep, i);
    }
  }
  const rowCounts = Float64Array.from(claims, (claim) => claim.rowCount);
  const bounds = { min: maskColumn(min, keepMin), max: maskColumn(max, keepMax), nullCounts, rowCounts };
  return countBits(mayHoldNaN, claims.length) === 0 ? bounds : { ...bounds, mayHoldNaN };
}

export function rowGroupBounds(file: JudgedFile, node: LeafNode): Bounds | undefined {
  if (node.order === "none") return undefined;
  const trusted = hasTrustedOrder(file, node);
  const claims = file.metadata.rowGroups.map(({ columns, numRows }): Claim => {
    const { min, max, minValue, maxValue, nullCount, nanCount } = columns[node.index]!.metaData!.statistics ?? {};
    const counts = { nullCount, nanCount, rowCount: numRows };
    if (trusted && (minValue ?? maxValue) !== undefined) return { min: minValue, max: maxValue, ...counts };
    return isPlainlySigned(node) ? { min, max, ...counts } : { min: undefined, max: undefined, ...counts };
  });
  return boundsOf(
    file,
    node,
    claims.map((claim, rowGroup) => believed(claim, file.trustOf(node, rowGroup))),
  );
}

export function decodeColumnIndex(bytes: Uint8Array, pageCount: number): ColumnIndex {
  const index = decodeThrift(COLUMN_INDEX, bytes).value;
  const lists = [index.nullPages, index.minValues, index.maxValues, index.nullCounts, index.nanCounts];
  if (lists.some((list) => list !== undefined && list.length !== pageCount)) {
    throw corrupt("its column index does not match its offset index");
  }
  return index;
}

export async function pageBounds(
  file: JudgedFile,
  rowGroup: number,
  node: LeafNode,
  signal: AbortSignal | undefined,
): Promise<PageBounds | undefined> {
  const chunk = chunkOf(file, rowGroup, node);
  const columnRange = indexRange(file, chunk.columnIndexOffset, chunk.columnIndexLength);
  const offsetRange = indexRange(file, chunk.offsetIndexOffset, chunk.offsetIndexLength);
  if (columnRange === undefined || offsetRange === undefined || !hasTrustedOrder(file, node)) return undefined;
  const trust = file.trustOf(node, rowGroup);
  if (!trust.bounds && !trust.nullCounts) return undefined;
  const known = file.pageLocations.get(chunk);
  const parts = await settleAll(file.ranges.readAll(known ? [columnRange] : [columnRange, offsetRange], signal));
  const pages = known ?? decodePageLocations(file, rowGroup, chunk, parts[1]!);
  const index = decodeColumnIndex(parts[0]!, pages.length);
  const { numRows } = file.metadata.rowGroups[rowGroup]!;
  const claims = pages.map(({ firstRowIndex }, i): Claim => {
    const rowCount = (pages[i + 1]?.firstRowIndex ?? numRows) - firstRowIndex;
    const counts = { nullCount: index.nullCounts?.[i], nanCount: index.nanCounts?.[i], rowCount };
    if (!index.nullPages[i]) return believed({ min: index.minValues[i], max: index.maxValues[i], ...counts }, trust);
    // Some writers mark every page as all null. Where the mark and the count disagree, neither is believed.
    const nullCount = counts.nullCount === rowCount ? rowCount : undefined;
    return believed({ min: undefined, max: undefined, ...counts, nullCount }, trust);
  });
  return { firstRows: Float64Array.from(pages, (page) => page.firstRowIndex), bounds: boundsOf(file, node, claims) };
}
