import { columnToValues, VarveError } from "@varve/columnar";
import { bindExpression, evaluate, formatExpression, parseExpression } from "@varve/expressions";
import { isComplete, openSession, type SessionOptions, splitStatements } from "@varve/sql";
import type { ErrorCode } from "@varve/table";
import { mutateSql, tokensOf } from "./mutate.ts";
import { sampleBatch } from "./samples.ts";
import { optionsFor, sampleTable, storeOf } from "./tables.ts";
import type { Target } from "./target.ts";

const EXPRESSION_CODES: readonly ErrorCode[] = [
  "SYNTAX_ERROR",
  "UNKNOWN_COLUMN",
  "AMBIGUOUS_COLUMN",
  "DATATYPE_MISMATCH",
  "INVALID_ARGUMENT",
  "INVALID_VALUE",
  "UNSUPPORTED_FEATURE",
  "LIMIT_EXCEEDED",
  "ARITHMETIC_OVERFLOW",
  "DIVIDE_BY_ZERO",
  "CAST_INVALID_INPUT",
  "CAST_OVERFLOW",
  "INVALID_ARRAY_INDEX",
  "INVALID_SCHEMA",
  "COLUMN_TOO_LARGE",
];

const EXPRESSIONS = [
  "i + 1 > l * 2 AND NOT b OR d / 3.5 <=> small % 7",
  "CASE WHEN i BETWEEN 1 AND 5 THEN wide - small WHEN s IN ('a', 'b', NULL) THEN 1.5BD ELSE NULL END",
  "s LIKE 'n_v%' ESCAPE '!' OR s RLIKE '^n.+[0-9]$' OR s ILIKE '%V%'",
  "CAST(wide AS DECIMAL(38, 10)) + TRY_CAST(s AS INT) + CAST('12' AS BIGINT)",
  "ts + INTERVAL 3 DAYS > TIMESTAMP '2020-01-01 00:00:00' AND dt < DATE '2020-01-01' + 5",
  "concat(substring(s, 2, 3), lpad(upper(s), 9, 'x'), repeat(s, 2), trim(s)) || 'z'",
  "round(d, 1) + floor(small) + abs(i) + pow(d, 2) + round(wide, 2) + greatest(i, l)",
  "date_format(ts, 'yyyy-MM-dd HH') = CAST(date_add(dt, 3) AS STRING) OR year(date_trunc('month', ts)) = 2011",
  "coalesce(st.a, size(xs), element_at(array(1, 2), 1), m['k'][0]) IS NOT NULL",
  "CAST(named_struct('a', i, 't', xs) AS STRUCT<a: BIGINT, t: ARRAY<STRING>>)",
  "add_months(dt, 12) > to_date('2020-02-29') AND datediff(dt, dt) DIV 2 = length(X'0a') & 3",
];

function wordsOf(texts: readonly string[]): string[] {
  return [...new Set(texts.flatMap(tokensOf))];
}

export const expressions: Target = {
  codes: EXPRESSION_CODES,
  quickCases: 1000,
  async prepare() {
    const batch = sampleBatch(undefined, 8);
    const texts = [...EXPRESSIONS, ...EXPRESSIONS.map((text) => formatExpression(parseExpression(text)))];
    const words = wordsOf(texts);
    return (random) => {
      const input = mutateSql(random, random.pick(texts), words);
      const run = (): void => {
        const expression = parseExpression(input);
        formatExpression(expression);
        columnToValues(evaluate(bindExpression(expression, batch.schema, { now: 0 }), batch));
      };
      return { input, run };
    };
  },
};

const STATEMENTS = [
  "CREATE TABLE delta.`u` (id BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 1 INCREMENT BY 2), n DECIMAL(9, 2) NOT NULL COMMENT 'c', xs ARRAY<INT>) CLUSTER BY (n) TBLPROPERTIES ('delta.appendOnly' = 'true')",
  "CREATE OR REPLACE TABLE delta.`u` SHALLOW CLONE t VERSION AS OF 1",
  "INSERT INTO t (i, s, b) VALUES (1, 'a', TRUE), (2, DEFAULT, NULL)",
  "DELETE FROM t AS x WHERE x.i > 5 AND s <> 'a'",
  "UPDATE t SET st.a = i + 1, s = 'b' WHERE b",
  "MERGE INTO t AS x USING t AS y ON x.i = y.i WHEN MATCHED AND y.b THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT (i) VALUES (y.i)",
  "ALTER TABLE t ADD COLUMNS (n MAP<STRING, INT> COMMENT 'c' AFTER i)",
  "ALTER TABLE t ALTER COLUMN wide TYPE DECIMAL(38, 6)",
  "ALTER TABLE t RENAME COLUMN st.a TO c",
  "ALTER TABLE t ADD CONSTRAINT c CHECK (i < 9000)",
  "ALTER TABLE t SET TBLPROPERTIES ('delta.checkpointInterval' = '3')",
  "OPTIMIZE t WHERE b = TRUE ZORDER BY (i, s)",
  "REORG TABLE t APPLY (PURGE)",
  "VACUUM t RETAIN 200 HOURS DRY RUN",
  "RESTORE TABLE t TO TIMESTAMP AS OF '2026-01-01'",
  "DESCRIBE HISTORY t LIMIT 2",
  "SHOW TBLPROPERTIES t",
  "SELECT i, 'a;b' FROM t VERSION AS OF 1 JOIN table_changes('t', 0) USING (i)",
];

/** Queries are parsed as far as Varve does it, and never run. */
const NO_DUCKDB = new Proxy({} as NonNullable<SessionOptions["duckdb"]>, {
  get: (_, name) =>
    name === "then"
      ? undefined
      : () => {
          throw new VarveError("DUCKDB_UNAVAILABLE", "The fuzzer runs no query.");
        },
});

export const statements: Target = {
  codes: [
    ...EXPRESSION_CODES,
    "DUCKDB_UNAVAILABLE",
    "UNKNOWN_TABLE",
    "TABLE_NOT_FOUND",
    "TABLE_EXISTS",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "INVALID_OPTION",
    "INVALID_PROPERTY",
    "INVALID_KEY",
    "SCHEMA_MISMATCH",
    "CONSTRAINT_VIOLATION",
    "NOT_NULL_VIOLATION",
    "VERSION_NOT_FOUND",
    "TIMESTAMP_OUT_OF_RANGE",
    "RETENTION_TOO_SHORT",
    "MERGE_MULTIPLE_MATCHES",
  ],
  quickCases: 400,
  async prepare() {
    const objects = await sampleTable();
    const words = wordsOf(STATEMENTS);
    return (random) => {
      const input = mutateSql(random, random.pick(STATEMENTS), words);
      const run = async (): Promise<void> => {
        isComplete(input);
        const session = await openSession({
          ...optionsFor(await storeOf(objects)),
          tables: { t: "t" },
          duckdb: NO_DUCKDB,
        });
        try {
          for (const statement of splitStatements(input).slice(0, 2))
            await (await session.execute(statement)).toArray();
        } finally {
          await session.close();
        }
      };
      return { input, run };
    };
  },
};
