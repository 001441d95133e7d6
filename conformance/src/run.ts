import { spawn } from "node:child_process";
import { ConformanceError } from "./errors.ts";

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
}

/** Runs a program to its end and gives its standard output. A failure carries the end of what it printed. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd: options.cwd, env: { ...process.env, ...options.env } });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    // A program that exits without reading its input is reported by its exit status.
    child.stdin.on("error", () => undefined).end(options.input);
    child.on("error", (cause) => {
      const message = `${program} could not be started (${cause.message}). Install it, or add it to PATH.`;
      reject(new ConformanceError("NOT_FOUND", message, { program, cause }));
    });
    child.on("close", (status, signal) => {
      const output = Buffer.concat(stdout).toString();
      if (status === 0) return resolve(output);
      const printed = `${output.slice(-2000)}${Buffer.concat(stderr).toString().slice(-6000)}`;
      const message = `${program} ended with ${signal ?? `status ${status}`}:\n${printed}`;
      reject(new ConformanceError("PEER_FAILED", message, { program, status }));
    });
  });
}
