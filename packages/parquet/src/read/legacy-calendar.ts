import type { LeafNode } from "./schema-tree.ts";

const UTC_NAMES = /^(Etc\/)?(UTC|GMT|UCT|Zulu|Universal|Z)$|^(UTC|GMT)?[+-]00:00$/;

/** How a file from Spark 2, or from a later Spark in its LEGACY mode, counts old days. */
export interface LegacyCalendar {
  readonly datesAndInt64: boolean;
  readonly int96: boolean;
  /** False for a file that Spark wrote without saying which version it was. */
  readonly certain: boolean;
  readonly writtenInUtc: boolean;
}

export function legacyCalendarOf(
  keys: ReadonlyMap<string, string | undefined>,
  createdBy: string | undefined,
): LegacyCalendar | undefined {
  const version = /^(\d+)\.(\d+)/.exec(keys.get("org.apache.spark.version") ?? "");
  const release = version === null ? Number.POSITIVE_INFINITY : Number(version[1]) * 100 + Number(version[2]);
  const datesAndInt64 = release < 300 || keys.has("org.apache.spark.legacyDateTime");
  const int96 = release < 301 || keys.has("org.apache.spark.legacyINT96");
  const writtenInUtc = UTC_NAMES.test(keys.get("org.apache.spark.timeZone") ?? "");
  if (datesAndInt64 || int96) return { datesAndInt64, int96, certain: true, writtenInUtc };
  // Spark began to record its version late in the 2.4 series, while it used parquet-mr 1.10.
  const oldWriter = /^parquet-mr($| \(| version 1\.(\d|10)\.)/.test(createdBy ?? "");
  const unversioned = version === null && oldWriter && keys.has("org.apache.spark.sql.parquet.row.metadata");
  return unversioned ? { datesAndInt64: true, int96: true, certain: false, writtenInUtc } : undefined;
}

export function usesLegacyCalendar(calendar: LegacyCalendar | undefined, { field, leaf }: LeafNode): boolean {
  if (calendar === undefined) return false;
  if (leaf.physicalType === "INT96") return calendar.int96;
  return calendar.datesAndInt64 && (field.type.kind === "date" || (field.type.kind === "timestamp" && field.type.utc));
}
