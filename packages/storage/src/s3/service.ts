import { checkOptions } from "@varve/base";
import { StorageError } from "../errors.ts";
import { encodeKey } from "../keys.ts";
import { parseLocationOf } from "../location.ts";
import { Client } from "../remote/client.ts";
import { CloudStore } from "../remote/cloud-store.ts";
import { type Call, failed, isSuccess, type Purpose, type Reply, utf8 } from "../remote/messages.ts";
import { CLOUD_OPTIONS, parseHeaders, partSizeOf } from "../remote/options.ts";
import { infoFromHeaders, parseInfo } from "../remote/reads.ts";
import type { Page, PartSession, Service } from "../remote/service.ts";
import { children, childText, documentOf, element } from "../remote/xml.ts";
import type { ListableStore, ListOptions, ObjectInfo } from "../store.ts";
import { CHECKSUM_HEADER, checksumOf } from "./checksums.ts";
import { NAMESPACE, startMultipart, unlessDocument } from "./multipart.ts";
import { type S3Options, S3Signer } from "./signer.ts";

const CUSTOMER_KEY_HEADERS = "x-amz-server-side-encryption-customer-";

/** Opens the bucket of an `s3://` or `s3a://` URL. Makes no request. */
export function openS3(location: string, options: S3Options = {}): { store: ListableStore; key: string } {
  checkOptions(
    "The S3 store",
    options,
    ["region", "pathStyle", "requesterPays", "writeHeaders", ...CLOUD_OPTIONS],
    StorageError,
  );
  const { storeUrl, name, key } = parseLocationOf(location, "s3");
  return { store: new CloudStore(new S3Service(storeUrl, name, options), partSizeOf(options)), key };
}

function pathOf(key: string): string {
  return `/${encodeKey(key)}`;
}

class S3Service implements Service {
  readonly client: Client;
  readonly isOfficial: boolean;
  readonly limits = { parts: 10_000, partsInFlight: 4, keysPerDelete: 1000 };
  readonly #writeHeaders: Readonly<Record<string, string>>;
  /** S3 does not keep a customer's encryption key (SSE-C), so each read and each part must bring it. */
  readonly #keyHeaders: Readonly<Record<string, string>>;
  readonly #signer: S3Signer;

  constructor(storeUrl: string, bucket: string, options: S3Options) {
    const signer = new S3Signer(bucket, options);
    this.#signer = signer;
    this.client = new Client(storeUrl, signer, options);
    this.isOfficial = !signer.endpoint && !options.fetch;
    this.#writeHeaders = parseHeaders("writeHeaders", options.writeHeaders);
    this.#keyHeaders = Object.fromEntries(
      Object.entries(this.#writeHeaders).filter(([name]) => name.startsWith(CUSTOMER_KEY_HEADERS)),
    );
  }

  getCall(key: string): Call {
    return { method: "GET", path: pathOf(key), headers: this.#keyHeaders };
  }

  putCall(key: string, body: Uint8Array, ifAbsent: boolean): Call {
    const headers = { ...this.#writeHeaders, ...(ifAbsent ? { "if-none-match": "*" } : {}) };
    return { method: "PUT", path: pathOf(key), headers, body };
  }

  deleteCall(key: string): Call {
    return { method: "DELETE", path: pathOf(key) };
  }

  isTaken(reply: Reply): boolean {
    return reply.status === 412;
  }

  async head(purpose: Purpose): Promise<ObjectInfo | undefined> {
    const reply = await this.client.send({ ...this.getCall(purpose.key), method: "HEAD" }, purpose);
    return infoFromHeaders(this.client.store, purpose, reply);
  }

  async listPage({ after, shallow }: ListOptions, token: string | undefined, purpose: Purpose): Promise<Page> {
    const query = {
      "list-type": "2",
      // XML cannot hold every character that a key can.
      "encoding-type": "url",
      prefix: purpose.key,
      delimiter: shallow ? "/" : undefined,
      // MinIO refuses to start outside the prefix, and a directory bucket, which has no order, anywhere.
      "start-after": !token && this.#signer.zone === undefined && after?.startsWith(purpose.key) ? after : undefined,
      "continuation-token": token,
    };
    const flaw = unlessDocument("ListBucketResult");
    const reply = await this.client.expect({ method: "GET", path: "/", query, flaw }, purpose);
    const xml = documentOf(reply, "ListBucketResult");
    const isEscaped = childText(xml, "EncodingType") === "url";
    const objects = children(xml, "Contents").map((entry) => {
      const text = childText(entry, "Key");
      const key = isEscaped && text !== undefined ? decodeURIComponent(text.replaceAll("+", " ")) : text;
      return parseInfo(
        this.client.store,
        purpose,
        key,
        childText(entry, "Size"),
        childText(entry, "LastModified"),
        childText(entry, "ETag"),
      );
    });
    if (childText(xml, "IsTruncated") === "false") return { objects, token: undefined };
    const next = childText(xml, "NextContinuationToken");
    if (!next) throw failed(this.client.store, purpose, "the listing is cut short, with no token to continue it");
    return { objects, token: next };
  }

  async deleteMany(keys: readonly string[], purpose: Purpose): Promise<readonly string[]> {
    // XML forbids or rewrites these characters, and some parsers trim text: either could name another object.
    const safe = keys.filter((key) => !/[\p{Cc}\u2028\ufffe\uffff]/u.test(key) && key === key.trim());
    if (safe.length === 0) return keys;
    const objects = safe.map((key) => `<Object>${element("Key", key)}</Object>`);
    const body = utf8(`<Delete ${NAMESPACE}>${objects.join("")}</Delete>`);
    const headers = {
      "x-amz-sdk-checksum-algorithm": "SHA256",
      [CHECKSUM_HEADER]: await checksumOf(body),
    };
    const reply = await this.client.send({ method: "POST", path: "/", query: { delete: "" }, headers, body }, purpose);
    const deleted = isSuccess(reply) ? children(documentOf(reply, "DeleteResult"), "Deleted") : [];
    const gone = new Set(deleted.map((entry) => childText(entry, "Key")));
    return keys.filter((key) => !gone.has(key));
  }

  startParts(start: Purpose): Promise<PartSession> {
    const target = {
      client: this.client,
      path: pathOf(start.key),
      writeHeaders: this.#writeHeaders,
      keyHeaders: this.#keyHeaders,
    };
    return startMultipart(target, this.#signer.sendsChecksums, start);
  }
}
