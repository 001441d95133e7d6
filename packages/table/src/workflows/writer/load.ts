import type { TableConfig } from "@varve/delta-protocol";
import { type Admission, type BadRow, Events } from "./admission.ts";
import { HeldAppends, type HeldRows, HeldUpserts } from "./held-rows.ts";
import type { Position } from "./options.ts";

/** Turning this many events into columns takes a few milliseconds. */
const EVENTS_PER_CHUNK = 2048;
const BYTES_PER_CHUNK = 1 << 20;
/** About what it takes to remember an event's key. */
const KEY_BYTES = 150;

/** The events of one commit. They become columns a chunk at a time, as they come. */
export class Load {
  readonly held: HeldRows;
  readonly counts = { written: 0, bad: 0, repeated: 0 };
  readonly #admission: Admission;
  readonly #report: (bad: BadRow) => unknown;
  #upserts = new Events(1);
  #deletes = new Events(1);
  #taken = 0;
  #sealedBytes = 0;
  #work: Promise<void> = Promise.resolve();

  /** `report` is awaited for each bad row, in turn. If it throws, the load has failed. */
  constructor(admission: Admission, report: (bad: BadRow) => unknown) {
    this.held = admission.key ? new HeldUpserts(admission.key) : new HeldAppends();
    this.#admission = admission;
    this.#report = report;
  }

  get bytes(): number {
    return (
      this.#sealedBytes +
      this.#upserts.rows.bytes +
      this.#deletes.rows.bytes +
      (this.#admission.key ? this.#taken * KEY_BYTES : 0)
    );
  }

  get isChunkFull(): boolean {
    const [upserts, deletes] = [this.#upserts.rows, this.#deletes.rows];
    return upserts.length + deletes.length >= EVENTS_PER_CHUNK || upserts.bytes >= BYTES_PER_CHUNK;
  }

  add(row: unknown, isDelete: boolean, position: Position): void {
    (isDelete ? this.#deletes : this.#upserts).add(row, this.#taken++, position);
  }

  /** Gives the work so far, of which the handler's is the last. */
  addBad(bad: BadRow): Promise<void> {
    return this.#then(() => this.#reportBad(bad));
  }

  /** Ends the chunk, and gives the work so far. */
  seal(): Promise<void> {
    const { config } = this.#admission;
    const [upserts, deletes] = [this.#upserts, this.#deletes];
    this.#sealedBytes += upserts.rows.bytes + deletes.rows.bytes;
    this.#upserts = new Events(upserts.rows.length);
    this.#deletes = new Events(deletes.rows.length);
    return this.#then(async () => {
      await this.#admit(upserts, false, config);
      await this.#admit(deletes, true, config);
    });
  }

  #then(step: () => Promise<void>): Promise<void> {
    this.#work = this.#work.then(step);
    return this.#work;
  }

  async #admit(events: Events, isDelete: boolean, config: TableConfig): Promise<void> {
    if (events.rows.length === 0) return;
    const { good, bad } = await this.#admission.admit(events, isDelete, config);
    for (const admitted of good) this.held.add(admitted);
    this.counts.written += events.rows.length - bad.length;
    for (const row of bad) await this.#reportBad(row);
  }

  async #reportBad(bad: BadRow): Promise<void> {
    this.counts.bad++;
    await this.#report(bad);
  }
}
