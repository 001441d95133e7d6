import { outcomeUnknown, StorageError } from "../errors.ts";
import { checkBytes, checkKey, checkKeys, checkPrefix, checkRange, compareKeys } from "../keys.ts";
import type { CallOptions, ListableStore, ListOptions, ObjectInfo, Upload } from "../store.ts";
import { guardUpload } from "../upload.ts";
import { forEachInParallel } from "../waiting.ts";
import { ConditionProof, PROBE_NAME } from "./condition.ts";
import { failed, isSuccess, type Purpose, purposeOf, refused } from "./messages.ts";
import { PartUpload } from "./part-upload.ts";
import { isAbsent, readRange, readWhole } from "./reads.ts";
import type { Service } from "./service.ts";

const PARALLEL_BULK_DELETES = 4;

/** The rules of `Store`, over the requests of one cloud. */
export class CloudStore implements ListableStore {
  readonly url: string;
  readonly #service: Service;
  readonly #partSize: number;
  readonly #proof: ConditionProof;

  constructor(service: Service, partSize: number) {
    this.url = service.client.store;
    this.#service = service;
    this.#partSize = partSize;
    this.#proof = new ConditionProof(service);
  }

  async get(key: string, options?: CallOptions): Promise<Uint8Array> {
    const purpose = purposeOf("read", key, options);
    return await readWhole(this.#service.client, this.#service.getCall(key), purpose);
  }

  async getRange(key: string, offset: number, length: number, options?: CallOptions): Promise<Uint8Array> {
    const purpose = purposeOf("read", key, options);
    checkRange(offset, length);
    const service = this.#service;
    return await readRange(service.client, service.getCall(key), purpose, { offset, length }, () =>
      service.head(purpose),
    );
  }

  async head(key: string, options?: CallOptions): Promise<ObjectInfo | undefined> {
    return await this.#service.head(purposeOf("read", key, options));
  }

  async *list(prefix: string, options: ListOptions = {}): AsyncGenerator<ObjectInfo[]> {
    checkPrefix(prefix);
    const purpose: Purpose = { verb: "list", key: prefix, signal: options.signal };
    const tokens = new Set<string>();
    let token: string | undefined;
    do {
      const page = await this.#service.listPage(options, token, purpose);
      const objects = page.objects.filter((object) => isListed(object, prefix, options));
      if (objects.length > 0) yield objects;
      token = page.token;
      if (token && tokens.has(token)) throw failed(this.url, purpose, "the service repeats a continuation token");
      if (token) tokens.add(token);
    } while (token);
  }

  async put(key: string, bytes: Uint8Array, options?: CallOptions): Promise<void> {
    const upload = this.upload(key, options);
    checkBytes(bytes);
    await upload.write(new Uint8Array(bytes));
    await upload.finish();
  }

  /**
   * Repeating a conditional write is safe, and a success is ours whichever attempt it was. But once an attempt is in
   * doubt, "taken" may mean taken by it, and no later failure can show that nothing landed.
   */
  async putIfAbsent(key: string, bytes: Uint8Array, options?: CallOptions): Promise<boolean> {
    const purpose = purposeOf("write", key, options);
    checkBytes(bytes);
    const service = this.#service;
    const call = service.putCall(key, new Uint8Array(bytes), true);
    await this.#proof.require(purpose);
    const doubts: string[] = [];
    try {
      const reply = await service.client.send(call, { ...purpose, onDoubt: (why) => doubts.push(why) });
      if (isSuccess(reply)) return true;
      if (!service.isTaken(reply)) throw refused(this.url, purpose, reply);
      if (doubts.length === 0) return false;
    } catch (error) {
      if (doubts.length === 0) throw error;
    }
    throw outcomeUnknown(this.url, key, doubts[0]!);
  }

  upload(key: string, options?: CallOptions): Upload {
    checkKey(key);
    return guardUpload(key, new PartUpload(this.#service, this.#partSize, key, options?.signal), options?.signal);
  }

  /** What a bulk request does not confirm is deleted alone, which retries it or names the cause. */
  async delete(keys: readonly string[], options?: CallOptions): Promise<void> {
    checkKeys(keys);
    options?.signal?.throwIfAborted();
    const service = this.#service;
    const size = service.limits.keysPerDelete;
    const groups = Array.from({ length: Math.ceil(keys.length / size) }, (_, i) =>
      keys.slice(i * size, (i + 1) * size),
    );
    await forEachInParallel(groups, PARALLEL_BULK_DELETES, async (group) => {
      const left = group.length > 1 ? await this.#deleteInBulk(group, options) : group;
      await forEachInParallel(left, service.client.concurrency, async (key) => {
        const purpose = purposeOf("delete", key, options);
        const reply = await service.client.send(service.deleteCall(key), purpose);
        if (!isSuccess(reply) && !isAbsent(reply)) throw refused(this.url, purpose, reply);
      });
    });
  }

  async #deleteInBulk(keys: readonly string[], options: CallOptions | undefined): Promise<readonly string[]> {
    try {
      return await this.#service.deleteMany(keys, purposeOf("delete", keys[0]!, options));
    } catch (error) {
      // A service can lack the bulk call and say so with a 500, as Azurite does under an account SAS.
      if (error instanceof StorageError && error.status === 500) return keys;
      throw error;
    }
  }
}

function isListed({ key, size }: ObjectInfo, prefix: string, { after, shallow }: ListOptions): boolean {
  const name = key.slice(key.lastIndexOf("/") + 1);
  const marksFolder = name === "" || (size === 0 && name.endsWith("_$folder$"));
  if (marksFolder || name === PROBE_NAME || !key.startsWith(prefix)) return false;
  if (shallow && key.length !== prefix.length + name.length) return false;
  return after === undefined || compareKeys(key, after) > 0;
}
