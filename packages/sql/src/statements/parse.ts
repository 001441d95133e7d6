import { VarveError } from "@varve/base";
import { keywordOf } from "@varve/columnar";
import { prepareDuckDbQuery } from "../duckdb-dialect/query.ts";
import { toPlainQuery } from "../duckdb-dialect/rewrite.ts";
import { checkOption } from "../options.ts";
import { type Dialect, type Outline, outlinesOf } from "../text/outline.ts";
import type { StatementParameters } from "../text/parameters.ts";
import { alterStatement } from "./alter.ts";
import { deleteStatement, truncateStatement, updateStatement } from "./change-rows.ts";
import { copyStatement } from "./copy.ts";
import { createStatement } from "./create.ts";
import { describeStatement, showStatement } from "./describe.ts";
import { insertStatement } from "./insert.ts";
import { mergeStatement } from "./merge.ts";
import { dropStatement } from "./names.ts";
import { type Action, StatementParser } from "./statement-parser.ts";
import {
  generateStatement,
  optimizeStatement,
  reorgStatement,
  repairStatement,
  restoreStatement,
  vacuumStatement,
} from "./upkeep.ts";

/** By first keyword. Each reads what follows it. */
const STATEMENTS = new Map<string, (parser: StatementParser) => Action>([
  ["CREATE", createStatement],
  ["INSERT", insertStatement],
  ["COPY", copyStatement],
  ["DELETE", deleteStatement],
  ["UPDATE", updateStatement],
  ["MERGE", mergeStatement],
  ["TRUNCATE", truncateStatement],
  ["ALTER", alterStatement],
  ["DROP", dropStatement],
  ["FSCK", repairStatement],
  ["GENERATE", generateStatement],
  ["OPTIMIZE", optimizeStatement],
  ["REORG", reorgStatement],
  ["VACUUM", vacuumStatement],
  ["RESTORE", restoreStatement],
  ["DESCRIBE", describeStatement],
  ["DESC", describeStatement],
  ["SHOW", showStatement],
  [
    "EXPLAIN",
    (parser) =>
      parser.query(parser.accept("ANALYZE") ? "EXPLAIN ANALYZE" : "EXPLAIN") ?? parser.fail("Expected a query"),
  ],
]);
const TAKE_TXN = "CREATE INSERT DELETE UPDATE MERGE TRUNCATE ALTER RESTORE".split(" ");

function onlyStatement(source: string, dialect: Dialect): Outline {
  const outlines = outlinesOf(source, dialect).filter(({ tokens }) => tokens.length > 0);
  if (outlines.length === 1) return outlines[0]!;
  const next = outlines.length > 1 ? " Run each of splitStatements(script) in turn." : "";
  throw new VarveError("SYNTAX_ERROR", `Expected one statement, but there are ${outlines.length}.${next}`);
}

/** A value with no place to go suggests that a condition was left out. */
function checkAllUsed({ tokens }: Outline, parameters: StatementParameters | undefined): void {
  if (!Array.isArray(parameters)) return;
  const numbered = tokens
    .filter((_, index) => keywordOf(tokens[index - 1]) === "$")
    .map(({ text }) => Number(text) || 0);
  const used = numbered.reduce(
    (most, number) => Math.max(most, number),
    tokens.filter((token) => keywordOf(token) === "?").length,
  );
  if (parameters.length > used)
    throw new VarveError("INVALID_VALUE", `${parameters.length} parameters were given, but the statement has ${used}.`);
}

export interface Reading {
  readonly parameters: StatementParameters | undefined;
  readonly dialect: Dialect;
  readonly hasTxn: boolean;
}

export function parseStatement(source: string, { parameters, dialect, hasTxn }: Reading): Action {
  const outline = onlyStatement(source, dialect);
  checkOption(
    "txn",
    !hasTxn || TAKE_TXN.includes(keywordOf(outline.tokens[0])),
    `left out, except for ${TAKE_TXN.join(", ")}`,
  );
  if (outline.query?.from === 0) {
    checkAllUsed(outline, parameters);
    const query = toPlainQuery(source, outline.tokens, parameters);
    return (context) => prepareDuckDbQuery(query, context);
  }
  const parser: StatementParser = new StatementParser(source, outline, parameters, dialect);
  while (parser.accept(";"));
  const readOther = (): Action => {
    const read =
      STATEMENTS.get(parser.keyword()) ??
      parser.fail(`Expected a query, or one of ${[...STATEMENTS.keys()].join(", ")}`);
    parser.next();
    return read(parser);
  };
  const action = parser.query() ?? readOther();
  if (!parser.isAtEnd) parser.fail("Expected the end of the statement");
  checkAllUsed(outline, parameters);
  return action;
}
