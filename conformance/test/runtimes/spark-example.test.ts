import { cp, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { repositoryRoot } from "../../src/cache.ts";
import { deltaRs } from "../../src/delta-rs.ts";
import { installSparkPeer } from "../../src/python.ts";
import { run } from "../../src/run.ts";
import { bundle } from "../../src/runtimes/bundle.ts";

test("Spark's executors read splits and write files, and a retried task counts once", async () => {
  const cwd = await mkdtemp(join(tmpdir(), "varve-spark-"));
  onTestFinished(() => rm(cwd, { recursive: true, force: true }));
  await cp(join(repositoryRoot, "examples/spark"), cwd, { recursive: true });
  const installed = join(cwd, "node_modules/varve");
  await bundle("varve", join(installed, "index.js"), { platform: "node" });
  await writeFile(join(installed, "package.json"), '{ "type": "module", "exports": "./index.js" }');

  await run(process.execPath, ["sample.mjs", "readings"], { cwd });
  const env = { SPLIT_BYTES: "6000", JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1", SPARK_HOME: undefined };
  const job = ["job.py", "readings", "celsius", "--lose-first-attempt"];
  const printed = await run(await installSparkPeer(), job, { cwd, env });

  expect(JSON.parse(printed)).toMatchObject({ version: 1, numFiles: 3, numOutputRows: 2700 });
  const target = join(cwd, "celsius");
  expect((await readdir(target)).filter((name) => name.endsWith(".parquet"))).toHaveLength(4);
  const sql = "SELECT id, sensor, (fahrenheit - 32) * 5 / 9 AS celsius FROM t WHERE fahrenheit IS NOT NULL ORDER BY id";
  expect(await deltaRs.rows(target, { sql: "SELECT * FROM t ORDER BY id" })).toEqual(
    await deltaRs.rows(join(cwd, "readings"), { sql }),
  );
});
