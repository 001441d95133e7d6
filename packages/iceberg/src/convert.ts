import { crc32 } from "@varve/base";
import { decodeUtf8, encodeUtf8 } from "@varve/columnar";
import { readAvro, writeAvro } from "./avro.ts";
import type { DeltaVersion, MetadataFolder } from "./contract.ts";
import { entrySchema } from "./entries.ts";
import { listSchema, type Manifest, ManifestWriter, snapshotOf } from "./manifests.ts";
import { lastPart, listName, versionInName } from "./names.ts";
import { FIRST_PARTITION_ID, hiddenNames, highestId, icebergFields, nameMapping, partitionSpec } from "./schema.ts";

/** As much of a metadata file as the next conversion needs. */
export interface Metadata {
  readonly "table-uuid": string;
  readonly location: string;
  readonly schemas: readonly [{ readonly "schema-id": number; readonly fields: unknown }];
  readonly properties: Readonly<Record<string, string>>;
  readonly snapshots: readonly [{ readonly "manifest-list": string }];
}

/** Manifests can be carried over only while this stays the same. */
const LAYOUT_PROPERTY = "varve.manifest-layout";

/** Undefined for a file that is missing, damaged or another writer's. */
export async function readMetadata(folder: MetadataFolder, name: string): Promise<Metadata | undefined> {
  const bytes = versionInName(name) === undefined ? undefined : await folder.get(name);
  try {
    const metadata: Metadata | undefined = bytes && JSON.parse(decodeUtf8(bytes));
    return metadata?.properties[LAYOUT_PROPERTY] === undefined ? undefined : metadata;
  } catch {
    return undefined;
  }
}

export async function readManifestList(
  folder: MetadataFolder,
  { snapshots }: Metadata,
): Promise<Manifest[] | undefined> {
  return readAvro<Manifest>(listSchema(), await folder.get(lastPart(snapshots[0]["manifest-list"])));
}

function layoutOf({ config }: DeltaVersion): string {
  const stored = config.partitionFields.map(({ name }) => config.physicalPath([name]));
  return crc32(encodeUtf8(JSON.stringify([entrySchema(config), partitionSpec(config), stored]))).toString(16);
}

/** Iceberg needs a UUID, whereas a Delta table's id may be any text. */
function uuidOf({ config }: DeltaVersion): string {
  const { id } = config.metaData;
  if (/^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id)) return id;
  return `${crc32(encodeUtf8(id)).toString(16).padStart(8, "0")}-0000-4000-8000-000000000000`;
}

function metadataOf(delta: DeltaVersion, schemaId: number, list: string, manifests: readonly Manifest[]): object {
  const { config, version, timestamp, location } = delta;
  const snapshot = snapshotOf(delta);
  const spec = partitionSpec(config);
  const summary = {
    operation: "overwrite",
    "total-data-files": String(
      manifests.reduce((sum, each) => sum + each.added_files_count + each.existing_files_count, 0),
    ),
    "total-records": String(
      manifests.reduce((sum, each) => sum + each.added_rows_count + each.existing_rows_count, 0n),
    ),
    "total-delete-files": "0",
    "total-position-deletes": "0",
    "total-equality-deletes": "0",
  };
  return {
    "format-version": 2,
    "table-uuid": uuidOf(delta),
    location,
    "last-sequence-number": snapshot,
    "last-updated-ms": timestamp,
    "last-column-id": Math.max(
      highestId(config.physicalSchema.fields),
      config.property("delta.columnMapping.maxColumnId"),
    ),
    "current-schema-id": schemaId,
    schemas: [{ type: "struct", "schema-id": schemaId, fields: icebergFields(config) }],
    "default-spec-id": 0,
    "partition-specs": [{ "spec-id": 0, fields: spec }],
    "last-partition-id": FIRST_PARTITION_ID + spec.length - 1,
    "default-sort-order-id": 0,
    "sort-orders": [{ "order-id": 0, fields: [] }],
    properties: {
      "delta-version": String(version),
      "delta-timestamp": String(timestamp),
      "schema.name-mapping.default": JSON.stringify([
        ...nameMapping(config.physicalSchema.fields),
        ...hiddenNames(config),
      ]),
      // Delta's bounds are safe but not exact, and this keeps engines from answering MIN and MAX with them.
      "write.metadata.metrics.default": "counts",
      // The data files are the Delta table's, so no Iceberg engine may delete them.
      "gc.enabled": "false",
      [LAYOUT_PROPERTY]: layoutOf(delta),
    },
    "current-snapshot-id": snapshot,
    refs: { main: { "snapshot-id": snapshot, type: "branch" } },
    snapshots: [
      {
        "sequence-number": snapshot,
        "snapshot-id": snapshot,
        "timestamp-ms": timestamp,
        summary,
        "manifest-list": `${location}/metadata/${list}`,
        "schema-id": schemaId,
      },
    ],
    "snapshot-log": [{ "timestamp-ms": timestamp, "snapshot-id": snapshot }],
    "metadata-log": [],
  };
}

/**
 * Writes the Iceberg metadata of one version under `name`. It carries on from the metadata file `previous` where it
 * can, and then its work is in proportion to the commits since. Gives the version that the table's metadata has reached:
 * if `previous` is as far on already, it writes nothing.
 */
export async function convertToIceberg(
  delta: DeltaVersion,
  folder: MetadataFolder,
  name: string,
  previous?: string,
): Promise<number> {
  const found = previous === undefined ? undefined : await readMetadata(folder, previous);
  const base = found?.["table-uuid"] === uuidOf(delta) && found.location === delta.location ? found : undefined;
  const baseVersion = Number(base?.properties["delta-version"]);
  if (baseVersion >= delta.version) return baseVersion;
  const isSameSchema = JSON.stringify(base?.schemas[0].fields) === JSON.stringify(icebergFields(delta.config));
  const schemaId = base && isSameSchema ? base.schemas[0]["schema-id"] : delta.version;
  const writer = new ManifestWriter(delta, folder, schemaId);
  const old = base?.properties[LAYOUT_PROPERTY] === layoutOf(delta) ? await readManifestList(folder, base) : undefined;
  const actions = old && (await delta.actionsSince(baseVersion));
  const manifests = (actions && (await writer.update(old, actions))) ?? (await writer.rebuild());
  const [id, snapshot] = [folder.newId(), String(snapshotOf(delta))];
  const list = listName(delta.version, id);
  const header = {
    "snapshot-id": snapshot,
    "parent-snapshot-id": "null",
    "sequence-number": snapshot,
    "format-version": "2",
  };
  await folder.put(list, writeAvro(listSchema(), manifests, header, id));
  await folder.put(name, encodeUtf8(JSON.stringify(metadataOf(delta, schemaId, list, manifests))));
  return delta.version;
}
