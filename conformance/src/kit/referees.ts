import { deltaRs } from "../delta-rs.ts";
import { spark } from "../spark.ts";
import type { Adapter } from "./adapter.ts";

/** Calls `varve_peers.kit.MODULE.NAME(...args)`. */
export function callKit<Result>(module: string, name: string, ...args: unknown[]): Promise<Result> {
  return deltaRs.python(`from varve_peers.kit.${module} import ${name}\nresult = ${name}(*input)`, args);
}

export const referees = {
  "delta-rs": {
    name: "delta-rs",
    answer: (question) => callKit("delta_rs_adapter", "answer", question),
  },
  spark: {
    name: "spark",
    answer: (question) =>
      spark.python("from varve_peers.kit.spark_adapter import answer\nresult = answer(spark, input)", question),
  },
} as const satisfies Record<string, Adapter>;
