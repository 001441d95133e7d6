import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { cachePath, ensure, fingerprint, repositoryRoot } from "./cache.ts";
import { ConformanceError } from "./errors.ts";
import { parseExact } from "./exact.ts";
import { run } from "./run.ts";

export const pythonSources: string = join(repositoryRoot, "conformance", "python");

/** Peers run in UTC, and never look for cloud credentials on the network. */
export const peerEnvironment: NodeJS.ProcessEnv = {
  TZ: "UTC",
  AWS_EC2_METADATA_DISABLED: "true",
  PYTHONPATH: pythonSources,
  PYTHONUTF8: "1",
};

/** What a Python peer answers to a request. */
type Reply =
  | { readonly result: unknown }
  | { readonly error: { readonly errorClass: string; readonly message: string; readonly traceback: string } };

/** Installs one of the pinned requirement files into the peers' environment, once, and gives its interpreter. */
async function install(requirements: string): Promise<string> {
  const environment = cachePath("peers");
  const interpreter = join(environment, "bin", "python");
  const file = join(pythonSources, requirements);
  await ensure(environment, "1", async () => {
    if (!existsSync(interpreter)) await run(process.env.PYTHON ?? "python3", ["-m", "venv", environment]);
  });
  await ensure(join(environment, requirements), fingerprint(await readFile(file, "utf8")), async () => {
    console.error(`Installing conformance/python/${requirements} into .cache/peers.`);
    await run(interpreter, [
      "-m",
      "pip",
      "install",
      "--quiet",
      "--disable-pip-version-check",
      "--no-compile",
      "-r",
      file,
    ]);
  });
  return interpreter;
}

export function installPeers(): Promise<string> {
  return install("requirements.txt");
}

/** The maker of TPC-H data. */
export async function installBenchTools(): Promise<string> {
  await installPeers();
  return install("requirements-bench.txt");
}

/** pyiceberg, and moto with botocore. */
export async function installCatalogPeers(): Promise<string> {
  await installPeers();
  return install("requirements-catalogs.txt");
}

/** Spark's server hands its rows over with the other peers' pyarrow. */
export async function installSparkPeer(): Promise<string> {
  await installPeers();
  return install("requirements-spark.txt");
}

/** JSON in which a bigint becomes a Python `int` with every digit. */
export function encodeRequest(request: unknown): string {
  return JSON.stringify(request, (_, value: unknown) => (typeof value === "bigint" ? { $int: String(value) } : value));
}

/** @throws {ConformanceError} `PEER_ERROR`, with the peer's own name for the failure as `errorClass`. */
export function resultOf<Result>(text: string): Result {
  const reply = parseExact(text) as Reply;
  if ("result" in reply) return reply.result as Result;
  const { errorClass, message, traceback } = reply.error;
  throw new ConformanceError("PEER_ERROR", `${errorClass}: ${message}`, { errorClass, traceback });
}

/**
 * Runs Python text in a process of its own, with deltalake, pyarrow, polars, duckdb and numpy at hand.
 * The text reads the variable `input` and sets the variable `result`; both cross as JSON.
 */
export async function python<Result = unknown>(source: string, input: unknown = null): Promise<Result> {
  const options = { env: peerEnvironment, input: encodeRequest({ source, input }) };
  const output = await run(await installPeers(), ["-m", "varve_peers.script"], options);
  return resultOf(output);
}
