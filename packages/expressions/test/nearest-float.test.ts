import { batchFromRows, columnToValues, parseSchema } from "@varve/columnar";
import { expect, test } from "vitest";
import { bindExpression, evaluate } from "../src/index.ts";

const schema = parseSchema("id int");
const valueOfSql = (text) =>
  columnToValues(evaluate(bindExpression(text, schema), batchFromRows([{ id: 1 }], schema)))[0];

// 1.000000059604644775390625 is 1 + 2^-24, and 1.000000178813934326171875 is 1 + 3 * 2^-24. By IEEE 754, ties go to even.
test.each([
  ["1.000000059604644775390625", 1],
  ["1.000000059604644775390626", 1 + 2 ** -23],
  ["-1.000000059604644775390626", -1 - 2 ** -23],
  ["1.000000059604644775390624", 1],
  ["1.000000178813934326171875", 1 + 2 ** -22],
  ["1.000000178813934326171874", 1 + 2 ** -23],
  ["16777217.00000000000000000001", 2 ** 24 + 2],
  ["0.5", 0.5],
])("%s becomes the nearest float, from text, a decimal or a literal", (text, float) => {
  expect([`float('${text}')`, `float(${text})`, `${text}F`].map(valueOfSql)).toEqual([float, float, float]);
});

test("so do numbers at the ends of the range", () => {
  const largest = 2 ** 128 - 2 ** 104;
  const tie = 2n ** 128n - 2n ** 103n;
  const texts = [tie - 1n, tie, "7.0064923216240853546186479164495807e-46", "-0", "NaN", "-inf"];
  expect(texts.map((text) => valueOfSql(`float('${text}')`))).toEqual([
    largest,
    Infinity,
    2 ** -149,
    -0,
    NaN,
    -Infinity,
  ]);
});
