import { checkOptions, VarveError } from "@varve/base";
import { type Action, type AddFile, TableConfig } from "@varve/delta-protocol";
import { Draft } from "../commit/draft.ts";
import type { Handle } from "../commit/handle.ts";
import { checkOwnAction, checkOwnFile } from "../commit/own-actions.ts";
import { stageRows } from "../commit/stage-rows.ts";
import { type CommitOptions, type CommitResult, finish } from "../commit/transact.ts";
import type { TableState } from "../log/state.ts";
import { bindFilter } from "../scan/skipping.ts";
import {
  type Abortable,
  flag,
  invalidOption,
  optionalWhere,
  type TextMap,
  takeOptions,
  textMap,
} from "../support/options.ts";
import { collect } from "../support/streams.ts";
import { takeInput, type WriteInput } from "../write/input.ts";
import { WRITE_OPTIONS, type WriteMetrics, type WriteOptions } from "../write/options.ts";
import { type FilterOptions, Snapshot } from "./snapshot.ts";

export interface StageOptions {
  /** False when the files only rearrange rows. True by default. */
  readonly dataChange?: boolean | undefined;
}

export interface TransactionCommitOptions extends Pick<CommitOptions, "txn" | "userMetadata"> {
  /** What the history calls it, such as "WRITE". */
  readonly operation: string;
  readonly parameters?: TextMap | undefined;
  readonly metrics?: Readonly<Record<string, number>> | undefined;
}

function changesData(options: StageOptions): boolean {
  checkOptions("Staging files", options, ["dataChange"]);
  return flag("dataChange", options.dataChange ?? true);
}

/**
 * Reads one version, stages actions, and commits them as one. Files that you bring are not read, so the table's
 * constraints are yours to keep in them; Varve checks the actions and the conflicts, and assigns row ids.
 */
export class Transaction {
  /** The version that it is based on. Only what is read through `files` counts towards conflicts. */
  readonly snapshot: Snapshot;
  readonly #handle: Handle;
  readonly #draft: Draft;
  #isStagedByHand = false;
  #state: "open" | "busy" | "closed" = "open";

  private constructor(handle: Handle, draft: Draft & { readonly base: TableState }) {
    this.snapshot = new Snapshot(draft.base);
    this.#handle = handle;
    this.#draft = draft;
  }

  /** @internal */
  static async begin(handle: Handle, options: Abortable): Promise<Transaction> {
    checkOptions("transaction", options, ["signal"]);
    const { signal } = options;
    return new Transaction(handle, await Draft.begin(await handle.log.latest(signal), { signal }));
  }

  /** Lists files as `snapshot.files` does. A rival that removes one, or adds one that `where` may match, conflicts. */
  async files(options: Omit<FilterOptions, "signal"> = {}): Promise<AddFile[]> {
    checkOptions("files", options, ["where"]);
    const where = optionalWhere(takeOptions(options));
    return this.#exclusively(async (draft) =>
      (await collect(draft.files(where && bindFilter(draft.base!, where)))).map(({ add }) => add),
    );
  }

  /** Writes rows to new files as `append` does, and stages them. A failure ends the transaction. */
  async write(data: WriteInput, options: WriteOptions = {}): Promise<WriteMetrics> {
    checkOptions("write", options, WRITE_OPTIONS);
    return this.#exclusively(async (draft) => {
      const input = takeInput(data, draft.context.kernels);
      return (await stageRows(draft, input, takeOptions(options))).metrics;
    });
  }

  /** Stages data files that are already in storage. */
  addFiles(files: readonly AddFile[], options: StageOptions = {}): void {
    const draft = this.#open();
    this.#isStagedByHand = true;
    draft.addFiles(
      takeOptions(files).map((file) => checkOwnFile(draft, file)),
      changesData(options),
    );
  }

  removeFiles(files: readonly AddFile[], options: StageOptions = {}): void {
    this.#open().removeFiles(takeOptions(files), changesData(options));
    this.#isStagedByHand = true;
  }

  /** Stages any other action, such as `{ domainMetadata }` or `{ metaData }`. */
  stage(given: Action): void {
    const action = takeOptions(given);
    const draft = this.#open();
    checkOwnAction(action);
    this.#isStagedByHand = true;
    if (action.add) this.addFiles([action.add], { dataChange: action.add.dataChange });
    else if (!action.metaData && !action.protocol) draft.stage(action);
    else
      draft.config = new TableConfig(
        action.protocol ?? draft.config.protocol,
        action.metaData ?? draft.config.metaData,
      );
  }

  /** Commits, and ends the transaction whether that succeeds or not. */
  async commit(given: TransactionCommitOptions): Promise<CommitResult> {
    const options = takeOptions(given);
    checkOptions("commit", options, ["operation", "parameters", "metrics", "txn", "userMetadata"]);
    const { operation, metrics = {} } = options;
    if (typeof operation !== "string" || operation === "") throw invalidOption("operation", 'a name, such as "WRITE"');
    const parameters = Object.fromEntries(textMap("parameters", options.parameters));
    const draft = this.#open();
    this.#state = "closed";
    return finish(this.#handle, draft, options, async () => ({
      operation,
      parameters,
      metrics,
      always: true,
      isStagedByHand: this.#isStagedByHand,
    }));
  }

  /** Ends the transaction, and removes the files that `write` made. Does nothing once it has ended. */
  async abort(): Promise<void> {
    if (this.#state === "closed") return;
    const draft = this.#open();
    this.#state = "closed";
    await draft.newFiles.discard();
  }

  #open(): Draft {
    if (this.#state === "open") return this.#draft;
    const message =
      this.#state === "busy"
        ? "Await each call on a transaction before the next."
        : "The transaction has ended. Begin a new one.";
    throw new VarveError("TRANSACTION_CLOSED", message);
  }

  async #exclusively<Result>(work: (draft: Draft) => Promise<Result>): Promise<Result> {
    const draft = this.#open();
    this.#state = "busy";
    try {
      const result = await work(draft);
      this.#state = "open";
      return result;
    } catch (error) {
      this.#state = "closed";
      await draft.newFiles.discard();
      throw error;
    }
  }
}
