// A writer once it knows its table: it takes events, and commits them by age or size.
import { CodedError, type VarveError } from "@varve/base";
import { ValueCopier } from "@varve/columnar";
import type { Handle } from "../../commit/handle.ts";
import type { CommitResult } from "../../commit/transact.ts";
import type { TableState } from "../../log/state.ts";
import { invalidOption } from "../../support/options.ts";
import { pacer } from "../../support/streams.ts";
import { inSpan, resultAttributes } from "../../support/tracing.ts";
import { Admission, type BadRow } from "./admission.ts";
import { Landing } from "./landing.ts";
import { Load } from "./load.ts";
import type { Claim, Offsets } from "./offsets.ts";
import type { Position, WriterOptions } from "./options.ts";
import { refusalOf, type Step, stepOf } from "./steps.ts";
import { reasonIn, withoutRowNumber } from "./verdict.ts";

const DONE = Promise.resolve();
/** A loop that awaits only resolved promises lets no timer or I/O run, so it is sometimes made to wait. */
const EVENTS_BETWEEN_PAUSES = 256;

/** For each of a write's events, why it is refused, if it is. */
type Refusals = readonly (VarveError | undefined)[];

export class Intake {
  readonly offsets: Offsets;
  /** True while a callback runs, up to its first `await`. After that its calls cannot be told from the application's. */
  isInCallback = false;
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
  #taken = 0;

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
    this.#landing = new Landing(handle, this.#admission, options);
    this.#maxBytes = options.maxBytes ?? state.context.memoryBudget / 8;
    this.#takesRows = options.format !== "debezium";
    this.#fail = fail;
    this.#load = new Load(this.#admission);
  }

  async vet(event: unknown, isDelete: boolean): Promise<Refusals> {
    if (isDelete || !this.#options.mergeSchema) return [];
    const refusals: (VarveError | undefined)[] = [];
    for (const one of Array.isArray(event) ? event : [event])
      refusals.push(await refusalOf(this.#admission, one, !this.#takesRows));
    return refusals;
  }

  /**
   * Gives a promise of room for more. It throws if the event is refused, or would add a column and comes without what
   * `vet` gave, and then nothing has changed.
   */
  take(event: unknown, isDelete: boolean, position: Position, refusals?: Refusals): Promise<void> {
    const load = this.#load;
    const offset = this.offsets.check(position);
    if (offset === "repeated") {
      load.counts.repeated++;
      return this.#room;
    }
    if (!isDelete && this.#takesRows && this.#admission.fits(event))
      load.add(event, false, this.#admission.config, position);
    else this.#takeOthers(Array.isArray(event) ? event : [event], isDelete, position, refusals);
    if (offset !== undefined) this.offsets.pass(position.partition, offset);
    this.#timer ??= this.#startTimer();
    if (load.bytes >= this.#maxBytes) {
      this.#waitFor(this.#committed);
      this.#cut();
    } else if (load.isChunkFull) this.#waitFor(load.seal());
    else if (++this.#taken % EVENTS_BETWEEN_PAUSES === 0) this.#waitFor(DONE);
    // A callback must not wait for room: the commit that would free it is waiting for the callback.
    return this.isInCallback ? DONE : this.#room;
  }

  /** Takes up what others have done to the table's columns and rules. */
  refresh(): Promise<void> {
    return this.#landing.refresh();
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

  /** All are judged first, so that a refusal leaves none behind. */
  #takeOthers(events: readonly unknown[], isDelete: boolean, position: Position, refusals: Refusals | undefined): void {
    if (isDelete && this.#admission.key === undefined) throw invalidOption("key", "given to a writer that deletes");
    const isChange = !isDelete && !this.#takesRows;
    const refusal = refusals?.find(Boolean);
    if (refusal && this.#options.onBadRow === undefined) throw refusal;
    const verdicts = events.map(
      (event, index) => refusals?.[index] ?? this.#judge(event, isDelete, isChange, refusals !== undefined),
    );
    for (const [index, verdict] of verdicts.entries()) {
      if (!(verdict instanceof CodedError)) {
        if (verdict) this.#load.addStep(verdict, events[index], position);
        continue;
      }
      const copier = new ValueCopier();
      const row = copier.copy(events[index]);
      this.#load.addBad({ row, isDelete, isChange, reason: verdict, position: { ...position } }, copier.bytes);
    }
  }

  /** With no handler, it throws the reason. */
  #judge(event: unknown, isDelete: boolean, isChange: boolean, isVetted: boolean): Step | VarveError | undefined {
    if (this.#options.onBadRow === undefined) return stepOf(this.#admission, event, isDelete, isChange, isVetted);
    // A handler has no use for a stack, and taking one costs as much as ten events do.
    const { stackTraceLimit } = Error;
    Reflect.set(Error, "stackTraceLimit", 0);
    try {
      return stepOf(this.#admission, event, isDelete, isChange, isVetted);
    } catch (error) {
      return reasonIn(error);
    } finally {
      Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
    }
  }

  #callBack(call: () => unknown): unknown {
    this.isInCallback = true;
    try {
      return call();
    } finally {
      this.isInCallback = false;
    }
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
    const [load, claims] = [this.#load, this.offsets.claim()];
    const sealed = load.seal();
    sealed.catch(this.#fail);
    this.#load = new Load(this.#admission);
    this.#timer?.abort();
    this.#timer = undefined;
    this.#committed = this.#committed.then(() => sealed).then(() => this.#commit(load, claims));
    this.#committed.catch(this.#fail);
  }

  async #commit(load: Load, claims: readonly Claim[]): Promise<void> {
    if (this.#isStopped) return;
    const { onBadRow, onCommit } = this.#options;
    const report = ({ row, reason, position }: BadRow): unknown =>
      onBadRow
        ? this.#callBack(() => onBadRow(row, withoutRowNumber(reason), position))
        : Promise.reject(withoutRowNumber(reason));
    const work = (): Promise<CommitResult> => this.#landing.commit(load, claims, report);
    const result = await inSpan(this.#handle.log.context.tracer, "writer.commit", {}, work, resultAttributes);
    this.offsets.confirm(claims);
    if (!result.committed) return;
    const warnings = [...result.warnings, ...(await this.#landing.compact(result.version))];
    const offsets = new Map(claims.map(({ partition, version }) => [partition, version]));
    await this.#callBack(() => onCommit?.({ ...result, warnings, events: load.counts, offsets }));
  }
}
