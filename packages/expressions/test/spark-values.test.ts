import { columnToValues } from "@varve/columnar";
import { expect, test } from "vitest";
import { bindExpression, evaluate } from "../src/index.ts";

const ROW = { schema: { fields: [] }, rowCount: 1, columns: [] };
const valueFor = (text) =>
  columnToValues(evaluate(bindExpression(text, ROW.schema, { timeZone: "America/New_York" }), ROW))[0];

// Every answer is that of Spark 4.2.
test.each([
  ["timestampdiff(month, '2020-03-31 10:00', '2020-02-29 11:00')", 0n],
  ["try_to_timestamp('2020111', 'yyyyMd')", null],
  ["to_date('2020-001-05', 'yyyy-M-d')", "2020-01-05"],
  ["element_at(map(1, 2), 1.5D)", null],
  ["element_at(map(1, 2), 4294967297)", null],
  ["try_add('x', 1)", null],
  ["shiftleft(2.9, '1')", 4],
  ["floor('1.25', 1)", "1.2"],
  ["hex(true)", "74727565"],
  ["reverse(123)", "321"],
  ["unix_timestamp(TIMESTAMP_NTZ '1970-01-02 00:00:00')", 86400n],
  ["string(from_utc_timestamp('1940-07-01 12:00:00', 'EST'))", "1940-07-01 07:00:00"],
  ["double('-0x1.8p3')", -12],
  ["double('0x.8p-1073f')", 5e-324],
  ["double('0x1p99999')", Number.POSITIVE_INFINITY],
  ["try_cast('0x10' as double)", null],
])("%s", (text, expected) => {
  expect(valueFor(text)).toEqual(expected);
});

test.each([
  ["to_date('2020111', 'yyyyMd')", "CAST_INVALID_INPUT"],
  ["to_date('2020111', 'yyyyMdd')", "CAST_INVALID_INPUT"],
  ["element_at(map(1, 2), 1.5)", "DATATYPE_MISMATCH"],
])("%s fails", (text, code) => {
  expect(() => valueFor(text)).toThrow(expect.objectContaining({ code }));
});
