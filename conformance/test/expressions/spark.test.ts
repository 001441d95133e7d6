import { inspect, isDeepStrictEqual } from "node:util";
import {
  type Batch,
  batchFromRows,
  columnToValues,
  formatType,
  hasCode,
  parseSchema,
  parseType,
} from "@varve/columnar";
import { bindExpression, evaluate, formatExpression, parseExpression } from "@varve/expressions";
import { beforeAll, expect, test } from "vitest";
import { spark } from "../../src/spark.ts";
import { CASES, DATE_CASES, ROWS, SCHEMA } from "./cases.ts";

const schema = parseSchema(SCHEMA);
const typedRows = ROWS.map((row) => `(0, cast(struct(${row}) as struct<${SCHEMA}>))`);
const SOURCE = `select r.* from values ${typedRows.join(", ")} as t(unused, r)`;

/** Spark's error classes, under the code that Varve gives the same fault. */
const CODES = {
  SYNTAX_ERROR: /^(PARSE_SYNTAX|INVALID_NUMERIC_LITERAL|INVALID_INTERVAL|_LEGACY_ERROR_TEMP_0029)/,
  UNKNOWN_COLUMN: /^(UNRESOLVED_COLUMN|FIELD_NOT_FOUND)/,
  DATATYPE_MISMATCH: /^(DATATYPE_MISMATCH|INVALID_EXTRACT)/,
  DIVIDE_BY_ZERO: /_BY_ZERO$/,
  OVERFLOW: /OVERFLOW|^NUMERIC_VALUE_OUT_OF_RANGE/,
  CAST_INVALID_INPUT: /^(CAST_INVALID_INPUT|INVALID_TYPED_LITERAL|CANNOT_PARSE_TIMESTAMP)/,
  INVALID_ARRAY_INDEX: /^INVALID_ARRAY_INDEX/,
  INVALID_ARGUMENT:
    /^(INVALID_FORMAT|INVALID_INDEX_OF_ZERO|INVALID_PARAMETER_VALUE|NULL_MAP_KEY|DUPLICATED_MAP_KEY|DATETIME_FIELD_OUT_OF_BOUNDS)/,
};
const faultOf = (name) => Object.keys(CODES).find((code) => code === name || CODES[code].test(name)) ?? name;

/** Runs each group as one query, and splits a group only if it fails. */
const REFEREE = `
import pyarrow as pa
spark.conf.set("spark.sql.session.timeZone", input["timeZone"])
spark.sql(input["source"]).createOrReplaceTempView("t")
def run(cases):
    try:
        frame = spark.sql("select " + ", ".join(f"({case}) as c{at}" for at, case in enumerate(cases)) + " from t")
        table = frame.toArrow()
        return [{"type": field.dataType.simpleString(), "rows": exact_rows(pa.table({"v": table.column(at)}))}
                for at, field in enumerate(frame.schema.fields)]
    except Exception as error:
        if len(cases) > 1:
            half = len(cases) // 2
            return run(cases[:half]) + run(cases[half:])
        condition = error.getCondition() if hasattr(error, "getCondition") else None
        return [{"error": condition or str(error)[:200]}]
result = [outcome for group in input["groups"] for outcome in run(group)]`;

let batch: Batch;
beforeAll(async () => {
  batch = batchFromRows(await spark.sql(SOURCE), schema);
});

function varve(input, timeZone) {
  try {
    const bound = bindExpression(input(), schema, { timeZone });
    const column = evaluate(bound, batch);
    expect(formatType(column.type)).toBe(formatType(bound.type));
    return { type: formatType(bound.type), values: columnToValues(column) };
  } catch (error) {
    if (!hasCode(error, error.code)) throw error;
    return { error: faultOf(error.code) };
  }
}

async function disagreements(cases, timeZone) {
  const ours = new Map(cases.map((text) => [text, varve(() => text, timeZone)]));
  const [passing, failing] = [false, true].map((fails) => cases.filter((text) => "error" in ours.get(text) === fails));
  const groups = failing.map((text) => [text]);
  for (let at = 0; at < passing.length; at += 60) groups.push(passing.slice(at, at + 60));
  const theirs = await spark.python(REFEREE, { source: SOURCE, timeZone, groups });
  return groups.flat().flatMap((text, at) => {
    const { error, type, rows } = theirs[at];
    const expected = error
      ? { error: faultOf(error) }
      : { type: formatType(parseType(type)), values: rows.map((row) => row.v) };
    const printed = varve(() => formatExpression(parseExpression(text)), timeZone);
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
