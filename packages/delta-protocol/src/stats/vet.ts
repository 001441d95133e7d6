import {
  decodeUtf8,
  encodeUtf8,
  type Field,
  findField,
  isJsonObject,
  type JsonValue,
  stringifyJson,
} from "@varve/columnar";
import type { AddFile } from "../actions/types.ts";
import type { TableConfig } from "../config/table-config.ts";
import { decimalBound, type Side } from "./bound-builder.ts";
import { parseStats } from "./counts.ts";
import {
  decimalShifts,
  endOfTruePrefix,
  isNamedByEngine,
  mayHaveWrongFooterBounds,
  unshifted,
  VETTED_TAG,
} from "./known-faults.ts";

/** A field as the table defines it, under the name that statistics use. */
function renamed(logical: Field, { name, type }: Field): Field {
  if (logical.type.kind !== "struct" || type.kind !== "struct") return { ...logical, name };
  const fields = logical.type.fields.map((field, index) => renamed(field, type.fields[index]!));
  return { ...logical, name, type: { kind: "struct", fields } };
}

function mayBeShifted(field: Field): boolean {
  return field.type.kind === "struct" ? field.type.fields.some(mayBeShifted) : decimalShifts(field).length > 0;
}

/** The bound as it is, a safer one, or undefined for none. */
function vetBound(bound: JsonValue, field: Field, side: Side, isConverted: boolean): JsonValue | undefined {
  const { type } = field;
  if (type.kind === "struct") return vetBounds(bound, type.fields, side, isConverted);
  if (isConverted && mayHaveWrongFooterBounds(type)) return undefined;
  if (type.kind === "string" && side > 0 && typeof bound === "string") {
    const bytes = encodeUtf8(bound);
    const end = endOfTruePrefix(bytes, 0, bytes.length);
    return end === bytes.length ? bound : `${decodeUtf8(bytes, 0, end)}\u{10ffff}\u{10ffff}`;
  }
  if (type.kind !== "decimal") return bound;
  const unscaled = decimalBound(typeof bound === "string" ? bound : stringifyJson(bound), type.scale, side);
  return unscaled === undefined || unshifted(unscaled, decimalShifts(field), side) === unscaled ? bound : undefined;
}

function vetBounds(bounds: JsonValue, fields: readonly Field[], side: Side, isConverted: boolean): JsonValue {
  if (!isJsonObject(bounds)) return bounds;
  const vetted = Object.entries(bounds).map(([name, bound = null]) => {
    const field = fields[findField(fields, name)];
    return [name, field ? vetBound(bound, field, side, isConverted) : bound];
  });
  return Object.fromEntries(vetted);
}

/** A file's entry as it may be logged again: without the statistics that its writer may have got wrong. */
export function withVettedStats({ schema, physicalSchema }: TableConfig, add: AddFile): AddFile {
  if (add.stats === undefined) return add;
  const path = encodeUtf8(add.path);
  const isConverted = !isNamedByEngine(path, 0, path.length) && !add.tags?.has(VETTED_TAG);
  if (!isConverted && !/\ufffd|\\ufffd/i.test(add.stats) && !schema.fields.some(mayBeShifted)) return add;
  const fields = schema.fields.map((field, index) => renamed(field, physicalSchema.fields[index]!));
  const stats = parseStats(add.stats);
  const vetted = stringifyJson({
    ...stats,
    minValues: stats.minValues && vetBounds(stats.minValues, fields, -1, isConverted),
    maxValues: stats.maxValues && vetBounds(stats.maxValues, fields, 1, isConverted),
    nullCount: isConverted ? undefined : stats.nullCount,
  });
  return vetted === stringifyJson(stats) ? add : { ...add, stats: vetted };
}

/** Marks statistics as taken from a footer less what its writer is known to get wrong, so that readers believe them. */
export function markVetted(add: AddFile): AddFile {
  const path = encodeUtf8(add.path);
  return isNamedByEngine(path, 0, path.length) ? add : { ...add, tags: new Map(add.tags).set(VETTED_TAG, "vetted") };
}
