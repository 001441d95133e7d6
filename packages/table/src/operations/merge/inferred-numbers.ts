import { VarveError } from "@varve/base";
import {
  type Column,
  type ColumnPath,
  childFields,
  type DataType,
  type Field,
  fieldAt,
  formatPath,
  isFloat,
  isValid,
  mapChildFields,
  type Schema,
  type StructColumn,
} from "@varve/columnar";
import { type BoundExpression, conjuncts, type Expression } from "@varve/expressions";

/** What the numbers at one place of the source have been. */
interface Seen {
  readonly path: ColumnPath;
  /** The path as far as its first list or map. */
  readonly holder: ColumnPath;
  /** A batch gave the type, so it is not a guess. */
  isStated: boolean;
  hasFraction: boolean;
  whole?: number;
  /** Beyond 2^53, where one double stands for many longs and decimals. */
  inexact?: number;
}

/** No long or decimal is this large. */
const BEYOND_EXACT_TYPES = 1e38;

const keyOf = (path: ColumnPath): string => formatPath(path).toLowerCase();
const startsWith = (path: ColumnPath, prefix: ColumnPath): boolean =>
  keyOf(path.slice(0, prefix.length)) === keyOf(prefix);

function childColumns(column: Column): readonly Column[] {
  if (column.layout === "list")
    return column.type.kind === "map" ? (column.child as StructColumn).children : [column.child];
  return column.layout === "struct" ? column.children : [];
}

function outgrowsDouble(type: DataType | undefined): boolean {
  if (type === undefined) return false;
  return ["int64", "decimal", "string"].includes(type.kind) || childFields(type).some((f) => outgrowsDouble(f.type));
}

/** Whether an expression holds a long, a decimal or text. */
function hasExactPart(expression: Expression, schema: Schema): boolean {
  if (expression.kind === "column") return outgrowsDouble(fieldAt(schema, expression.path)?.type);
  if (expression.kind === "literal") return typeof expression.value === "bigint";
  if (expression.kind === "cast") return outgrowsDouble(expression.type) || hasExactPart(expression.operand, schema);
  return expression.kind === "call" && expression.args.some((arg) => hasExactPart(arg, schema));
}

function pathsIn(expression: Expression): ColumnPath[] {
  if (expression.kind === "column") return [expression.path];
  if (expression.kind === "cast") return pathsIn(expression.operand);
  return expression.kind === "call" ? expression.args.flatMap(pathsIn) : [];
}

function inexactNumber({ path, inexact }: Seen): VarveError {
  const column = formatPath(path);
  const message = `The source's ${column} holds ${inexact}, a number beyond 2^53, which may have lost digits. Pass bigints, or give sourceSchema if it is a double.`;
  return new VarveError("INVALID_VALUE", message, { column });
}

function wholeAsDouble({ path, whole }: Seen): VarveError {
  const column = formatPath(path);
  const message = `The source's ${column} holds fractions, so it is a double, and ${whole} would become the text "${whole}.0". Pass strings, or CAST it.`;
  return new VarveError("INVALID_VALUE", message, { column });
}

/**
 * The numbers of a source's rows that the target gives no type. They are read as doubles, and count as longs if all
 * turn out to be whole, so that they compare exactly with the target's keys and print with no ".0".
 */
export class InferredNumbers {
  readonly #target: Schema;
  readonly #seen = new Map<string, Seen>();

  constructor(target: Schema) {
    this.#target = target;
  }

  observe(column: Column, path: ColumnPath, isStated: boolean, collection?: ColumnPath): void {
    const children = childColumns(column);
    const holder = collection ?? (column.layout === "list" ? path : undefined);
    for (const [index, { name }] of childFields(column.type).entries())
      this.observe(children[index]!, [...path, name], isStated, holder);
    if (column.type.kind !== "float64" || fieldAt(this.#target, path)?.type.kind === "float64") return;
    const seen = this.#seen.get(keyOf(path)) ?? { path, holder: holder ?? path, isStated, hasFraction: false };
    this.#seen.set(keyOf(path), seen);
    seen.isStated ||= isStated;
    if (isStated || column.layout !== "fixed") return;
    const values = column.values as Float64Array;
    for (let row = 0; row < column.length; row++) {
      if (!isValid(column, row)) continue;
      const value = values[row]!;
      if (Number.isSafeInteger(value) && !Object.is(value, -0)) seen.whole ??= value;
      else if (Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < BEYOND_EXACT_TYPES)
        seen.inexact ??= value;
      else seen.hasFraction = true;
    }
  }

  /** `schema`, with a long wherever every number was whole. */
  narrow(schema: Schema): Schema {
    const narrowed = (field: Field, parent: ColumnPath): Field => {
      const path = [...parent, field.name];
      const seen = field.type.kind === "float64" ? this.#seen.get(keyOf(path)) : undefined;
      const isWhole = seen && !seen.isStated && !seen.hasFraction && seen.inexact === undefined;
      return { ...field, type: isWhole ? { kind: "int64" } : mapChildFields(field.type, (f) => narrowed(f, path)) };
    };
    return this.#seen.size === 0 ? schema : { fields: schema.fields.map((field) => narrowed(field, [])) };
  }

  /** Refuses a condition in which a number that may have lost digits meets a type that keeps them. */
  checkCondition({ expression }: BoundExpression, schema: Schema, alias: string): void {
    for (const term of conjuncts(expression)) {
      const inexact = this.#readBy(term, alias).find((seen) => seen.inexact !== undefined);
      if (inexact && hasExactPart(term, schema)) throw inexactNumber(inexact);
    }
  }

  /** Refuses a value that would store digits which the source's number does not have. */
  checkValue({ expression, type }: BoundExpression, alias: string): void {
    const copied = expression.kind === "column" ? expression.path.length - 1 : undefined;
    for (const seen of this.#readBy(expression, alias)) {
      const within = copied === undefined ? [] : seen.path.slice(copied);
      const stored = within.length === 0 ? type : fieldAt({ fields: childFields(type) }, within)?.type;
      if (stored === undefined || isFloat(stored)) continue;
      if (seen.inexact !== undefined && outgrowsDouble(stored)) throw inexactNumber(seen);
      if (copied !== undefined && stored.kind === "string" && seen.hasFraction && seen.whole !== undefined)
        throw wholeAsDouble(seen);
    }
  }

  #readBy(expression: Expression, alias: string): Seen[] {
    const paths = pathsIn(expression).flatMap(([first, ...rest]) => (first === alias ? [rest] : []));
    return [...this.#seen.values()].filter(({ holder }) =>
      paths.some((read) => startsWith(holder, read) || startsWith(read, holder)),
    );
  }
}
