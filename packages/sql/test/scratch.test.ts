import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { newScratchPath } from "../src/duckdb/scratch.ts";
import { openSession } from "../src/index.ts";

test("a session removes the scratch folders of processes that have ended, and no others", async () => {
  const folder = mkdtempSync(join(tmpdir(), "varve-"));
  vi.stubEnv("TMPDIR", folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  const live = basename(await newScratchPath());
  const dead = live.replace(`-${process.pid}_`, `-${spawnSync("true").pid}_`);
  const elsewhere = dead.replace("varve-duckdb-", "varve-duckdb-other");
  for (const name of [live, dead, `${dead}-spill`, elsewhere]) {
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, "part.csv"), "a\n");
  }
  const session = openSession();
  await session.execute("SELECT 1");
  await session.close();
  expect(readdirSync(folder).sort()).toEqual([live, elsewhere].sort());
});
