import { createHash } from "node:crypto";
import { openStore } from "../src/index.ts";

export const KEYS = { accessKeyId: "id", secretAccessKey: "secret" };
const KEY_HEADER = "x-amz-server-side-encryption-customer-key";
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("base64");
const xml = (root, body) => new Response(`<${root}>${body}</${root}>`);

/**
 * The parts of S3's documented behaviour that MinIO lacks, as a `fetch`. `rules.refuse` may give an error's status,
 * code and message for any request.
 */
export function imitateS3(rules = {}) {
  const [objects, uploads, seen] = [new Map(), new Map(), []];
  let started = 0;

  function list(query) {
    if (rules.isDirectory && query.has("start-after")) return [400, "InvalidRequest"];
    const [prefix, after] = [query.get("prefix"), query.get("start-after") ?? ""];
    const isShown = (key) => key.startsWith(prefix) && !(query.has("delimiter") && key.includes("/", prefix.length));
    const keys = [...objects.keys()].filter((key) => isShown(key) && key > after).sort();
    if (rules.isDirectory) keys.sort((a, b) => sha256(a).localeCompare(sha256(b)));
    const at = Number(query.get("continuation-token"));
    const entries = keys.slice(at, at + 7).map((key) => {
      const { bytes, time } = objects.get(key);
      const facts = `<Size>${bytes.length}</Size><LastModified>${time.toISOString()}</LastModified>`;
      return `<Contents><Key>${encodeURIComponent(key)}</Key>${facts}<ETag>&quot;${sha256(bytes)}&quot;</ETag></Contents>`;
    });
    const next = `<IsTruncated>${at + 7 < keys.length}</IsTruncated><NextContinuationToken>${at + 7}</NextContinuationToken>`;
    return xml("ListBucketResult", `<EncodingType>url</EncodingType>${entries.join("")}${next}`);
  }

  function store(key, bytes, secret) {
    objects.set(key, { bytes, secret, time: new Date(Math.floor(Date.now() / 1000) * 1000) });
  }

  function multipart({ method, key, query, headers, body }) {
    if (query.has("uploads")) {
      uploads.set(`u${++started}`, {
        parts: [],
        secret: headers[KEY_HEADER],
        sums: headers["x-amz-checksum-algorithm"],
      });
      return xml("InitiateMultipartUploadResult", `<UploadId>u${started}</UploadId>`);
    }
    const upload = uploads.get(query.get("uploadId"));
    if (!upload) return [404, "NoSuchUpload"];
    if (method === "PUT") {
      if (upload.secret !== headers[KEY_HEADER]) return [400, "InvalidRequest"];
      if (Boolean(upload.sums) !== "x-amz-checksum-sha256" in headers) return [400, "InvalidRequest", "Type mismatch"];
      upload.parts[query.get("partNumber") - 1] = body;
      return new Response(null, { headers: { etag: "e" } });
    }
    uploads.delete(query.get("uploadId"));
    if (method === "DELETE") return new Response(null, { status: 204 });
    if (upload.sums && !upload.parts.every((part) => body.includes(sha256(part)))) return [400, "InvalidPart"];
    store(key, Buffer.concat(upload.parts), upload.secret);
    return xml("CompleteMultipartUploadResult", "");
  }

  function answer(request) {
    const { method, key, query, headers, body } = request;
    const checksum = headers["x-amz-checksum-sha256"];
    if (checksum && checksum !== sha256(body)) return [400, "BadDigest"];
    if (rules.isLocked && method === "PUT" && !checksum)
      return [400, "InvalidRequest", "Content-MD5 OR x-amz-checksum- HTTP header is required with Object Lock"];
    if (query.has("session")) {
      const fields = `<AccessKeyId>session</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t${++started}</SessionToken>`;
      return xml("CreateSessionResult", `<Credentials>${fields}</Credentials>`);
    }
    if (query.has("list-type")) return list(query);
    if (query.has("delete")) return [501, "NotImplemented"];
    if (query.has("uploads") || query.has("uploadId")) return multipart(request);
    if (method === "PUT" && headers["if-none-match"] && objects.has(key)) return [412, "PreconditionFailed"];
    if (method === "PUT") store(key, body, headers[KEY_HEADER]);
    if (method === "DELETE") objects.delete(key);
    if (method === "PUT" || method === "DELETE") return new Response(null);
    if (!objects.has(key)) return [404, "NoSuchKey"];
    const { bytes, secret, time } = objects.get(key);
    if (secret !== headers[KEY_HEADER]) return [400, "InvalidRequest"];
    const facts = { "content-length": bytes.length, "last-modified": time.toUTCString(), etag: `"${sha256(bytes)}"` };
    return new Response(method === "HEAD" ? null : bytes, { headers: facts });
  }

  async function fetch(address, { method, headers, body }) {
    const { host, pathname, searchParams: query } = new URL(address);
    const key = decodeURIComponent(pathname)
      .split("/")
      .slice(host.endsWith(".amazonaws.com") ? 1 : 2)
      .join("/");
    const request = { method, host, key, query, headers, body: Buffer.from(body ?? []) };
    seen.push(request);
    const reply = rules.refuse?.(request) ?? answer(request);
    if (!Array.isArray(reply)) return reply;
    const [status, code, message = ""] = reply;
    const text = `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
    const date = new Date(Date.now() + (rules.clockAheadMs ?? 0)).toUTCString();
    return new Response(method === "HEAD" ? null : text, { status, headers: { date } });
  }

  const settings = { fetch, credentials: KEYS, env: {}, backoffMs: 0 };
  const open = (extra = {}, bucket = "b") => openStore(`s3://${bucket}/t`, { ...settings, ...extra });
  return { seen, uploads, settings, open };
}
