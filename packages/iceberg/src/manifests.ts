// A snapshot's manifests, as the leaves of a tree ordered by key. A commit rewrites only the leaves that its files fall in.
import { settleAll } from "@varve/base";
import { bitsToIndices, compareText, type DataType, isFloat, newBitmap, setBit } from "@varve/columnar";
import { type Action, type AddFile, FileBatch } from "@varve/delta-protocol";
import { readAvro, writeAvro } from "./avro.ts";
import type { DeltaVersion, MetadataFolder } from "./contract.ts";
import {
  ADDED,
  avroName,
  type DataFile,
  dataFilesOf,
  type Entry,
  EXISTING,
  entrySchema,
  type FilePlace,
  keyOf,
  optional,
  placesOf,
  required,
} from "./entries.ts";
import { keyInName, lastPart, manifestName } from "./names.ts";
import { icebergFields, partitionSpec } from "./schema.ts";
import { boundBytes, type Cell } from "./values.ts";

interface FieldSummary {
  readonly contains_null: boolean;
  readonly lower_bound: Buffer | null;
  readonly upper_bound: Buffer | null;
}

/** An entry of the manifest list. */
export interface Manifest {
  readonly manifest_path: string;
  readonly manifest_length: bigint;
  readonly partition_spec_id: 0;
  readonly content: 0;
  readonly sequence_number: bigint;
  readonly min_sequence_number: bigint;
  readonly added_snapshot_id: bigint;
  readonly added_files_count: number;
  readonly existing_files_count: number;
  readonly deleted_files_count: 0;
  readonly added_rows_count: bigint;
  readonly existing_rows_count: bigint;
  readonly deleted_rows_count: bigint;
  readonly partitions: readonly FieldSummary[] | null;
}

const MAX_ENTRIES = 512;
/** How many entries are held at once while every manifest is written anew. */
const REBUILD_ENTRIES = 50_000;
const REQUESTS_AT_ONCE = 16;

export function listSchema(): object {
  const summary = [
    required("contains_null", 509, "boolean"),
    optional("lower_bound", 510, "bytes"),
    optional("upper_bound", 511, "bytes"),
  ];
  const fields = [
    required("manifest_path", 500, "string"),
    required("manifest_length", 501, "long"),
    required("partition_spec_id", 502, "int"),
    required("content", 517, "int"),
    required("sequence_number", 515, "long"),
    required("min_sequence_number", 516, "long"),
    required("added_snapshot_id", 503, "long"),
    required("added_files_count", 504, "int"),
    required("existing_files_count", 505, "int"),
    required("deleted_files_count", 506, "int"),
    required("added_rows_count", 512, "long"),
    required("existing_rows_count", 513, "long"),
    required("deleted_rows_count", 514, "long"),
    optional("partitions", 507, {
      type: "array",
      "element-id": 508,
      items: { type: "record", name: "r508", fields: summary },
    }),
  ];
  return { type: "record", name: "manifest_file", fields };
}

/** A snapshot's id and its sequence number, which must both be above zero. */
export function snapshotOf({ version }: DeltaVersion): number {
  return version + 1;
}

function summaryOf(type: DataType, cells: readonly Cell[]): FieldSummary {
  const values = cells.filter((cell) => cell !== null);
  values.sort((a, b) => (typeof a === "string" ? compareText(a, String(b)) : Number(a > b) - Number(a < b)));
  const bound = (cell: Cell | undefined): Buffer | null =>
    cell === undefined || cell === null ? null : boundBytes(type, cell);
  return {
    contains_null: values.length < cells.length,
    lower_bound: bound(values[0]),
    upper_bound: bound(values.at(-1)),
  };
}

async function inGroups<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += REQUESTS_AT_ONCE)
    results.push(...(await settleAll(items.slice(start, start + REQUESTS_AT_ONCE).map(work))));
  return results;
}

/** Where to cut sorted keys into runs of about one size, no longer than `most` unless a key repeats. */
function cutsIn(keys: ArrayLike<number>, most: number): number[] {
  const size = Math.ceil(keys.length / Math.ceil(keys.length / most));
  const cuts = [0];
  for (let at = size; at < keys.length; at++) if (at - cuts.at(-1)! >= size && keys[at] !== keys[at - 1]) cuts.push(at);
  return cuts;
}

export class ManifestWriter {
  readonly #delta: DeltaVersion;
  readonly #folder: MetadataFolder;
  readonly #schema: object;
  readonly #header: Readonly<Record<string, string>>;
  readonly #snapshot: bigint;

  constructor(delta: DeltaVersion, folder: MetadataFolder, schemaId: number) {
    const { config } = delta;
    this.#delta = delta;
    this.#folder = folder;
    this.#schema = entrySchema(config);
    this.#snapshot = BigInt(snapshotOf(delta));
    this.#header = {
      schema: JSON.stringify({ type: "struct", "schema-id": schemaId, fields: icebergFields(config) }),
      "schema-id": String(schemaId),
      "partition-spec": JSON.stringify(partitionSpec(config)),
      "partition-spec-id": "0",
      "format-version": "2",
      content: "data",
    };
  }

  /** Writes manifests of every file, a range of keys at a time. */
  async rebuild(): Promise<Manifest[]> {
    const delta = this.#delta;
    const found: number[] = [];
    for await (const files of delta.files()) for (const place of placesOf(delta, files)) found.push(keyOf(place));
    const keys = Float64Array.from(found).sort();
    const starts = cutsIn(keys, REBUILD_ENTRIES).map((at) => (at === 0 ? 0 : keys[at]!));
    const manifests: Manifest[] = [];
    for (const [index, start] of starts.entries()) {
      const entries: Entry[] = [];
      for await (const files of delta.files()) {
        const [rows, due] = [bitsToIndices(files.live, files.length), newBitmap(files.length)];
        for (const [at, key] of placesOf(delta, files).map(keyOf).entries())
          if (key >= start && key < (starts[index + 1] ?? Infinity)) setBit(due, rows[at]!);
        for (const file of await dataFilesOf(delta, files.withLive(due))) entries.push(this.#added(file));
      }
      manifests.push(...(await this.#writeLeaves(entries)));
    }
    return manifests;
  }

  /** The manifests after some commits. Undefined if the old ones are damaged, or do not hold what the commits remove. */
  async update(old: readonly Manifest[], actions: readonly Action[]): Promise<Manifest[] | undefined> {
    const changes = await this.#netChanges(actions);
    const firstKeys = old.map(({ manifest_path }) => keyInName(lastPart(manifest_path)));
    const byLeaf = new Map<number, Change[]>();
    for (const change of changes) {
      const leaf = leafOf(firstKeys, keyOf(change.place));
      if (!byLeaf.get(leaf)?.push(change)) byLeaf.set(leaf, [change]);
    }
    const revised = new Map(
      await inGroups([...byLeaf], async ([leaf, own]) => [leaf, await this.#revise(old[leaf], own)] as const),
    );
    if ([...revised.values()].includes(undefined)) return undefined;
    return old.length === 0 ? (revised.get(0) ?? []) : old.flatMap((manifest, leaf) => revised.get(leaf) ?? manifest);
  }

  async #netChanges(actions: readonly Action[]): Promise<Change[]> {
    const delta = this.#delta;
    const latest = new Map<string, { file: AddFile; isAdded: boolean; wasThere: boolean }>();
    for (const { add, remove } of actions) {
      const file =
        add ??
        (remove && { size: 0, modificationTime: 0, ...remove, partitionValues: remove.partitionValues ?? new Map() });
      if (file === undefined) continue;
      const url = delta.urlOf(file.path);
      const wasThere = latest.get(url)?.wasThere ?? add === undefined;
      // A file that gains or loses a vector is removed and added in one commit, in either order.
      if (file.deletionVector && remove && latest.get(url)?.isAdded && !latest.get(url)?.file.deletionVector) continue;
      latest.set(url, { file: file as AddFile, isAdded: add !== undefined, wasThere });
    }
    const [added, removed] = [true, false].map((kind) =>
      [...latest.values()].filter(({ isAdded }) => isAdded === kind),
    );
    const batchOf = (changes: typeof added): FileBatch =>
      FileBatch.fromAdds(changes!.map(({ file }) => file)).spelledAs(delta.config);
    return [
      ...(await dataFilesOf(delta, batchOf(added))).map((file) => ({ place: file, file, wasThere: false })),
      ...placesOf(delta, batchOf(removed)).map((place, index) => ({ place, wasThere: removed![index]!.wasThere })),
    ];
  }

  async #revise(manifest: Manifest | undefined, changes: readonly Change[]): Promise<Manifest[] | undefined> {
    const old = manifest ? readAvro<Entry>(this.#schema, await this.#folder.get(lastPart(manifest.manifest_path))) : [];
    if (old === undefined || old.length !== (manifest ? manifest.added_files_count + manifest.existing_files_count : 0))
      return undefined;
    const entries = new Map<string, Entry>(
      old.map((entry) => [entry.data_file.file_path, { ...entry, status: EXISTING }]),
    );
    for (const { place, file, wasThere } of changes) {
      if (!entries.delete(place.file_path) && wasThere) return undefined;
      if (file) entries.set(place.file_path, this.#added(file));
    }
    return this.#writeLeaves([...entries.values()]);
  }

  #added(file: DataFile): Entry {
    const snapshot = this.#snapshot;
    return {
      status: ADDED,
      snapshot_id: snapshot,
      sequence_number: snapshot,
      file_sequence_number: snapshot,
      data_file: file,
    };
  }

  async #writeLeaves(entries: readonly Entry[]): Promise<Manifest[]> {
    if (entries.length === 0) return [];
    const sorted = entries.map((entry) => ({ entry, key: keyOf(entry.data_file) })).sort((a, b) => a.key - b.key);
    const cuts = cutsIn(
      sorted.map(({ key }) => key),
      MAX_ENTRIES,
    );
    const leaves = cuts.map((start, index) => sorted.slice(start, cuts[index + 1]));
    return inGroups(leaves, (leaf) =>
      this.#writeLeaf(
        leaf[0]!.key,
        leaf.map(({ entry }) => entry),
      ),
    );
  }

  async #writeLeaf(firstKey: number, entries: readonly Entry[]): Promise<Manifest> {
    const { location, config } = this.#delta;
    const id = this.#folder.newId();
    const [name, bytes] = [manifestName(firstKey, id), writeAvro(this.#schema, entries, this.#header, id)];
    await this.#folder.put(name, bytes);
    const [added, existing] = [ADDED, EXISTING].map((kind) => entries.filter(({ status }) => status === kind));
    const rowsOf = (some: readonly Entry[]): bigint =>
      some.reduce((sum, { data_file }) => sum + data_file.record_count, 0n);
    // A summary without bounds would say that every value is null, so one column that is hard to order rules out all.
    const isOrdered = config.partitionFields.every(
      ({ type }) => !isFloat(type) && type.kind !== "decimal" && type.kind !== "binary",
    );
    const cellsOf = (column: string): Cell[] =>
      entries.map(({ data_file }) => data_file.partition[avroName(column)] ?? null);
    return {
      manifest_path: `${location}/metadata/${name}`,
      manifest_length: BigInt(bytes.length),
      partition_spec_id: 0,
      content: 0,
      sequence_number: this.#snapshot,
      min_sequence_number: BigInt(
        entries.reduce((least, entry) => Math.min(least, Number(entry.sequence_number)), Infinity),
      ),
      added_snapshot_id: this.#snapshot,
      added_files_count: added!.length,
      existing_files_count: existing!.length,
      deleted_files_count: 0,
      added_rows_count: rowsOf(added!),
      existing_rows_count: rowsOf(existing!),
      deleted_rows_count: 0n,
      partitions: isOrdered
        ? config.partitionFields.map(({ name: column, type }) => summaryOf(type, cellsOf(column)))
        : null,
    };
  }
}

/** A file that is added, or with no `file` removed. `wasThere` says that the old manifests must hold it. */
interface Change {
  readonly place: FilePlace;
  readonly file?: DataFile;
  readonly wasThere: boolean;
}

/** The last leaf that starts at or before a key, or else the first. */
function leafOf(firstKeys: readonly number[], key: number): number {
  let [low, high] = [0, firstKeys.length];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (firstKeys[middle]! <= key) low = middle;
    else high = middle;
  }
  return low;
}
