import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { setPriority } from "node:os";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { AREAS } from "../mutation/areas.ts";
import { bundleArea, type Mutant, ROOT } from "../mutation/bundle.ts";
import { survivorsOf } from "../mutation/hunt.ts";

const FOLDER = join(ROOT, ".cache", "mutation");
/** For each area, the mutants that may live, listed under the reason why. */
const HARMLESS = join(ROOT, "conformance", "harmless-mutants.json");

function harmlessIn(area: string): Set<string> {
  const areas: Record<string, Record<string, string[]>> = JSON.parse(readFileSync(HARMLESS, "utf8"));
  return new Set(Object.values(areas[area] ?? {}).flat());
}

/** Gives how many mutants lived that are not known to be harmless. */
async function mutateArea(area: string, all: readonly Mutant[], onlySurvivors: boolean): Promise<number> {
  const harmless = harmlessIn(area);
  const record = join(FOLDER, `${area}.survivors.json`);
  const earlier: string[] | undefined =
    onlySurvivors && existsSync(record) ? JSON.parse(readFileSync(record, "utf8")) : undefined;
  const mutants = earlier ? all.filter(({ name }) => earlier.includes(name) && !harmless.has(name)) : all;
  const lived: string[] = [];
  for await (const { name, place } of survivorsOf(join(FOLDER, `${area}.mjs`), mutants, harmless)) {
    lived.push(name);
    if (!harmless.has(name)) console.log(`${place}  ${name}`);
  }
  writeFileSync(record, JSON.stringify(lived, null, 2));
  const unexplained = lived.filter((name) => !harmless.has(name)).length;
  const killed = mutants.length - lived.length;
  const score = mutants.length === 0 ? 100 : (100 * killed) / mutants.length;
  console.log(
    `${area}: ${killed} of ${mutants.length} mutants killed (${score.toFixed(1)}%), ` +
      `${lived.length - unexplained} known to be harmless, ${unexplained} unexplained.`,
  );
  return unexplained;
}

const command = new Command("npm run mutate --")
  .addArgument(new Argument("[areas...]", "all of them by default").choices(Object.keys(AREAS)))
  .option("--survivors", "try only the mutants that lived, unexplained, in the last run")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();

setPriority(10);
mkdirSync(FOLDER, { recursive: true });
// All are bundled first, so that the sources may be edited during the run.
const bundled = new Map<string, Mutant[]>();
for (const area of command.args.length > 0 ? command.args : Object.keys(AREAS))
  bundled.set(area, await bundleArea(AREAS[area]!, join(FOLDER, `${area}.mjs`)));
for (const [area, mutants] of bundled)
  if ((await mutateArea(area, mutants, command.opts().survivors === true)) > 0) process.exitCode = 1;
