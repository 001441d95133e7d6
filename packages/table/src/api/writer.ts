import { VarveError } from "@varve/base";
import { ValueCopier } from "@varve/columnar";
import type { Handle } from "../commit/handle.ts";
import { invalidOption } from "../support/options.ts";
import { Turns } from "../support/streams.ts";
import { Intake } from "../workflows/writer/intake.ts";
import { Offsets } from "../workflows/writer/offsets.ts";
import { checkWriterOptions, type Position, type WriterOptions } from "../workflows/writer/options.ts";

const NOWHERE: Position = {};

/** Takes events one at a time, and commits them by age or size. Once it has failed, each call gives that failure. */
export class TableWriter<Event = object> {
  /** Resolves when it has closed. If it fails, this rejects at once, even while no call is being made. */
  readonly closed: Promise<void>;
  readonly #options: WriterOptions<Event>;
  readonly #opened: Promise<Intake>;
  #intake: Intake | undefined;
  /** For events that must wait for a look at the table, and those behind them. */
  readonly #turns = new Turns();
  #waiting = 0;
  #ending: Promise<void> | undefined;
  #failure: { readonly error: unknown } | undefined;
  #settle!: (end: Promise<void>) => void;
  #writable: WritableStream<Event> | undefined;

  /** @internal */
  constructor(handle: Handle, options: WriterOptions<Event>) {
    checkWriterOptions(options);
    const { signal, appId } = options;
    const fail = (error: unknown): void => this.#fail(error);
    const onAbort = (): void => fail(signal?.reason);
    this.#options = options;
    this.closed = new Promise<void>((resolve) => {
      this.#settle = resolve;
    }).finally(() => signal?.removeEventListener("abort", onAbort));
    this.closed.catch(() => {});
    signal?.addEventListener("abort", onAbort);
    this.#opened = handle.log.latest(signal).then(async (state) => {
      const offsets = new Offsets(appId, appId === undefined ? new Map() : await state.txns(signal));
      this.#intake = new Intake(handle, state, offsets, options, fail);
      return this.#intake;
    });
    this.#opened.catch(fail);
  }

  /** Takes an event, or several that share an offset, as it is now. It waits only for room, and not for the commit. */
  write(event: Event | readonly Event[], position?: Position): Promise<void> {
    return this.#take(event, false, position);
  }

  /** Deletes the row that has this key. Other fields are ignored. */
  delete(key: object, position?: Position): Promise<void> {
    return this.#take(key, true, position ?? NOWHERE);
  }

  /** The last offset that is committed, after which a consumer resumes. Undefined if there is none. */
  async offset(partition?: Position["partition"]): Promise<bigint | undefined> {
    return (await this.#opened).offsets.stored(partition);
  }

  /** Waits until every event so far is committed. */
  async flush(): Promise<void> {
    if (this.#intake?.isInCallback)
      throw new VarveError(
        "INVALID_OPTION",
        "A commit waits for onBadRow and onCommit, so they cannot wait for flush.",
        { option: "onCommit" },
      );
    return this.#flush();
  }

  /** Commits what is left, and takes no more. */
  close(): Promise<void> {
    this.#ending ??= this.#flush().then(
      () => this.#settle(Promise.resolve()),
      (error) => this.#fail(error),
    );
    return this.closed;
  }

  /** The same writer, for `pipeTo`. If the source fails, the events that it gave before are still committed. */
  get writable(): WritableStream<Event> {
    this.#writable ??= new WritableStream({
      start: (controller) => void this.closed.catch((error) => controller.error(error)),
      // A rejected write ends the stream for good, so the events before it are committed first.
      write: (event) => this.write(event).catch((error) => this.close().then(() => Promise.reject(error))),
      close: () => this.close(),
      abort: () => this.close(),
    });
    return this.#writable;
  }

  async #flush(): Promise<void> {
    const intake = await this.#turns.take(() => this.#opened);
    if (!this.#failure) await intake.flush();
    if (this.#failure) throw this.#failure.error;
  }

  #take(event: unknown, isDelete: boolean, given: Position | undefined): Promise<void> {
    try {
      if (this.#failure) throw this.#failure.error;
      if (this.#ending) throw new VarveError("WRITER_CLOSED", "The writer is closed. Open another.");
      const position = given ?? this.#positionOf(event as Event);
      try {
        if (this.#intake && this.#waiting === 0) return this.#intake.take(event, isDelete, position);
      } catch {
        // It is tried again below, where it is vetted, and the table is looked at before it is refused.
      }
      const [copy, at] = new ValueCopier().copy([event, position] as const);
      this.#waiting++;
      const turn = this.#turns.take(() => this.#takeInTurn(copy, isDelete, at).finally(() => this.#waiting--));
      // A callback must not wait for room: the commit that would free it is waiting for the callback.
      return this.#intake?.isInCallback ? turn.then(() => {}) : turn.then(({ room }) => room);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  #positionOf(event: Event): Position {
    const position = this.#options.positionOf?.(event) ?? NOWHERE;
    if (typeof position !== "object")
      throw invalidOption("positionOf", "a function that gives { offset } or { offset, partition }");
    return position;
  }

  async #takeInTurn(event: unknown, isDelete: boolean, position: Position): Promise<{ room: Promise<void> }> {
    const intake = await this.#opened;
    for (let isLastTry = false; ; isLastTry = true) {
      const refusals = await intake.vet(event, isDelete);
      if (this.#failure) throw this.#failure.error;
      try {
        return { room: intake.take(event, isDelete, position, refusals) };
      } catch (error) {
        if (isLastTry) throw error;
        await intake.refresh();
      }
    }
  }

  #fail(error: unknown): void {
    if (this.#failure) return;
    this.#failure = { error };
    this.#settle(Promise.resolve(this.#intake?.stop()).then(() => Promise.reject(error)));
  }
}
