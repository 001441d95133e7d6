import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { storeContract } from "../src/contract/index.ts";
import { MemoryStore } from "../src/index.ts";
import { openLocal } from "../src/local/index.ts";

const root = fs.mkdtempSync(join(tmpdir(), "varve-local-"));
afterAll(() => fs.rmSync(root, { recursive: true }));
afterEach(() => vi.restoreAllMocks());

function open(options = { fsync: false }) {
  const folder = join(root, randomUUID());
  return { folder, ...openLocal(folder, options) };
}

describe.each([
  ["memory", () => ({ store: new MemoryStore(), key: "t" })],
  ["local", open],
])("%s", (_name, target) => {
  for (const { name, run } of storeContract()) test(name, () => run(target()));
});

test("the contract fails a store that overwrites", async () => {
  const store = new MemoryStore();
  store.putIfAbsent = (key, bytes) => store.put(key, bytes).then(() => true);
  const race = storeContract().find(({ name }) => name.includes("lets exactly one"));
  await expect(race.run({ store, key: "t" })).rejects.toThrow("winners");
});

test("O2: racing processes each get their own versions", async () => {
  const { folder } = open();
  const script = `
    const { openLocal } = await import(${JSON.stringify(new URL("../src/local/index.ts", import.meta.url).href)});
    const { store, key } = openLocal(process.argv[1], { fsync: false });
    for (let version = 0, done = 0; done < 100; version++) {
      if (await store.putIfAbsent(key + "/" + version, Buffer.from(process.pid + "-" + done))) done++;
    }`;
  const args = ["--import", "tsx", "--input-type=module", "-e", script, folder];
  await Promise.all([0, 1, 2].map(() => promisify(execFile)(process.execPath, args)));
  const contents = fs.readdirSync(folder).map((name) => fs.readFileSync(join(folder, name), "utf8"));
  expect([contents.length, new Set(contents).size]).toEqual([300, 300]);
});

test("O2: syncs the file before it is linked, and new folders after", async () => {
  const { store, key, folder } = open({});
  const synced = [];
  vi.spyOn(fs, "fsync").mockImplementation((fd, done) => {
    synced.push([fs.fstatSync(fd).ino, fs.existsSync(join(folder, "log/0"))]);
    done(null);
  });
  await store.putIfAbsent(`${key}/log/0`, new Uint8Array(1));
  expect(synced[0]).toEqual([fs.statSync(join(folder, "log/0")).ino, false]);
  for (const path of [join(folder, "log"), folder, root]) expect(synced).toContainEqual([fs.statSync(path).ino, true]);
});

test("a large upload fails if an early sync did, though later ones succeed", async () => {
  const { store, key, folder } = open({});
  let calls = 0;
  const failure = Object.assign(new Error("EIO: i/o error"), { code: "EIO", syscall: "fsync" });
  vi.spyOn(fs, "fsync").mockImplementation((_fd, done) => setImmediate(done, calls++ === 0 ? failure : null));
  const upload = store.upload(`${key}/large`);
  for (let part = 0; part < 5; part++) await upload.write(new Uint8Array(8 << 20));
  expect(calls).toBe(1);
  await expect(upload.finish()).rejects.toMatchObject({ code: "STORAGE_FAILED", errno: "EIO" });
  expect(fs.readdirSync(folder)).toEqual([]);
});

test("reads past 2 GiB into the caller's buffer", async () => {
  const pool = new Uint8Array(64);
  const { store, key, folder } = open({ allocate: () => pool });
  const fd = fs.openSync(folder, "w");
  fs.writeSync(fd, "far", 2 ** 32 + 5);
  fs.closeSync(fd);
  const bytes = await store.getRange(key, 2 ** 32 + 5, 3);
  expect(Buffer.from(bytes).toString()).toBe("far");
  expect(bytes.buffer).toBe(pool.buffer);
});

test("lists no linked folder, and stats only what it returns", async () => {
  const { store, key, folder } = open();
  for (const name of ["t/1", "t/2", "outside/x"]) await store.put(`${key}/${name}`, new Uint8Array(1));
  fs.symlinkSync(join(folder, "outside"), join(folder, "t/3"));
  const lstat = vi.spyOn(fs, "lstatSync");
  const listed = [];
  for await (const page of store.list(`${key}/t/`, { after: `${key}/t/1` })) listed.push(...page);
  expect(listed.map((info) => info.key)).toEqual([`${key}/t/2`]);
  expect(lstat.mock.calls.flat()).not.toContain(join(folder, "t/1"));
});

test("takes a path literally and a URL decoded", () => {
  expect(openLocal("/a/50%20 #?/").key).toBe("a/50%20 #?");
  expect(openLocal(pathToFileURL("/a/50%20 #?")).key).toBe("a/50%20 #?");
  expect(`/${openLocal("./x/../y").key}`).toBe(join(process.cwd(), "y"));
});

test("a range is read off the event loop, however short", async () => {
  const { store, key } = open();
  await store.put(`${key}/a`, Uint8Array.of(1, 2, 3));
  const blocking = vi.spyOn(fs, "readSync");
  expect([...(await store.getRange(`${key}/a`, 1, 2))]).toEqual([2, 3]);
  expect(blocking).not.toHaveBeenCalled();
});

test("reads of ranges hold few files open, however many are asked for and through however many stores", async () => {
  const { folder, store, key } = open();
  await store.put(`${key}/a`, Uint8Array.of(1, 2, 3));
  const [opened, closed] = [vi.spyOn(fs, "openSync"), vi.spyOn(fs, "closeSync")];
  const { fstatSync } = fs;
  let most = 0;
  vi.spyOn(fs, "fstatSync").mockImplementation((fd) => {
    most = Math.max(most, opened.mock.calls.length - closed.mock.calls.length);
    return fstatSync(fd);
  });
  const read = (_, index) => openLocal(folder).store.getRange(`${key}/a`, index % 4, 1);
  const results = await Promise.allSettled(Array.from({ length: 400 }, read));
  expect(results.map(({ value, reason }) => value?.[0] ?? reason.code)).toEqual(
    Array.from({ length: 100 }, () => [1, 2, 3, "OUT_OF_RANGE"]).flat(),
  );
  expect(most).toBeLessThanOrEqual(32);
});

test("any number of uploads can be under way at once, with few files open", async () => {
  const { store, key } = open({});
  const [opened, closed] = [vi.spyOn(fs, "openSync"), vi.spyOn(fs, "closeSync")];
  const held = () => opened.mock.results.filter(({ type }) => type === "return").length - closed.mock.calls.length;
  let most = 0;
  vi.spyOn(fs, "fsync").mockImplementation((_fd, done) => {
    most = Math.max(most, held());
    setImmediate(done, null);
  });
  // Every upload has written to its file before any of them ends.
  const uploads = Array.from({ length: 100 }, (_, index) => store.upload(`${key}/${index % 12}/${index}`));
  const large = new Uint8Array(1 << 20).fill(7);
  await Promise.all(uploads.map((upload) => upload.write(large)));
  expect(held()).toBe(16);
  await Promise.all(uploads.map((upload, index) => upload.write(Uint8Array.of(index))));
  await Promise.all(uploads.map((upload, index) => (index % 10 === 0 ? upload.abort() : upload.finish())));
  expect([most <= 48, held()]).toEqual([true, 0]);
  for (const index of [1, 55, 99])
    expect([...(await store.getRange(`${key}/${index % 12}/${index}`, large.length - 1, 2))]).toEqual([7, index]);
});

test.each(["EPERM", "ENOTSUP", "EISDIR", "EINVAL"])(
  "a disk whose link fails with %s has no hard links",
  async (code) => {
    const { store, key, folder } = open();
    vi.spyOn(fs, "linkSync").mockImplementation(() => {
      throw Object.assign(new Error(code), { code, syscall: "link" });
    });
    await expect(store.putIfAbsent(`${key}/0`, new Uint8Array(1))).rejects.toMatchObject({
      code: "UNSUPPORTED_FEATURE",
    });
    expect(fs.readdirSync(folder)).toEqual([]);
  },
);
