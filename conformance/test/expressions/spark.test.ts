import { inspect, isDeepStrictEqual } from "node:util";
import { formatExpression, parseExpression } from "@varve/expressions";
import { beforeAll, expect, test } from "vitest";
import { askSpark, askVarve, type Sample, sampleOf } from "../../src/expressions/referee.ts";
import { sweep } from "../../src/expressions/sweep.ts";
import { CASES, DATE_CASES, ROWS, SCHEMA } from "./cases.ts";

let sample: Sample;
beforeAll(async () => {
  sample = await sampleOf(SCHEMA, ROWS);
});

async function disagreements(cases, timeZone) {
  const ours = new Map(cases.map((text) => [text, askVarve(() => text, sample, timeZone)]));
  const theirs = await askSpark(cases, sample, timeZone, (text) => "error" in ours.get(text));
  return [...theirs].flatMap(([text, expected]) => {
    const printed = askVarve(() => formatExpression(parseExpression(text)), sample, timeZone);
    const agree = isDeepStrictEqual(ours.get(text), expected) && isDeepStrictEqual(printed, expected);
    const actual = isDeepStrictEqual(ours.get(text), expected) ? { printed } : ours.get(text);
    return agree ? [] : [`${text}\n varve ${show(actual)}\n spark ${show(expected)}`];
  });
}

const show = (value) => inspect(value, { depth: 6, breakLength: Infinity, compact: true });

test.each(Object.keys(CASES))("%s give Spark's types, values and errors", async (family) => {
  const found = await disagreements(CASES[family], "UTC");
  expect(found.length, found.join("\n")).toBe(0);
});

test.each(["UTC", "America/New_York"])("dates and times agree with Spark in %s", async (timeZone) => {
  const found = await disagreements(DATE_CASES, timeZone);
  expect(found.length, found.join("\n")).toBe(0);
});

test("random expressions agree with Spark", async () => {
  const { answered, disagreements } = await sweep(1, 200);
  expect(disagreements).toEqual([]);
  expect(answered).toBeGreaterThan(150);
});
