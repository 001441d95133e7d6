// A writer once it knows its table: it takes events, and commits them by age or size.
import { CodedError, type VarveError } from "@varve/base";
import { isRecord, ValueCopier } from "@varve/columnar";
import type { Handle } from "../../commit/handle.ts";
import type { CommitResult } from "../../commit/transact.ts";
import type { TableState } from "../../log/state.ts";
import { invalidOption } from "../../support/options.ts";
import { pacer } from "../../support/streams.ts";
import { inSpan, resultAttributes } from "../../support/tracing.ts";
import { Admission, type BadRow } from "./admission.ts";
import { readChange } from "./debezium.ts";
import { Landing } from "./landing.ts";
import { Load } from "./load.ts";
import type { Offsets } from "./offsets.ts";
import type { Position, WriterOptions } from "./options.ts";

const DONE = Promise.resolve();

export class Intake {
  readonly offsets: Offsets;
  readonly #handle: Handle;
  readonly #options: WriterOptions<never>;
  readonly #admission: Admission;
  readonly #landing: Landing;
  readonly #maxBytes: number;
  readonly #takesRows: boolean;
  readonly #pace = pacer(undefined);
  readonly #fail: (error: unknown) => void;
  #load: Load;
  /** Runs from the load's first event. */
  #timer: AbortController | undefined;
  /** The commits that have begun, in turn. After one fails, no other is made. */
  #committed = DONE;
  #room = DONE;
  #isStopped = false;

  /** `fail` is told of a failure that no caller is waiting for. */
  constructor(
    handle: Handle,
    state: TableState,
    offsets: Offsets,
    options: WriterOptions<never>,
    fail: (error: unknown) => void,
  ) {
    this.offsets = offsets;
    this.#handle = handle;
    this.#options = options;
    this.#admission = new Admission(state, options);
    this.#landing = new Landing(handle, options);
    this.#maxBytes = options.maxBytes ?? state.context.memoryBudget / 8;
    this.#takesRows = options.format !== "debezium";
    this.#fail = fail;
    this.#load = this.#newLoad();
  }

  /** Gives a promise of room for more. It throws if the event is refused, and then nothing has changed. */
  take(event: unknown, isDelete: boolean, position: Position): Promise<void> {
    const load = this.#load;
    const offset = this.offsets.check(position);
    if (offset === "repeated") {
      load.counts.repeated++;
      return this.#room;
    }
    if (!isDelete && this.#takesRows && this.#admission.fits(event)) load.add(event, false, position);
    else if (Array.isArray(event)) {
      // All are shaped first, so that a refusal leaves none behind.
      for (const step of event.map((one) => this.#prepare(one, isDelete, position))) step();
    } else this.#prepare(event, isDelete, position)();
    if (offset !== undefined) this.offsets.pass(position.partition, offset);
    this.#timer ??= this.#startTimer();
    if (load.bytes >= this.#maxBytes) {
      this.#waitFor(this.#committed);
      this.#cut();
    } else if (load.isChunkFull) this.#waitFor(load.seal());
    return this.#room;
  }

  /** Calls that come while a commit is under way share the next one. */
  async flush(): Promise<void> {
    const load = this.#load;
    await this.#committed;
    if (load === this.#load && this.#timer !== undefined) this.#cut();
    await this.#committed;
  }

  /** Drops what has not begun to be committed, and waits for what has. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#timer?.abort();
    await Promise.allSettled([this.#committed, this.#room]);
  }

  #newLoad(): Load {
    const { onBadRow } = this.#options;
    return new Load(this.#admission, ({ row, reason, position }) =>
      onBadRow ? onBadRow(row, reason, position) : Promise.reject(reason),
    );
  }

  /** Checks an event, and gives the step that takes it. */
  #prepare(event: unknown, isDelete: boolean, position: Position): () => void {
    const [admission, load] = [this.#admission, this.#load];
    const { key } = admission;
    if (isDelete && key === undefined) throw invalidOption("key", "given to a writer that deletes");
    // A handler has no use for a stack, and taking one costs as much as ten events do.
    const { stackTraceLimit } = Error;
    if (this.#options.onBadRow) Reflect.set(Error, "stackTraceLimit", 0);
    try {
      if (isDelete || this.#takesRows) {
        const row = isDelete ? admission.keyIn(event) : admission.shape(event);
        return () => load.add(row, isDelete, position);
      }
      const change = readChange(event, admission.config.schema, key!);
      if (change === undefined) return () => {};
      const row = change.after === undefined ? undefined : admission.shape(change.after);
      const oldKey =
        row === undefined || this.#changesKey(change.before, row) ? admission.keyIn(change.before) : undefined;
      return () => {
        if (oldKey) load.add(oldKey, true, position);
        if (row) load.add(row, false, position);
      };
    } catch (error) {
      if (!(error instanceof CodedError) || this.#options.onBadRow === undefined) throw error;
      const bad: BadRow = {
        row: new ValueCopier().copy(event),
        reason: error as VarveError,
        position: { ...position },
      };
      return () => this.#waitFor(load.addBad(bad));
    } finally {
      Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
    }
  }

  /** An event need not say what the row was. */
  #changesKey(before: unknown, after: unknown): boolean {
    const old = Object.values(isRecord(before) ? before : {});
    if (old.filter((value) => value !== null).length < this.#admission.key!.length) return false;
    return !this.#admission.haveOneKey(before, after);
  }

  #waitFor(work: Promise<void>): void {
    const room = Promise.all([this.#room, work]).then(this.#pace);
    room.then(() => {
      if (this.#room === room) this.#room = DONE;
    }, this.#fail);
    this.#room = room;
  }

  #startTimer(): AbortController {
    const timer = new AbortController();
    this.#handle.log.context.environment.sleep(this.#options.maxDelay ?? 1000, timer.signal).then(
      () => this.flush().catch(this.#fail),
      () => {},
    );
    return timer;
  }

  #cut(): void {
    const [load, claims, { config }] = [this.#load, this.offsets.claim(), this.#admission];
    const sealed = load.seal();
    sealed.catch(this.#fail);
    this.#load = this.#newLoad();
    this.#timer?.abort();
    this.#timer = undefined;
    const { log } = this.#handle;
    const commit = async (): Promise<void> => {
      await sealed;
      if (this.#isStopped) return;
      const work = (): Promise<CommitResult> => this.#landing.commit(load.held, config, claims);
      const result = await inSpan(log.context.tracer, "writer.commit", {}, work, resultAttributes);
      this.offsets.confirm(claims);
      const state = await log.latest(this.#options.signal);
      if (this.#admission.isBehind(state)) {
        this.#waitFor(this.#load.seal());
        this.#admission.moveTo(state, config);
      }
      if (!result.committed) return;
      const warnings = [...result.warnings, ...(await this.#landing.compact(result.version))];
      const offsets = new Map(claims.map(({ partition, version }) => [partition, version]));
      await this.#options.onCommit?.({ ...result, warnings, events: load.counts, offsets });
    };
    this.#committed = this.#committed.then(commit);
    this.#committed.catch(this.#fail);
  }
}
