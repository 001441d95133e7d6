import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadNative, loadWasm } from "@varve/native";
import { MemoryStore } from "@varve/storage";
import { expect, onTestFinished } from "vitest";
import { createTable, openTable } from "../src/index.ts";

/** The values of `native` to test under. In CI a missing addon is a failure. */
export const BACK_ENDS = [
  "off",
  ...(loadNative().kernels || process.env.CI === "true" ? ["require"] : []),
  ...((await loadWasm()).kernels || process.env.CI === "true" ? ["wasm"] : []),
];

export const failure = (code, facts = {}) => expect.objectContaining({ code, ...facts });

export const range = (count, make = (index) => index) => Array.from({ length: count }, (_, index) => make(index));

export const byId = (rows) => rows.toSorted((a, b) => Number(a.id) - Number(b.id));

export async function ids(source, options = {}) {
  return byId(await source.scan(options).toArray()).map((row) => row.id);
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "varve-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A clock that stands still until a test, or a sleep, moves it. */
export function manualClock(start = Date.UTC(2026, 0, 10)) {
  const clock = {
    time: start,
    now: () => clock.time,
    sleep: async (milliseconds) => {
      clock.time += Math.ceil(milliseconds);
    },
  };
  return clock;
}

/** Passes each call of a store through `around(method, args, proceed)`. */
export function intercept(store, around) {
  const wrapped = { url: store.url, isLocal: store.isLocal };
  for (const method of ["get", "getRange", "head", "list", "put", "putIfAbsent", "upload", "delete"]) {
    wrapped[method] = (...args) => around(method, args, () => store[method](...args));
  }
  return wrapped;
}

/** A table at "t" in a store of its own, with ways to look behind it. */
export async function memoryTable({ native = "auto", ...definition }, clock = manualClock()) {
  const store = new MemoryStore({ clock: clock.now });
  const shared = { storage: store, native, environment: { now: clock.now, sleep: clock.sleep } };
  const commitKey = (version) => `t/_delta_log/${String(version).padStart(20, "0")}.json`;
  const actions = async (version) =>
    new TextDecoder()
      .decode(await store.get(commitKey(version)))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return {
    store,
    clock,
    commitKey,
    actions,
    table: await createTable("t", { ...shared, ...definition }),
    open: (options = {}) => openTable("t", { ...shared, ...options }),
    actionsOf: async (version, kind) => (await actions(version)).flatMap((action) => action[kind] ?? []),
    writeCommit: (version, lines) =>
      store.put(commitKey(version), new TextEncoder().encode(lines.map((line) => JSON.stringify(line)).join("\n"))),
    async keys(prefix = "t/") {
      const found = [];
      for await (const page of store.list(prefix)) found.push(...page.map(({ key }) => key));
      return found;
    },
  };
}

/** Gives whole numbers below a bound, the same for the same seed. */
export function drawing(seed) {
  let state = seed;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}
