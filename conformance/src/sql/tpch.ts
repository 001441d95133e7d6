import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { cachePath, ensure } from "../cache.ts";
import { installBenchTools, python } from "../python.ts";
import { run } from "../run.ts";

export const TPCH_TABLES = "customer lineitem nation orders part partsupp region supplier".split(" ");
const SPARK_TESTS = "org.apache.spark:spark-sql_2.13:4.2.0:jar:tests";

/** The 22 queries as Spark's own tests spell them. */
export async function tpchQueries(): Promise<string[]> {
  const folder = cachePath("spark-tests");
  await ensure(folder, SPARK_TESTS, async () => {
    await run("mvn", [
      "-q",
      "-B",
      "dependency:copy",
      `-Dartifact=${SPARK_TESTS}`,
      `-DoutputDirectory=${folder}`,
      "-Dmdep.stripVersion",
    ]);
  });
  const source = `
import zipfile
with zipfile.ZipFile(input) as jar:
    result = [jar.read(f"tpch/q{number}.sql").decode() for number in range(1, 23)]`;
  return python(source, join(folder, "spark-sql_2.13-tests.jar"));
}

/** A folder that holds a Parquet file for each table. */
export function tpchFiles(scale: number): Promise<string> {
  const folder = cachePath(`tpch-${scale}`);
  return ensure(folder, "1", async () => {
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true });
    await run(join(dirname(await installBenchTools()), "tpchgen-cli"), [
      "parquet",
      `--scale-factor=${scale}`,
      `--output-dir=${folder}`,
    ]);
  });
}
