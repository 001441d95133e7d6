import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { cachePath, ensure, fingerprint, repositoryRoot } from "../cache.ts";
import { ConformanceError } from "../errors.ts";
import { installCatalogPeers, installSparkPeer } from "../python.ts";
import { run } from "../run.ts";
import { installJars } from "../spark.ts";
import { type Launched, LOOPBACK, launch } from "./launch.ts";

const SOURCES = join(repositoryRoot, "conformance", "java");
const QUICK_JAVA = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx768m", "-Djava.net.preferIPv4Stack=true"];

export interface UnityServer extends Launched {
  /** Calls its API with a path under `/api/2.1/unity-catalog/`, by POST if there is a body. */
  call<Result>(path: string, body?: object): Promise<Result>;
}

async function installUnity(): Promise<string> {
  const [pom, jars] = [join(SOURCES, "pom.xml"), cachePath("unity-jars")];
  return ensure(jars, fingerprint(await readFile(pom, "utf8")), async () => {
    console.error("Fetching Unity Catalog's server with Maven into .cache/unity-jars.");
    await rm(jars, { recursive: true, force: true });
    await run("mvn", [
      "-q",
      "-B",
      "-f",
      pom,
      "dependency:copy-dependencies",
      "-DincludeScope=runtime",
      `-DoutputDirectory=${jars}`,
    ]);
  });
}

/** The open-source server, which asks for no token. */
export async function startUnity(): Promise<UnityServer> {
  const jars = await installUnity();
  const server = await launch({
    path: "java",
    args: (port) => [...QUICK_JAVA, "-cp", join(jars, "*"), join(SOURCES, "LoopbackUnity.java"), String(port)],
    env: { PATH: process.env.PATH ?? "", UC_SERVER_CREDENTIAL_ENCRYPTION_KEY: randomBytes(32).toString("base64") },
    healthPath: "/api/2.1/unity-catalog/catalogs",
  });
  async function call<Result>(path: string, body?: object): Promise<Result> {
    const post = body && {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    const response = await fetch(`${server.origin}/api/2.1/unity-catalog/${path}`, post);
    if (response.ok) return (await response.json()) as Result;
    throw new ConformanceError("PEER_ERROR", `Unity Catalog refused ${path}: ${await response.text()}`);
  }
  return { ...server, call };
}

/** moto, an imitation of AWS. */
export async function startMoto(): Promise<Launched> {
  return launch({
    path: join(dirname(await installCatalogPeers()), "moto_server"),
    args: (port) => ["-H", LOOPBACK, "-p", String(port)],
    healthPath: "/moto-api/",
  });
}

export interface KernelClient {
  /** One call at a time. `commit` leaves an empty commit unpublished, and `files` are then those from before it. */
  ask(verb: "read" | "commit" | "publish", table: string): Promise<{ version: number; files: string[] }>;
  stop(): Promise<void>;
}

/** Delta Kernel, as a client of the catalog at `origin`. */
export async function startKernel(origin: string): Promise<KernelClient> {
  const sparkHome = (await run(await installSparkPeer(), ["-c", "import pyspark; print(pyspark.__path__[0])"])).trim();
  const classPath = `${join(sparkHome, "jars", "*")}:${join(await installJars(), "*")}`;
  const child = spawn("java", [...QUICK_JAVA, "-cp", classPath, join(SOURCES, "KernelClient.java"), origin], {
    stdio: ["pipe", "pipe", "ignore"],
  });
  const closed = once(child, "close");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async ask(verb, table) {
      child.stdin.write(`${verb} ${table}\n`);
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        const [outcome, version, ...files] = line.value.split(" ");
        if (outcome === "ok") return { version: Number(version), files: files.sort() };
        if (outcome === "failed") throw new ConformanceError("PEER_ERROR", `Delta Kernel ${line.value}`);
      }
      throw new ConformanceError("PEER_FAILED", "Delta Kernel ended before it answered.");
    },
    async stop() {
      child.stdin.end();
      await closed;
    },
  };
}
