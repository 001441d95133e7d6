// The process in which an area's tests run, with one mutant switched on at a time.
import { tests } from "./harness.ts";

/** With no `mutant`, the test runs on the real code. */
export interface Trial {
  readonly test: number;
  readonly mutant?: string | undefined;
  /** Reaching the mutant more often than this counts as an endless loop. */
  readonly hitLimit?: number | undefined;
}

export interface Verdict {
  readonly failure: string | undefined;
  readonly cpuMilliseconds: number;
  /** How often the test reached each mutant. */
  readonly hits: Readonly<Record<string, number>>;
}

export interface Greeting {
  readonly titles: readonly string[];
  /** The mutants that are reached as the modules load. */
  readonly atLoad: readonly string[];
}

/** What code that Stryker has instrumented reads and writes. */
interface Switches {
  activeMutant: string | undefined;
  currentTestId: string;
  hitCount: number;
  hitLimit: number;
  mutantCoverage?: { static: Verdict["hits"]; perTest: { current?: Verdict["hits"] } };
}

async function run(switches: Switches, { test, mutant, hitLimit = Number.POSITIVE_INFINITY }: Trial): Promise<Verdict> {
  const mutantCoverage: Switches["mutantCoverage"] = { static: {}, perTest: {} };
  Object.assign(switches, { activeMutant: mutant, currentTestId: "current", hitCount: 0, hitLimit });
  switches.mutantCoverage ??= mutantCoverage;
  switches.mutantCoverage.perTest = {};
  const before = process.cpuUsage();
  const failure = await tests[test]!.run().then(() => undefined, String);
  const { user, system } = process.cpuUsage(before);
  const hits = (mutant === undefined && switches.mutantCoverage.perTest.current) || {};
  return { failure, cpuMilliseconds: (user + system) / 1000, hits };
}

export function serve(): void {
  const switches = Reflect.get(globalThis, "__stryker__") as Switches;
  // Work that a failed test left running must not be blamed on the next.
  process.on("unhandledRejection", () => {});
  process.on("message", async (trial: Trial) => {
    // So that the process ends, rather than hangs, if the test waits for what can never come.
    process.channel!.unref();
    const verdict = await run(switches, trial);
    process.channel!.ref();
    process.send!(verdict);
  });
  const atLoad = Object.keys(switches.mutantCoverage?.static ?? {});
  process.send!({ titles: tests.map(({ title }) => title), atLoad } satisfies Greeting);
}
