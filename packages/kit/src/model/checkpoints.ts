import { writeParquet } from "@varve/parquet";
import { type Json, logName, type TableMaker } from "./table-maker.ts";

const TEXTS = "map<string, string>";
const VECTOR =
  "deletionVector: struct<storageType: string, pathOrInlineDv: string, offset: int, sizeInBytes: int, cardinality: long>";
const FILE = `path: string, partitionValues: ${TEXTS}, size: long, dataChange: boolean, ${VECTOR}`;
const OTHERS = `txn struct<appId: string, version: long, lastUpdated: long>,
  metaData struct<id: string, name: string, description: string, format: struct<provider: string, options: ${TEXTS}>,
    schemaString: string, partitionColumns: array<string>, configuration: ${TEXTS}, createdTime: long>,
  protocol struct<minReaderVersion: int, minWriterVersion: int, readerFeatures: array<string>, writerFeatures: array<string>>,
  domainMetadata struct<domain: string, configuration: string, removed: boolean>`;
const V2 =
  "checkpointMetadata struct<version: long>, sidecar struct<path: string, sizeInBytes: long, modificationTime: long>";

export interface CheckpointOptions {
  readonly parts?: number;
  /** How a V2 checkpoint is named. */
  readonly v2?: "json" | "parquet" | "classic";
  readonly sidecars?: number;
  /** The type of `stats_parsed`, which then stands in place of `stats`. */
  readonly parsedStats?: string;
  /** False leaves `_last_checkpoint` as it is. */
  readonly hint?: boolean;
}

const share = (actions: readonly Json[], part: number, parts: number): Json[] =>
  actions.filter((_, at) => at % parts === part);

/** Writes a checkpoint of the latest version, and gives its files. Sidecars come last. */
export async function checkpoint(
  table: TableMaker,
  { parts = 1, v2, sidecars = 0, parsedStats, hint = true }: CheckpointOptions = {},
): Promise<string[]> {
  const version = table.versions.length - 1;
  const fileSchema = `add struct<${FILE}, modificationTime: long, baseRowId: long, defaultRowCommitVersion: long, ${parsedStats ? `stats_parsed: ${parsedStats}` : "stats: string"}>,
    remove struct<${FILE}, deletionTimestamp: long, extendedFileMetadata: boolean>`;
  const adds = table.latest.files.map(({ add: { stats, ...add } }) => ({
    add: { ...add, dataChange: false, ...(parsedStats ? { stats_parsed: JSON.parse(String(stats)) } : { stats }) },
  }));
  const kept = [...table.kept.values()];
  const files = [...adds, ...kept.filter((action) => "remove" in action)];
  const actions = [
    ...kept.filter((action) => !("remove" in action)),
    ...(v2 ? [{ checkpointMetadata: { version } }] : []),
    ...(sidecars > 0 ? [] : files),
  ];
  const sidecarPaths: string[] = [];
  for (let part = 0; part < sidecars; part++) {
    const [path, bytes] = [
      `${crypto.randomUUID()}.parquet`,
      await writeParquet(share(files, part, sidecars), { schema: fileSchema }),
    ];
    table.put(`_delta_log/_sidecars/${path}`, bytes);
    sidecarPaths.push(`_delta_log/_sidecars/${path}`);
    actions.push({ sidecar: { path, sizeInBytes: bytes.length, modificationTime: Date.now() } });
  }
  const tenDigits = (number: number): string => String(number).padStart(10, "0");
  const paths: string[] = [];
  for (let part = 0; part < parts; part++) {
    const unique = v2 && v2 !== "classic" ? `${crypto.randomUUID()}.${v2}` : "parquet";
    const path = logName(
      version,
      `checkpoint.${parts > 1 ? `${tenDigits(part + 1)}.${tenDigits(parts)}.parquet` : unique}`,
    );
    const schema = [fileSchema, OTHERS, ...(v2 ? [V2] : [])].join();
    table.put(
      path,
      v2 === "json"
        ? actions.map((action) => JSON.stringify(action)).join("\n")
        : await writeParquet(share(actions, part, parts), { schema }),
    );
    paths.push(path);
  }
  if (hint)
    table.put(
      "_delta_log/_last_checkpoint",
      JSON.stringify({ version, size: actions.length, ...(parts > 1 && { parts }) }),
    );
  return [...paths, ...sidecarPaths];
}

/** Removes the commits before the latest, as log cleanup does. */
export function cleanUp(table: TableMaker): void {
  table.erase(...table.versions.slice(1).map((_, version) => logName(version)));
}
