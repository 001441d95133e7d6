import { hasCode, VarveError } from "@varve/base";
import {
  type Batch,
  type Convert,
  columnFromValues,
  conformColumn,
  findField,
  fixedColumn,
  nullColumn,
  type Row,
  type Schema,
  takeBatch,
  takeColumn,
} from "@varve/columnar";
import { CHANGE_TYPE } from "../../edit/change-recorder.ts";
import type { TableState } from "../../log/state.ts";
import { BatchStream } from "../../scan/batch-stream.ts";
import { changeCandidates } from "../../scan/change-rows.ts";
import { type ChangeSource, sourcesOfFiles } from "../../scan/change-sources.ts";
import type { FileDifference } from "../../scan/file-difference.ts";
import { mapCandidates } from "../../scan/read-files.ts";
import type { Candidate } from "../../scan/skipping.ts";
import type { LongOptions } from "../../support/options.ts";
import { cancelRows, countsOf, NET_COUNT } from "./cancel-rows.ts";
import { canReadFilesOf } from "./definition-changes.ts";

const ROWS_AT_ONCE = 1 << 16;

interface Totals {
  rows: number;
  files: number;
  readonly totalFiles: number;
}

/** The rows that one version has more of than another, in the schema of the later of the two. */
export class RowDifference<Shape = Row> extends BatchStream<Shape> {
  readonly #from: TableState;
  readonly #to: TableState;
  readonly #later: TableState;
  readonly #files: FileDifference;
  readonly #signal: AbortSignal | undefined;
  readonly #onProgress: LongOptions["onProgress"];
  readonly #schema: Schema;
  readonly #counted: Schema;

  /** @internal */
  constructor(
    from: TableState,
    to: TableState,
    files: FileDifference,
    convert: Convert,
    { signal, onProgress }: LongOptions,
  ) {
    super(convert);
    this.#from = from;
    this.#to = to;
    this.#later = from.version > to.version ? from : to;
    this.#files = files;
    this.#signal = signal;
    this.#onProgress = onProgress;
    const fields = this.#later.config.schema.fields.map((field) => ({ ...field, nullable: true }));
    let label = CHANGE_TYPE.name;
    // A table without the feed may have a column of that name, as a copy of another's feed does.
    while (findField(fields, label) >= 0) label = `_${label}`;
    this.#schema = { fields: [...fields, { ...CHANGE_TYPE, name: label }] };
    this.#counted = { fields: [...fields, NET_COUNT] };
  }

  override get schema(): Promise<Schema> {
    return Promise.resolve(this.#schema);
  }

  override async *[Symbol.asyncIterator](): AsyncGenerator<Batch> {
    const sources = sourcesOfFiles(this.#files.removed, this.#files.added);
    const [gone, come] = [
      sources.filter(({ type }) => type === "delete"),
      sources.filter(({ type }) => type === "insert"),
    ];
    const both = this.#readBoth(gone, come);
    const counted = gone.length > 0 && come.length > 0 ? cancelRows(this.#to.context, both, this.#signal) : both;
    for await (const batch of counted) yield* this.#expand(batch);
  }

  async *#readBoth(gone: readonly ChangeSource[], come: readonly ChangeSource[]): AsyncGenerator<Batch> {
    const totals = { rows: 0, files: 0, totalFiles: gone.length + come.length };
    yield* this.#read(this.#from, gone, -1, totals);
    yield* this.#read(this.#to, come, 1, totals);
  }

  async *#read(
    side: TableState,
    sources: readonly ChangeSource[],
    count: number,
    totals: Totals,
  ): AsyncGenerator<Batch> {
    const signal = this.#signal;
    const scope = canReadFilesOf(this.#later.config, side.config) ? this.#later : side;
    const { schema } = scope.config;
    let lastFile: Candidate["file"] | undefined;
    const read = ({ file, rowGroup, selection }: Candidate, signal: AbortSignal): Promise<Batch[]> => {
      if (file !== lastFile) totals.files++;
      lastFile = file;
      return file.read(rowGroup, schema, selection, signal);
    };
    for await (const batches of mapCandidates(
      scope,
      changeCandidates(scope, sources, undefined, signal),
      schema,
      { signal },
      read,
    )) {
      for (const batch of batches) {
        const { rowCount } = batch;
        totals.rows += rowCount;
        this.#onProgress?.({ phase: "read", ...totals });
        const columns = scope === this.#later ? batch.columns : this.#byName(batch, side.version);
        yield {
          schema: this.#counted,
          rowCount,
          columns: [...columns, fixedColumn(NET_COUNT.type, new Float64Array(rowCount).fill(count))],
        };
      }
    }
  }

  /** The columns of a version whose schema was since replaced, as those of the later one. */
  #byName({ schema, columns, rowCount }: Batch, version: number): Batch["columns"] {
    return this.#later.config.schema.fields.map(({ name, type }) => {
      const column = columns[findField(schema.fields, name)];
      try {
        return column ? conformColumn(column, type, [name]) : nullColumn(type, rowCount);
      } catch (cause) {
        if (!hasCode(cause, "SCHEMA_MISMATCH", "INVALID_VALUE", "UNKNOWN_COLUMN")) throw cause;
        const schemaVersion = this.#later.version;
        const message = `The column ${name} of version ${version} does not fit its type in version ${schemaVersion}, so rows cannot be compared. Scan each version instead.`;
        throw new VarveError("SCHEMA_CHANGED", message, { column: name, version, schemaVersion, cause });
      }
    });
  }

  /** Gives each row as many times as its count says. */
  *#expand(batch: Batch): Generator<Batch> {
    const counts = countsOf(batch);
    const labels = columnFromValues(CHANGE_TYPE.type, ["delete", "insert"]);
    let left = counts.reduce((sum, count) => sum + Math.abs(count), 0);
    for (let row = 0, given = 0; left > 0; ) {
      const rows = new Int32Array(Math.min(left, ROWS_AT_ONCE));
      for (let at = 0; at < rows.length; at++) {
        rows[at] = row;
        if (++given < Math.abs(counts[row]!)) continue;
        row++;
        given = 0;
      }
      left -= rows.length;
      const types = takeColumn(
        labels,
        rows.map((taken) => Number(counts[taken]! > 0)),
      );
      yield {
        schema: this.#schema,
        rowCount: rows.length,
        columns: [...takeBatch(batch, rows).columns.slice(0, -1), types],
      };
    }
  }
}
