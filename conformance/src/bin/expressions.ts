import { Command } from "commander";
import { sweep } from "../expressions/sweep.ts";
import { spark } from "../spark.ts";
import { sweepPredicates } from "../sql/predicates.ts";
import { wholeNumber } from "./flags.ts";

const { from, seeds, count, predicates, keepSpark } = new Command("npm run expressions --")
  .option("--from <seed>", "the first seed", wholeNumber, 1)
  .option("--seeds <count>", "how many seeds to run", wholeNumber, 20)
  .option("--count <count>", "expressions for each seed", wholeNumber, 600)
  .option("--predicates", "put conditions to SELECT, scan, DELETE and Spark")
  .option("--keep-spark", "leave Spark running afterwards")
  .parse()
  .opts<{ from: number; seeds: number; count: number; predicates?: true; keepSpark?: true }>();

try {
  for (let seed = from; seed < from + seeds; seed++) {
    const { compared, answered, disagreements } = await (predicates ? sweepPredicates : sweep)(seed, count);
    console.log(`Seed ${seed}: ${compared} compared, ${answered} with values in both, ${disagreements.length} differ.`);
    for (const { kind, description } of disagreements) console.log(`${kind}: ${description}`);
    if (disagreements.length > 0) process.exitCode = 1;
  }
} finally {
  if (!keepSpark) await spark.stop();
}
