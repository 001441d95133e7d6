import { checkOptions } from "../errors.ts";
import { encodeKey } from "../keys.ts";
import { parseLocationOf } from "../location.ts";
import { Client } from "../remote/client.ts";
import { CloudStore } from "../remote/cloud-store.ts";
import {
  type Call,
  describeReply,
  failed,
  isSuccess,
  type Purpose,
  type Reply,
  refused,
  textOf,
  toBase64,
  utf8,
} from "../remote/messages.ts";
import { CLOUD_OPTIONS, parseHeaders, partSizeOf } from "../remote/options.ts";
import { infoFromHeaders, parseInfo } from "../remote/reads.ts";
import type { Page, PartSession, Service } from "../remote/service.ts";
import { element, elements, elementText, isDocument } from "../remote/xml.ts";
import type { ListableStore, ListOptions, ObjectInfo } from "../store.ts";
import { type S3Options, S3Signer } from "./signer.ts";

const NAMESPACE = 'xmlns="http://s3.amazonaws.com/doc/2006-03-01/"';
const UPLOAD_MARK = "x-amz-meta-varve-upload";

/** Opens the bucket of an `s3://` or `s3a://` URL. Makes no request. */
export function openS3(location: string, options: S3Options = {}): { store: ListableStore; key: string } {
  checkOptions("The S3 store", options, ["region", "pathStyle", "requesterPays", "writeHeaders", ...CLOUD_OPTIONS]);
  const { storeUrl, name, key } = parseLocationOf(location, "s3");
  return { store: new CloudStore(new S3Service(storeUrl, name, options), partSizeOf(options)), key };
}

function pathOf(key: string): string {
  return `/${encodeKey(key)}`;
}

/** S3 can answer 200 and then put an error, or nothing, in the body. */
function unlessDocument(root: string): (reply: Reply) => string | undefined {
  return (reply) => (isDocument(textOf(reply), root) ? undefined : `${describeReply(reply)} with no ${root}`);
}

class S3Service implements Service {
  readonly client: Client;
  readonly isOfficial: boolean;
  readonly limits = { parts: 10_000, partsInFlight: 4, keysPerDelete: 1000 };
  readonly #writeHeaders: Readonly<Record<string, string>>;

  constructor(storeUrl: string, bucket: string, options: S3Options) {
    const signer = new S3Signer(bucket, options);
    this.client = new Client(storeUrl, signer, options);
    this.isOfficial = !signer.endpoint && !options.fetch;
    this.#writeHeaders = parseHeaders("writeHeaders", options.writeHeaders);
  }

  getCall(key: string): Call {
    return { method: "GET", path: pathOf(key) };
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
    const reply = await this.client.send({ method: "HEAD", path: pathOf(purpose.key) }, purpose);
    return infoFromHeaders(this.client.store, purpose, reply);
  }

  async listPage({ after, shallow }: ListOptions, token: string | undefined, purpose: Purpose): Promise<Page> {
    const query = {
      "list-type": "2",
      // XML cannot hold every character that a key can.
      "encoding-type": "url",
      prefix: purpose.key,
      delimiter: shallow ? "/" : undefined,
      // MinIO refuses to start outside the prefix.
      "start-after": !token && after?.startsWith(purpose.key) ? after : undefined,
      "continuation-token": token,
    };
    const flaw = unlessDocument("ListBucketResult");
    const xml = textOf(await this.client.expect({ method: "GET", path: "/", query, flaw }, purpose));
    const isEscaped = elementText(xml, "EncodingType") === "url";
    const objects = elements(xml, "Contents").map((entry) => {
      const text = elementText(entry, "Key");
      const key = isEscaped && text !== undefined ? decodeURIComponent(text.replaceAll("+", " ")) : text;
      return parseInfo(this.client.store, purpose, key, elementText(entry, "Size"), elementText(entry, "LastModified"));
    });
    if (elementText(xml, "IsTruncated") === "false") return { objects, token: undefined };
    const next = elementText(xml, "NextContinuationToken");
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
      "x-amz-checksum-sha256": toBase64(await crypto.subtle.digest("SHA-256", body)),
    };
    const reply = await this.client.send({ method: "POST", path: "/", query: { delete: "" }, headers, body }, purpose);
    const deleted = isSuccess(reply) ? elements(textOf(reply), "Deleted") : [];
    const gone = new Set(deleted.map((entry) => elementText(entry, "Key")));
    return keys.filter((key) => !gone.has(key));
  }

  async startParts(start: Purpose): Promise<PartSession> {
    const { client } = this;
    const path = pathOf(start.key);
    const mark = crypto.randomUUID();
    const headers = { ...this.#writeHeaders, [UPLOAD_MARK]: mark };
    const flaw = unlessDocument("InitiateMultipartUploadResult");
    const started = await client.expect({ method: "POST", path, query: { uploads: "" }, headers, flaw }, start);
    const uploadId = elementText(textOf(started), "UploadId");
    if (!uploadId) throw failed(client.store, start, "the service started an upload without giving its id");
    const parts: string[] = [];
    return {
      async send(index, body, _isLast, purpose) {
        const partNumber = String(index + 1);
        const reply = await client.expect({ method: "PUT", path, query: { partNumber, uploadId }, body }, purpose);
        const etag = reply.headers.get("etag");
        if (!etag) throw failed(client.store, purpose, "a part has no ETag. In a browser, let CORS expose that header");
        parts[index] = `<Part>${element("PartNumber", partNumber)}${element("ETag", etag)}</Part>`;
      },
      async complete(_partCount, purpose) {
        const body = utf8(`<CompleteMultipartUpload ${NAMESPACE}>${parts.join("")}</CompleteMultipartUpload>`);
        const flaw = unlessDocument("CompleteMultipartUploadResult");
        const reply = await client.send({ method: "POST", path, query: { uploadId }, body, flaw }, purpose);
        if (isSuccess(reply)) return;
        // An attempt whose reply was lost may have completed the upload, which makes its id unknown.
        const object = reply.status === 404 ? await client.send({ method: "HEAD", path }, purpose) : undefined;
        if (object?.headers.get(UPLOAD_MARK) !== mark) throw refused(client.store, purpose, reply);
      },
      async abort(purpose) {
        const reply = await client.send({ method: "DELETE", path, query: { uploadId } }, purpose);
        if (!isSuccess(reply) && reply.status !== 404) throw refused(client.store, purpose, reply);
      },
    };
  }
}
