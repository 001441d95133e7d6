import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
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

/** An adapter in any language: a shell command that reads a question from each line and prints a reply on one. */
export function commandAdapter(name: string, command: string): Adapter {
  const start = () => {
    const child = spawn(command, { shell: true, stdio: ["pipe", "pipe", "inherit"] });
    // A command that dies is reported by its missing reply.
    child.stdin.on("error", () => undefined);
    const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    return { input: child.stdin, replies, closed: once(child, "close") };
  };
  let running: ReturnType<typeof start> | undefined;
  return {
    name,
    async answer(question) {
      running ??= start();
      running.input.write(`${JSON.stringify(question)}\n`);
      const line = await running.replies.next();
      if (!line.done) return JSON.parse(line.value) as Reply;
      running = undefined;
      throw new ConformanceError("PEER_FAILED", `The adapter "${name}" ended without a reply.`, { command });
    },
    async close() {
      running?.input.end();
      await running?.closed;
    },
  };
}
