import { afterEach, expect, test, vi } from "vitest";
import { NeededFiles } from "../../../packages/table/src/operations/vacuum/needed-files.ts";
import { scenarioOf } from "../../src/simulator/scenario.ts";
import { describeFailure, shrink } from "../../src/simulator/shrink.ts";
import { simulate } from "../../src/simulator/simulate.ts";

const planted = vi.hoisted(() => ({ ignoreAppends: false }));

vi.mock("../../../packages/delta-protocol/src/commit/conflicts.ts", async (original) => {
  const real = await original();
  const checkConflicts = (transaction, config, winner) => {
    const actions = winner.actions.filter(({ add }) => !(add && planted.ignoreAppends));
    return real.checkConflicts(transaction, config, { ...winner, actions });
  };
  return { ...real, checkConflicts };
});

afterEach(() => {
  planted.ignoreAppends = false;
  vi.restoreAllMocks();
});

const stepsOf = ({ rounds }) => rounds.flatMap(({ steps }) => steps);

async function firstFailure(options, suits = () => true) {
  for (let seed = 1; seed <= 500; seed++) {
    const scenario = scenarioOf(seed);
    const report = suits(scenario) && (await simulate(scenario, options));
    if (report.violation) return shrink({ scenario, report }, options);
  }
  throw new Error("No seed caught the bug.");
}

/** Without the bug the same scenario must pass, or it was something else that failed. */
async function expectCleanAgain({ scenario }) {
  planted.ignoreAppends = false;
  vi.restoreAllMocks();
  expect((await simulate(scenario)).violation).toBeUndefined();
}

test("a seed decides every call, however the real clock runs", async () => {
  for (const seed of [1, 2, 3]) {
    const first = await simulate(scenarioOf(seed));
    let time = 0;
    vi.spyOn(performance, "now").mockImplementation(() => (time += 1000));
    vi.spyOn(Date, "now").mockReturnValue(0);
    const second = await simulate(scenarioOf(seed));
    vi.restoreAllMocks();
    expect(first.violation).toBeUndefined();
    expect(first.trace.length).toBeGreaterThan(50);
    expect(second).toEqual(first);
  }
});

test("C3: it catches a dropped conflict rule, and shrinks the case", async () => {
  planted.ignoreAppends = true;
  const failure = await firstFailure({});
  expect(failure.report.violation.rule).toBe("the history is serializable");
  expect(stepsOf(failure.scenario).length).toBeLessThanOrEqual(5);
  expect(describeFailure(failure)).toContain(`Seed ${failure.scenario.seed} fails`);
  await expectCleanAgain(failure);
});

test("C1: it catches a put that is not atomic", async () => {
  const wrapStore = (store) => ({
    ...store,
    async putIfAbsent(key, bytes) {
      if (await store.head(key)) return false;
      await store.put(key, bytes);
      return true;
    },
  });
  const failure = await firstFailure({ wrapStore }, (scenario) => stepsOf(scenario).every(({ fault }) => !fault));
  expect(failure.report.violation.rule).toBe("acknowledged commits last");
  expect(stepsOf(failure.scenario).length).toBeLessThanOrEqual(3);
  await expectCleanAgain(failure);
});

test("V1: it catches a VACUUM that forgets vectors", async () => {
  const { add } = NeededFiles.prototype;
  vi.spyOn(NeededFiles.prototype, "add").mockImplementation(function ({ path }) {
    add.call(this, { path });
  });
  const vacuums = (scenario) => stepsOf(scenario).some(({ operation }) => operation.kind === "vacuum");
  const failure = await firstFailure({}, (scenario) => scenario.traits.includes("vectors") && vacuums(scenario));
  expect(failure.report.violation.message).toMatch(/deletion_vector.* is missing/);
  expect(vacuums(failure.scenario)).toBe(true);
  await expectCleanAgain(failure);
});
