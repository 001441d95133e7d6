import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { cachePath } from "@varve/conformance/cache";
import { loadNative } from "@varve/native";
import { Command, InvalidArgumentError, Option } from "commander";
import { memoryCases, speedCases } from "./cases/index.ts";
import { type OwnTable, ownTableCases } from "./cases/own-table.ts";
import { formatChart } from "./chart.ts";
import { describeEnvironment } from "./environment.ts";
import { formatGrowth, GROWTH } from "./growth.ts";
import { type CaseResult, measureCase, type Plan } from "./measure.ts";
import { judge } from "./python.ts";
import { compare, failures, formatComparisons } from "./report.ts";
import { withCopyOf } from "./table-copy.ts";

interface Flags {
  readonly filter?: RegExp;
  readonly size: number;
  readonly runs?: number;
  readonly firstCalls?: number;
  readonly synced: boolean;
  readonly table?: string;
  readonly where?: string;
  readonly native?: "on" | "wasm" | "off" | "both";
  readonly memory?: boolean;
  readonly growth?: boolean;
  readonly peers: boolean;
  readonly profile?: string;
  readonly json?: boolean;
  readonly output: string;
  readonly chart?: string;
  readonly list?: boolean;
}

function positive(isValid: (value: number) => boolean, what: string): (text: string) => number {
  return (text) => {
    if (!(Number(text) > 0 && isValid(Number(text)))) throw new InvalidArgumentError(`It must be a positive ${what}.`);
    return Number(text);
  };
}

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

function pattern(text: string): RegExp {
  try {
    return new RegExp(text);
  } catch {
    throw new InvalidArgumentError("It must be a regular expression.");
  }
}

const command = new Command("npm run bench --")
  .option("--filter <pattern>", "run the rows whose names match this regular expression", pattern)
  .option("--size <factor>", "scale the data; 1 is the published size", positive(Number.isFinite, "number"), 1)
  .option("--runs <count>", "timed runs (default: 5, or 1 with --memory)", positive(Number.isInteger, "integer"))
  .option(
    "--first-calls <count>",
    "new processes for the first-call figure; with 0 there is no warm-up (default: 3)",
    count,
  )
  .option("--no-synced", "do not time writes a second time, with syncing")
  .option("--table <location>", "compare on a copy of this table, in place of the usual rows")
  .option("--where <sql>", "with --table: also filter and delete by this condition")
  .addOption(
    new Option("--native <mode>", "the addon (default: on, if it is built)").choices(["on", "wasm", "off", "both"]),
  )
  .option("--memory", "peak memory on ten times the rows, streamed, with no peers and no warm-up")
  .addOption(
    new Option("--growth", "also run each row at ten times the size, and compare the two").conflicts([
      "table",
      "memory",
    ]),
  )
  .option("--no-peers", "measure only Varve")
  .option("--profile <folder>", "write a CPU profile of each of Varve's sides")
  .option("--json", "print JSON in place of the table")
  .option("--output <file>", "where the JSON is saved", cachePath("bench", "results.json"))
  .option("--chart <file>", "also save an SVG chart of the headline ratios")
  .option("--list", "print the rows' names")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

function planOf(flags: Flags, ownTable: OwnTable | undefined): Plan {
  const native = flags.native ?? (loadNative().kernels ? "on" : "off");
  return {
    size: flags.size,
    runs: flags.runs ?? (flags.memory ? 1 : 5),
    firstCalls: flags.firstCalls ?? (flags.memory ? 0 : 3),
    synced: flags.synced,
    ownTable,
    natives: native === "both" ? ["require", "off"] : [native === "on" ? "require" : native],
    peers: flags.peers,
    profile: flags.profile && resolve(flags.profile),
  };
}

async function benchmark(flags: Flags, ownTable?: OwnTable): Promise<void> {
  const all = ownTable ? ownTableCases(ownTable) : (flags.memory ? memoryCases : speedCases)(flags.size);
  const cases = all.filter((c) => flags.filter?.test(c.name) ?? true);
  if (cases.length === 0) command.error(`No row matches ${flags.filter}. See --list.`);
  if (flags.list) return console.log(cases.map(({ name }) => name).join("\n"));

  const plan = planOf(flags, ownTable);
  const environment = await describeEnvironment();
  const results: CaseResult[] = [];
  const grown: [usual: CaseResult, large: CaseResult][] = [];
  const largePlan = { ...plan, size: plan.size * GROWTH };
  try {
    for (const work of cases) {
      console.error(`[${results.length + 1}/${cases.length}] ${work.name}`);
      results.push(await measureCase(work, plan));
      const large = flags.growth && speedCases(largePlan.size).find(({ name }) => name === work.name);
      if (large) grown.push([results.at(-1)!, await measureCase(large, largePlan)]);
    }
  } finally {
    await judge.stop();
  }

  const comparisons = results.flatMap(compare);
  const largeResults = grown.map(([, large]) => large);
  const json = JSON.stringify({ ...environment, ...plan, comparisons, results, largeResults }, null, 2);
  await mkdir(dirname(flags.output), { recursive: true });
  await writeFile(flags.output, `${json}\n`);
  if (flags.chart) await writeFile(flags.chart, formatChart(comparisons, environment.versions.deltalake!));
  const versions = Object.entries(environment.versions).map(([name, version]) => `${name} ${version}`);
  const method = `Size ${plan.size}, median of ${plan.runs}, on ${environment.machine}.\n${versions.join(", ")}.`;
  const tables = [formatComparisons(comparisons), ...(flags.growth ? [formatGrowth(grown)] : [])];
  console.log(flags.json ? json : [...tables, method].join("\n\n"));
  for (const failure of [...results, ...largeResults].flatMap(failures)) {
    console.error(`\nFAILED ${failure}`);
    process.exitCode = 1;
  }
}

const flags = command.parse().opts<Flags>();
if (flags.table !== undefined) {
  await withCopyOf(flags.table, flags.where, (ownTable) => benchmark(flags, ownTable)).catch((error: Error) =>
    command.error(error.message),
  );
} else if (flags.where !== undefined) command.error("--where needs --table.");
else await benchmark(flags);
