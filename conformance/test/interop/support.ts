import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadNative, loadWasm } from "@varve/native";
import { afterAll } from "vitest";

/** The values of `native` to test under. In CI a missing addon is a failure. */
export const BACK_ENDS = [
  "off",
  ...(loadNative().kernels || process.env.CI === "true" ? ["require"] : []),
  ...((await loadWasm()).kernels || process.env.CI === "true" ? ["wasm"] : []),
];

/** VARVE_INTEROP=full adds the cases that are too slow for every run. */
export const FULL = process.env.VARVE_INTEROP === "full";

export const range = (count, make = (index) => index) => Array.from({ length: count }, (_, index) => make(index));

export const byId = (rows) => rows.toSorted((a, b) => Number(a.id) - Number(b.id));

/** Gives paths for tables, in a folder that lasts until the file's tests end. VARVE_KEEP_TABLES=1 leaves it there. */
export function scratchTables() {
  const folder = mkdtempSync(join(tmpdir(), "varve-interop-"));
  afterAll(() => process.env.VARVE_KEEP_TABLES || rmSync(folder, { recursive: true, force: true }));
  let count = 0;
  return (name) => join(folder, `${name.replace(/\W+/g, "-").slice(0, 40)}-${count++}`);
}

export const logFile = (path, version, suffix = "json") =>
  join(path, "_delta_log", `${String(version).padStart(20, "0")}.${suffix}`);

export function actionsOf(path, version, kind) {
  const lines = readFileSync(logFile(path, version), "utf8").trim().split("\n");
  return lines.flatMap((line) => JSON.parse(line)[kind] ?? []);
}

/** Numbers from 0 up to 1, the same for the same seed. */
export function randomFrom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
