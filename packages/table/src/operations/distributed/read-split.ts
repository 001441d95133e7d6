import { checkOptions } from "@varve/base";
import { type Batch, type Convert, checkConvert, type Row, type Schema } from "@varve/columnar";
import { BatchStream } from "../../scan/batch-stream.ts";
import { project, resolveColumns } from "../../scan/projection.ts";
import { readFiles } from "../../scan/read-files.ts";
import { ROW_COMMIT_VERSION, ROW_ID } from "../../scan/row-ids.ts";
import { bindFilter } from "../../scan/skipping.ts";
import { type LongOptions, takeOptions } from "../../support/options.ts";
import { checkMessage, configOf, unpackActions, unpackTable, WORKER_OPTIONS, type WorkerOptions } from "./portable.ts";
import { SPLIT_FORMAT, type Split } from "./splits.ts";

export interface ReadSplitOptions extends WorkerOptions, LongOptions {
  /** How `rows` and `toArray` give values. Batches are always exact. */
  readonly convert?: Convert | undefined;
}

function schemaOf(whole: Schema, { columns, rowIds }: Split): Schema {
  const schema = columns === null ? whole : project(whole, resolveColumns("columns", whole, columns));
  return rowIds ? { fields: [...schema.fields, ROW_ID, ROW_COMMIT_VERSION] } : schema;
}

/** The split behind each stream that `readSplit` has given. */
const sources = new WeakMap<object, Split>();

/** How many splits a scan has, if `input` reads the one numbered `index`. */
export function splitCountOf(input: object, index: unknown): number | undefined {
  const split = sources.get(input);
  return split && split.index === index ? split.count : undefined;
}

class SplitReader<Shape> extends BatchStream<Shape> {
  readonly #split: Split;
  readonly #options: ReadSplitOptions;

  constructor(split: Split, options: ReadSplitOptions) {
    super(checkConvert(options.convert));
    this.#split = takeOptions(split);
    this.#options = takeOptions(options);
    sources.set(this, this.#split);
  }

  override rows(): AsyncGenerator<Shape> {
    const rows = super.rows();
    sources.set(rows, this.#split);
    return rows;
  }

  override get schema(): Promise<Schema> {
    return Promise.resolve(this.#split).then((split) => schemaOf(configOf(split.table).schema, split));
  }

  override async *[Symbol.asyncIterator](): AsyncGenerator<Batch> {
    const { table, where, files } = this.#split;
    const { signal, onProgress } = this.#options;
    const scope = await unpackTable(table, this.#options);
    const planned = files.map(({ add, allMatch, part, parts }) => ({
      add: unpackActions(add, "a split")[0]!.add!,
      allMatch,
      share: { part, parts },
    }));
    const filter = where === null ? undefined : bindFilter(scope, where, table.now);
    yield* readFiles(scope, planned, schemaOf(scope.config.schema, this.#split), { filter, signal, onProgress });
  }
}

/** Reads one split of `scan.splits()`, in any process. It opens data files and deletion vectors, but never the log. */
export function readSplit<Shape = Row>(split: Split, options: ReadSplitOptions = {}): BatchStream<Shape> {
  checkOptions("readSplit", options, [...WORKER_OPTIONS, "convert", "onProgress"]);
  const shape = {
    rowIds: "boolean",
    files: "array",
    ...(split?.columns !== null && { columns: "array" as const }),
  } as const;
  checkMessage(split, SPLIT_FORMAT, "scan.splits()", shape);
  return new SplitReader<Shape>(split, options);
}
