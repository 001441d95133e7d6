import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ConformanceError } from "../errors.ts";

export const LOOPBACK = "127.0.0.1";
const START_MS = 180_000;

export interface Launched {
  readonly origin: string;
  /** The server's own temporary folder. */
  readonly folder: string;
  stop(): Promise<void>;
}

export interface Program {
  readonly path: string;
  args(port: number, folder: string): string[];
  readonly env?: Readonly<Record<string, string>>;
  /** Answers below 500 once the server is ready. */
  readonly healthPath: string;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function isHealthy(url: string): Promise<boolean> {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  await response?.body?.cancel();
  return response !== undefined && response.status < 500;
}

/** Starts a server on a free loopback port, with none of the caller's variables, and waits until it answers. */
export async function launch(program: Program): Promise<Launched> {
  const folder = await mkdtemp(join(tmpdir(), "varve-server-"));
  const port = await freePort();
  const env = { HOME: folder, AWS_EC2_METADATA_DISABLED: "true", ...program.env };
  const child = spawn(program.path, program.args(port, folder), { cwd: folder, env });
  let printed = "";
  const record = (text: unknown): void => {
    printed = `${printed}${text}`.slice(-4000);
  };
  child.stdout.on("data", record);
  child.stderr.on("data", record);
  child.on("error", record);
  const closed = new Promise((resolve) => child.on("close", resolve));
  const kill = (): boolean => child.kill("SIGKILL");
  process.on("exit", kill);

  async function stop(): Promise<void> {
    process.off("exit", kill);
    kill();
    await closed;
    await rm(folder, { recursive: true, force: true });
  }

  const origin = `http://${LOOPBACK}:${port}`;
  const deadline = Date.now() + START_MS;
  while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
    if (await isHealthy(origin + program.healthPath)) return { origin, folder, stop };
    await sleep(100);
  }
  await stop();
  throw new ConformanceError("PEER_FAILED", `${program.path} did not start:\n${printed}`, { program: program.path });
}
