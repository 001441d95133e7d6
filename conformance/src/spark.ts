import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { cachePath, ensure, fingerprint } from "./cache.ts";
import type { ExactRow } from "./exact.ts";
import { PeerServer } from "./peer-server.ts";
import { installSparkPeer, pythonSources } from "./python.ts";
import { run } from "./run.ts";

export async function installJars(): Promise<string> {
  const pom = join(pythonSources, "pom.xml");
  const jars = cachePath("spark-jars");
  return ensure(jars, fingerprint(await readFile(pom, "utf8")), async () => {
    console.error("Fetching Spark's Delta jars with Maven into .cache/spark-jars.");
    await rm(jars, { recursive: true, force: true });
    // Spark brings its own build of every other dependency.
    const only = "-DincludeGroupIds=io.delta,io.unitycatalog";
    await run("mvn", ["-q", "-B", "-f", pom, "dependency:copy-dependencies", only, `-DoutputDirectory=${jars}`]);
  });
}

const server = new PeerServer("spark", async (stateFile) => {
  const [program, jars] = await Promise.all([installSparkPeer(), installJars()]);
  const env = { SPARK_LOCAL_IP: "127.0.0.1", PYSPARK_PYTHON: program, SPARK_HOME: undefined };
  return { program, args: ["-m", "varve_peers.spark", stateFile, jars], env };
});

type Statements = string | readonly string[];

/** `collect` runs a statement whose rows nobody wants, and adds no job to a command that has already run. */
function runStatements<Result>(statements: Statements, encoder: "exact_rows" | "ipc_bytes"): Promise<Result> {
  const source = `
*earlier, last = input
for statement in earlier:
    spark.sql(statement).collect()
frame = spark.sql(last)
result = ${encoder}(frame.toArrow() if frame.columns else {})`;
  return server.request(source, typeof statements === "string" ? [statements] : statements);
}

/**
 * One Spark with Delta, in UTC with ANSI on, shared by every test process. Each call has a session of its own, so
 * `SET` and temporary views last for that call. A failure has code `PEER_ERROR` and Spark's `errorClass`.
 */
export const spark = {
  /** Runs statements in order, and gives the rows of the last as exact values. */
  sql<Row = ExactRow>(statements: Statements): Promise<Row[]> {
    return runStatements(statements, "exact_rows");
  },

  /** Like `sql`, but gives an Arrow IPC stream. */
  arrow(statements: Statements): Promise<Uint8Array> {
    return runStatements(statements, "ipc_bytes");
  },

  /** Runs Python text that sets `result`. It has `spark`, `input`, `exact_rows(table)` and `ipc_bytes(table)`. */
  python<Result = unknown>(source: string, input: unknown = null): Promise<Result> {
    return server.request(source, input);
  },

  stop(): Promise<void> {
    return server.stop();
  },
};

/** Names the Delta table at `path` in a Spark statement. */
export function sparkTable(path: string): string {
  return `delta.\`${path.replaceAll("`", "``")}\``;
}
