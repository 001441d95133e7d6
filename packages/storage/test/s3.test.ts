import { createHash, createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import { storeContract } from "../src/contract/index.ts";
import { imitateS3, KEYS } from "./s3-imitation.ts";

const ELSEWHERE = { endpoint: "https://s3.example.test" };
const DIRECTORY = "logs--apne1-az4--x-s3";
const SSE_C = {
  "X-Amz-Server-Side-Encryption-Customer-Algorithm": "AES256",
  "X-Amz-Server-Side-Encryption-Customer-Key": "a2V5",
  "x-amz-storage-class": "STANDARD_IA",
};
const ONE = Uint8Array.of(1);
const cases = storeContract().filter(({ name }) => /^(reads back|O4|O3: lists a folder|O5|O1|J9|tags)/.test(name));

describe.each([
  ["a bucket with Object Lock on AWS", { isLocked: true }, {}],
  ["a bucket with Object Lock elsewhere", { isLocked: true }, ELSEWHERE],
  ["a customer's encryption key", {}, { writeHeaders: SSE_C }],
  ["a directory bucket", { isDirectory: true }, { concurrency: 1 }, DIRECTORY],
])("%s", (_title, rules, settings, bucket = "b") => {
  test("keeps the contract", async () => {
    for (const { run } of cases) await run(await imitateS3(rules).open(settings, bucket));
  }, 60_000);
});

test("an upload in parts starts again once the bucket demands checksums, and leaves no other behind", async () => {
  const { open, uploads } = imitateS3({ isLocked: true });
  const { store } = await open({ ...ELSEWHERE, partSize: 5 << 20 });
  const bytes = Buffer.alloc(16 << 20, "varve");
  await store.put("k", bytes);
  expect([bytes.equals(await store.get("k")), uploads.size]).toEqual([true, 0]);
});

test("a service other than AWS gets no checksum that it has not asked for", async () => {
  const { open, seen } = imitateS3();
  await (await open(ELSEWHERE)).store.put("k", ONE);
  expect(Object.keys(seen[0].headers).filter((name) => name.includes("checksum"))).toEqual([]);
});

test("a read repeats the customer's key, and no other header of the write", async () => {
  const { open, seen } = imitateS3();
  const { store } = await open({ writeHeaders: SSE_C });
  await store.put("k", ONE);
  await store.get("k");
  expect(seen.map(({ headers }) => "x-amz-storage-class" in headers)).toEqual([true, false]);
});

test("a directory bucket is reached in its zone, through a session that is renewed", async () => {
  let stale = "";
  const refuse = ({ headers }) => (headers["x-amz-s3session-token"] === stale ? [403, "AccessDenied"] : undefined);
  const { open, seen } = imitateS3({ isDirectory: true, refuse });
  const { store } = await open(
    { credentials: { ...KEYS, sessionToken: "own" }, env: { AWS_REGION: "eu-west-1" } },
    DIRECTORY,
  );
  await store.put("a b", ONE);
  stale = "t1";
  await store.get("a b");
  const tokens = seen.map(({ headers }) => [headers["x-amz-security-token"], headers["x-amz-s3session-token"]].join());
  expect(tokens).toEqual(["own,", ",t1", ",t1", "own,", ",t2"]);

  const { host, headers } = seen.at(-1);
  expect(host).toBe(`${DIRECTORY}.s3express-apne1-az4.ap-northeast-1.amazonaws.com`);
  // Signature Version 4, worked by hand, with the path escaped once.
  const names = ["host", "x-amz-content-sha256", "x-amz-date", "x-amz-s3session-token"];
  const lines = names.map((name) => `${name}:${headers[name] ?? host}`);
  const request = ["GET", "/a%20b", "", ...lines, "", names.join(";"), "UNSIGNED-PAYLOAD"].join("\n");
  const scope = [headers["x-amz-date"].slice(0, 8), "ap-northeast-1", "s3express", "aws4_request"];
  const text = [
    "AWS4-HMAC-SHA256",
    headers["x-amz-date"],
    scope.join("/"),
    createHash("sha256").update(request).digest("hex"),
  ];
  const signature = [...scope, text.join("\n")].reduce(
    (key, part) => createHmac("sha256", key).update(part).digest(),
    "AWS4s",
  );
  expect(headers.authorization).toContain(`Signature=${signature.toString("hex")}`);
});

test("an expired token is renewed on HEAD, whose reply has no body to say so", async () => {
  const refuse = ({ headers }) => (headers["x-amz-security-token"] === "t1" ? [400, "ExpiredToken"] : undefined);
  let calls = 0;
  const { open } = imitateS3({ refuse });
  const { store } = await open({ credentials: () => ({ ...KEYS, sessionToken: `t${++calls}` }) });
  expect([await store.head("k"), calls]).toEqual([undefined, 2]);
  const fixed = await open({ credentials: { ...KEYS, sessionToken: "t1" } });
  await expect(fixed.store.head("k")).rejects.toThrow("token may have expired");
});

test.each(["get", "head"])("a refused %s blames a clock that is out", async (method) => {
  const { store } = await imitateS3({ clockAheadMs: 3_600_000, refuse: () => [403, "RequestTimeTooSkewed"] }).open();
  await expect(store[method]("k")).rejects.toMatchObject({
    code: "ACCESS_DENIED",
    message: expect.stringContaining("clock is 60 minutes behind"),
    clockSkewMs: expect.closeTo(-3_600_000, -4),
  });
});

test("the clock is not blamed for what a policy forbids", async () => {
  const { store } = await imitateS3({ clockAheadMs: 600_000, refuse: () => [403, "AccessDenied"] }).open();
  await expect(store.get("k")).rejects.toThrow("Check the credentials");
});
