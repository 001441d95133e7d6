import { generateKeyPairSync, verify } from "node:crypto";
import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { storeContract } from "../src/contract/index.ts";
import { MemoryStore, openStore } from "../src/index.ts";

const KEYS = { accessKeyId: "id", secretAccessKey: "SECRET", sessionToken: "SECRET-TOKEN" };
const TIME = "2024-01-02T03:04:05.000Z";
const reply = (status, body = null, headers = {}) => new Response(body, { status, headers });

/** A store whose requests reach no network: they are recorded, and answered in turn. */
async function scripted(location, settings, ...replies) {
  const seen = [];
  async function fetch(url, init) {
    seen.push({ url, ...init });
    const next = replies.shift();
    return typeof next === "function" ? next(init) : next;
  }
  return { seen, ...(await openStore(location, { fetch, backoffMs: 0, ...settings })) };
}
const s3 = (...replies) => scripted("s3://b", { credentials: KEYS, env: {} }, ...replies);

async function keysOf(pages) {
  const keys = [];
  for await (const page of pages) keys.push(...page.map(({ key }) => key));
  return keys;
}

describe("O4: HTTP, from a server that ignores Range", () => {
  for (const { name, run } of storeContract({ readOnly: true })) {
    test(name, async () => {
      const writer = new MemoryStore();
      const fetch = (url) =>
        writer.get(decodeURIComponent(new URL(url).pathname.slice(1))).then(
          (bytes) => reply(200, bytes),
          () => reply(404),
        );
      await run({ ...(await openStore("https://host.test/t", { fetch })), writer });
    });
  }
});

test("O4: takes no shifted or short range", async () => {
  const part = (body, range) => reply(206, body, { "content-range": `bytes ${range}/9` });
  const { store } = await s3(part("abc", "0-2"), part("cd", "2-4"), part("cd", "2-3"), part("cde", "2-4"));
  expect(Buffer.from(await store.getRange("k", 2, 3)).toString()).toBe("cde");
});

test("O4: refreshes credentials that expire or are turned down", async () => {
  let calls = 0;
  const credentials = () => ({ token: `t${++calls}`, expiresOnTimestamp: calls === 1 ? 1 : Date.now() + 3_600_000 });
  const replies = [200, 200, 401, 200].map((status) => reply(status));
  const { store, seen } = await scripted("az://c@acct", { credentials, env: {} }, ...replies);
  for (const key of "abc") await store.get(key);
  expect(seen.map(({ headers }) => headers.authorization.slice(7))).toEqual(["t1", "t2", "t2", "t3"]);
});

test("O4: bounds the requests in flight", async () => {
  let [active, most] = [0, 0];
  async function fetch() {
    most = Math.max(most, ++active);
    await new Promise(setImmediate);
    active--;
    return reply(200);
  }
  const { store } = await openStore("https://host.test", { fetch, concurrency: 3 });
  await Promise.all(Array.from({ length: 20 }, () => store.get("k")));
  expect(most).toBe(3);
});

test("O1: repeats a write after S3's conflict, and then knows that it lost", async () => {
  const { store } = await s3(reply(412), reply(409, "<Code>ConditionalRequestConflict</Code>"), reply(412));
  expect(await store.putIfAbsent("k", new Uint8Array(1))).toBe(false);
});

test("O1: does not know the outcome of a write aborted in flight", async () => {
  const controller = new AbortController();
  const { store } = await s3(reply(412), ({ signal }) => {
    controller.abort();
    signal.throwIfAborted();
  });
  const write = store.putIfAbsent("k", new Uint8Array(1), { signal: controller.signal });
  await expect(write).rejects.toMatchObject({ code: "OUTCOME_UNKNOWN" });
});

test("O3: follows a token past an empty page, unescapes keys and skips folder markers", async () => {
  const page = (body) => reply(200, `<ListBucketResult>${body}</ListBucketResult>`);
  const entry = (key) => `<Contents><Key>${key}</Key><Size>0</Size><LastModified>${TIME}</LastModified></Contents>`;
  const { store, seen } = await s3(
    page("<IsTruncated>true</IsTruncated><NextContinuationToken>a&amp;b</NextContinuationToken>"),
    reply(200, "<ListBucketResult><IsTruncated>false</IsTruncated>"),
    page(`<IsTruncated>false</IsTruncated>${["t/", "t/x_$folder$", "t/&lt;&#34;&amp;lt;"].map(entry).join("")}`),
  );
  expect(await keysOf(store.list("t/"))).toEqual(['t/<"&lt;']);
  expect(new URL(seen[2].url).searchParams.get("continuation-token")).toBe("a&b");
});

test("O5: sees an error in the body of a 200", async () => {
  const error = () => reply(200, "<Error><Code>InternalError</Code></Error>");
  const started = reply(200, "<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>");
  const part = () => reply(200, null, { etag: "e" });
  const { store, seen } = await s3(
    started,
    part,
    part,
    ...Array(9).fill(error),
    reply(204),
    error,
    reply(204),
    reply(403),
  );
  await expect(store.put("k", new Uint8Array(9 << 20))).rejects.toThrow("InternalError");
  expect(seen.at(-1).method).toBe("DELETE");
  await expect(store.delete(["a", "b"])).rejects.toMatchObject({ code: "ACCESS_DENIED" });
});

test("moves to the bucket's region, and follows no other redirect", async () => {
  const moved = reply(301, null, { "x-amz-bucket-region": "eu-west-1" });
  const { store, seen } = await s3(moved, reply(307, null, { location: "https://other.test/k" }));
  await expect(store.get("k")).rejects.toMatchObject({ code: "STORAGE_FAILED", status: 307 });
  expect(seen.map(({ url, redirect }) => [url, redirect])).toEqual([
    ["https://b.s3.us-east-1.amazonaws.com/k", "manual"],
    ["https://b.s3.eu-west-1.amazonaws.com/k", "manual"],
  ]);
});

test("sends HTTP headers to their own origin only", async () => {
  const hops = ["/b", "https://other.test/c"].map((location) => reply(302, null, { location }));
  const { store, seen } = await scripted("https://host.test", { headers: { "X-Key": "SECRET" } }, ...hops, reply(200));
  await store.get("a");
  expect(seen.map(({ headers }) => headers["x-key"])).toEqual(["SECRET", "SECRET", undefined]);
});

test("shows no secret that a reply, a network error or a provider quotes", async () => {
  const leak = () => Promise.reject(new Error("SECRET"));
  const opened = [
    await s3(reply(403, "<Error><Code>AccessDenied</Code><Message>SECRET-TOKEN</Message></Error>")),
    await s3(...Array(9).fill(leak)),
    await scripted("s3://b", { credentials: leak, env: {} }),
  ];
  const errors = await Promise.all(opened.map(({ store }) => store.get("k").catch((error) => error)));
  expect(errors.map(({ code }) => code)).toEqual(["ACCESS_DENIED", "STORAGE_FAILED", "MISSING_CREDENTIALS"]);
  expect(inspect(errors, { depth: 9 })).not.toContain("SECRET");
});

test("signs a token with a Google service account's key", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const serviceAccount = { client_email: "a@b.test", private_key: privateKey.export({ type: "pkcs8", format: "pem" }) };
  const { store, seen } = await scripted("gs://b", { credentials: { serviceAccount }, env: {} }, reply(200));
  await store.get("k");
  const [header, claims, signature] = seen[0].headers.authorization.slice(7).split(".");
  expect(verify("sha256", Buffer.from(`${header}.${claims}`), publicKey, Buffer.from(signature, "base64url"))).toBe(
    true,
  );
  expect(JSON.parse(Buffer.from(claims, "base64url"))).toMatchObject({ iss: "a@b.test", sub: "a@b.test" });
});
