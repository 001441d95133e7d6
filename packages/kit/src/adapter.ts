import { type ChildProcessByStdio, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { VarveError } from "@varve/base";
import { isRecord } from "@varve/columnar";
import type { Adapter, Question, Reply } from "./protocol.ts";

/** A line of output as a reply, unless it is no JSON object. A null field is an absent one. */
function replyOf(line: string): Reply | undefined {
  let parsed: unknown;
  try {
    parsed = JSON.parse(line);
  } catch {
    return undefined;
  }
  if (!isRecord(parsed)) return undefined;
  const { refused, version, files, can } = Object.fromEntries(
    Object.entries(parsed).filter(([, value]) => value !== null),
  );
  const areTexts = [files, can].every(
    (list) => list === undefined || (Array.isArray(list) && list.every((item) => typeof item === "string")),
  );
  const fits = (value: unknown, isRight: boolean): boolean => value === undefined || isRight;
  if (fits(refused, typeof refused === "string") && fits(version, Number.isInteger(version)) && areTexts)
    return { refused, version, files, can } as Reply;
  const message = `In a reply, "refused" is text, "version" an integer and "files" and "can" lists of texts: ${line.slice(0, 200)}`;
  throw new VarveError("INVALID_VALUE", message);
}

const IS_WINDOWS = process.platform === "win32";

/** One run of an adapter's command. */
class AdapterProcess {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #lines: AsyncIterator<string>;
  readonly #closed: Promise<unknown>;

  constructor(command: string | readonly string[]) {
    const [program, ...args] = [command].flat();
    // A group of its own lets the shell be ended together with what it started.
    this.#child = spawn(program!, args, {
      shell: typeof command === "string",
      detached: !IS_WINDOWS,
      stdio: ["pipe", "pipe", "inherit"],
    });
    // A command that dies is reported by its missing reply.
    this.#child.stdin.on("error", () => undefined);
    this.#lines = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
    this.#closed = new Promise((resolve) => this.#child.on("close", resolve).on("error", resolve));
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
    const timer = setTimeout(
      () => process.kill(IS_WINDOWS ? this.#child.pid! : -this.#child.pid!, "SIGKILL"),
      seconds * 1000,
    );
    return work().finally(() => clearTimeout(timer));
  }
}

export const DEFAULT_TIMEOUT_SECONDS = 300;

/** An adapter in any language: a shell command, or a program and its arguments, that reads a question from each line and prints a reply on one. */
export function commandAdapter(
  name: string,
  command: string | readonly string[],
  seconds = DEFAULT_TIMEOUT_SECONDS,
): Adapter {
  let running: AdapterProcess | undefined;
  return {
    name,
    async answer(question) {
      running ??= new AdapterProcess(command);
      const reply = await running.ask(question, seconds);
      if (reply !== undefined) return reply;
      running = undefined;
      const message = `The adapter "${name}" ended, or ran for ${seconds} s, without a reply. Does the command start, and flush its output?`;
      throw new VarveError("INVALID_VALUE", message);
    },
    close: async () => running?.close(seconds),
  };
}
