import { batchToRows, findField, RowCopies, ValueCopier } from "@varve/columnar";
import type { TableConfig } from "@varve/delta-protocol";
import { pacer } from "../../support/streams.ts";
import type { Admission, BadRow, Events, Placed } from "./admission.ts";
import type { Position } from "./options.ts";
import { type Admitted, PendingAppends, type PendingRows, PendingUpserts } from "./pending-rows.ts";
import { Places } from "./places.ts";
import { refusalOf, type Step, stepOf } from "./steps.ts";
import { reasonIn } from "./verdict.ts";

/** Turning this many events into columns takes a few milliseconds. */
const EVENTS_PER_CHUNK = 4096;
const BYTES_PER_CHUNK = 2 << 20;
/** About what it takes to remember an event's key, and a bad row with its error. */
const [KEY_BYTES, BAD_ROW_BYTES] = [150, 1000];

const newEvents = (before?: Events): Events => ({
  rows: before?.rows.next() ?? new RowCopies(),
  places: new Places(before?.rows.length ?? 1),
});

/** The events of one commit. They become columns a chunk at a time, as they come. */
export class Load {
  readonly counts = { written: 0, bad: 0, repeated: 0 };
  held!: PendingRows;
  /** They are reported only with the commit, since the table may by then have come to take them. */
  bad: BadRow[] = [];
  readonly #admission: Admission;
  /** By their order, the events that give a row another key. */
  readonly #keyChanges = new Map<number, { readonly event: unknown; readonly oldKey: unknown }>();
  #admitted: Admitted[] = [];
  /** That of the admission when its first event came. */
  #epoch: number | undefined;
  /** The table by which the open chunk's events were judged. */
  #config: TableConfig;
  #upserts = newEvents();
  #deletes = newEvents();
  #taken = 0;
  #otherBytes = 0;
  #work: Promise<void> = Promise.resolve();

  constructor(admission: Admission) {
    this.#admission = admission;
    this.#config = admission.config;
    this.#empty();
  }

  get bytes(): number {
    return this.#otherBytes + this.#upserts.rows.bytes + this.#deletes.rows.bytes;
  }

  get isChunkFull(): boolean {
    const upserts = this.#upserts.rows;
    return upserts.length + this.#deletes.rows.length >= EVENTS_PER_CHUNK || upserts.bytes >= BYTES_PER_CHUNK;
  }

  /** Whether others have changed the table's columns or rules since its events were judged. */
  get isStale(): boolean {
    return this.#epoch !== undefined && this.#epoch !== this.#admission.epoch;
  }

  add(row: unknown, isDelete: boolean, config: TableConfig, position: Position, order = this.#taken++): void {
    if (config !== this.#config) {
      // A new column might refuse the `[]` or `{}` of an event that was taken before it. The next seal tells of a failure.
      this.seal().catch(() => {});
      this.#config = config;
    }
    const { rows, places } = isDelete ? this.#deletes : this.#upserts;
    rows.add(row);
    places.add(order, position);
    this.#epoch ??= this.#admission.epoch;
    if (this.#admission.key) this.#otherBytes += KEY_BYTES;
  }

  addStep({ row, isDelete, oldKey, config }: Step, event: unknown, position: Position, order = this.#taken++): void {
    this.add(row, isDelete, config, position, order);
    if (oldKey === undefined) return;
    const copier = new ValueCopier();
    this.#keyChanges.set(order, copier.copy({ event, oldKey }));
    this.#otherBytes += copier.bytes + KEY_BYTES;
  }

  addBad(bad: Omit<BadRow, "order">, bytes: number): void {
    this.bad.push({ ...bad, order: this.#taken++ });
    this.#epoch ??= this.#admission.epoch;
    this.#otherBytes += bytes + BAD_ROW_BYTES;
  }

  /** Ends the chunk, and gives the work so far. */
  seal(): Promise<void> {
    const config = this.#config;
    const [upserts, deletes] = [this.#upserts, this.#deletes];
    this.#otherBytes += upserts.rows.bytes + deletes.rows.bytes;
    this.#upserts = newEvents(upserts);
    this.#deletes = newEvents(deletes);
    this.#work = this.#work.then(async () => {
      await this.#admit(upserts, false, config);
      await this.#admit(deletes, true, config);
    });
    return this.#work;
  }

  /** Judges every event again, by the table as it is now. It must be sealed. */
  async judgeAgain(): Promise<void> {
    const [admitted, bad] = [this.#admitted, this.bad];
    const pace = pacer(undefined);
    this.#empty();
    this.#epoch = this.#admission.epoch;
    for (const { batch, isDelete, places, start, events } of admitted) {
      const rows = events?.toArray().slice(start, start + batch.rowCount) ?? batchToRows(batch);
      for (const [index, row] of rows.entries())
        this.#retake({ ...places.at(start + index), row: this.#withoutDropped(row), isDelete }, false);
      await this.seal().then(pace);
    }
    for (const placed of bad) {
      const reason = placed.isDelete ? undefined : await refusalOf(this.#admission, placed.row, placed.isChange);
      if (reason) this.bad.push({ ...placed, reason });
      else this.#retake(placed, placed.isChange);
      if (this.isChunkFull) await this.seal().then(pace);
    }
    await this.seal();
  }

  #empty(): void {
    const { key } = this.#admission;
    this.held = key ? new PendingUpserts(key) : new PendingAppends();
    this.#admitted = [];
    this.bad = [];
    this.counts.written = 0;
  }

  /** A batch has a null for each column that its events did not name. */
  #withoutDropped(row: unknown): unknown {
    const { fields } = this.#admission.config.schema;
    return Object.fromEntries(
      Object.entries(row as object).filter(([name, value]) => value !== null || findField(fields, name) >= 0),
    );
  }

  #retake(placed: Placed, isChange: boolean): void {
    try {
      const step = stepOf(this.#admission, placed.row, placed.isDelete, isChange, true);
      if (step) this.addStep(step, placed.row, placed.position, placed.order);
    } catch (error) {
      this.#refuse({ ...placed, isChange, reason: reasonIn(error) });
    }
  }

  async #admit(events: Events, isDelete: boolean, config: TableConfig): Promise<void> {
    if (events.rows.length === 0) return;
    const { good, bad } = await this.#admission.admit(events, isDelete, config);
    for (const admitted of good) this.held.add(admitted);
    this.#admitted.push(...good);
    for (const row of bad) this.#refuse(row);
    this.counts.written += events.rows.length - bad.length;
    if (this.#keyChanges.size > 0) await this.#deleteOldKeys(good, config);
  }

  /** A change of key is reported whole, since its new row does not say which row it was. */
  #refuse(bad: BadRow): void {
    const change = this.#keyChanges.get(bad.order);
    this.bad.push(change ? { ...bad, row: change.event, isChange: true } : bad);
  }

  /** These deletes follow from the rows, so they are not kept for judging again. */
  async #deleteOldKeys(admitted: readonly Admitted[], config: TableConfig): Promise<void> {
    const keys = newEvents();
    for (const { batch, places, start } of admitted) {
      for (let index = start; index < start + batch.rowCount; index++) {
        const { order, position } = places.at(index);
        if (!this.#keyChanges.has(order)) continue;
        keys.rows.add(this.#keyChanges.get(order)!.oldKey);
        keys.places.add(order, position);
      }
    }
    const { good, bad } = await this.#admission.admit(keys, true, config);
    if (bad[0]) throw bad[0].reason;
    for (const deletes of good) this.held.add(deletes);
  }
}
