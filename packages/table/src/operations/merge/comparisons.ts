import { charLengthAt, type DataType, type Schema } from "@varve/columnar";
import { type BindOptions, bindExpression, type Expression, sql, toExpression } from "@varve/expressions";

const COMPARISONS = new Set(["=", "<>", "<", "<=", ">", ">=", "<=>"]);
/** A double tells apart any two decimals of this many digits. */
const DOUBLE_DIGITS = 15;

interface Operand {
  readonly expression: Expression;
  readonly type: DataType;
  /** The alias of the one side that it reads. */
  readonly alias: string | undefined;
  readonly charLength: number | undefined;
}

/** Text as a `char(length)` would store it. */
function asChar({ expression, charLength }: Operand, length: number): Expression {
  if (charLength === length) return expression;
  const trimmed = sql`rtrim(${toExpression(expression)})`;
  return sql`rpad(${trimmed}, greatest(length(${trimmed}), ${length}))`;
}

function comparable(name: string, left: Operand, right: Operand): Expression {
  const compare = (...args: Expression[]): Expression => ({ kind: "call", name, args });
  const plain = compare(left.expression, right.expression);
  if (left.alias === undefined || right.alias === undefined || left.alias === right.alias) return plain;
  const length = Math.max(left.charLength ?? -1, right.charLength ?? -1);
  if (length >= 0 && left.type.kind === "string" && right.type.kind === "string")
    return compare(asChar(left, length), asChar(right, length));
  const [number, { type, expression: operand }] = left.type.kind === "decimal" ? [left, right] : [right, left];
  const isWide = number.type.kind === "decimal" && number.type.precision > DOUBLE_DIGITS;
  if (!isWide || type.kind !== "string" || (name !== "=" && name !== "<=>")) return plain;
  const exact = compare(number.expression, { kind: "cast", operand, type: number.type, orNull: true });
  return { kind: "call", name: "and", args: [plain, exact] };
}

/**
 * Makes a source's text match the target's value that it would be stored as: a `char` in spite of its padding, and a
 * decimal in every digit, where SQL would compare doubles. `condition` has its columns resolved.
 */
export function matchAsStored(condition: Expression, schema: Schema, options: BindOptions): Expression {
  if (condition.kind !== "call") return condition;
  const args = condition.args.map((arg) => matchAsStored(arg, schema, options));
  const isColumn = (arg: Expression): boolean => arg.kind === "column";
  if (!COMPARISONS.has(condition.name) || !args.some(isColumn)) return { ...condition, args };
  const [left, right] = args.map((expression): Operand => {
    // Behind a condition, a part that fails for every row is still typed.
    const { type, columns } = bindExpression(sql`if(false, ${toExpression(expression)}, NULL)`, schema, options);
    const [alias, other] = new Set(columns.map(([name]) => name));
    const charLength = expression.kind === "column" ? charLengthAt(schema.fields, expression.path) : undefined;
    return { expression, type, alias: other === undefined ? alias : undefined, charLength };
  });
  return comparable(condition.name, left!, right!);
}
