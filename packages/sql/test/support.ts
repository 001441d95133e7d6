import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openSession } from "../src/index.ts";

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "varve-sql-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A session in which each of `names` is a place for a table, and `run` gives a statement's rows. */
export function sessionWith(names = ["t"], options = {}) {
  const folder = scratchFolder();
  const at = (name) => join(folder, name);
  const session = openSession({
    tables: Object.fromEntries(names.map((name) => [name, at(name)])),
    fsync: false,
    ...options,
  });
  onTestFinished(() => session.close());
  const run = async (statement, parameters?) => (await session.execute(statement, { parameters })).toArray();
  const column = async (statement, parameters?) =>
    (await run(statement, parameters)).map((row) => Object.values(row)[0]);
  return { session, run, column, at };
}

export function seeded(seed) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

export const sessionsIn = (dialect) => (names?, options?) => sessionWith(names, { dialect, ...options });
