// The operations that DuckDB computes just as Spark does, and their SQL. All others run in Varve's evaluator.
import { type DataType, isFloat, isInteger, isNested, sliceColumn, valueAt } from "@varve/columnar";
import type { TypedPart } from "@varve/expressions";
import { literalSql } from "../../duckdb/literals.ts";
import { quoteText } from "../../text/duckdb-dialect.ts";

export interface Operands {
  readonly part: TypedPart;
  /** The SQL of each argument. */
  readonly args: readonly string[];
  typeSql(type: DataType): string;
  mayFail(part: TypedPart): boolean;
  /** The SQL that has the evaluator compute the whole part, for the rows that DuckDB would get wrong. */
  byEvaluator(): string;
}

/** By the orderings that a comparison accepts: 1 for less, 2 for equal and 4 for greater. */
const COMPARISONS = ["", "<", "=", "<=", ">", "<>", ">="];
const [ANY_RUN, ANY_CHARACTER] = [-1, -2];
const DATE_FIELDS = ["year", "quarter", "month", "day", "dayofyear"];
const CLOCK_FIELDS: Readonly<Record<string, readonly [micros: number, cycle: number]>> = {
  hour: [3_600_000_000, 24],
  minute: [60_000_000, 60],
  second: [1_000_000, 60],
};
const CALENDAR_SPANS: Readonly<Record<number, string>> = { 0: "week", 1: "month", 3: "quarter", 12: "year" };
const MICROS_PER_DAY = 86_400_000_000;
/** DuckDB turns a decimal of more digits into a double that may not be the nearest. */
const EXACT_DOUBLE_DIGITS = 15;
/** With more digits after the point, too few of the 18 are left before it. */
const NARROW_SCALE = 8;

function constantOf({ constant }: TypedPart): unknown {
  return constant && valueAt(constant, 0, "loose");
}

function junction(name: "AND" | "OR", { part, args, mayFail }: Operands): string {
  if (!part.args.slice(1).some(mayFail)) return args.join(` ${name} `);
  const settling = name === "OR";
  const early = args.slice(0, -1).map((arg) => `WHEN ${arg} = ${settling} THEN ${settling}`);
  return `CASE ${early.join(" ")} ELSE ${args.join(` ${name} `)} END`;
}

function caseWhen({ args }: Operands): string {
  const count = args.length >> 1;
  const branches = args.slice(0, count).map((test, at) => `WHEN ${test} THEN ${args[count + at]}`);
  return `CASE ${branches.join(" ")} ELSE ${args[2 * count] ?? "NULL"} END`;
}

function inList({ part: { members, instruction }, args, typeSql }: Operands): string | undefined {
  const items = Array.from({ length: members!.length }, (_, at) => literalSql(sliceColumn(members!, at, at + 1)));
  if (instruction!.setting) items.push("NULL");
  if (items.length === 0 || items.includes(undefined)) return undefined;
  const type = typeSql(members!.type);
  return `${args[0]} IN (${items.map((item) => `CAST(${item} AS ${type})`).join(", ")})`;
}

function like({ part, args }: Operands): string | undefined {
  const { buffer, byteOffset, length } = part.instruction!.values!.values;
  const steps = [...new Int16Array(buffer.slice(byteOffset, byteOffset + length))];
  const isSpecial = (step: number): boolean => step === 37 || step === 95 || step === 92;
  if (steps.includes(0)) return undefined;
  const bytes = steps.flatMap((step) =>
    step === ANY_RUN ? 37 : step === ANY_CHARACTER ? 95 : isSpecial(step) ? [92, step] : step,
  );
  const pattern = new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(bytes));
  return `${args[0]} LIKE ${quoteText(pattern)}${steps.some(isSpecial) ? " ESCAPE '\\'" : ""}`;
}

/** Undefined where Spark rounds the result. The first operand is widened, since DuckDB would keep to 18 digits. */
function decimalArithmetic(operator: string, { part: { type, args: parts }, args }: Operands): string | undefined {
  const [left, right] = parts.map((arg) => arg.type);
  if (type.kind !== "decimal" || left?.kind !== "decimal" || right?.kind !== "decimal") return undefined;
  if (type.scale !== (operator === "*" ? left.scale + right.scale : Math.max(left.scale, right.scale)))
    return undefined;
  if (type.precision === 38 && operator !== "*" && left.scale !== right.scale) return undefined;
  const precision = type.precision > 18 ? Math.max(left.precision, 19) : left.precision;
  return `CAST(${args[0]} AS DECIMAL(${precision}, ${left.scale})) ${operator} ${args[1]}`;
}

/**
 * Decimal arithmetic with no widening, which DuckDB does in 64 bits and so much sooner. It gives the same number, or
 * fails with an overflow.
 */
export function narrowSql(part: TypedPart, sqlOf: (part: TypedPart) => string): string {
  const { name, type, args, instruction } = part;
  const scales = args.map((arg) => (arg.type.kind === "decimal" ? arg.type.scale : Number.NaN));
  const scale = name === "*" ? scales[0]! + scales[1]! : Math.max(...scales);
  const isExact = type.kind === "decimal" && type.scale === scale && scale <= NARROW_SCALE;
  if (!isExact || !instruction || part.constant || !/^[-+*]$/.test(name)) return sqlOf(part);
  return `(${args.map((arg) => narrowSql(arg, sqlOf)).join(` ${name} `)})`;
}

function arithmetic(operator: string, operands: Operands): string | undefined {
  const { part, args } = operands;
  if (part.type.kind === "decimal") return decimalArithmetic(operator, operands);
  // DuckDB has fewer dates and times than Spark, and so fails sooner.
  return isInteger(part.type) || isFloat(part.type) ? `${args[0]} ${operator} ${args[1]}` : undefined;
}

function division(operator: string, { part, args: [left, right], byEvaluator }: Operands): string | undefined {
  if (operator === "/" ? part.type.kind !== "float64" : !part.args.every(({ type }) => isInteger(type)))
    return undefined;
  const sql = `${left} ${operator} ${right}`;
  if (Number(constantOf(part.args[1]!)) > 0) return sql;
  return `CASE WHEN ${right} ${operator === "/" ? "= 0" : "IN (0, -1)"} THEN ${byEvaluator()} ELSE ${sql} END`;
}

function cast({ part, args: [sql] }: Operands): string | undefined {
  const [from, to] = [part.args[0]!.type, part.type];
  // The two take different spellings of numbers.
  if (from.kind === "string") return undefined;
  if (to.kind === "float64") return from.kind !== "decimal" || from.precision <= EXACT_DOUBLE_DIGITS ? sql : undefined;
  if (isFloat(to) || isFloat(from) || (from.kind === "decimal" && (to.kind !== "decimal" || to.scale < from.scale)))
    return undefined;
  return sql;
}

/** Microseconds since midnight, and the days since 1970, on the clock of a fixed offset. */
function localTime({ part, args }: Operands): [time: string, days: string] {
  const micros = `(epoch_us(${args[0]}) + ${part.instruction!.setting! * 1e6})`;
  const time = `((${micros} % ${MICROS_PER_DAY} + ${MICROS_PER_DAY}) % ${MICROS_PER_DAY})`;
  return [time, `CAST((${micros} - ${time}) // ${MICROS_PER_DAY} AS INTEGER)`];
}

function truncate(operands: Operands): string {
  const { part, args } = operands;
  const [span, offset] = [Number(constantOf(part.args[1]!)), part.instruction!.setting! * 1e6];
  const micros = `epoch_us(${args[0]})`;
  if (span > 0) return `make_timestamptz(${micros} - ((${micros} + ${offset}) % ${span} + ${span}) % ${span})`;
  const start = `date_trunc('${CALENDAR_SPANS[-span]}', DATE '1970-01-01' + ${localTime(operands)[1]})`;
  return `make_timestamptz(epoch_us(CAST(${start} AS TIMESTAMP)) - ${offset})`;
}

/** SQL whose value, once cast to the part's type, is the part's. Undefined if DuckDB has none that always is. */
export function operationSql(operands: Operands): string | undefined {
  const { part, args } = operands;
  const [first, second, third] = args;
  const isFlat = part.args.every(({ type }) => !isNested(type));
  if (part.name === "<=>" && isFlat) return `${first} IS NOT DISTINCT FROM ${second}`;
  if (part.instruction === undefined) return undefined;
  const { operation, setting = 0 } = part.instruction;
  const isText = part.args[0]?.type.kind === "string";
  if (DATE_FIELDS.includes(operation)) return `${operation}(${first})`;
  const clock = CLOCK_FIELDS[operation];
  if (clock) return `${localTime(operands)[0]} // ${clock[0]} % ${clock[1]}`;
  switch (operation) {
    case "and":
    case "or":
      return junction(operation === "and" ? "AND" : "OR", operands);
    case "not":
      return `NOT ${first}`;
    case "isnull":
    case "isnotnull":
      return `${first} IS ${operation === "isnull" ? "" : "NOT "}NULL`;
    case "case":
      return caseWhen(operands);
    case "coalesce":
      return args.length === 1 ? first : `coalesce(${args.join(", ")})`;
    case "compare":
      return isFlat ? `${first} ${COMPARISONS[setting]} ${second}` : undefined;
    case "in":
      return inList(operands);
    case "like":
      return like(operands);
    case "+":
    case "-":
    case "*":
      return arithmetic(operation, operands);
    case "/":
    case "%":
      return division(operation, operands);
    case "div":
      return division("//", operands);
    case "negative":
    case "abs":
      return operation === "abs" ? `abs(${first})` : `- ${first}`;
    case "cast":
      return cast(operands);
    case "dayofweek":
      return `dayofweek(${first}) + 1`;
    case "toDays":
      return `DATE '1970-01-01' + ${localTime(operands)[1]}`;
    case "truncate":
      return truncate(operands);
    case "length":
      return `${!isText ? "octet_length" : setting ? "strlen" : "length"}(${first})`;
    case "lower":
    case "upper":
      return `CASE WHEN strlen(${first}) > length(${first}) THEN ${operands.byEvaluator()} ELSE ${operation}(${first}) END`;
    case "substring": {
      const isPlain = isText && part.args.slice(1).every((arg) => Number(constantOf(arg)) > 0);
      return isPlain ? `substring(${first}, ${second}, ${third})` : undefined;
    }
    case "instr":
      return `instr(${first}, ${second})`;
    case "concat":
      return args.join(" || ");
    case "trim":
      return `${["", "ltrim", "rtrim", "trim"][setting]}(${first}, ' ')`;
    case "replace":
      return `replace(${first}, ${second}, ${third ?? "''"})`;
    default:
      return undefined;
  }
}
