import { isJsonObject, type JsonObject, type JsonValue, parseJson, stringifyJson } from "@varve/columnar";

export function parseStats(stats: string | undefined): JsonObject {
  try {
    const parsed = parseJson(stats ?? "{}");
    return isJsonObject(parsed) ? parsed : {};
  } catch {
    // Statistics that cannot be read count as none.
    return {};
  }
}

/** `numRecords`: the rows in the data file, deleted ones included. */
export function recordCountOf(file: { readonly stats?: string | undefined }): number | undefined {
  const count = parseStats(file.stats).numRecords;
  return typeof count === "number" && Number.isSafeInteger(count) && count >= 0 ? count : undefined;
}

/**
 * A file's statistics once it gets a new deletion vector.
 * @param rowCount The rows in the data file, deleted ones included.
 */
export function statsWithDeletions(
  file: { readonly stats?: string | undefined; readonly deletionVector?: { readonly cardinality: number } | undefined },
  rowCount: number,
): string {
  const stats = parseStats(file.stats);
  // Tight counts are of the live rows, whereas a wide count says "all null" by equalling the physical rows.
  const allNull = stats.tightBounds === false ? rowCount : rowCount - (file.deletionVector?.cardinality ?? 0);
  const raise = (counts: JsonValue): JsonValue => {
    if (!isJsonObject(counts)) return counts === allNull ? rowCount : counts;
    return Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, raise(count ?? null)]));
  };
  return stringifyJson({
    ...stats,
    numRecords: rowCount,
    nullCount: stats.nullCount ? raise(stats.nullCount) : undefined,
    tightBounds: false,
  });
}
