// Tables and commits as Unity Catalog's Delta API spells them.
import { isJsonObject, type JsonObject, type JsonValue, parseJson } from "@varve/columnar";
import {
  type Action,
  CLUSTERING_DOMAIN,
  type CommitContent,
  type DomainMetadata,
  type IcebergPointer,
  type Protocol,
  ROW_TRACKING_DOMAIN,
  type TableConfig,
  type Upkeep,
} from "@varve/delta-protocol";
import type { Ratified, StagedCommit } from "../managed-log.ts";
import { countIn, type Json, malformedReply, objectIn, objectsIn, textIn } from "../service.ts";

const UPKEEP = new Map<unknown, Upkeep>([
  ["DATA_REORGANIZATION", "rewriteData"],
  ["DATA_CLEANUP", "deleteData"],
  ["METADATA_CLEANUP", "deleteLog"],
]);

/** The catalog works these out for itself. */
const DERIVED =
  /^delta\.(?:feature\.|min(?:Reader|Writer)Version$|lastUpdateVersion$|lastCommitTimestamp$|clusteringColumns$)/;

function stagedCommitOf(commit: Json): StagedCommit {
  const fileName = textIn(commit, "file-name");
  if (!/^\d{20}\.[\w.-]+$/.test(fileName)) throw malformedReply("file-name");
  return {
    version: countIn(commit, "version"),
    fileName,
    size: countIn(commit, "file-size"),
    timestamp: countIn(commit, "timestamp"),
  };
}

export function ratifiedOf(reply: Json): Ratified {
  const latest = countIn(reply, "latest-table-version");
  const unpublished = objectsIn(reply.commits)
    .map(stagedCommitOf)
    .sort((a, b) => a.version - b.version);
  if (unpublished.some(({ version }, index) => version !== latest - unpublished.length + 1 + index))
    throw malformedReply("list of commits: it has a gap");
  const operations = reply["allowed-maintenance-operations"];
  const { iceberg } = objectIn(reply.uniform);
  return {
    latest,
    unpublished,
    allowed: Array.isArray(operations) ? operations.flatMap((name) => UPKEEP.get(name) ?? []) : [],
    iceberg: iceberg
      ? {
          location: textIn(objectIn(iceberg), "metadata-location"),
          version: countIn(objectIn(iceberg), "converted-delta-version"),
        }
      : undefined,
  };
}

/** The log's own form of a type, with hyphens in the keys of arrays and maps. */
function typeOf(logged: JsonValue | undefined): JsonValue | undefined {
  if (!isJsonObject(logged)) return logged;
  const { type, fields, elementType, containsNull, keyType, valueType, valueContainsNull } = logged;
  if (type === "array") return { type, "element-type": typeOf(elementType), "contains-null": containsNull };
  if (type === "map")
    return {
      type,
      "key-type": typeOf(keyType),
      "value-type": typeOf(valueType),
      "value-contains-null": valueContainsNull,
    };
  if (!Array.isArray(fields)) return logged;
  return {
    type,
    fields: fields.filter(isJsonObject).map((field) => ({ metadata: {}, ...field, type: typeOf(field.type) })),
  };
}

function columnsOf({ metaData }: TableConfig): JsonValue | undefined {
  return typeOf(parseJson(metaData.schemaString));
}

function protocolOf({ minReaderVersion, minWriterVersion, readerFeatures, writerFeatures }: Protocol): object {
  return {
    "min-reader-version": minReaderVersion,
    "min-writer-version": minWriterVersion,
    "reader-features": readerFeatures,
    "writer-features": writerFeatures,
  };
}

function propertiesOf({ metaData }: TableConfig): Record<string, string> {
  return Object.fromEntries([...metaData.configuration].filter(([key]) => !DERIVED.test(key)));
}

export function domainsIn(actions: readonly Action[]): DomainMetadata[] {
  return actions.flatMap(({ domainMetadata }) => domainMetadata ?? []);
}

function keptDomains(domains: readonly DomainMetadata[], removed: boolean): DomainMetadata[] {
  return domains.filter(
    (each) => [CLUSTERING_DOMAIN, ROW_TRACKING_DOMAIN].includes(each.domain) && each.removed === removed,
  );
}

function domainsOf(domains: readonly DomainMetadata[]): object | undefined {
  const entries = keptDomains(domains, false).map(({ domain, configuration }) => {
    const { clusteringColumns, rowIdHighWaterMark } = parseJson(configuration) as JsonObject;
    return [domain, { clusteringColumns, rowIdHighWaterMark }];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function uniformOf(iceberg: IcebergPointer | undefined, timestamp: number): object | undefined {
  return (
    iceberg && {
      iceberg: {
        "metadata-location": iceberg.location,
        "converted-delta-version": iceberg.version,
        "converted-delta-timestamp": timestamp,
      },
    }
  );
}

/** The part of a request to create a table that says what the table is. */
export function definitionOf(
  config: TableConfig,
  domains: readonly DomainMetadata[],
  timestamp: number,
  iceberg?: IcebergPointer,
): object {
  return {
    comment: config.metaData.description,
    columns: columnsOf(config),
    "partition-columns": config.metaData.partitionColumns,
    protocol: protocolOf(config.protocol),
    properties: propertiesOf(config),
    "domain-metadata": domainsOf(domains),
    "last-commit-timestamp-ms": timestamp,
    uniform: uniformOf(iceberg, timestamp),
  };
}

/** The updates that give the catalog a table's whole definition. `oldKeys` are the properties that it has now. */
export function definitionUpdates(config: TableConfig, oldKeys: Iterable<string>): object[] {
  const { configuration, partitionColumns, description } = config.metaData;
  const removals = [...oldKeys].filter((key) => !configuration.has(key) && !DERIVED.test(key));
  const updates = propertiesOf(config);
  return [
    { action: "set-columns", columns: columnsOf(config) },
    { action: "set-partition-columns", "partition-columns": partitionColumns },
    { action: "set-protocol", protocol: protocolOf(config.protocol) },
    ...(Object.keys(updates).length > 0 ? [{ action: "set-properties", updates }] : []),
    ...(removals.length > 0 ? [{ action: "remove-properties", removals }] : []),
    ...(description === undefined ? [] : [{ action: "set-table-comment", comment: description }]),
  ];
}

export function domainUpdates(domains: readonly DomainMetadata[]): object[] {
  const [updates, removed] = [domainsOf(domains), keptDomains(domains, true).map(({ domain }) => domain)];
  return [
    ...(updates ? [{ action: "set-domain-metadata", updates }] : []),
    ...(removed.length > 0 ? [{ action: "remove-domain-metadata", domains: removed }] : []),
  ];
}

export function commitUpdates(staged: StagedCommit, { actions, before, after, iceberg }: CommitContent): object[] {
  const { version, timestamp, fileName, size } = staged;
  const commit = {
    version,
    timestamp,
    "file-name": fileName,
    "file-size": size,
    "file-modification-timestamp": timestamp,
  };
  const isRedefined = actions.some(({ metaData, protocol }) => metaData ?? protocol);
  return [
    ...(isRedefined ? definitionUpdates(after, before?.metaData.configuration.keys() ?? []) : []),
    ...domainUpdates(domainsIn(actions)),
    { action: "add-commit", commit, uniform: uniformOf(iceberg, timestamp) },
  ];
}

/** What the catalog asks to be told of each commit, so that it can plan its own upkeep. */
export function commitReport(actions: readonly Action[]): object {
  const [added, removed] = [actions.flatMap(({ add }) => add ?? []), actions.flatMap(({ remove }) => remove ?? [])];
  return {
    "num-files-added": added.length,
    "num-bytes-added": added.reduce((sum, { size }) => sum + size, 0),
    "num-files-removed": removed.length,
    "num-bytes-removed": removed.reduce((sum, { size = 0 }) => sum + size, 0),
  };
}

/** What a staging table asks of its first commit, as properties. A null value leaves the choice to the writer. */
export function requirementsOf(staging: Json): Map<string, string> {
  const protocol = objectIn(staging["required-protocol"]);
  const features = [protocol["reader-features"] ?? [], protocol["writer-features"] ?? []].flat();
  const properties = Object.entries(objectIn(staging["required-properties"]));
  return new Map([
    ...features.map((feature) => [`delta.feature.${feature}`, "supported"] as const),
    ...properties.flatMap(([key, value]) => (value === null ? [] : [[key, String(value)] as const])),
  ]);
}
