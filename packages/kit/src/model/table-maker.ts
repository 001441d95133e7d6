// Writes a table's log by hand, and keeps beside it the rows that each version must give.
import { mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { batchFromRows, type Row, type Schema } from "@varve/columnar";
import { DeletionVectorFileBuilder, inlineDeletionVector, Roaring64 } from "@varve/deletion-vectors";
import { formatSchemaString } from "@varve/delta-protocol";
import { type WriterOptions, writeParquet } from "@varve/parquet";
import { physicalName, physicalSchema, schemaOf } from "./schemas.ts";
import { recastRows } from "./values.ts";

export type Json = Record<string, unknown>;

export interface Definition {
  readonly schema: Schema | string;
  readonly partitionBy?: readonly string[];
  readonly properties?: Readonly<Record<string, string>>;
  /** Those that readers need too, and those of writers alone. */
  readonly features?: readonly string[];
  readonly writerFeatures?: readonly string[];
  /** In place of the one that the features call for. */
  readonly protocol?: Json;
}

export interface FileOptions {
  /** Where it lies, from the table. */
  readonly at?: string;
  /** Its path in the log, if that is not `at`. */
  readonly logged?: string;
  /** By default, the first row's values as text. */
  readonly partitionValues?: Readonly<Record<string, string | null>>;
  /** Beside `numRecords`. Text is taken as it is, and null means none. */
  readonly stats?: Json | string | null;
  /** What the file holds, where that is not the table's rows under their physical names. */
  readonly stored?: { readonly schema: Schema | string; readonly rows?: readonly Row[] };
  readonly parquet?: WriterOptions;
  readonly patch?: (bytes: Buffer) => Buffer;
}

/** A data file with some rows deleted, or none. */
export interface LogicalFile {
  readonly at: string;
  readonly schema: Schema;
  readonly rows: readonly Row[];
  readonly deleted: ReadonlySet<number>;
  readonly add: Json;
}

export interface Version {
  readonly schema: Schema;
  readonly rows: readonly Row[];
  readonly files: readonly LogicalFile[];
}

/** A line of a commit. A file stands for its `add`. */
export type Line = LogicalFile | { readonly removed: LogicalFile; readonly with?: Json } | { readonly action: Json };

export const logName = (version: number, ending = "json"): string =>
  `_delta_log/${String(version).padStart(20, "0")}.${ending}`;

export class TableMaker {
  readonly folder: string;
  readonly versions: Version[] = [];
  /** The actions that a checkpoint keeps beside those of live files, by what makes each unique. */
  readonly kept = new Map<string, Json>();
  readonly #live = new Set<LogicalFile>();
  #pending: Json[] = [];
  #schema: Schema = { fields: [] };
  #partitionBy: readonly string[] = [];
  #count = 0;

  constructor(folder: string) {
    this.folder = folder;
  }

  get latest(): Version {
    return this.versions.at(-1)!;
  }

  put(path: string, content: string | Uint8Array): void {
    mkdirSync(dirname(resolve(this.folder, path)), { recursive: true });
    writeFileSync(resolve(this.folder, path), content);
  }

  erase(...paths: readonly string[]): void {
    for (const path of paths) rmSync(resolve(this.folder, path));
  }

  touch(path: string, time: number | string): void {
    utimesSync(resolve(this.folder, path), new Date(time), new Date(time));
  }

  /** Holds from the next commit on. */
  define({
    schema,
    partitionBy = [],
    properties = {},
    features = [],
    writerFeatures = [],
    protocol: given,
  }: Definition): this {
    [this.#schema, this.#partitionBy] = [schemaOf(schema), partitionBy];
    const all = [...features, ...writerFeatures];
    const protocol = given ?? {
      minReaderVersion: features.length > 0 ? 3 : 1,
      minWriterVersion: all.length > 0 ? 7 : 2,
      ...(features.length > 0 && { readerFeatures: features }),
      ...(all.length > 0 && { writerFeatures: all }),
    };
    const metaData = {
      id: (this.kept.get("metaData")?.metaData as Json | undefined)?.id ?? crypto.randomUUID(),
      format: { provider: "parquet", options: {} },
      schemaString: formatSchemaString(this.#schema),
      partitionColumns: partitionBy,
      configuration: properties,
      createdTime: Date.now(),
    };
    this.#pending = [{ protocol }, { metaData }];
    return this;
  }

  /** Stores a data file, which no version has yet. */
  async file(rows: readonly Row[], options: FileOptions = {}): Promise<LogicalFile> {
    const { at = `part-${++this.#count}.parquet`, logged = at, stats = {}, stored, patch = (bytes) => bytes } = options;
    const schema = this.#schema;
    const isPartition = ({ name }: { readonly name: string }): boolean => this.#partitionBy.includes(name);
    const own = stored
      ? schemaOf(stored.schema)
      : physicalSchema({ fields: schema.fields.filter((field) => !isPartition(field)) });
    const bytes = patch(
      Buffer.from(
        await writeParquet(batchFromRows(stored?.rows ?? recastRows(rows, schema, own), own), options.parquet),
      ),
    );
    this.put(at, bytes);
    const partitionValues =
      options.partitionValues ??
      Object.fromEntries(
        schema.fields
          .filter(isPartition)
          .map((field) => [physicalName(field), rows[0]![field.name]?.toString() ?? null]),
      );
    const text =
      typeof stats === "object" && stats ? JSON.stringify({ numRecords: rows.length, ...stats }) : (stats ?? undefined);
    return {
      at,
      schema,
      rows,
      deleted: new Set(),
      add: {
        path: logged,
        partitionValues,
        size: bytes.length,
        modificationTime: Date.now(),
        dataChange: true,
        stats: text,
      },
    };
  }

  /** The same files without some rows. The vectors share one file, in the folder `prefix`, unless they are inline. */
  without(
    pairs: readonly (readonly [LogicalFile, readonly number[]])[],
    storage: { readonly prefix?: string; readonly inline?: true } = {},
  ): LogicalFile[] {
    const builder = new DeletionVectorFileBuilder(crypto.randomUUID(), storage.prefix);
    const files = pairs.map(([file, positions]) => {
      const rows = Roaring64.from(positions);
      const stats = JSON.stringify({ ...JSON.parse(String(file.add.stats)), tightBounds: false });
      return {
        ...file,
        deleted: new Set(positions),
        add: { ...file.add, stats, deletionVector: storage.inline ? inlineDeletionVector(rows) : builder.add(rows) },
      };
    });
    if (!storage.inline) this.put(builder.path, builder.toBytes());
    return files;
  }

  commit(...lines: readonly Line[]): this {
    const actions = [...this.#pending.splice(0), ...lines.map((line) => this.#apply(line))];
    for (const action of actions) {
      const [kind, body] = Object.entries(action)[0] as [string, Json];
      if (/^(protocol|metaData|txn|domainMetadata)$/.test(kind))
        this.kept.set(kind + (body.appId ?? body.domain ?? ""), action);
    }
    const ordered = actions.toSorted((a, b) => Number("commitInfo" in b) - Number("commitInfo" in a));
    this.put(logName(this.versions.length), `${ordered.map((action) => JSON.stringify(action)).join("\n")}\n`);
    const [schema, files] = [this.#schema, [...this.#live]];
    const rows = files.flatMap((file) =>
      recastRows(
        file.rows.filter((_, at) => !file.deleted.has(at)),
        file.schema,
        schema,
      ),
    );
    this.versions.push({ schema, files, rows });
    return this;
  }

  /** One commit that adds one file. */
  async append(rows: readonly Row[], options?: FileOptions): Promise<LogicalFile> {
    const file = await this.file(rows, options);
    this.commit(file);
    return file;
  }

  #apply(line: Line): Json {
    if ("action" in line) return line.action;
    const file = "removed" in line ? line.removed : line;
    const { path, partitionValues, size, deletionVector } = file.add;
    const key = `remove${JSON.stringify([path, deletionVector])}`;
    for (const other of this.#live)
      if (other.add.path === path && other.add.deletionVector === deletionVector) this.#live.delete(other);
    if (!("removed" in line)) {
      this.#live.add(file);
      this.kept.delete(key);
      return { add: file.add };
    }
    const remove = {
      path,
      deletionTimestamp: Date.now(),
      dataChange: true,
      extendedFileMetadata: true,
      partitionValues,
      size,
      deletionVector,
      ...line.with,
    };
    this.kept.set(key, { remove });
    return { remove };
  }
}

/** The same file, with other fields in its `add`. */
export const addedWith = (file: LogicalFile, fields: Json): LogicalFile => ({
  ...file,
  add: { ...file.add, ...fields },
});
