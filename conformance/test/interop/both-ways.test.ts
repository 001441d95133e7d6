import { featuresOf } from "@varve/delta-protocol";
import { describe, expect, test } from "vitest";
import { SCENARIOS } from "./scenarios.ts";
import { scratchTables } from "./support.ts";
import { takeStep, twinsOf } from "./twins.ts";

const newPath = scratchTables();
const titleOf = ({ sql }) => [sql].flat().at(-1).replace(/\s+/g, " ").slice(0, 70);

// Two tables go through the same steps, and the engines swap tables after each. So every step is taken once by Varve
// on top of Spark's work and once by Spark on top of Varve's, and Spark's result is the answer for Varve's.
describe.each(SCENARIOS)("$name", (scenario) => {
  const twins = twinsOf(scenario, newPath);

  for (const step of [scenario.create, ...scenario.steps]) {
    test(titleOf(step), async () => {
      const [ours, theirs] = twins[0].marks.length % 2 === 0 ? twins : twins.toReversed();
      await takeStep(step, ours, theirs);
    });
  }

  test.each([0, 1])("Spark reads the history, past versions and change feed of table %i", async (at) => {
    await twins[at].expectSparkAgreesOnThePast();
  });

  test("the tables used the features", () => {
    for (const { marks } of twins) {
      expect([...featuresOf(marks.at(-1).snapshot.protocol)]).toEqual(expect.arrayContaining(scenario.features));
    }
  });
});
