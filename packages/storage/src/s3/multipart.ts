import type { Client } from "../remote/client.ts";
import { describeReply, failed, isSuccess, type Purpose, type Reply, refused, utf8 } from "../remote/messages.ts";
import type { PartSession } from "../remote/service.ts";
import { childText, documentOf, element } from "../remote/xml.ts";
import { CHECKSUM_HEADER, checksumOf, demandsChecksum } from "./checksums.ts";

type HeaderValues = Readonly<Record<string, string>>;

export const NAMESPACE = 'xmlns="http://s3.amazonaws.com/doc/2006-03-01/"';
const UPLOAD_MARK = "x-amz-meta-varve-upload";

/** S3 can answer 200 and then put an error, or nothing, in the body. */
export function unlessDocument(root: string): (reply: Reply) => string | undefined {
  return (reply) => (documentOf(reply, root) ? undefined : `${describeReply(reply)} with no ${root}`);
}

export interface UploadTarget {
  readonly client: Client;
  readonly path: string;
  readonly writeHeaders: HeaderValues;
  /** Those of `writeHeaders` that every request for the object must repeat. */
  readonly keyHeaders: HeaderValues;
}

interface Started {
  readonly uploadId: string;
  /** Declared at the start, for all parts or none. */
  readonly hasChecksums: boolean;
}

/** Starts a multipart upload. Should the bucket turn out to demand checksums, it starts again with them. */
export async function startMultipart(
  target: UploadTarget,
  hasChecksums: boolean,
  start: Purpose,
): Promise<PartSession> {
  const { client, path, writeHeaders, keyHeaders } = target;
  const mark = crypto.randomUUID();
  const parts: string[] = [];

  async function begin(hasChecksums: boolean): Promise<Started> {
    const headers = {
      ...writeHeaders,
      ...(hasChecksums && { "x-amz-checksum-algorithm": "SHA256" }),
      [UPLOAD_MARK]: mark,
    };
    const flaw = unlessDocument("InitiateMultipartUploadResult");
    const reply = await client.expect({ method: "POST", path, query: { uploads: "" }, headers, flaw }, start);
    const uploadId = childText(documentOf(reply, "InitiateMultipartUploadResult"), "UploadId");
    if (!uploadId) throw failed(client.store, start, "the service started an upload without giving its id");
    return { uploadId, hasChecksums };
  }

  let current = await begin(hasChecksums);
  let restarting: Promise<void> | undefined;

  async function abort(purpose: Purpose): Promise<void> {
    const reply = await client.send({ method: "DELETE", path, query: { uploadId: current.uploadId } }, purpose);
    if (!isSuccess(reply) && reply.status !== 404) throw refused(client.store, purpose, reply);
  }

  async function restart(purpose: Purpose): Promise<void> {
    // The first upload holds no part, and the right to abort one is granted apart from the right to write.
    await abort(purpose).catch(() => undefined);
    current = await begin(true);
  }

  async function send(index: number, body: Uint8Array, isLast: boolean, purpose: Purpose): Promise<void> {
    await restarting;
    const { uploadId, hasChecksums } = current;
    const partNumber = String(index + 1);
    const checksum = hasChecksums ? await checksumOf(body) : undefined;
    const headers = { ...keyHeaders, ...(checksum && { [CHECKSUM_HEADER]: checksum }) };
    const reply = await client.send({ method: "PUT", path, query: { partNumber, uploadId }, headers, body }, purpose);
    if (!hasChecksums && (restarting || (demandsChecksum(reply) && parts.length === 0))) {
      restarting ??= restart(purpose);
      return send(index, body, isLast, purpose);
    }
    if (!isSuccess(reply)) throw refused(client.store, purpose, reply);
    const etag = reply.headers.get("etag");
    if (!etag) throw failed(client.store, purpose, "a part has no ETag. In a browser, let CORS expose that header");
    const stated = checksum ? element("ChecksumSHA256", checksum) : "";
    parts[index] = `<Part>${element("PartNumber", partNumber)}${element("ETag", etag)}${stated}</Part>`;
  }

  async function complete(_partCount: number, purpose: Purpose): Promise<void> {
    const body = utf8(`<CompleteMultipartUpload ${NAMESPACE}>${parts.join("")}</CompleteMultipartUpload>`);
    const flaw = unlessDocument("CompleteMultipartUploadResult");
    const query = { uploadId: current.uploadId };
    const reply = await client.send({ method: "POST", path, query, headers: keyHeaders, body, flaw }, purpose);
    if (isSuccess(reply)) return;
    // An attempt whose reply was lost may have completed the upload, which makes its id unknown.
    const object =
      reply.status === 404 ? await client.send({ method: "HEAD", path, headers: keyHeaders }, purpose) : undefined;
    if (object?.headers.get(UPLOAD_MARK) !== mark) throw refused(client.store, purpose, reply);
  }

  return { send, complete, abort };
}
