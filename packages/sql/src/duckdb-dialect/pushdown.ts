import { type ColumnPath, type DataType, isNested, type Schema } from "@varve/columnar";
import type { Expression } from "@varve/expressions";
import { call } from "../spark/syntax/tree.ts";
import { foldName } from "../text/duckdb-dialect.ts";
import { type ConstantContext, spanOf } from "./constants.ts";
import type { SyntaxNode } from "./syntax-tree.ts";

/** Each comparison with its negation. */
const COMPARISONS = new Map<string | undefined, readonly [plain: string, negated: string]>([
  ["COMPARE_EQUAL", ["=", "<>"]],
  ["COMPARE_NOTEQUAL", ["<>", "="]],
  ["COMPARE_LESSTHAN", ["<", ">="]],
  ["COMPARE_LESSTHANOREQUALTO", ["<=", ">"]],
  ["COMPARE_GREATERTHAN", [">", "<="]],
  ["COMPARE_GREATERTHANOREQUALTO", [">=", "<"]],
]);
const MIRRORED: Readonly<Record<string, string>> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
/** Any other table function, such as `query` or a macro, might read a table without the syntax showing it. */
const PLAIN_FUNCTIONS = /^(range|generate_series|unnest|read_(csv|json|ndjson|parquet)\w*)$/i;

/** A condition that keeps at least the rows that the query needs. Undefined keeps all. */
type Filter = Expression | undefined;

function join(name: "and" | "or", terms: readonly Filter[]): Filter {
  const known = terms.filter((term) => term !== undefined);
  if (name === "or" && known.length < terms.length) return undefined;
  return known.length > 1 ? { kind: "call", name, args: known } : known[0];
}

interface Operand {
  readonly column: Expression;
  readonly type: DataType;
}

/** Translates one WHERE clause for one of the tables under it. */
class Translator {
  readonly #resolve: (names: readonly string[]) => Operand | undefined;
  readonly #context: ConstantContext;

  constructor(resolve: (names: readonly string[]) => Operand | undefined, context: ConstantContext) {
    this.#resolve = resolve;
    this.#context = context;
  }

  /** NOT is carried down to the leaves, so that dropping a part only ever keeps more rows. */
  condition(node: SyntaxNode, negated: boolean): Filter {
    const { type, children = [] } = node;
    const operator = COMPARISONS.get(type)?.[Number(negated)];
    if (operator && node.left && node.right) {
      return (
        this.#compare(operator, node.left, node.right) ??
        this.#compare(MIRRORED[operator] ?? operator, node.right, node.left)
      );
    }
    switch (type) {
      case "CONJUNCTION_AND":
      case "CONJUNCTION_OR": {
        const terms = children.map((child) => this.condition(child, negated));
        return join((type === "CONJUNCTION_AND") === negated ? "or" : "and", terms);
      }
      case "OPERATOR_NOT":
        return this.condition(children[0]!, !negated);
      case "COMPARE_BETWEEN":
        return join(negated ? "or" : "and", [
          this.#compare(negated ? "<" : ">=", node.input!, node.lower!),
          this.#compare(negated ? ">" : "<=", node.input!, node.upper!),
        ]);
      case "COMPARE_IN":
      case "COMPARE_NOT_IN":
        return this.#in(children, negated !== (type === "COMPARE_NOT_IN"));
      case "OPERATOR_IS_NULL":
      case "OPERATOR_IS_NOT_NULL": {
        const operand = this.#operand(children[0]!);
        return operand && call((type === "OPERATOR_IS_NULL") === negated ? "isnotnull" : "isnull", operand.column);
      }
      case "COLUMN_REF": {
        const operand = this.#operand(node);
        return operand?.type.kind === "boolean"
          ? call("=", operand.column, { kind: "literal", value: !negated })
          : undefined;
      }
      case "FUNCTION":
        return negated ? undefined : this.#prefix(node);
      default:
        return undefined;
    }
  }

  #operand(node: SyntaxNode): Operand | undefined {
    return node.type === "COLUMN_REF" && node.column_names ? this.#resolve(node.column_names) : undefined;
  }

  #compare(operator: string, left: SyntaxNode, right: SyntaxNode): Filter {
    const operand = this.#operand(left);
    const span = operand && spanOf(right, operand.type, this.#context);
    if (!operand || !span) return undefined;
    const { column } = operand;
    if (span.low === span.high) return call(operator, column, span.low);
    if (operator === "<>") return undefined;
    return join("and", [
      operator.startsWith("<") ? undefined : call(">=", column, span.low),
      operator.startsWith(">") ? undefined : call("<=", column, span.high),
    ]);
  }

  /** One item in doubt spoils the rest, since DuckDB casts the column and all of them to one type. */
  #in([left, ...items]: readonly SyntaxNode[], negated: boolean): Filter {
    const operand = this.#operand(left!);
    if (!operand) return undefined;
    const values: Expression[] = [];
    for (const item of items) {
      const span = spanOf(item, operand.type, this.#context);
      if (!span || span.low !== span.high) return undefined;
      values.push(span.low);
    }
    const test: Expression = { kind: "call", name: "in", args: [operand.column, ...values] };
    return negated ? call("not", test) : test;
  }

  /** LIKE 'abc%', where no character is special to either side. */
  #prefix(node: SyntaxNode): Filter {
    const [left, right, extra] = (node.arguments ?? []).map(({ expression }) => expression);
    const operand = node.function_name === "~~" && left && !extra ? this.#operand(left) : undefined;
    const pattern =
      operand?.type.kind === "string" && right ? spanOf(right, operand.type, this.#context)?.low : undefined;
    const isPrefix = pattern?.kind === "literal" && /^[^\\_%]+%$/.test(String(pattern.value));
    return operand && isPrefix ? call("like", operand.column, pattern) : undefined;
  }
}

/** A table whose rows reach a WHERE clause as they are, and the joins on the way there. */
interface Reach {
  readonly where: SyntaxNode;
  readonly joins: readonly SyntaxNode[];
}

/** Leaves out the side of a join that may be filled with nulls, or whose rows decide which others match. */
function findReaches(from: SyntaxNode, reach: Reach, found: Map<SyntaxNode, Reach>): void {
  if (from.sample || from.column_name_alias) return;
  if (from.type === "BASE_TABLE") found.set(from, reach);
  if (from.type !== "JOIN" || from.alias || !["REGULAR", "CROSS", "NATURAL"].includes(from.ref_type ?? "")) return;
  const below = { ...reach, joins: [...reach.joins, from] };
  if (["INNER", "LEFT", "SEMI", "ANTI"].includes(from.join_type ?? "")) findReaches(from.left!, below, found);
  if (["INNER", "RIGHT"].includes(from.join_type ?? "")) findReaches(from.right!, below, found);
}

function operandAt(schema: Schema, names: ColumnPath): Operand | undefined {
  let type: DataType = { kind: "struct", fields: schema.fields };
  const path: string[] = [];
  for (const name of names) {
    if (type.kind !== "struct") return undefined;
    const found: Schema["fields"][number] | undefined = type.fields.find((field) => foldName(field.name) === name);
    if (found === undefined) return undefined;
    path.push(found.name);
    type = found.type;
  }
  return isNested(type) ? undefined : { column: { kind: "column", path }, type };
}

export function isTableNamed(node: SyntaxNode, name: string): boolean {
  return node.type === "BASE_TABLE" && !node.schema_name && foldName(node.table_name ?? "") === name;
}

/**
 * A filter that keeps every row which any mention of the table `name` could use. DuckDB still applies the whole
 * WHERE clause, so the filter may keep more, and it leaves out whatever the two dialects might read differently.
 */
export function filterFor(
  nodes: readonly SyntaxNode[],
  name: string,
  schema: Schema,
  context: ConstantContext,
): Filter {
  const reaches = new Map<SyntaxNode, Reach>();
  const qualifiers = new Set<string>();
  for (const node of nodes) {
    if (node.type === "TABLE_FUNCTION" && !PLAIN_FUNCTIONS.test(node.function?.function_name ?? "")) return undefined;
    if (node.type === "SELECT_NODE" && node.from_table && node.where_clause && !node.sample) {
      findReaches(node.from_table, { where: node.where_clause, joins: [] }, reaches);
    }
    if (node.class !== undefined) continue;
    for (const word of [node.alias, node.table_name, node.schema_name, node.function?.function_name]) {
      if (word) qualifiers.add(foldName(word));
    }
  }
  const filters = nodes
    .filter((node) => isTableNamed(node, name))
    .map((table) => {
      const reach = reaches.get(table);
      const resolve = (written: readonly string[]): Operand | undefined => {
        const [first = "", ...rest] = written.map(foldName);
        if (rest.length > 0 && qualifiers.has(first)) {
          return first === foldName(table.alias ?? name) ? operandAt(schema, rest) : undefined;
        }
        // A column that a join merges may take the other side's type.
        const merges = ({ ref_type, using_columns = [] }: SyntaxNode): boolean =>
          ref_type === "NATURAL" || using_columns.map(foldName).includes(first);
        return reach?.joins.some(merges) ? undefined : operandAt(schema, [first, ...rest]);
      };
      return reach && new Translator(resolve, context).condition(reach.where, false);
    });
  return join("or", filters);
}
