import {
  type Bounds,
  booleanColumn,
  bytesColumn,
  byteWidth,
  type Column,
  type ColumnPath,
  fixedColumn,
  isFloat,
  isValidUtf8,
  newBitmap,
  nullColumn,
  setBit,
  viewValues,
} from "@varve/columnar";
import { readDecimal, storedWidth } from "../decode/convert.ts";
import { compareBounds } from "../encode/statistics.ts";
import type { Statistics } from "../format/footer.ts";
import { copyBytes } from "../output.ts";
import type { LeafPlan } from "./schema.ts";

export interface WrittenColumn {
  readonly path: ColumnPath;
  /** One entry for each row group. A string or binary bound that was cut keeps at least its first 128 bytes. */
  readonly bounds: Bounds;
}

export interface WrittenFile {
  readonly byteLength: number;
  readonly rowCount: number;
  /** Every leaf outside lists and maps. A variant counts as one leaf, with null counts alone. */
  readonly columns: readonly WrittenColumn[];
}

export interface RowGroupSummary {
  readonly rowCount: number;
  /** One for each leaf. */
  readonly statistics: readonly Statistics[];
}

const ROOM_BYTES = 2048;

type Bound = Uint8Array | undefined;

function isValue({ leaf, type }: LeafPlan, bound: Bound): bound is Uint8Array {
  if (bound === undefined) return false;
  if (type.kind === "string") return isValidUtf8(bound);
  return type.kind === "binary" || bound.length === storedWidth(leaf);
}

/** A copied chunk's statistics come from another writer, which may have cut a character or let a NaN into them. */
function credible(
  plan: LeafPlan,
  { minValue, maxValue, nullCount, nanCount }: Statistics,
  rowCount: number,
): Statistics {
  const counts = {
    nullCount: nullCount !== undefined && nullCount >= 0 && nullCount <= rowCount ? nullCount : undefined,
    nanCount: nullCount === rowCount ? 0 : nanCount,
  };
  const sound = isValue(plan, minValue) && isValue(plan, maxValue) && compareBounds(plan.leaf, minValue, maxValue) <= 0;
  return sound ? { minValue, maxValue, ...counts } : counts;
}

/** Gives out parts of shared buffers, since making a buffer costs more than all else that is done for a bound. */
class Room {
  #buffer = new ArrayBuffer(0);
  #used = 0;

  take(length: number): Uint8Array {
    if (this.#used + length > this.#buffer.byteLength)
      [this.#buffer, this.#used] = [new ArrayBuffer(Math.max(length, ROOM_BYTES)), 0];
    const bytes = new Uint8Array(this.#buffer, this.#used, length);
    this.#used += (length + 7) & -8;
    return bytes;
  }
}

function fixedBounds({ leaf, type }: LeafPlan, bounds: readonly Bound[], validity: Uint8Array, room: Room): Column {
  const width = byteWidth(type);
  const bytes = room.take(width * bounds.length);
  for (const [row, bound] of bounds.entries()) {
    if (bound === undefined) continue;
    if (type.kind !== "decimal") copyBytes(bound, 0, width, bytes, row * width);
    else readDecimal(leaf.typeLength > 0 ? bound : bound.toReversed(), 0, bound.length, bytes, row * width, width);
  }
  return fixedColumn(type, viewValues(type, bytes), validity);
}

function byteBounds({ type }: LeafPlan, bounds: readonly Bound[], validity: Uint8Array, room: Room): Column {
  const offsets = new Int32Array(bounds.length + 1);
  for (const [row, bound] of bounds.entries()) offsets[row + 1] = offsets[row]! + (bound?.length ?? 0);
  const data = room.take(offsets.at(-1)!);
  for (const [row, bound] of bounds.entries()) if (bound) data.set(bound, offsets[row]);
  return bytesColumn(type, offsets, data, validity);
}

function bitsWhere<T>(items: readonly T[], test: (item: T) => boolean): Uint8Array {
  const bits = newBitmap(items.length);
  for (const [index, item] of items.entries()) if (test(item)) setBit(bits, index);
  return bits;
}

function boundColumn(plan: LeafPlan, bounds: readonly Bound[], room: Room): Column {
  const { kind } = plan.type;
  if (plan.inVariant) return nullColumn({ kind: "variant" }, bounds.length);
  if (kind === "null" || kind === "interval") return nullColumn(plan.type, bounds.length);
  const validity = bitsWhere(bounds, (bound) => bound !== undefined);
  if (kind === "string" || kind === "binary") return byteBounds(plan, bounds, validity, room);
  if (kind !== "boolean") return fixedBounds(plan, bounds, validity, room);
  return booleanColumn(
    bitsWhere(bounds, (bound) => bound?.[0] === 1),
    bounds.length,
    validity,
  );
}

export function summarize(leaves: readonly LeafPlan[], rowGroups: readonly RowGroupSummary[]): WrittenColumn[] {
  const room = new Room();
  return leaves.flatMap((plan, index) => {
    if (plan.leaf.ancestors.some(({ kind }) => kind === "list")) return [];
    if (plan.inVariant && plan.route.at(-1) !== 0) return [];
    const statistics = rowGroups.map((group) => credible(plan, group.statistics[index]!, group.rowCount));
    const mayHoldNaN = ({ nanCount }: Statistics): boolean => isFloat(plan.type) && nanCount !== 0;
    const bounds: Bounds = {
      min: boundColumn(
        plan,
        statistics.map(({ minValue }) => minValue),
        room,
      ),
      max: boundColumn(
        plan,
        statistics.map(({ maxValue }) => maxValue),
        room,
      ),
      nullCounts: new Float64Array(statistics.map(({ nullCount }) => nullCount ?? Number.NaN)),
      rowCounts: new Float64Array(rowGroups.map(({ rowCount }) => rowCount)),
      mayHoldNaN: statistics.some(mayHoldNaN) ? bitsWhere(statistics, mayHoldNaN) : undefined,
    };
    return [{ path: plan.inVariant ? plan.path.slice(0, -1) : plan.path, bounds }];
  });
}
