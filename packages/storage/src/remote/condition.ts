import { StorageError } from "../errors.ts";
import { abortable } from "../waiting.ts";
import { isSuccess, type Purpose, refused } from "./messages.ts";
import type { Service } from "./service.ts";

/** An empty object that stays beside the first key written, so that later proofs take one request. */
export const PROBE_NAME = ".varve-probe";

/** Proves, once, that a service refuses to create an object that exists. */
export class ConditionProof {
  readonly #service: Service;
  #holds: boolean | undefined;
  #probing: Promise<unknown> | undefined;

  constructor(service: Service) {
    this.#service = service;
    if (service.isOfficial) this.#holds = true;
  }

  async require(purpose: Purpose): Promise<void> {
    while (this.#holds === undefined) {
      if (this.#probing) await abortable(this.#probing, purpose.signal && AbortSignal.any([purpose.signal]));
      else await this.#lead(purpose);
    }
    if (this.#holds) return;
    const { store } = this.#service.client;
    const message =
      `${store} does not honour conditional writes, so racing writers would overwrite each other there. ` +
      "It can be read but not committed to. Upgrade the service, or check any proxy in front of it.";
    throw new StorageError("CONDITION_IGNORED", message, { store, key: purpose.key });
  }

  /** A probe that fails, or is aborted, fails only its own caller. The next in line probes again. */
  async #lead(purpose: Purpose): Promise<void> {
    const probe = this.#probe(purpose).finally(() => {
      this.#probing = undefined;
    });
    this.#probing = probe.catch(() => undefined);
    await probe;
  }

  async #probe(purpose: Purpose): Promise<void> {
    const service = this.#service;
    const key = purpose.key.slice(0, purpose.key.lastIndexOf("/") + 1) + PROBE_NAME;
    for (let created = 0; created < 2; created++) {
      const reply = await service.client.send(service.putCall(key, new Uint8Array(0), true), purpose);
      if (service.isTaken(reply) || reply.status === 501) {
        this.#holds = reply.status !== 501;
        return;
      }
      if (!isSuccess(reply)) throw refused(service.client.store, purpose, reply);
    }
    this.#holds = false;
    // The verdict matters more than a failure to tidy up.
    await service.client.send(service.deleteCall(key), purpose).catch(() => undefined);
  }
}
