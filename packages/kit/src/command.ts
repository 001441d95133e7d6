import { writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError } from "commander";
import { commandAdapter, DEFAULT_TIMEOUT_SECONDS } from "./adapter.ts";
import type { Adapter, Result } from "./protocol.ts";
import { featureTable, hasFailed, junitReport, terminalReport } from "./reports.ts";
import { CASES, runKit } from "./run.ts";
import { varveAdapter } from "./varve.ts";

interface Flags {
  readonly engine: readonly string[];
  readonly feature?: readonly string[];
  readonly table?: string;
  readonly python: string;
  readonly keep?: string;
  readonly json?: string;
  readonly junit?: string;
  readonly markdown?: string;
  readonly timeout: number;
  readonly list?: boolean;
}

/** What a program that wraps the command adds to it. */
export interface Additions {
  readonly engines?: Readonly<Record<string, Adapter>>;
  /** More cases, already chosen by the flags `feature` and `table`. */
  cases?(
    flags: Pick<Flags, "feature" | "table">,
  ): Promise<readonly { readonly id: string; run(adapter: Adapter): Promise<Result> }[]>;
}

const VARVE = { varve: "auto", "varve-native": "require", "varve-wasm": "wasm", "varve-typescript": "off" } as const;
const PYTHON_ENGINES = ["delta-rs", "polars", "spark"];
const ENGINES = `${[...Object.keys(VARVE), ...PYTHON_ENGINES].join(", ")}, or NAME=COMMAND`;

function seconds(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a number above 0.");
}

function adapterFor(engine: string, { python, timeout }: Flags): Adapter | undefined {
  if (Object.hasOwn(VARVE, engine)) return varveAdapter(engine, VARVE[engine as keyof typeof VARVE]);
  if (PYTHON_ENGINES.includes(engine)) {
    const script = fileURLToPath(new URL(`../adapters/${engine.replace("-", "_")}_adapter.py`, import.meta.url));
    return commandAdapter(engine, [python, script], timeout);
  }
  const split = engine.indexOf("=");
  return split > 0 ? commandAdapter(engine.slice(0, split), engine.slice(split + 1), timeout) : undefined;
}

/** The `varve-kit` command. It gives the exit code: 1 if a case fails, and 2 if none could be run. */
export async function runCommand(args: readonly string[], additions: Additions = {}): Promise<number> {
  const command: Command = new Command("varve-kit")
    .description("Puts small Delta tables to an engine, and judges what it reads and writes.")
    .option("--engine <engine...>", ENGINES, ["varve"])
    .option("--feature <name...>", "only cases that need one of these features")
    .option("--table <text>", "only cases whose names contain this")
    .option("--python <program>", "the Python that has delta-rs, polars or Spark", "python3")
    .option("--keep <folder>", "leave the table of each failed case here")
    .option("--json <file>", "write every result as JSON")
    .option("--junit <file>", "write every result as JUnit XML")
    .option("--markdown <file>", "write the table of features and engines")
    .option("--timeout <seconds>", "how long a COMMAND may take over a question", seconds, DEFAULT_TIMEOUT_SECONDS)
    .option("--list", "print each case as a line of JSON, and run none")
    .exitOverride();
  try {
    const flags = command.parse(args, { from: "user" }).opts<Flags>();
    const cases = CASES.filter(
      ({ id, needs }) =>
        id.includes(flags.table ?? "") && (flags.feature?.some((name) => needs.includes(name)) ?? true),
    );
    const more = (await additions.cases?.(flags)) ?? [];
    if (cases.length + more.length === 0)
      command.error(
        `No case is left. The features are: ${[...new Set(CASES.flatMap(({ needs }) => needs))].sort().join(", ")}.`,
      );
    if (flags.list) {
      for (const own of [...cases, ...more]) console.log(JSON.stringify(own));
      return 0;
    }
    const results: Result[] = [];
    for (const engine of flags.engine) {
      const adapter =
        additions.engines?.[engine] ??
        adapterFor(engine, flags) ??
        command.error(`There is no engine "${engine}". Give ${ENGINES}.`);
      console.error(`${adapter.name}: ${cases.length + more.length} cases`);
      try {
        for await (const result of runKit(adapter, { cases, keep: flags.keep })) results.push(result);
        for (const own of more) results.push(await own.run(adapter));
      } finally {
        await adapter.close?.();
      }
    }
    if (flags.json) await writeFile(flags.json, `${JSON.stringify(results, null, 2)}\n`);
    if (flags.junit) await writeFile(flags.junit, junitReport(results));
    if (flags.markdown) await writeFile(flags.markdown, `${featureTable(results)}\n`);
    console.log(terminalReport(results));
    return Number(results.some(hasFailed));
  } catch (error) {
    const { exitCode, message } = error as Error & { exitCode?: number };
    if (exitCode === undefined) console.error(message);
    return exitCode === 0 ? 0 : 2;
  }
}
