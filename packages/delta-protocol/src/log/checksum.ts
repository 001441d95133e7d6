import { decodeUtf8, encodeUtf8, parseJson } from "@varve/columnar";
import { integer, list, optional, record, text } from "../actions/fields.ts";
import { commitInfoOf, inCommitTimestampOf, toJson } from "../actions/json.ts";
import { readDomainMetadata, readMetaData, readProtocol, readTxn } from "../actions/read.ts";
import type { Action, DomainMetadata, MetaData, Protocol, Txn } from "../actions/types.ts";
import { LogTail } from "./tail.ts";

/** The contents of a `.crc` file. */
export interface VersionChecksum {
  readonly txnId?: string | undefined;
  readonly tableSizeBytes: number;
  readonly numFiles: number;
  readonly inCommitTimestampOpt?: number | undefined;
  /** Complete if present, as are the domains. */
  readonly setTransactions?: readonly Txn[] | undefined;
  readonly domainMetadata?: readonly DomainMetadata[] | undefined;
  readonly metadata: MetaData;
  readonly protocol: Protocol;
  readonly numDeletedRecordsOpt?: number | undefined;
  readonly numDeletionVectorsOpt?: number | undefined;
}

/** Beyond this the list is left out, so that a commit's cost does not grow with the number of applications. */
const MAX_TRANSACTIONS = 100;

/** A checksum is optional, so one that is damaged, or too old to hold the metadata, gives undefined. */
export function parseChecksum(bytes: Uint8Array): VersionChecksum | undefined {
  try {
    const crc = record(parseJson(decodeUtf8(bytes)), "checksum");
    return {
      txnId: optional(text, crc.txnId, "txnId"),
      tableSizeBytes: integer(crc.tableSizeBytes, "tableSizeBytes"),
      numFiles: integer(crc.numFiles, "numFiles"),
      inCommitTimestampOpt: optional(integer, crc.inCommitTimestampOpt, "inCommitTimestampOpt"),
      setTransactions: optional(list, crc.setTransactions, "setTransactions")?.map(readTxn),
      domainMetadata: optional(list, crc.domainMetadata, "domainMetadata")?.map(readDomainMetadata),
      metadata: readMetaData(crc.metadata),
      protocol: readProtocol(crc.protocol),
      numDeletedRecordsOpt: optional(integer, crc.numDeletedRecordsOpt, "numDeletedRecordsOpt"),
      numDeletionVectorsOpt: optional(integer, crc.numDeletionVectorsOpt, "numDeletionVectorsOpt"),
    };
  } catch {
    return undefined;
  }
}

export function serializeChecksum(checksum: VersionChecksum): Uint8Array {
  return encodeUtf8(`${toJson({ ...checksum, numMetadata: 1, numProtocol: 1 })}\n`);
}

/** The protocol, metadata, transactions and domains of a checksum, to serve as a tail's base. */
export function checksumActions(checksum: VersionChecksum): Action[] {
  return [
    { protocol: checksum.protocol },
    { metaData: checksum.metadata },
    ...(checksum.setTransactions ?? []).map((txn) => ({ txn })),
    ...(checksum.domainMetadata ?? []).map((domainMetadata) => ({ domainMetadata })),
  ];
}

/** Operations that add only new files and remove only live ones. */
const PLAIN_OPERATION =
  /^(?:WRITE|STREAMING UPDATE|DELETE|UPDATE|MERGE|OPTIMIZE|REORG|TRUNCATE|RESTORE|(?:CREATE|REPLACE) .*)$/;

/**
 * The checksum after a commit, from the one before it (undefined before version 0). Gives undefined unless it is
 * sure to be exact. That rests on the commit's operation, so do not call it for files that a user staged by hand.
 */
export function nextChecksum(
  previous: VersionChecksum | undefined,
  actions: readonly Action[],
): VersionChecksum | undefined {
  const tail = LogTail.after().extend({ version: 0, actions });
  const protocol = tail.protocol ?? previous?.protocol;
  const metadata = tail.metaData ?? previous?.metadata;
  if (protocol === undefined || metadata === undefined) return undefined;
  const info = commitInfoOf(actions);
  const removes = actions.some((action) => action.remove);
  const plain =
    previous === undefined ? !removes : typeof info?.operation === "string" && PLAIN_OPERATION.test(info.operation);
  let { tableSizeBytes = 0, numFiles = 0, numDeletedRecordsOpt = 0, numDeletionVectorsOpt = 0 } = previous ?? {};
  for (const { add, remove } of actions) {
    const file = add ?? remove;
    if (file === undefined) continue;
    // An add that changes no data and replaces nothing restates a file that is already counted.
    if (!plain || file.size === undefined || (previous && !file.dataChange && !removes)) return undefined;
    const sign = add === undefined ? -1 : 1;
    tableSizeBytes += sign * file.size;
    numFiles += sign;
    numDeletedRecordsOpt += sign * (file.deletionVector?.cardinality ?? 0);
    if (file.deletionVector !== undefined) numDeletionVectorsOpt += sign;
  }
  if (tableSizeBytes < 0 || numFiles < 0) return undefined;
  const base = previous === undefined ? [] : checksumActions(previous);
  const txns = previous === undefined || previous.setTransactions ? [...tail.txns(base).values()] : undefined;
  const txnsExpire = metadata.configuration.has("delta.setTransactionRetentionDuration");
  const hasVectors = (known: Protocol | undefined): boolean =>
    known?.readerFeatures?.includes("deletionVectors") ?? false;
  const countsVectors =
    hasVectors(protocol) && (!hasVectors(previous?.protocol) || previous?.numDeletionVectorsOpt !== undefined);
  return {
    txnId: typeof info?.txnId === "string" ? info.txnId : undefined,
    tableSizeBytes,
    numFiles,
    inCommitTimestampOpt: inCommitTimestampOf(actions),
    setTransactions: txns !== undefined && txns.length <= MAX_TRANSACTIONS && !txnsExpire ? txns : undefined,
    domainMetadata: previous === undefined || previous.domainMetadata ? [...tail.domains(base).values()] : undefined,
    metadata,
    protocol,
    numDeletedRecordsOpt: countsVectors ? numDeletedRecordsOpt : undefined,
    numDeletionVectorsOpt: countsVectors ? numDeletionVectorsOpt : undefined,
  };
}
