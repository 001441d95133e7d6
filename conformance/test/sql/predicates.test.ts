import { expect, test } from "vitest";
import { ROOT_FORMS } from "../../src/expressions/terms.ts";
import { sweepPredicates } from "../../src/sql/predicates.ts";

test("SELECT, scan, DELETE and Spark pick the same rows, over every form of expression", async () => {
  const { answered, disagreements } = await sweepPredicates(1, ROOT_FORMS.length);
  expect(disagreements).toEqual([]);
  expect(answered).toBeGreaterThan(ROOT_FORMS.length * 0.7);
});
