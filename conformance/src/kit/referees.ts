import { join } from "node:path";
import type { Adapter } from "@varve/kit";
import { repositoryRoot } from "../cache.ts";
import { deltaRs } from "../delta-rs.ts";
import { spark } from "../spark.ts";

/** Calls `varve_peers.kit.MODULE.NAME(...args)`. */
export function callKit<Result>(module: string, name: string, ...args: unknown[]): Promise<Result> {
  return deltaRs.python(`from varve_peers.kit.${module} import ${name}\nresult = ${name}(*input)`, args);
}

/** Has a peer's server run the `answer` of one of the kit's adapters. */
function answerOf(engine: string, ...args: string[]): string {
  const script = join(repositoryRoot, "packages", "kit", "adapters", `${engine}_adapter.py`);
  return `import runpy\nresult = runpy.run_path(${JSON.stringify(script)})["answer"](${[...args, "input"]})`;
}

export const referees = {
  "delta-rs": { name: "delta-rs", answer: (question) => deltaRs.python(answerOf("delta_rs"), question) },
  polars: { name: "polars", answer: (question) => deltaRs.python(answerOf("polars"), question) },
  spark: { name: "spark", answer: (question) => spark.python(answerOf("spark", "spark"), question) },
} as const satisfies Record<string, Adapter>;
