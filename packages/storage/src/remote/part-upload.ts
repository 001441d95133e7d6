import { describeObject, StorageError } from "../errors.ts";
import type { Upload } from "../store.ts";
import type { Purpose } from "./messages.ts";
import type { PartSession, Service } from "./service.ts";

/** Cleaning up has no caller's signal to end it, and must not hold up the failure that caused it. */
const CLEAN_UP_MS = 10_000;

/** Cuts a stream into equal parts and sends a few at a time. What fits in one part goes in one request. */
export class PartUpload implements Upload {
  readonly #service: Service;
  readonly #partSize: number;
  readonly #purpose: Purpose;
  readonly #cancel = new AbortController();
  readonly #inFlight = new Set<Promise<void>>();
  readonly #failures: unknown[] = [];
  #session: PartSession | undefined;
  /** The next part, copied here since the caller may fill its buffer again. */
  #part = new Uint8Array(0);
  #buffered = 0;
  #partCount = 0;

  constructor(service: Service, partSize: number, key: string, signal: AbortSignal | undefined) {
    this.#service = service;
    this.#partSize = partSize;
    this.#purpose = { verb: "write", key, signal: AbortSignal.any([this.#cancel.signal, ...(signal ? [signal] : [])]) };
  }

  async write(bytes: Uint8Array): Promise<void> {
    for (let at = 0; at < bytes.length; ) {
      // A full part waits for the byte after it, so that the last part is known and is never empty.
      if (this.#buffered === this.#partSize) await this.#sendPart(false);
      const chunk = bytes.subarray(at, at + this.#partSize - this.#buffered);
      this.#makeRoom(this.#buffered + chunk.length);
      this.#part.set(chunk, this.#buffered);
      this.#buffered += chunk.length;
      at += chunk.length;
    }
  }

  async finish(): Promise<void> {
    if (!this.#session) {
      await this.#service.client.expect(this.#service.putCall(this.#purpose.key, this.#take(), false), this.#purpose);
      return;
    }
    await this.#sendPart(true);
    await this.#drainTo(0);
    await this.#session.complete(this.#partCount, this.#purpose);
  }

  async abort(): Promise<void> {
    this.#take();
    this.#cancel.abort();
    await Promise.all(this.#inFlight);
    await this.#session?.abort({ verb: "delete", key: this.#purpose.key, signal: AbortSignal.timeout(CLEAN_UP_MS) });
  }

  #makeRoom(length: number): void {
    if (length <= this.#part.length) return;
    const larger = new Uint8Array(Math.min(this.#partSize, Math.max(length, 2 * this.#part.length)));
    larger.set(this.#part.subarray(0, this.#buffered));
    this.#part = larger;
  }

  #take(): Uint8Array {
    const part = this.#part.subarray(0, this.#buffered);
    this.#part = new Uint8Array(0);
    this.#buffered = 0;
    return part;
  }

  async #sendPart(isLast: boolean): Promise<void> {
    const { limits, client } = this.#service;
    const { key } = this.#purpose;
    if (this.#partCount === limits.parts) {
      const message = `${describeObject(client.store, key)} needs more than ${limits.parts} parts. Raise "partSize".`;
      throw new StorageError("LIMIT_EXCEEDED", message, { store: client.store, key, limit: limits.parts });
    }
    this.#session ??= await this.#service.startParts(this.#purpose);
    await this.#drainTo(limits.partsInFlight - 1);
    const sending: Promise<void> = this.#session
      .send(this.#partCount++, this.#take(), isLast, this.#purpose)
      .catch((error) => void this.#failures.push(error))
      .finally(() => this.#inFlight.delete(sending));
    this.#inFlight.add(sending);
  }

  async #drainTo(count: number): Promise<void> {
    while (this.#inFlight.size > count && this.#failures.length === 0) await Promise.race(this.#inFlight);
    if (this.#failures.length > 0) throw this.#failures[0];
  }
}
