import { randomBytes, randomUUID } from "node:crypto";
import { inspect } from "node:util";
import { openStore } from "@varve/storage";
import { storeContract } from "@varve/storage/contract";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import {
  azureSas,
  type FaultProxy,
  type ObjectServer,
  SERVER_KINDS,
  scripted,
  seeded,
  startProxy,
  startServer,
} from "../../src/servers/index.ts";

const MiB = 1 << 20;
const bytes = (text) => new TextEncoder().encode(text);
const text = (data) => new TextDecoder().decode(data);
const isCommit = (request) => request.isConditional && request.bodyBytes > 0;

describe.each(SERVER_KINDS)("%s", (kind) => {
  let server: ObjectServer;
  let proxy: FaultProxy;
  beforeAll(async () => {
    server = await startServer(kind);
    proxy = await startProxy(server.origin);
  });
  afterAll(() => Promise.all([proxy?.stop(), server?.stop()]));
  beforeEach(() => proxy.reset());

  const open = (extra = {}) =>
    openStore(server.location(randomUUID()), { ...server.settings(proxy.origin), backoffMs: 0, ...extra });
  async function requestsOf(call) {
    proxy.reset();
    await call();
    return proxy.requests.length;
  }

  for (const { name, run } of storeContract()) {
    test(name, async () => run(await openStore(server.location(randomUUID()), server.settings())));
  }

  test("takes its settings from variables", async () => {
    const { store, key } = await openStore(server.location(randomUUID()), { env: server.variables() });
    await store.put(key, bytes("a"));
    expect(text(await store.get(key))).toBe("a");
  });

  test("spends one request on each small call, and proves the condition once", async () => {
    const { store, key } = await open();
    expect(await requestsOf(() => store.putIfAbsent(`${key}/0`, bytes("a")))).toBe(3);
    expect(await requestsOf(() => store.putIfAbsent(`${key}/1`, bytes("a")))).toBe(1);
    const { store: later } = await open();
    expect(await requestsOf(() => later.putIfAbsent(`${key}/2`, bytes("a")))).toBe(2);
    expect(await requestsOf(() => store.put(`${key}/3`, bytes("abc")))).toBe(1);
    expect(await requestsOf(() => store.getRange(`${key}/3`, 1, 1))).toBe(1);
    expect(await requestsOf(() => store.head(`${key}/3`))).toBe(1);
    expect(await requestsOf(() => store.delete([0, 1, 2, 3, 4].map((name) => `${key}/${name}`)))).toBe(1);
    expect(await store.head(`${key}/3`)).toBeUndefined();
  });

  test("O1: refuses to commit where the condition is ignored", async () => {
    const { store, key } = await open();
    proxy.reset(() => "hide-conflict");
    await expect(store.putIfAbsent(`${key}/0`, bytes("a"))).rejects.toMatchObject({ code: "CONDITION_IGNORED" });
    expect(await store.head(`${key}/0`)).toBeUndefined();
  });

  test.each(["drop-response", "cut-body", "late-500"])(
    "O1: never calls its own write taken after %s",
    async (fault) => {
      const { store, key } = await open();
      proxy.reset(scripted([fault], isCommit));
      await expect(store.putIfAbsent(`${key}/0`, bytes("a"))).rejects.toMatchObject({ code: "OUTCOME_UNKNOWN" });
      expect(text(await store.get(`${key}/0`))).toBe("a");
    },
  );

  test("O4: gets past throttling, cut bodies and stalls", async () => {
    const { store, key } = await open({ timeoutMs: 1000, retries: 20 });
    proxy.reset(scripted([429, 503, 500, "drop-request"], isCommit));
    expect(await store.putIfAbsent(`${key}/0`, bytes("0123456789"))).toBe(true);
    proxy.reset(scripted(["cut-body", "stall", "stall-body", 429]));
    expect(text(await store.getRange(`${key}/0`, 2, 6))).toBe("234567");
    proxy.reset(() => 503);
    await expect(store.head(`${key}/0`)).rejects.toMatchObject({ code: "STORAGE_FAILED", attempts: 21 });
  });

  test("O1: racing writers lose and repeat nothing under random faults", async () => {
    const { store: reader, key } = await open({ retries: 30 });
    proxy.reset(seeded(7, 0.25));
    const landed = [];
    async function write(writer) {
      const { store } = await open({ retries: 30 });
      for (let version = 0, done = 0; done < 5; version++) {
        const [name, content] = [`${key}/${version}`, `${writer}-${done}`];
        const won = await store.putIfAbsent(name, bytes(content)).catch(async (error) => {
          expect(error.code).toBe("OUTCOME_UNKNOWN");
          return text(await store.get(name)) === content;
        });
        if (won) landed.push([version, `${writer}-${done++}`]);
      }
    }
    await Promise.all([0, 1, 2, 3].map(write));
    const stored = [];
    for (let version = 0; version < 20; version++) stored.push([version, text(await reader.get(`${key}/${version}`))]);
    expect(landed.sort((a, b) => a[0] - b[0])).toEqual(stored);
    expect(await reader.head(`${key}/20`)).toBeUndefined();
  });

  test("O5: sends equal parts, and repeats one that is refused", async () => {
    const { store, key } = await open({ partSize: 5 * MiB });
    const data = randomBytes(11 * MiB);
    proxy.reset(scripted([503], (request) => request.bodyBytes === MiB));
    await store.put(key, data);
    const sizes = proxy.requests.map((request) => request.bodyBytes / MiB).filter((size) => size >= 1);
    expect(sizes.sort()).toEqual([1, 1, 5, 5]);
    expect(data.equals(await store.get(key))).toBe(true);
  });

  test("O5: aborts an upload whose part fails", async () => {
    const { store, key } = await open({ partSize: 5 * MiB, retries: 1 });
    proxy.reset((request) => (request.bodyBytes === MiB ? 500 : undefined));
    await expect(store.put(key, new Uint8Array(6 * MiB))).rejects.toMatchObject({ code: "STORAGE_FAILED" });
    expect(proxy.requests.filter((request) => request.method === "DELETE")).toHaveLength(kind === "azurite" ? 0 : 1);
    expect(await store.head(key)).toBeUndefined();
  });

  if (kind === "fake-gcs") {
    const downloads = "download/storage/v1/b/lake/o/";
    for (const { name, run } of storeContract({ readOnly: true })) {
      test(`over plain HTTP: ${name}`, async () => {
        const { store, key } = await open();
        const writer = { put: (path, data) => store.put(path.slice(downloads.length), data) };
        await run({ ...(await openStore(`${proxy.origin}/${downloads}${key}`)), writer });
      });
    }

    // This emulator appends a repeated part, where the real service ignores it.
    test("O5: removes an upload that came out the wrong size", async () => {
      const { store, key } = await open({ partSize: 5 * MiB });
      proxy.reset(scripted(["drop-response"], (request) => request.bodyBytes === 5 * MiB));
      await expect(store.put(key, new Uint8Array(6 * MiB))).rejects.toMatchObject({ code: "STORAGE_FAILED" });
      expect(await store.head(key)).toBeUndefined();
    });
    return;
  }

  test("O5: finishes an upload whose last reply is lost", async () => {
    const { store, key } = await open({ partSize: 5 * MiB });
    proxy.reset(scripted(["drop-response"], (request) => /\?uploadId=|comp=blocklist/.test(request.url)));
    await store.put(key, new Uint8Array(6 * MiB));
    expect((await store.head(key)).size).toBe(6 * MiB);
  });

  test("O3: reports wrong credentials as denied, and shows none of them", async () => {
    const secret = randomBytes(24).toString("base64");
    const credentials =
      kind === "minio" ? { accessKeyId: "varvetest", secretAccessKey: secret } : { accountKey: secret };
    const { store, key } = await open({ credentials });
    for (const call of [() => store.head(key), () => store.list(`${key}/`).next(), () => store.delete([key, "b"])]) {
      const error = await call().catch((thrown) => thrown);
      expect(error.code).toBe("ACCESS_DENIED");
      expect(inspect([error, store], { depth: 9, showHidden: true })).not.toContain(secret);
    }
  });

  if (kind !== "azurite") return;
  test("works with a shared access signature", async () => {
    const sas = azureSas(server.variables().AZURE_STORAGE_ACCOUNT_KEY);
    const { store, key } = await open({ credentials: async () => ({ sas }) });
    expect(await store.putIfAbsent(`${key}/a`, bytes("a"))).toBe(true);
    await store.delete([`${key}/a`, `${key}/b`]);
    expect(await store.head(`${key}/a`)).toBeUndefined();
  });
});
