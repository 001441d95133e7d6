import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { Command, Option } from "commander";
import { CASE_SECONDS, cpuSeconds, fuzz, MEMORY_MEGABYTES, type Outcome, type Plan, TARGETS } from "../fuzz/fuzz.ts";
import { wholeNumber } from "./flags.ts";

interface Flags {
  readonly target: readonly string[];
  readonly from: number;
  readonly cases?: number;
  readonly seconds?: number;
}

interface Job {
  readonly name: string;
  readonly plan: Plan;
  /** The seed of the case under way, shared between the threads. */
  readonly current: Int32Array;
}

const STUCK_SECONDS = 5 * CASE_SECONDS;

/** Runs a target on a thread that has a small heap, and that can be stopped if a case never ends. */
function supervise(name: string, plan: Plan): Promise<Outcome> {
  const current = new Int32Array(new SharedArrayBuffer(4)).fill(plan.from);
  const worker = new Worker(new URL(import.meta.url), {
    workerData: { name, plan, current } satisfies Job,
    resourceLimits: { maxOldGenerationSizeMb: MEMORY_MEGABYTES, stackSizeMb: 1 },
  });
  return new Promise((resolve) => {
    const end = (outcome: Outcome): void => {
      clearInterval(watch);
      resolve(outcome);
      void worker.terminate();
    };
    const fail = (problem: string): void =>
      end({ cases: current[0]! - plan.from, accepted: 0, faults: [{ seed: current[0]!, problem }] });
    let seen = { seed: plan.from, since: cpuSeconds() };
    const watch = setInterval(() => {
      if (current[0] !== seen.seed) seen = { seed: current[0]!, since: cpuSeconds() };
      if (cpuSeconds() - seen.since > STUCK_SECONDS) fail(`It was stopped after ${STUCK_SECONDS} s.`);
      else if (process.memoryUsage.rss() > 6 * MEMORY_MEGABYTES * 2 ** 20)
        fail("It was stopped for its use of memory.");
    }, 100);
    worker.on("message", end).on("error", (error) => fail(String(error.stack ?? error)));
    worker.on("exit", () => fail("It waited for something that never came."));
  });
}

async function runTargets({ target, from, cases, seconds }: Flags): Promise<void> {
  for (const name of target) {
    const most = cases ?? (seconds === undefined ? TARGETS.get(name)!.quickCases : Number.POSITIVE_INFINITY);
    const outcome = await supervise(name, { from, cases: most, seconds: seconds ?? Number.POSITIVE_INFINITY });
    console.log(
      `${name}: ${outcome.cases} cases from ${from}, ${outcome.accepted} accepted, ${outcome.faults.length} faults`,
    );
    for (const { seed, problem, input } of outcome.faults) {
      console.log(`npm run fuzz -- --target ${name} --from ${seed} --cases 1\n${problem}`);
      if (cases === 1 && input !== undefined) console.log(input);
      process.exitCode = 1;
    }
  }
}

if (isMainThread) {
  const names = [...TARGETS.keys()];
  await runTargets(
    new Command("npm run fuzz --")
      .addOption(new Option("--target <name...>", "what to fuzz").choices(names).default(names, "all"))
      .option("--seconds <count>", "CPU time for each target; by default each runs a small fixed share", wholeNumber)
      .option("--cases <count>", "cases for each target; with 1, a failing input is printed", wholeNumber)
      .option("--from <seed>", "the seed of the first case", wholeNumber, 1)
      .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
      .parse()
      .opts<Flags>(),
  );
} else {
  const { name, plan, current }: Job = workerData;
  parentPort!.postMessage(await fuzz(TARGETS.get(name)!, plan, (seed) => Atomics.store(current, 0, seed)));
}
