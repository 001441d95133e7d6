import { type Field, field, parseSchema } from "@varve/columnar";

const MAP = "map<string, string>";
const VECTOR = "struct<storageType: string, pathOrInlineDv: string, offset: int, sizeInBytes: int, cardinality: long>";

const ACTION_FIELDS = {
  add: `path string, partitionValues ${MAP}, size long, modificationTime long, dataChange boolean, stats string,
    tags ${MAP}, deletionVector ${VECTOR}, baseRowId long, defaultRowCommitVersion long, clusteringProvider string`,
  remove: `path string, deletionTimestamp long, dataChange boolean, extendedFileMetadata boolean,
    partitionValues ${MAP}, size long, deletionVector ${VECTOR}, baseRowId long, defaultRowCommitVersion long`,
  metaData: `id string, name string, description string, format struct<provider: string, options: ${MAP}>,
    schemaString string, partitionColumns array<string>, configuration ${MAP}, createdTime long`,
  protocol: "minReaderVersion int, minWriterVersion int, readerFeatures array<string>, writerFeatures array<string>",
  txn: "appId string, version long, lastUpdated long",
  domainMetadata: "domain string, configuration string, removed boolean",
  checkpointMetadata: `version long, tags ${MAP}`,
  sidecar: `path string, sizeInBytes long, modificationTime long, tags ${MAP}`,
};

export type CheckpointColumn = keyof typeof ACTION_FIELDS;

const parsed = new Map<CheckpointColumn, readonly Field[]>();

/** The fields of an action's column in a checkpoint. */
export function actionFields(action: CheckpointColumn): readonly Field[] {
  if (!parsed.has(action)) parsed.set(action, parseSchema(ACTION_FIELDS[action]).fields);
  return parsed.get(action)!;
}

export function actionColumn(action: CheckpointColumn, fields = actionFields(action)): Field {
  return field(action, { kind: "struct", fields });
}
