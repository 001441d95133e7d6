import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as parquet from "../../src/index.ts";

test("the README's first example runs as written", async () => {
  const readme = readFileSync(new URL("../../README.md", import.meta.url), "utf8");
  const [, names, body] = /```js\nimport (\{.*\}) from "@varve\/parquet";\n([^`]*)```/.exec(readme);
  const printed = [];
  const run = new (async () => {}).constructor(names, "console", body);
  await run(parquet, { log: (...values) => printed.push(values) });
  expect(printed[0][0]).toEqual([
    { id: 9007199254740993n, place: { city: "São Paulo", zip: "01310" } },
    { id: 2n, place: null },
  ]);
  expect(printed[1]).toEqual([1, BigInt64Array.of(9007199254740993n)]);
});
