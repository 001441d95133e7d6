import { parseJson, stringifyJson } from "@varve/columnar";
import {
  type Action,
  type AddFile,
  fileKey,
  type MetaData,
  type Protocol,
  type VersionChecksum,
} from "@varve/delta-protocol";

/** What must be the same in every record of a file. Statistics are left out, as a checkpoint may drop them. */
interface FileEntry {
  readonly size: number;
  readonly deletedRows: number | undefined;
  readonly details: string;
}

function sorted(entries: Iterable<readonly [string, string | null]>): unknown[] {
  return [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
}

function entryOf({ size, deletionVector, partitionValues, baseRowId, defaultRowCommitVersion }: AddFile): FileEntry {
  const values = sorted([...partitionValues].filter(([, value]) => value));
  const deletedRows = deletionVector?.cardinality;
  const details = JSON.stringify([size, deletedRows, values, baseRowId?.toString(), defaultRowCommitVersion]);
  return { size, deletedRows, details };
}

function protocolText(protocol: Protocol | undefined): string {
  const features = [protocol?.readerFeatures, protocol?.writerFeatures].map((names) => [...(names ?? [])].sort());
  return JSON.stringify([protocol?.minReaderVersion, protocol?.minWriterVersion, features]);
}

/** Writers space and escape one schema in different ways. */
function withoutLayout(json = ""): string {
  try {
    return stringifyJson(parseJson(json));
  } catch {
    return json;
  }
}

function metadataText(metaData: MetaData | undefined): string {
  const { id, schemaString, partitionColumns, configuration = [] } = metaData ?? {};
  return JSON.stringify([id, withoutLayout(schemaString), partitionColumns, sorted(configuration)]);
}

/** How a record differs from the truth, with one example of each way. */
function compare<Value>(
  what: string,
  truth: ReadonlyMap<string, Value>,
  record: ReadonlyMap<string, Value>,
  same: (a: Value, b: Value) => boolean = Object.is,
  mayLack = false,
): string[] {
  const ways = {
    lacks: mayLack ? [] : [...truth.keys()].filter((key) => !record.has(key)),
    "wrongly holds": [...record.keys()].filter((key) => !truth.has(key)),
    misstates: [...record.keys()].filter((key) => truth.has(key) && !same(truth.get(key)!, record.get(key)!)),
  };
  return Object.entries(ways).flatMap(([way, [first, ...rest]]) =>
    first === undefined
      ? []
      : `it ${way} the ${what} ${first.split("\0")[0]}${rest.length > 0 ? ` and ${rest.length} more` : ""}`,
  );
}

/** A table's state, replayed in the plainest way so that it can judge checkpoints and checksums. */
export class Ledger {
  protocol: Protocol | undefined;
  metaData: MetaData | undefined;
  readonly files = new Map<string, FileEntry>();
  readonly #txns = new Map<string, bigint>();
  readonly #domains = new Map<string, string>();
  /** Once a table has let transactions expire, a checkpoint may rightly lack them. */
  #txnsExpire = false;

  apply(actions: Iterable<Action>): this {
    for (const { add, remove, protocol, metaData, txn, domainMetadata } of actions) {
      if (add) this.files.set(fileKey(add), entryOf(add));
      if (remove) this.files.delete(fileKey(remove));
      this.protocol = protocol ?? this.protocol;
      this.metaData = metaData ?? this.metaData;
      this.#txnsExpire ||= metaData?.configuration.has("delta.setTransactionRetentionDuration") ?? false;
      if (txn) this.#txns.set(txn.appId, txn.version);
      if (domainMetadata?.removed) this.#domains.delete(domainMetadata.domain);
      else if (domainMetadata) this.#domains.set(domainMetadata.domain, domainMetadata.configuration);
    }
    return this;
  }

  differencesOf(record: Ledger): string[] {
    return [
      ...this.#headDifferences(record),
      ...compare("file", this.files, record.files, (a, b) => a.details === b.details),
      ...compare("application", this.#txns, record.#txns, Object.is, this.#txnsExpire),
      ...compare("domain", this.#domains, record.#domains),
    ];
  }

  differencesOfChecksum(checksum: VersionChecksum): string[] {
    const { protocol, metadata, setTransactions, domainMetadata } = checksum;
    const record = new Ledger().apply([
      { protocol },
      { metaData: metadata },
      ...(setTransactions ?? []).map((txn) => ({ txn })),
      ...(domainMetadata ?? []).map((domainMetadata) => ({ domainMetadata })),
    ]);
    const totals = { numFiles: this.files.size, tableSizeBytes: 0, numDeletedRecordsOpt: 0, numDeletionVectorsOpt: 0 };
    for (const { size, deletedRows } of this.files.values()) {
      totals.tableSizeBytes += size;
      totals.numDeletedRecordsOpt += deletedRows ?? 0;
      if (deletedRows !== undefined) totals.numDeletionVectorsOpt++;
    }
    return [
      ...this.#headDifferences(record),
      ...Object.entries(totals).flatMap(([name, total]) => {
        const stated = checksum[name as keyof typeof totals] ?? total;
        return stated === total ? [] : `its ${name} is ${stated}, not ${total}`;
      }),
      ...(setTransactions ? compare("application", this.#txns, record.#txns, Object.is, this.#txnsExpire) : []),
      ...(domainMetadata ? compare("domain", this.#domains, record.#domains) : []),
    ];
  }

  #headDifferences({ protocol, metaData }: Ledger): string[] {
    return [
      ...(protocolText(protocol) === protocolText(this.protocol) ? [] : ["it has another protocol"]),
      ...(metadataText(metaData) === metadataText(this.metaData) ? [] : ["it has other metadata"]),
    ];
  }
}
