import { expect, test } from "vitest";
import { fuzz, TARGETS } from "../src/fuzz/fuzz.ts";

const coded = (code, cause) => Object.assign(new Error("refused", { cause }), { code });

function outcomeOf(run) {
  const prepare = async () => (random) => {
    const input = Uint8Array.of(random.below(4));
    return { input, run: () => input[0] === 0 && run() };
  };
  return fuzz({ codes: ["CORRUPT_DATA"], prepare }, { from: 1, cases: 20, seconds: 60 });
}

test("a refusal with a known code is no fault", async () => {
  const { cases, accepted, faults } = await outcomeOf(() => Promise.reject(coded("CORRUPT_DATA")));
  expect([cases, faults]).toEqual([20, []]);
  expect(accepted).toBeGreaterThan(0);
  expect(accepted).toBeLessThan(20);
});

const held = [];

test.each([
  ["a crash", () => null.length, /TypeError/],
  ["an unknown code", () => Promise.reject(coded("ERR_OUT_OF_RANGE")), /^ERR_OUT_OF_RANGE/],
  [
    "a stack overflow behind a known code",
    () => Promise.reject(coded("CORRUPT_DATA", new RangeError("Maximum call stack size exceeded"))),
    /^CORRUPT_DATA/,
  ],
  ["a huge allocation", () => held.length === 0 && held.push(new ArrayBuffer(2 ** 29)), /allocated over/],
])("%s is a fault, reported with its input", async (_, run, problem) => {
  const { faults } = await outcomeOf(run);
  expect(faults).toEqual([{ seed: expect.any(Number), input: "00", problem: expect.stringMatching(problem) }]);
});

// Seeds that long runs have found, beyond the share that CI runs.
test.each([
  ...[535, 4527, 21_458, 45_005, 54_829].map((seed) => ["log", seed]),
  ["codecs", 56_702],
  ...[182_880, 266_703].map((seed) => ["expressions", seed]),
  ...[61_732, 83_931].map((seed) => ["statements", seed]),
])("%s has no fault at seed %i", async (name, from) => {
  const { cases, faults } = await fuzz(TARGETS.get(name), { from, cases: 1, seconds: 60 });
  expect([cases, faults]).toEqual([1, []]);
});
