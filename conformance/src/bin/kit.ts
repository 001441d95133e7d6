import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import { type Adapter, commandAdapter, DEFAULT_TIMEOUT_SECONDS } from "../kit/adapter.ts";
import { type Case, casesOf, corpusTables } from "../kit/cases.ts";
import { type Result, runCase } from "../kit/judge.ts";
import { referees } from "../kit/referees.ts";
import { featureTable, junitReport, terminalReport } from "../kit/reports.ts";
import { wholeNumber } from "./flags.ts";

interface Flags {
  readonly engine: readonly string[];
  readonly feature?: readonly string[];
  readonly table?: string;
  readonly json?: string;
  readonly junit?: string;
  readonly markdown?: string;
  readonly timeout: number;
  readonly list?: boolean;
}

const command: Command = new Command("npm run kit --")
  .option("--engine <engine...>", "varve-native, varve-typescript, delta-rs, spark, or NAME=COMMAND", [
    "varve-native",
    "varve-typescript",
  ])
  .option("--feature <name...>", "only cases with one of these features")
  .option("--table <text>", "only tables whose names contain this")
  .option("--json <file>", "write every result as JSON")
  .option("--junit <file>", "write every result as JUnit XML")
  .option("--markdown <file>", "write the table of features and engines")
  .option("--timeout <seconds>", "how long a COMMAND may take over a case", wholeNumber, DEFAULT_TIMEOUT_SECONDS)
  .option("--list", "print each case as a line of JSON, and run none")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

async function adapterFor(engine: string, timeout: number): Promise<Adapter> {
  if (engine === "delta-rs" || engine === "spark") return referees[engine];
  if (engine === "varve-native" || engine === "varve-typescript") {
    return (await import("../kit/varve.ts")).varveAdapter(engine === "varve-native" ? "require" : "off");
  }
  const split = engine.indexOf("=");
  if (split < 1) command.error(`There is no engine "${engine}". Give your own as NAME=COMMAND.`);
  return commandAdapter(engine.slice(0, split), engine.slice(split + 1), timeout);
}

async function selectCases({ table = "", feature }: Flags): Promise<Case[]> {
  const cases: Case[] = [];
  for (const found of await corpusTables()) if (found.id.includes(table)) cases.push(...(await casesOf(found)));
  const known = new Set(cases.flatMap(({ features }) => features));
  if (known.size === 0) command.error(`No table's name contains "${table}".`);
  const unknown = feature?.find((name) => !known.has(name));
  if (unknown !== undefined) command.error(`No case has "${unknown}". Choose from: ${[...known].sort().join(", ")}.`);
  return cases.filter(({ features }) => feature?.some((name) => features.includes(name)) ?? true);
}

async function runKit(flags: Flags): Promise<void> {
  const adapters = flags.list ? [] : await Promise.all(flags.engine.map((engine) => adapterFor(engine, flags.timeout)));
  const cases = await selectCases(flags);
  if (flags.list) return console.log(cases.map((found) => JSON.stringify(found)).join("\n"));
  const results: Result[] = [];
  for (const adapter of adapters) {
    console.error(`${adapter.name}: ${cases.length} cases`);
    for (const found of cases) results.push(await runCase(adapter, found));
    await adapter.close?.();
  }
  if (flags.json) await writeFile(flags.json, `${JSON.stringify(results, null, 2)}\n`);
  if (flags.junit) await writeFile(flags.junit, junitReport(results));
  if (flags.markdown) await writeFile(flags.markdown, `${featureTable(results)}\n`);
  console.log(terminalReport(results));
  if (results.some(({ status }) => status !== "passed")) process.exitCode = 1;
}

await runKit(command.parse().opts<Flags>());
