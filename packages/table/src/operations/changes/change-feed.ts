import { checkOptions, VarveError, type Wording } from "@varve/base";
import {
  type Batch,
  type Convert,
  checkConvert,
  findField,
  formatTimestamp,
  type Row,
  type Schema,
} from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import type { Expression, ExpressionInput } from "@varve/expressions";
import type { TimedCommit } from "../../log/commit-times.ts";
import type { TableState } from "../../log/state.ts";
import type { TableLog } from "../../log/table-log.ts";
import { BatchStream } from "../../scan/batch-stream.ts";
import { removesRows, sourcesOfCommit } from "../../scan/change-sources.ts";
import type { ColumnName } from "../../scan/projection.ts";
import { flag, LONG_OPTIONS, type LongOptions, optionalWhere, wholeNumber } from "../../support/options.ts";
import { ChangeReader } from "./change-reader.ts";
import { walkCommits } from "./commit-walk.ts";
import { incompatibility } from "./compatibility.ts";
import { checkRange, type Range, type RangeOptions, resolveRange } from "./range.ts";

export interface ChangesOptions extends RangeOptions, LongOptions {
  /** All by default. `_change_type`, `_commit_version` and `_commit_timestamp` follow them unless named among them. */
  readonly columns?: readonly ColumnName[] | undefined;
  /** May name those three as well. */
  readonly where?: ExpressionInput;
  readonly convert?: Convert | undefined;
  /** Milliseconds between looks at the log when following. 1000 by default. */
  readonly pollInterval?: number | undefined;
  /** Where the feed is off, works changes out from files. A row that was only copied then shows as a delete and an insert. */
  readonly derive?: boolean | undefined;
}

/** The changes of one version. */
export interface CommitChanges {
  readonly version: number;
  /** ISO text in UTC. */
  readonly timestamp: string;
  /** That of `batches`, with the feed's three columns. */
  readonly schema: Schema;
  /** Nothing is read until it is iterated. */
  readonly batches: AsyncIterable<Batch>;
}

const CHANGES_OPTIONS = [
  "from",
  "to",
  "columns",
  "where",
  "convert",
  "follow",
  "pollInterval",
  "derive",
  ...LONG_OPTIONS,
];

interface BoundFeed {
  readonly latest: TableState;
  readonly range: Range;
  readonly reader: ChangeReader;
  /** The version whose schema `reader` has. */
  readonly schemaVersion: number;
}

function feedIsOff(version: number, problem: string): VarveError {
  const message: Wording = (spell) =>
    `${problem} Set delta.enableChangeDataFeed to true and read from that version on, ` +
    `or pass ${spell("derive")} to work the changes out from the table's files.`;
  return new VarveError("CHANGE_FEED_DISABLED", message, { version });
}

function checkSchema(
  written: TableConfig,
  version: number,
  { scope, columnNames }: ChangeReader,
  schemaVersion: number,
): void {
  const has = (config: TableConfig, name: string): boolean => findField(config.schema.fields, name) >= 0;
  const asked = columnNames ?? scope.config.schema.fields.map(({ name }) => name);
  const dropped =
    version > schemaVersion ? asked.find((name) => has(scope.config, name) && !has(written, name)) : undefined;
  const problem =
    dropped === undefined ? incompatibility(written, scope.config, columnNames) : `the column ${dropped} is gone`;
  if (problem === undefined) return;
  const message =
    `Rows of version ${version} cannot be given in the schema of version ${schemaVersion}: ${problem}. ` +
    "Read the versions on each side of that change apart, or name only other columns.";
  throw new VarveError("SCHEMA_CHANGED", message, { version, schemaVersion });
}

/** The rows that a range of commits changed, oldest commit first, in the schema of the range's last version. */
export class ChangeFeed<Shape = Row> extends BatchStream<Shape> {
  readonly #log: TableLog;
  readonly #options: ChangesOptions;
  readonly #where: Expression | undefined;
  #bound: BoundFeed | undefined;

  /** @internal */
  constructor(log: TableLog, options: ChangesOptions) {
    checkOptions("changes", options, CHANGES_OPTIONS);
    super(checkConvert(options.convert));
    flag("follow", options.follow);
    flag("derive", options.derive);
    wholeNumber("pollInterval", options.pollInterval, 1);
    checkRange(options, log.context.timeZone);
    this.#log = log;
    this.#options = { ...options };
    this.#where = optionalWhere(options);
  }

  override get schema(): Promise<Schema> {
    return this.#bind().then(({ reader }) => reader.schema);
  }

  override async *[Symbol.asyncIterator](): AsyncGenerator<Batch> {
    const bound = await this.#bind();
    const totals = { rows: 0, files: 0 };
    for await (const commit of this.#walk(bound)) yield* this.#read(commit, bound.reader, bound.schemaVersion, totals);
  }

  /**
   * Every version in order, those that changed no row too. Unless `columns` or `where` is given, each comes in its own
   * schema, so this goes on where a column is added, renamed or dropped.
   */
  async *commits(): AsyncGenerator<CommitChanges> {
    const bound = await this.#bind();
    const hasOwnSchemas = this.#options.columns === undefined && this.#where === undefined;
    let { reader } = bound;
    const totals = { rows: 0, files: 0 };
    for await (const commit of this.#walk(bound)) {
      const { version, config, time } = commit;
      if (hasOwnSchemas && config !== reader.scope.config)
        reader = new ChangeReader({ context: this.#log.context, config }, undefined, undefined);
      const own = reader;
      const batches = {
        [Symbol.asyncIterator]: () => this.#read(commit, own, hasOwnSchemas ? version : bound.schemaVersion, totals),
      };
      yield { version, timestamp: formatTimestamp(BigInt(time), "milli", true), schema: own.schema, batches };
    }
  }

  async #bind(): Promise<BoundFeed> {
    if (this.#bound) return this.#bound;
    const { columns, signal } = this.#options;
    const latest = await this.#log.latest(signal);
    const range = await resolveRange(latest, this.#options);
    const end = range.last < latest.version ? await this.#log.at(range.last, signal) : latest;
    this.#bound ??= { latest, range, reader: new ChangeReader(end, columns, this.#where), schemaVersion: end.version };
    return this.#bound;
  }

  async *#walk({ latest, range }: BoundFeed): AsyncGenerator<TimedCommit> {
    const { follow, derive, pollInterval = 1000, signal } = this.#options;
    for await (const commit of walkCommits(this.#log, { ...range, latest, pollInterval, signal })) {
      const { version, config, time } = commit;
      if (time < (range.notBefore ?? time)) continue;
      if (!derive && !config.isEnabled("changeDataFeed")) {
        if (!follow) throw feedIsOff(version, `The change data feed was off at version ${version}.`);
        if (removesRows(commit))
          throw feedIsOff(version, `Version ${version} deleted or changed rows while the change data feed was off.`);
      }
      yield commit;
    }
  }

  async *#read(
    commit: TimedCommit,
    reader: ChangeReader,
    schemaVersion: number,
    totals: { rows: number; files: number },
  ): AsyncGenerator<Batch> {
    const { signal, onProgress } = this.#options;
    const sources = await sourcesOfCommit(this.#log, commit, signal);
    if (sources.length === 0) return;
    checkSchema(commit.config, commit.version, reader, schemaVersion);
    // Removed files were written before any change of schema that their commit makes.
    if (sources.some(({ type }) => type === "delete"))
      checkSchema(commit.before, commit.version - 1, reader, schemaVersion);
    totals.files += sources.length;
    for await (const batch of reader.read(commit, sources, signal)) {
      totals.rows += batch.rowCount;
      onProgress?.({ phase: "read", ...totals });
      yield batch;
    }
  }
}
