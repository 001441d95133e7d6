import { Command, Option } from "commander";
import { scenarioOf } from "../simulator/scenario.ts";
import { describeFailure, shrink } from "../simulator/shrink.ts";
import { LOGS, simulate } from "../simulator/simulate.ts";
import { wholeNumber } from "./flags.ts";

type Log = (typeof LOGS)[number];

interface Flags {
  readonly seeds: number;
  readonly from: number;
  readonly log: readonly Log[];
  readonly trace?: boolean;
  readonly keepGoing?: boolean;
}

async function runSeeds({ seeds, from, trace, keepGoing }: Flags, log: Log): Promise<void> {
  const endings = new Map<string, number>();
  let failures = 0;
  for (let seed = from; seed < from + seeds; seed++) {
    const scenario = scenarioOf(seed);
    const report = await simulate(scenario, { log });
    for (const text of report.endings) {
      const ending = text.slice(text.indexOf(" ") + 1);
      endings.set(ending, (endings.get(ending) ?? 0) + 1);
    }
    if ((seed - from + 1) % 500 === 0) console.error(`${seed - from + 1} seeds run`);
    if (report.violation) failures++;
    if (report.violation && keepGoing) {
      console.log(`Seed ${seed} fails. ${report.violation.message}`);
    } else if (report.violation) {
      console.error(`Seed ${seed} fails; shrinking it.`);
      const smallest = await shrink({ scenario, report }, { log });
      if (trace) console.log(smallest.report.trace.join("\n"), "\n", smallest.report.violation?.cause ?? "");
      console.log(describeFailure(smallest, { log }));
      process.exitCode = 1;
      return;
    } else if (trace) console.log(report.trace.join("\n"));
  }
  const counts = [...endings].sort((a, b) => b[1] - a[1]).map(([ending, count]) => `${count} ${ending}`);
  console.log(
    `${seeds} seeds from ${from} on the ${log} log, of which ${failures} failed. Steps: ${counts.join(", ")}.`,
  );
  if (failures > 0) process.exitCode = 1;
}

const flags = new Command("npm run simulate --")
  .option("--seeds <count>", "how many seeds to run", wholeNumber, 100)
  .option("--from <seed>", "the first seed", wholeNumber, 1)
  .addOption(new Option("--log <kinds...>", "how commits are made").choices(LOGS).default(LOGS, "both"))
  .option("--trace", "print every storage call; of the shrunk scenario, if the seed fails")
  .option("--keep-going", "list every seed that fails, and shrink none")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse()
  .opts<Flags>();
for (const log of flags.log) await runSeeds(flags, log);
