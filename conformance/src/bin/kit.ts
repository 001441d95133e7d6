import { type Adapter, runCommand } from "@varve/kit";
import { casesOf, corpusTables } from "../kit/cases.ts";
import { runCase } from "../kit/judge.ts";
import { referees } from "../kit/referees.ts";

/** The tables of delta-rs and the Rust kernel, which are a large download. */
async function publicCases({ table = "", feature }: { table?: string; feature?: readonly string[] }) {
  const tables = (await corpusTables()).filter(({ id }) => id.includes(table));
  const cases = [];
  for (const found of tables) cases.push(...(await casesOf(found)));
  return cases
    .filter(({ features }) => feature?.some((name) => features.includes(name)) ?? true)
    .map((own) => ({ ...own, run: (adapter: Adapter) => runCase(adapter, own) }));
}

const args = process.argv.slice(2);
const engines = args.some((arg) => arg.startsWith("--engine")) ? [] : ["--engine", "varve-native", "varve-typescript"];
process.exitCode = await runCommand([...engines, ...args.filter((arg) => arg !== "--public")], {
  engines: referees,
  ...(args.includes("--public") && { cases: publicCases }),
});
