import type { XmlElement } from "@rgrove/parse-xml";
import { checkOptions } from "@varve/base";
import { StorageError } from "../errors.ts";
import { encodeKey } from "../keys.ts";
import { parseLocationOf } from "../location.ts";
import { deleteBatch, type Subrequest, unconfirmedKeys } from "../remote/batch.ts";
import { Client } from "../remote/client.ts";
import { CloudStore } from "../remote/cloud-store.ts";
import { type Call, type Purpose, type Query, type Reply, serviceCodeOf, utf8 } from "../remote/messages.ts";
import { CLOUD_OPTIONS, partSizeOf } from "../remote/options.ts";
import { infoFromHeaders, parseInfo } from "../remote/reads.ts";
import type { Page, PartSession, Service } from "../remote/service.ts";
import { child, children, childText, documentOf, element } from "../remote/xml.ts";
import type { ListableStore, ListOptions, ObjectInfo } from "../store.ts";
import { type AzureOptions, resolveAccount } from "./account.ts";
import { AzureSigner } from "./signer.ts";

/** Opens the container of an `az://container` or `abfss://container@account.dfs.core.windows.net` URL. */
export function openAzure(location: string, options: AzureOptions = {}): { store: ListableStore; key: string } {
  checkOptions("The Azure store", options, ["account", "connectionString", ...CLOUD_OPTIONS], StorageError);
  const { storeUrl, name, key } = parseLocationOf(location, "az");
  return { store: new CloudStore(new AzureService(storeUrl, name, options), partSizeOf(options)), key };
}

function pathOf(key: string): string {
  if (!key.includes("\\")) return `/${encodeKey(key)}`;
  const message = `The key ${JSON.stringify(key)} holds a backslash, which Azure would read as a slash.`;
  throw new StorageError("INVALID_KEY", message, { key });
}

/**
 * Where to start a listing of the keys after one. An account with a hierarchical namespace sorts "/" first and starts
 * only at a name directly in the folder, so the key is cut before any character that could sort differently.
 */
function startOf(prefix: string, after: string | undefined): string | undefined {
  const name = after?.startsWith(prefix) ? /^[0-~]+/.exec(after.slice(prefix.length))?.[0] : undefined;
  return name && prefix + name;
}

/** A folder of a hierarchical account, or a blob that Hadoop has marked as one. */
function isFolder(blob: XmlElement): boolean {
  const isMarked = ({ name, text }: XmlElement): boolean => /^hdi_isfolder$/i.test(name) && /^true$/i.test(text);
  return (
    childText(child(blob, "Properties"), "ResourceType") === "directory" ||
    children(child(blob, "Metadata")).some(isMarked)
  );
}

class AzureService implements Service {
  readonly client: Client;
  readonly isOfficial: boolean;
  readonly limits = { parts: 50_000, partsInFlight: 4, keysPerDelete: 256 };
  readonly #signer: AzureSigner;
  /** Whether to ask for listings that start at a name. OneLake answers those with nothing, and Azurite with everything. */
  #startsAtName: boolean;

  constructor(storeUrl: string, authority: string, options: AzureOptions) {
    const [container = "", host] = authority.split("@");
    const account = resolveAccount(storeUrl, host, options);
    this.#signer = new AzureSigner(account, container);
    this.client = new Client(`az://${container}@${account.host}`, this.#signer, options);
    this.isOfficial = account.isOfficial && !options.fetch;
    this.#startsAtName = !account.isOneLake;
  }

  getCall(key: string): Call {
    return { method: "GET", path: pathOf(key) };
  }

  putCall(key: string, body: Uint8Array, ifAbsent: boolean): Call {
    const headers = { "x-ms-blob-type": "BlockBlob", ...(ifAbsent ? { "if-none-match": "*" } : {}) };
    return { method: "PUT", path: pathOf(key), headers, body };
  }

  deleteCall(key: string): Call {
    // Azure refuses to delete a blob and leave its snapshots.
    return { method: "DELETE", path: pathOf(key), headers: { "x-ms-delete-snapshots": "include" } };
  }

  /** A lease or an immutability policy also answers 409 or 412, and is no lost race. */
  isTaken(reply: Reply): boolean {
    const code = serviceCodeOf(reply);
    if (reply.status === 412) return code === undefined || code === "ConditionNotMet";
    return reply.status === 409 && (code === "BlobAlreadyExists" || code === "PathAlreadyExists");
  }

  async head(purpose: Purpose): Promise<ObjectInfo | undefined> {
    const reply = await this.client.send({ method: "HEAD", path: pathOf(purpose.key) }, purpose);
    const { headers } = reply;
    if (headers.get("x-ms-resource-type") === "directory" || headers.get("x-ms-meta-hdi_isfolder") === "true") {
      return undefined;
    }
    return infoFromHeaders(this.client.store, purpose, reply);
  }

  /** A listing may start before `after`, since the store drops what does not follow it. */
  async listPage({ after, shallow }: ListOptions, marker: string | undefined, purpose: Purpose): Promise<Page> {
    const startFrom = this.#startsAtName && !marker ? startOf(purpose.key, after) : undefined;
    if (startFrom === undefined) return this.#list(shallow, { marker }, purpose);
    const page = await this.#list(shallow, { startFrom }, purpose).catch((error) => {
      if (!(error instanceof StorageError && error.status === 400)) throw error;
      this.#startsAtName = false;
    });
    if (page && (page.objects.length > 0 || page.token)) return page;
    // Behind an endpoint of the caller's there may be OneLake, and a listing that is falsely empty would hide commits.
    return page && this.isOfficial ? page : this.#list(shallow, {}, purpose);
  }

  async #list(shallow: boolean | undefined, position: Query, purpose: Purpose): Promise<Page> {
    const scope = { prefix: purpose.key || undefined, delimiter: shallow ? "/" : undefined };
    const query = { restype: "container", comp: "list", include: "metadata", ...scope, ...position };
    const flaw = (reply: Reply): string | undefined =>
      child(documentOf(reply, "EnumerationResults"), "Blobs") ? undefined : "the listing is cut short";
    const reply = await this.client.expect({ method: "GET", path: "", query, flaw }, purpose);
    const xml = documentOf(reply, "EnumerationResults");
    const objects = children(child(xml, "Blobs"), "Blob")
      .filter((blob) => !isFolder(blob))
      .map((blob) => {
        const name = child(blob, "Name");
        const key = name?.attributes.Encoded === "true" ? decodeURIComponent(name.text) : name?.text;
        const property = (name: string): string | undefined => childText(child(blob, "Properties"), name);
        return parseInfo(
          this.client.store,
          purpose,
          key,
          property("Content-Length"),
          property("Last-Modified"),
          property("Etag"),
        );
      });
    return { objects, token: childText(xml, "NextMarker") || undefined };
  }

  async deleteMany(keys: readonly string[], purpose: Purpose): Promise<readonly string[]> {
    const calls = keys.map((key) => this.deleteCall(key));
    const batch = async (): Promise<Call> => {
      const requests = await Promise.all(calls.map((call) => this.#subrequest(call)));
      return { ...deleteBatch(requests, String), path: "", query: { restype: "container", comp: "batch" } };
    };
    return unconfirmedKeys(keys, await this.client.send(batch, purpose));
  }

  async startParts({ key }: Purpose): Promise<PartSession> {
    const { client } = this;
    const path = pathOf(key);
    // A blob's block ids must share one length, and another writer's blocks must not pass for ours.
    const upload = crypto.randomUUID();
    const blockId = (index: number): string => btoa(`${upload}-${String(index).padStart(5, "0")}`);
    return {
      async send(index, body, _isLast, purpose) {
        await client.expect({ method: "PUT", path, query: { comp: "block", blockid: blockId(index) }, body }, purpose);
      },
      async complete(partCount, purpose) {
        const blocks = Array.from({ length: partCount }, (_, index) => element("Latest", blockId(index)));
        const body = utf8(`<?xml version="1.0" encoding="utf-8"?><BlockList>${blocks.join("")}</BlockList>`);
        await client.expect({ method: "PUT", path, query: { comp: "blocklist" }, body }, purpose);
      },
      // Azure has no call for this. It hides uncommitted blocks, and drops them after a week.
      abort: () => Promise.resolve(),
    };
  }

  async #subrequest(call: Call): Promise<Subrequest> {
    const { url, headers } = await this.#signer.signUnversioned(call);
    const { pathname, search } = new URL(url);
    return { target: pathname + search, headers };
  }
}
