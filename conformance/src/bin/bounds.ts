import { Command, Option } from "commander";
import { JOBS } from "../bounds/jobs.ts";
import { doPart, measure, PEAK_LIMIT_BYTES } from "../bounds/measure.ts";
import { wholeNumber } from "./flags.ts";

interface Flags {
  readonly job: readonly string[];
  readonly times: number;
  readonly native: "require" | "off";
}

async function runJobs({ job, times, native }: Flags): Promise<void> {
  for (const name of job) {
    const { peakBytes, seconds, wrong } = await measure(process.argv[1]!, name, times, native);
    const faults = [
      ...(peakBytes > PEAK_LIMIT_BYTES ? ["over the limit"] : []),
      ...wrong.map((where) => `wrong rows where ${where}`),
    ];
    console.log(`${name}: ${Math.round(peakBytes / 1e6)} MB, ${seconds.toFixed(1)} s, ${faults.join(", ") || "ok"}`);
    if (faults.length > 0) process.exitCode = 1;
  }
}

if (process.send) {
  process.once("message", async (part: Parameters<typeof doPart>) => {
    process.send!(await doPart(...part), () => process.disconnect());
  });
} else {
  const names = Object.keys(JOBS);
  await runJobs(
    new Command("npm run bounds --")
      .addOption(new Option("--job <names...>", "which jobs to run").choices(names).default(names, "all"))
      .option("--times <count>", "how many times the usual size", wholeNumber, 1)
      .addOption(
        new Option("--native <mode>", "whether to use the addon").choices(["require", "off"]).default("require"),
      )
      .parse()
      .opts<Flags>(),
  );
}
