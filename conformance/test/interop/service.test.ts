import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createTable } from "@varve/table";
import { expect, onTestFinished, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";
import { spark } from "../../src/spark.ts";
import { FULL, randomFrom, range, scratchTables } from "./support.ts";

const newPath = scratchTables();

/** Kills the writer twice, each time in the middle of some upsert, and then lets it finish. */
async function upsertWithKills(path, slot) {
  const random = randomFrom(slot + 1);
  for (const killAt of [5 + Math.floor(random() * 15), 25 + Math.floor(random() * 15), undefined]) {
    const program = [join(import.meta.dirname, "upsert-writer.mjs"), path, slot];
    const child = spawn(process.execPath, program, { stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void child.kill("SIGKILL"));
    createInterface({ input: child.stdout }).on("line", (step) => {
      if (Number(step) >= killAt) setTimeout(() => child.kill("SIGKILL"), random() * 20);
    });
    const [code, signal] = await once(child, "close");
    expect(signal ?? code).toBe(killAt ? "SIGKILL" : 0);
  }
}

test.each(FULL ? ["false", "true"] : ["false"])(
  "eight processes upsert with kills, and lose or double nothing (vectors: %s)",
  async (vectors) => {
    const path = newPath("upserts");
    const properties = { "delta.enableDeletionVectors": vectors };
    await createTable(path, { schema: "key string, count int", properties });
    await Promise.all(range(8, (slot) => upsertWithKills(path, slot)));
    const expected = [["counter", 400], ...range(80, (at) => [`${Math.floor(at / 10)}-${at % 10}`, 5])];
    const rows = await deltaRs.rows(path);
    expect(rows.map(({ key, count }) => [key, count]).sort()).toEqual(expected.sort());
  },
  300_000,
);

test("Spark and delta-rs read and write a table after an erasure, and refuse its erased versions", async () => {
  const path = newPath("erased");
  const table = await createTable(path, {
    schema: "id int, email string",
    partitionBy: ["email"],
    data: [{ id: 1, email: "a" }],
  });
  await spark.sql(`INSERT INTO delta.\`${path}\` VALUES (2, 'b'), (3, 'c')`);
  await table.erase({ where: "email = 'b'", confirm: true });
  expect(readdirSync(path)).not.toContain("email=b");
  await spark.sql(`INSERT INTO delta.\`${path}\` VALUES (4, 'd')`);
  const ids = (rows) => rows.map(({ id }) => id).sort();
  expect(ids(await spark.sql(`SELECT id FROM delta.\`${path}\``))).toEqual([1, 3, 4]);
  expect(ids(await deltaRs.rows(path))).toEqual([1, 3, 4]);
  await expect(spark.sql(`SELECT id FROM delta.\`${path}\` VERSION AS OF 1`)).rejects.toThrow();
  await spark.sql(`VACUUM delta.\`${path}\``);
  expect(await table.count()).toBe(3);
});
