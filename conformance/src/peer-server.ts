import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, open, readFile, rm } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { cachePath, errorCode, readIfPresent, withLock } from "./cache.ts";
import { ConformanceError } from "./errors.ts";
import { encodeRequest, peerEnvironment, resultOf } from "./python.ts";

/** Installs what a server needs, and gives the command that starts it and makes it write `stateFile`. */
type Prepare = (stateFile: string) => Promise<{ program: string; args: string[]; env?: NodeJS.ProcessEnv }>;

/**
 * A long-lived Python process that every client of this checkout shares. The first request starts it;
 * it ends on `stop`, or after 15 idle minutes.
 */
export class PeerServer {
  readonly #name: string;
  readonly #prepare: Prepare;

  constructor(name: string, prepare: Prepare) {
    this.#name = name;
    this.#prepare = prepare;
  }

  async request<Result>(source: string, input: unknown): Promise<Result> {
    const socket = (await this.#connect()) ?? (await this.#start());
    socket.write(`${encodeRequest({ source, input })}\n`);
    const reply = await text(socket);
    if (!reply.endsWith("\n")) throw await this.#failure("ended before it answered");
    return resultOf(reply);
  }

  /** Asks a running server to end once it has answered what it was asked. */
  async stop(): Promise<void> {
    const socket = await this.#connect();
    if (socket === undefined) return;
    const state = await readIfPresent(this.#path("state.json"));
    await text(socket.end("stop\n"));
    while (state !== undefined && (await readIfPresent(this.#path("state.json"))) === state) await sleep(50);
  }

  #path(...file: string[]): string {
    return cachePath("servers", this.#name, ...file);
  }

  async #connect(): Promise<Socket | undefined> {
    const state = await readIfPresent(this.#path("state.json"));
    if (state === undefined) return undefined;
    const socket = connect((JSON.parse(state) as { socket: string }).socket);
    try {
      await once(socket, "connect");
      return socket;
    } catch (error) {
      if (errorCode(error) === "ENOENT" || errorCode(error) === "ECONNREFUSED") return undefined;
      throw error;
    }
  }

  #start(): Promise<Socket> {
    return withLock(this.#path("start.lock"), async () => {
      let socket = await this.#connect();
      if (socket !== undefined) return socket;
      const { program, args, env } = await this.#prepare(this.#path("state.json"));
      await rm(this.#path("work"), { recursive: true, force: true });
      await mkdir(this.#path("work"));
      const log = await open(this.#path("log.txt"), "w");
      const child = spawn(program, args, {
        cwd: this.#path("work"),
        detached: true,
        env: { ...process.env, ...peerEnvironment, ...env },
        stdio: ["ignore", log.fd, log.fd],
      });
      await once(child, "spawn").finally(() => log.close());
      child.unref();
      while (socket === undefined) {
        if (child.exitCode !== null || child.signalCode !== null) throw await this.#failure("did not start");
        await sleep(100);
        socket = await this.#connect();
      }
      return socket;
    });
  }

  async #failure(what: string): Promise<ConformanceError> {
    const log = await readFile(this.#path("log.txt"), "utf8");
    return new ConformanceError("PEER_FAILED", `${this.#name} ${what}. Its log ends:\n${log.slice(-4000)}`);
  }
}
