// A Delta table's files as the entries of manifests.
import { crc32, VarveError } from "@varve/base";
import { bitsToIndices, encodeUtf8, fieldAt, getBit, isNested } from "@varve/columnar";
import type { FileBatch, TableConfig } from "@varve/delta-protocol";
import type { DeltaVersion } from "./contract.ts";
import { FIRST_PARTITION_ID } from "./schema.ts";
import { avroTypeOf, boundAt, type Cell, cellAt } from "./values.ts";

type ById<Value> = { readonly key: number; readonly value: Value }[];

/** All that tells one file from another, and says which manifest holds it. */
export interface FilePlace {
  readonly file_path: string;
  readonly partition: Readonly<Record<string, Cell>>;
}

export interface DataFile extends FilePlace {
  readonly content: 0;
  readonly file_format: "PARQUET";
  readonly record_count: bigint;
  readonly file_size_in_bytes: bigint;
  readonly value_counts: ById<bigint>;
  readonly null_value_counts: ById<bigint>;
  readonly lower_bounds: ById<Buffer>;
  readonly upper_bounds: ById<Buffer>;
}

export interface Entry {
  readonly status: typeof EXISTING | typeof ADDED;
  readonly snapshot_id: bigint;
  readonly sequence_number: bigint;
  readonly file_sequence_number: bigint;
  readonly data_file: DataFile;
}

export const EXISTING = 0;
export const ADDED = 1;

export function required(name: string, id: number, type: unknown): object {
  return { name, type, "field-id": id };
}

export function optional(name: string, id: number, type: unknown): object {
  return { name, type: ["null", type], default: null, "field-id": id };
}

function byId(name: string, id: number, keyId: number, type: string): object {
  const fields = [required("key", keyId, "int"), required("value", keyId + 1, type)];
  return optional(name, id, {
    type: "array",
    logicalType: "map",
    items: { type: "record", name: `k${keyId}_v${keyId + 1}`, fields },
  });
}

/** Avro takes only letters, digits and underscores, so other names are spelled as Iceberg's own library spells them. */
export function avroName(name: string): string {
  return name.replace(/\W/g, (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase()}`).replace(/^(?=\d)/, "_");
}

export function entrySchema({ partitionFields }: TableConfig): object {
  const partition = partitionFields.map(({ name, type }, index) =>
    optional(avroName(name), FIRST_PARTITION_ID + index, avroTypeOf(type, `decimal_${index}`)),
  );
  const dataFile = [
    required("content", 134, "int"),
    required("file_path", 100, "string"),
    required("file_format", 101, "string"),
    required("partition", 102, { type: "record", name: "r102", fields: partition }),
    required("record_count", 103, "long"),
    required("file_size_in_bytes", 104, "long"),
    byId("value_counts", 109, 119, "long"),
    byId("null_value_counts", 110, 121, "long"),
    byId("lower_bounds", 125, 126, "bytes"),
    byId("upper_bounds", 128, 129, "bytes"),
  ];
  const fields = [
    required("status", 0, "int"),
    optional("snapshot_id", 1, "long"),
    optional("sequence_number", 3, "long"),
    optional("file_sequence_number", 4, "long"),
    required("data_file", 2, { type: "record", name: "r2", fields: dataFile }),
  ];
  return { type: "record", name: "manifest_entry", fields };
}

/** 52 bits that keep the files of a partition together, and spread them evenly within it. */
export function keyOf({ partition, file_path }: FilePlace): number {
  const hash = (text: string): number => crc32(encodeUtf8(text));
  return (hash(Object.values(partition).map(String).join("/")) >>> 8) * 2 ** 28 + (hash(file_path) >>> 4);
}

/** The place of each live file of a batch, in order. */
export function placesOf({ config, timeZone, urlOf }: DeltaVersion, files: FileBatch): FilePlace[] {
  const rows = bitsToIndices(files.live, files.length);
  const values = config.partitionFields.map(
    ({ name }) => [avroName(name), files.partitionColumn(config, name, { timeZone })] as const,
  );
  return Array.from(files.adds(), ({ path }, index) => ({
    file_path: urlOf(path),
    partition: Object.fromEntries(values.map(([name, column]) => [name, cellAt(column, rows[index]!)])),
  }));
}

export async function dataFilesOf(delta: DeltaVersion, files: FileBatch): Promise<DataFile[]> {
  if (files.liveCount === 0) return [];
  const { config } = delta;
  const columns = config.statsColumns
    .filter(({ field }) => !isNested(field.type))
    .map(({ path, physicalPath }) => ({
      key: fieldAt(config.physicalSchema, physicalPath)!.fieldId!,
      ...files.firstHandBounds(config, path),
    }));
  const [places, counts, rows] = [
    placesOf(delta, files),
    files.recordCounts(),
    bitsToIndices(files.live, files.length),
  ];
  const described: DataFile[] = [];
  for (const add of files.adds()) {
    if (add.deletionVector) {
      const message = `${add.path} has a deletion vector, so Iceberg readers would see deleted rows. Run optimize with purge.`;
      throw new VarveError("UNSUPPORTED_FEATURE", message, { feature: "deletionVectors" });
    }
    const row = rows[described.length]!;
    const records = BigInt(Number.isNaN(counts[row]) ? await delta.countRows(add) : counts[row]!);
    const counted = columns.filter(({ nullCounts }) => !Number.isNaN(nullCounts[row]));
    const bounds = (side: "min" | "max"): ById<Buffer> =>
      columns.flatMap((column) => {
        const value = column.mayHoldNaN && getBit(column.mayHoldNaN, row) ? undefined : boundAt(column[side], row);
        return value ? { key: column.key, value } : [];
      });
    described.push({
      ...places[described.length]!,
      content: 0,
      file_format: "PARQUET",
      record_count: records,
      file_size_in_bytes: BigInt(add.size),
      value_counts: counted.map(({ key }) => ({ key, value: records })),
      null_value_counts: counted.map(({ key, nullCounts }) => ({ key, value: BigInt(nullCounts[row]!) })),
      lower_bounds: bounds("min"),
      upper_bounds: bounds("max"),
    });
  }
  return described;
}
