import { checkOptions } from "@varve/base";
import type { ColumnPath, Convert, Schema } from "@varve/columnar";
import type { AddFile, MetaData, Protocol } from "@varve/delta-protocol";
import type { ExpressionInput } from "@varve/expressions";
import type { TableState } from "../log/state.ts";
import { planWrite, type WritePlan, type WritePlanOptions } from "../operations/distributed/write-files.ts";
import { listPartitions, type Partition, type PartitionsOptions } from "../operations/partitions.ts";
import type { ScanOptions } from "../scan/bind.ts";
import { planFiles } from "../scan/plan.ts";
import type { ColumnName } from "../scan/projection.ts";
import { bindFilter } from "../scan/skipping.ts";
import { type Abortable, invalidOption, optionalWhere, takeOptions } from "../support/options.ts";
import { collect } from "../support/streams.ts";
import type { ScanRow } from "../typed/rows.ts";
import type { Columns } from "../typed/schema-text.ts";
import { type FileGroup, type OpenedFile, openFile, openFileGroups } from "./opened-file.ts";
import { Scan, type TypedScanOptions } from "./scan.ts";

export interface FilterOptions extends Abortable {
  readonly where?: ExpressionInput;
}

/** Data files as the log's `add` actions. */
export interface FileStream extends AsyncIterable<AddFile> {
  toArray(): Promise<AddFile[]>;
}

/** One version of a table. It never changes. */
export class Snapshot<Known extends Columns = Columns> {
  readonly version: number;
  readonly schema: Schema;
  readonly partitionBy: readonly string[];
  readonly properties: ReadonlyMap<string, string>;
  readonly protocol: Protocol;
  readonly metadata: MetaData;
  readonly #state: TableState;

  /** @internal */
  constructor(state: TableState) {
    const { config } = state;
    this.version = state.version;
    this.schema = config.schema;
    this.partitionBy = config.partitionFields.map((field) => field.name);
    this.properties = new Map(config.metaData.configuration);
    this.protocol = config.protocol;
    this.metadata = config.metaData;
    this.#state = state;
  }

  scan<
    const Names extends readonly ColumnName[] = never,
    Form extends Convert = "exact",
    RowIds extends boolean = false,
    // Used only as a default, the columns do not stop a typed handle from serving as an untyped one.
    Own extends Columns = Known,
  >(options?: TypedScanOptions<Names, Form, RowIds>): Scan<ScanRow<Own, Names, Form, RowIds>>;
  scan<Shape>(options?: ScanOptions): Scan<Shape>;
  scan(options: ScanOptions = {}): Scan {
    return new Scan({ load: async () => this.#state, tracer: this.#state.context.tracer }, takeOptions(options));
  }

  async count(options: FilterOptions = {}): Promise<number> {
    checkOptions("count", options, ["where", "signal"]);
    return this.scan(options).count();
  }

  /** The files that may hold matching rows, by the log's partition values and statistics alone. */
  files(options: FilterOptions = {}): FileStream {
    checkOptions("files", options, ["where", "signal"]);
    const state = this.#state;
    const where = optionalWhere(takeOptions(options));
    async function* files(): AsyncGenerator<AddFile> {
      for await (const { add } of planFiles(state, {
        filter: where && bindFilter(state, where),
        signal: options.signal,
      }))
        yield add;
    }
    return { [Symbol.asyncIterator]: files, toArray: () => collect(files()) };
  }

  /** The partitions that hold files, in order, with their sizes. It reads only the log. */
  partitions(options: PartitionsOptions = {}): Promise<Partition[]> {
    return listPartitions(this.#state, takeOptions(options));
  }

  /** Reads the footer and the deletion vector of one of `files()`, for an engine that reads the pages itself. */
  async openFile(add: AddFile, options: Abortable = {}): Promise<OpenedFile> {
    checkOptions("openFile", options, ["signal"]);
    return openFile(this.#state, add, options.signal);
  }

  /** As `openFile` for many. Of local files that are stored alike, the addon lets it read only the first's footer. */
  openFileGroups(adds: readonly AddFile[], options: Abortable = {}): AsyncIterable<FileGroup> {
    checkOptions("openFileGroups", options, ["signal"]);
    return openFileGroups(this.#state, [...adds], options.signal);
  }

  /** What `writeFiles` needs, in any process, to write files that `table.commitFiles` then appends in one commit. */
  writePlan(options: WritePlanOptions = {}): Promise<WritePlan> {
    return planWrite(this.#state, options);
  }

  /** The version that an application last committed with `txn`, if any. */
  async txnVersion(appId: string, options: Abortable = {}): Promise<bigint | undefined> {
    checkOptions("txnVersion", options, ["signal"]);
    // Otherwise a bad appId would give undefined, which says that the application has never written.
    if (typeof appId !== "string" || appId === "") throw invalidOption("appId", "text that is not empty");
    return (await this.#state.txns(options.signal)).get(appId)?.version;
  }

  /** The configuration of each metadata domain, by its name. */
  async domains(options: Abortable = {}): Promise<Map<string, string>> {
    checkOptions("domains", options, ["signal"]);
    const domains = await this.#state.domains(options.signal);
    return new Map([...domains].map(([name, domain]) => [name, domain.configuration]));
  }

  /** The clustering columns; none if the table is not clustered. */
  async clusterBy(options: Abortable = {}): Promise<ColumnPath[]> {
    checkOptions("clusterBy", options, ["signal"]);
    return this.#state.clusteringColumns(options.signal);
  }
}
