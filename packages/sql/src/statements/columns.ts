import { type Field, type JsonValue, parseSchema } from "@varve/columnar";
import type { ColumnDefinition } from "@varve/table";
import type { StatementParser } from "./statement-parser.ts";

export interface ColumnSpec {
  readonly field: Field;
  readonly definition: ColumnDefinition;
}

function signedLong(parser: StatementParser): bigint {
  const sign = parser.accept("-") ? -1n : 1n;
  if (!/^\d+$/.test(parser.peek().text)) parser.fail("Expected a whole number");
  return sign * BigInt(parser.next().text);
}

function identity(parser: StatementParser, allowExplicitInsert: boolean): ColumnDefinition {
  let [start, step] = [1n, 1n];
  if (parser.accept("(")) {
    while (!parser.accept(")")) {
      if (parser.accept("START", "WITH")) start = signedLong(parser);
      else if (parser.accept("INCREMENT", "BY")) step = signedLong(parser);
      else parser.fail("Expected START WITH, INCREMENT BY or )");
    }
  }
  return { identity: { start, step, allowExplicitInsert } };
}

function generated(parser: StatementParser): ColumnDefinition {
  if (parser.accept("BY", "DEFAULT", "AS", "IDENTITY")) return identity(parser, true);
  parser.expect("ALWAYS", "AS");
  if (parser.accept("IDENTITY")) return identity(parser, false);
  parser.expect("(");
  const generatedAs = parser.storedExpression();
  parser.expect(")");
  return { generatedAs };
}

/** A length limit is not part of a type, but of its field's metadata. */
function typed(parser: StatementParser): Pick<Field, "type" | "metadata"> {
  if (!parser.at("VARCHAR", "(") && !parser.at("CHAR", "(")) return { type: parser.type() };
  const word = parser.next().text;
  const [length] = parser.list(() => parser.number());
  return parseSchema(`column ${word}(${length})`).fields[0]!;
}

/** What follows a column's name: its type, then its options in any order. */
export function columnSpec(parser: StatementParser, name: string): ColumnSpec {
  const { type, metadata: limits } = typed(parser);
  const metadata = new Map<string, JsonValue>(limits);
  let nullable = true;
  const definition: ColumnDefinition = {};
  for (;;) {
    if (parser.accept("NOT", "NULL")) nullable = false;
    else if (parser.accept("COMMENT")) metadata.set("comment", parser.text());
    else if (parser.accept("DEFAULT")) Object.assign(definition, { default: parser.storedExpression() });
    else if (parser.accept("GENERATED")) Object.assign(definition, generated(parser));
    else return { field: { name, type, nullable, metadata: metadata.size > 0 ? metadata : undefined }, definition };
  }
}

export function columnPosition(parser: StatementParser): { first?: boolean; after?: string } {
  return parser.accept("FIRST") ? { first: true } : parser.accept("AFTER") ? { after: parser.identifier() } : {};
}

/** `CHECK (condition)` */
export function checkCondition(parser: StatementParser): ReturnType<StatementParser["storedExpression"]> {
  parser.expect("CHECK", "(");
  const condition = parser.storedExpression();
  parser.expect(")");
  return condition;
}
