#!/usr/bin/env node
import { run } from "./run.ts";

const interruption = new AbortController();
// Once only: a second signal finds no listener, and ends the process at once.
for (const name of ["SIGINT", "SIGTERM"] as const) process.once(name, () => interruption.abort(name));

process.exitCode = await run(process.argv.slice(2), {
  // Opening standard input takes time, and few commands read it.
  get stdin() {
    return process.stdin;
  },
  stdout: process.stdout,
  stderr: process.stderr,
  env: process.env,
  signal: interruption.signal,
});
