import type { Batch, Convert, Row, Schema } from "@varve/columnar";
import { BatchStream, type CommitResult, type TableRead } from "@varve/table";
import type { Rows } from "./rows.ts";

/** What a statement gives. A query runs when it is iterated, each time on the same versions of its tables. */
export class StatementResult<Shape = Row> extends BatchStream<Shape> {
  /** Failures after a commit, such as of a checkpoint. The write itself has succeeded. */
  readonly warnings: CommitResult["warnings"];
  readonly #rows: Rows;

  /** @internal */
  constructor(rows: Rows, convert: Convert) {
    super(convert);
    this.warnings = rows.warnings ?? [];
    this.#rows = rows;
  }

  /** What it reads. A write of its rows to one of those tables conflicts with a rival that changes that. */
  async tablesRead(): Promise<readonly TableRead[]> {
    return this.#rows.reads ?? [];
  }

  override get schema(): Promise<Schema> {
    return Promise.resolve(this.#rows.schema);
  }

  override async *[Symbol.asyncIterator](): AsyncGenerator<Batch> {
    yield* this.#rows.read();
  }
}
