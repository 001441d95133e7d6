import { checkOptions } from "@varve/base";
import { StorageError } from "../errors.ts";
import { encodeComponent } from "../keys.ts";
import { parseLocationOf } from "../location.ts";
import { deleteBatch, unconfirmedKeys } from "../remote/batch.ts";
import { Client, type Signer } from "../remote/client.ts";
import { CloudStore } from "../remote/cloud-store.ts";
import { type Call, formatQuery, isSuccess, type Purpose, type Reply, refused } from "../remote/messages.ts";
import { CLOUD_OPTIONS, type CloudOptions, parseEndpoint, partSizeOf, variablesOf } from "../remote/options.ts";
import { parseInfo } from "../remote/reads.ts";
import type { Page, PartSession, Service } from "../remote/service.ts";
import type { ListableStore, ListOptions, ObjectInfo } from "../store.ts";
import { bearerTokens, credentialsFrom, type GcsCredentials } from "./credentials.ts";
import { jsonOf, type ObjectResource } from "./json.ts";
import { startResumable } from "./resumable.ts";

export interface GcsOptions extends CloudOptions {
  readonly credentials?: GcsCredentials | undefined;
}

const GOOGLE_ENDPOINT = "https://storage.googleapis.com";
const OBJECT_FIELDS = "name,size,timeCreated,generation";

/** Opens the bucket of a `gs://` URL, through the JSON API. Makes no request. */
export function openGcs(location: string, options: GcsOptions = {}): { store: ListableStore; key: string } {
  checkOptions("The GCS store", options, CLOUD_OPTIONS, StorageError);
  const { storeUrl, name, key } = parseLocationOf(location, "gs");
  return { store: new CloudStore(new GcsService(storeUrl, name, options), partSizeOf(options)), key };
}

function connect(storeUrl: string, options: GcsOptions): { endpoint: string; signer: Signer } {
  const variables = variablesOf(options);
  const emulator = options.endpoint === undefined ? variables("STORAGE_EMULATOR_HOST") : undefined;
  const emulatorUrl = emulator && !emulator.includes("://") ? `http://${emulator}` : emulator;
  const endpoint = parseEndpoint(options.endpoint ?? emulatorUrl ?? GOOGLE_ENDPOINT);
  // The environment's credentials are Google's, and an emulator has no use for them.
  const tokens = bearerTokens(options.credentials ?? (emulator ? "anonymous" : credentialsFrom(variables, storeUrl)));
  const signer: Signer = {
    sign: async ({ path, query, headers }) => ({
      url: endpoint + path + formatQuery(query),
      headers: { ...headers, ...(tokens && { authorization: `Bearer ${await tokens.get()}` }) },
    }),
    renew: () => tokens?.renew() ?? false,
  };
  return { endpoint, signer };
}

class GcsService implements Service {
  readonly client: Client;
  readonly isOfficial: boolean;
  readonly limits = { parts: Number.POSITIVE_INFINITY, partsInFlight: 1, keysPerDelete: 100 };
  readonly #objects: string;

  constructor(storeUrl: string, bucket: string, options: GcsOptions) {
    const { endpoint, signer } = connect(storeUrl, options);
    this.client = new Client(storeUrl, signer, options);
    this.isOfficial = endpoint === GOOGLE_ENDPOINT && !options.fetch;
    this.#objects = `/storage/v1/b/${bucket}/o`;
  }

  getCall(key: string): Call {
    return { method: "GET", path: this.#pathOf(key), query: { alt: "media" } };
  }

  putCall(name: string, body: Uint8Array, ifAbsent: boolean): Call {
    const query = { uploadType: "media", name, ifGenerationMatch: ifAbsent ? "0" : undefined };
    const headers = { "content-type": "application/octet-stream" };
    return { method: "POST", path: `/upload${this.#objects}`, query, headers, body };
  }

  deleteCall(key: string): Call {
    return { method: "DELETE", path: this.#pathOf(key) };
  }

  isTaken(reply: Reply): boolean {
    return reply.status === 412;
  }

  async head(purpose: Purpose): Promise<ObjectInfo | undefined> {
    const call: Call = { method: "GET", path: this.#pathOf(purpose.key), query: { fields: OBJECT_FIELDS } };
    const reply = await this.client.send(call, purpose);
    if (reply.status === 404) return undefined;
    if (!isSuccess(reply)) throw refused(this.client.store, purpose, reply);
    return this.#infoOf(jsonOf(reply), purpose);
  }

  async listPage({ after, shallow }: ListOptions, pageToken: string | undefined, purpose: Purpose): Promise<Page> {
    const fields = `kind,nextPageToken,items(${OBJECT_FIELDS})`;
    const query = { prefix: purpose.key, delimiter: shallow ? "/" : undefined, startOffset: after, pageToken, fields };
    const flaw = (reply: Reply): string | undefined =>
      jsonOf(reply).kind === "storage#objects" ? undefined : "the listing is cut short";
    const page = jsonOf(await this.client.expect({ method: "GET", path: this.#objects, query, flaw }, purpose));
    return { objects: (page.items ?? []).map((item) => this.#infoOf(item, purpose)), token: page.nextPageToken };
  }

  async deleteMany(keys: readonly string[], purpose: Purpose): Promise<readonly string[]> {
    const requests = keys.map((key) => ({ target: this.#pathOf(key), headers: {} }));
    const call = { ...deleteBatch(requests, (index) => `<${index}>`), path: "/batch/storage/v1" };
    return unconfirmedKeys(keys, await this.client.send(call, purpose));
  }

  startParts(purpose: Purpose): Promise<PartSession> {
    return startResumable(this.client, `/upload${this.#objects}`, this.deleteCall(purpose.key), purpose);
  }

  #pathOf(key: string): string {
    return `${this.#objects}/${encodeComponent(key)}`;
  }

  /** `updated` also moves when only metadata or the storage class changes, so the time of creation is used. */
  #infoOf({ name, size, timeCreated, generation }: ObjectResource, purpose: Purpose): ObjectInfo {
    return parseInfo(this.client.store, purpose, name, size, timeCreated, generation);
  }
}
