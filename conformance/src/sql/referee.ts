import { inspect } from "node:util";
import { type Batch, columnToValues, concatBatches, formatType, VarveError } from "@varve/columnar";
import type { Session } from "@varve/sql";
import { faultOf, sparkType } from "../expressions/referee.ts";
import { spark } from "../spark.ts";

/** What an engine makes of a query. A row is a list, since names may repeat. */
export type Answer =
  | {
      readonly names: readonly string[];
      readonly types: readonly string[];
      readonly rows: readonly (readonly unknown[])[];
    }
  | { readonly error: string };

const REFEREE = `
for statement in input["setUp"]:
    spark.sql(statement).collect()
def run(query):
    try:
        frame = spark.sql(query)
        rows = exact_rows(frame.toDF(*[f"c{at}" for at in range(len(frame.columns))]).toArrow())
        types = [field.dataType.simpleString() for field in frame.schema.fields]
        return {"names": frame.columns, "types": types, "rows": rows}
    except Exception as error:
        return {"error": (error.getCondition() if hasattr(error, "getCondition") else None) or str(error)[:200]}
result = [run(query) for query in input["queries"]]`;

export async function sparkAnswers(setUp: readonly string[], queries: readonly string[]): Promise<Answer[]> {
  const answers = await spark.python<Answer[]>(REFEREE, { setUp, queries });
  return answers.map((answer) =>
    "error" in answer
      ? { error: faultOf(answer.error) }
      : { ...answer, types: answer.types.map(sparkType), rows: answer.rows.map((row) => Object.values(row)) },
  );
}

export async function varveAnswer(session: Session, query: string): Promise<Answer> {
  try {
    const result = await session.execute(query);
    const schema = await result.schema;
    const batches: Batch[] = [];
    for await (const batch of result) batches.push(batch);
    const { columns, rowCount } = concatBatches(schema, batches);
    const values = columns.map((column) => columnToValues(column));
    return {
      names: schema.fields.map(({ name }) => name),
      types: schema.fields.map(({ type }) => formatType(type)),
      rows: Array.from({ length: rowCount }, (_, row) => values.map((column) => column[row])),
    };
  } catch (error) {
    if (!(error instanceof VarveError)) throw error;
    return { error: error.code === "QUERY_FAILED" ? `QUERY_FAILED ${error.message}` : faultOf(error.code) };
  }
}

/** A line for each row. Doubles are cut to 12 digits, since a sum of them depends on its order. */
export function linesOf(answer: Answer, isOrdered: boolean): string[] {
  if ("error" in answer) return [`error ${answer.error}`];
  const rounded = (value: unknown): unknown =>
    typeof value === "number" && value !== 0 ? Number(value.toPrecision(12)) : value;
  const lines = answer.rows.map((row) => inspect(row.map(rounded), { depth: 6, breakLength: Infinity, compact: true }));
  return [answer.types.join(", "), ...(isOrdered ? lines : lines.sort())];
}
