import {
  type Batch,
  batchFromRows,
  columnToValues,
  formatType,
  parseSchema,
  parseType,
  VarveError,
} from "@varve/columnar";
import { bindExpression, evaluate } from "@varve/expressions";
import { spark } from "../spark.ts";

/** What an engine makes of an expression on every row. */
export type Outcome = { readonly type: string; readonly values: readonly unknown[] } | { readonly error: string };

/** Rows that both engines hold. */
export interface Sample {
  readonly source: string;
  readonly batch: Batch;
}

/** Spark's error classes, under the code that Varve gives the same fault. */
const CODES: Readonly<Record<string, RegExp>> = {
  SYNTAX_ERROR: /^(PARSE_SYNTAX|INVALID_NUMERIC_LITERAL|INVALID_INTERVAL|_LEGACY_ERROR_TEMP_0029)/,
  UNKNOWN_COLUMN: /^(UNRESOLVED_COLUMN|FIELD_NOT_FOUND)/,
  DATATYPE_MISMATCH: /^(DATATYPE_MISMATCH|INVALID_EXTRACT)/,
  DIVIDE_BY_ZERO: /_BY_ZERO$/,
  OVERFLOW: /OVERFLOW|^NUMERIC_VALUE_OUT_OF_RANGE/,
  CAST_INVALID_INPUT: /^(CAST_INVALID_INPUT|INVALID_VARIANT_CAST|INVALID_TYPED_LITERAL|CANNOT_PARSE_TIMESTAMP)/,
  INVALID_ARRAY_INDEX: /^INVALID_ARRAY_INDEX/,
  INVALID_ARGUMENT:
    /^(ILLEGAL_DAY_OF_WEEK|Format specifier|WRONG_NUM_ARGS|_LEGACY_ERROR_TEMP_2128|requirement failed: Illegal sequence|MALFORMED_RECORD|VARIANT_DUPLICATE_KEY|INVALID_VARIANT_GET_PATH|INVALID_LAMBDA|INVALID_FORMAT|INVALID_INDEX_OF_ZERO|INVALID_PARAMETER_VALUE|NULL_MAP_KEY|DUPLICATED_MAP_KEY|DATETIME_FIELD_OUT_OF_BOUNDS)/,
};

export const faultOf = (name: string): string =>
  Object.keys(CODES).find((code) => code === name || CODES[code]!.test(name)) ?? name;

/** One of Spark's types as Varve spells it. */
export function sparkType(text: string): string {
  return formatType(parseType(text.replace(/interval (day|hour|minute|second)( to \w+)?/g, "interval day to second")));
}

/** Runs each group as one query, and splits a group only if it fails. */
const REFEREE = `
import re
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
        wrapped = re.search(r"\\[([A-Z_]{8,}[A-Z_.]*)\\]", str(error))
        return [{"error": condition or (wrapped and wrapped[1]) or str(error)[:200]}]
result = [outcome for group in input["groups"] for outcome in run(group)]`;

type Answer = { readonly error: string } | { readonly type: string; readonly rows: readonly { readonly v: unknown }[] };

/** Each of `rows` is Spark SQL for its values, with commas between them. */
export async function sampleOf(schema: string, rows: readonly string[]): Promise<Sample> {
  const typedRows = rows.map((row) => `(0, cast(struct(${row}) as struct<${schema}>))`);
  const source = `select r.* from values ${typedRows.join(", ")} as t(unused, r)`;
  return { source, batch: batchFromRows(await spark.sql(source), parseSchema(schema)) };
}

/** `text` is a function so that a failure to make the text counts as the outcome. */
export function askVarve(text: () => string, { batch }: Sample, timeZone: string): Outcome {
  try {
    const bound = bindExpression(text(), batch.schema, { timeZone });
    const column = evaluate(bound, batch);
    const [type, stated] = [formatType(column.type), formatType(bound.type)];
    return { type: type === stated ? type : `${type}, though bound as ${stated}`, values: columnToValues(column) };
  } catch (error) {
    if (!(error instanceof VarveError)) throw error;
    return { error: faultOf(error.code) };
  }
}

/** Those that `mayFail` go one to a query, since one failure hides the results of a whole query. */
export async function askSpark(
  texts: readonly string[],
  { source }: Sample,
  timeZone: string,
  mayFail: (text: string) => boolean,
): Promise<Map<string, Outcome>> {
  const passing = texts.filter((text) => !mayFail(text));
  const groups = texts.filter(mayFail).map((text) => [text]);
  for (let at = 0; at < passing.length; at += 60) groups.push(passing.slice(at, at + 60));
  const answers = await spark.python<Answer[]>(REFEREE, { source, timeZone, groups });
  const outcomeOf = (answer: Answer): Outcome => {
    if ("error" in answer) return { error: faultOf(answer.error) };
    return { type: sparkType(answer.type), values: answer.rows.map((row) => row.v) };
  };
  return new Map(groups.flat().map((text, at) => [text, outcomeOf(answers[at]!)]));
}
