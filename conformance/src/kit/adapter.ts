import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { isRecord } from "@varve/columnar";
import { ConformanceError } from "../errors.ts";

export interface Question {
  /** `state` asks for the version, the live files and the schema; `rows` for every row. */
  readonly ask: "state" | "rows";
  /** The table's folder. An engine must not change it. */
  readonly table: string;
  /** Absent for the latest. */
  readonly version?: number | undefined;
  /** Where the adapter writes an Arrow IPC stream: the rows, or for `state` the schema alone. */
  readonly output: string;
}

export interface Reply {
  /** The engine's own message, if it would not answer. */
  readonly refused?: string;
  readonly version?: number;
  /** With no percent-encoding left; absolute, or relative to the table. */
  readonly files?: readonly string[];
}

/** Joins an engine to the kit. If `answer` throws, the case fails, even one that calls for a refusal. */
export interface Adapter {
  readonly name: string;
  answer(question: Question): Promise<Reply>;
  close?(): Promise<void>;
}

/** A line of output as a reply, unless it is no JSON object. A null field is an absent one. */
function replyOf(line: string): Reply | undefined {
  let parsed: unknown;
  try {
    parsed = JSON.parse(line);
  } catch {
    return undefined;
  }
  if (!isRecord(parsed)) return undefined;
  const { refused, version, files } = Object.fromEntries(Object.entries(parsed).filter(([, value]) => value !== null));
  const isTexts = Array.isArray(files) && files.every((file) => typeof file === "string");
  const fits = (value: unknown, isRight: boolean): boolean => value === undefined || isRight;
  if (fits(refused, typeof refused === "string") && fits(version, Number.isInteger(version)) && fits(files, isTexts))
    return { refused, version, files } as Reply;
  const message = `In a reply, "refused" is text, "version" an integer and "files" a list of texts: ${line.slice(0, 200)}`;
  throw new ConformanceError("PEER_FAILED", message);
}

/** One run of an adapter's command. */
class AdapterProcess {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #lines: AsyncIterator<string>;
  readonly #closed: Promise<unknown>;

  constructor(command: string) {
    // A group of its own lets the shell be ended together with what it started.
    this.#child = spawn(command, { shell: true, detached: true, stdio: ["pipe", "pipe", "inherit"] });
    // A command that dies is reported by its missing reply.
    this.#child.stdin.on("error", () => undefined);
    this.#lines = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
    this.#closed = once(this.#child, "close");
  }

  /** Undefined if the command ends first, or is ended for taking too long. */
  ask(question: Question, seconds: number): Promise<Reply | undefined> {
    this.#child.stdin.write(`${JSON.stringify(question)}\n`);
    return this.#within(seconds, async () => {
      for (let line = await this.#lines.next(); !line.done; line = await this.#lines.next()) {
        const reply = replyOf(line.value);
        if (reply !== undefined) return reply;
        console.error(line.value);
      }
      return undefined;
    });
  }

  async close(seconds: number): Promise<void> {
    this.#child.stdin.end();
    await this.#within(seconds, () => this.#closed);
  }

  async #within<Result>(seconds: number, work: () => Promise<Result>): Promise<Result> {
    const timer = setTimeout(() => process.kill(-this.#child.pid!, "SIGKILL"), seconds * 1000);
    return work().finally(() => clearTimeout(timer));
  }
}

export const DEFAULT_TIMEOUT_SECONDS = 300;

/** An adapter in any language: a shell command that reads a question from each line and prints a reply on one. */
export function commandAdapter(name: string, command: string, seconds = DEFAULT_TIMEOUT_SECONDS): Adapter {
  let running: AdapterProcess | undefined;
  return {
    name,
    async answer(question) {
      running ??= new AdapterProcess(command);
      const reply = await running.ask(question, seconds);
      if (reply !== undefined) return reply;
      running = undefined;
      const message = `The adapter "${name}" ended, or ran for ${seconds} s, without a reply. Does it flush its output?`;
      throw new ConformanceError("PEER_FAILED", message, { command });
    },
    close: async () => running?.close(seconds),
  };
}
