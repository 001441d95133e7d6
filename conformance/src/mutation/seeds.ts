import { scenarioOf } from "../simulator/scenario.ts";
import { simulate } from "../simulator/simulate.ts";
import { test } from "./harness.ts";

// The seeds that CI runs.
for (let seed = 1; seed <= 100; seed++) {
  test(`simulator seed ${seed}`, async () => {
    const { violation } = await simulate(scenarioOf(seed));
    if (violation) throw violation;
  });
}
