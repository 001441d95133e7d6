import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openTable } from "@varve/table";
import { ConformanceError } from "../errors.ts";
import { JOBS, type Setting } from "./jobs.ts";

const MEMORY_BUDGET = 32 << 20;
export const PEAK_LIMIT_BYTES = 450e6;

export interface Outcome {
  readonly peakBytes: number;
  readonly seconds: number;
  /** The conditions that match another number of rows than the job expects. */
  readonly wrong: readonly string[];
}

export type Part = "prepare" | "run" | "check";

/** Does one part of a job in this process, which must be a new one for its peak to mean anything. */
export async function doPart(name: string, part: Part, setting: Setting): Promise<Outcome> {
  const { location, options, times } = setting;
  const job = JOBS[name]!;
  const start = performance.now();
  const wrong: string[] = [];
  if (part === "prepare") await job.prepare(setting);
  else if (part === "run") await job.run(await openTable(location, options), times);
  else {
    const table = await openTable(location);
    for (const [where, count] of Object.entries(job.expected(times)))
      if ((await table.count({ where })) !== count) wrong.push(where);
  }
  return { peakBytes: process.resourceUsage().maxRSS * 1024, seconds: (performance.now() - start) / 1000, wrong };
}

/** A child's peak starts at its parent's, so this process does none of the work itself. */
async function inNewProcess(program: string, name: string, part: Part, setting: Setting): Promise<Outcome> {
  const child = fork(program);
  let outcome: Outcome | undefined;
  child.on("message", (message: Outcome) => {
    outcome = message;
  });
  child.send([name, part, setting]);
  const [status, signal] = await once(child, "close");
  if (outcome) return outcome;
  throw new ConformanceError("PEER_FAILED", `The job ${name} ended with ${signal ?? `status ${status}`}.`, { name });
}

/** `program` passes the message that it gets to `doPart`, and sends back the result. */
export async function measure(
  program: string,
  name: string,
  times: number,
  native: "require" | "off",
): Promise<Outcome> {
  const location = await mkdtemp(join(tmpdir(), "varve-bounds-"));
  const setting = { location, times, options: { native, fsync: false, memoryBudget: MEMORY_BUDGET } };
  try {
    await inNewProcess(program, name, "prepare", setting);
    const outcome = await inNewProcess(program, name, "run", setting);
    return { ...outcome, wrong: (await inNewProcess(program, name, "check", setting)).wrong };
  } finally {
    await rm(location, { recursive: true, force: true });
  }
}
