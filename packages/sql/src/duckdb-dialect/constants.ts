import { type DataType, formatTimestamp, isInteger, parseDate, parseTimestamp } from "@varve/columnar";
import type { Expression, LiteralValue } from "@varve/expressions";
import type { SyntaxNode } from "./syntax-tree.ts";

export interface ConstantContext {
  readonly parameters: readonly unknown[];
  readonly timeZone: string;
  /** False under a default collation, with which DuckDB no longer compares text by its bytes. */
  readonly comparesBytes: boolean;
}

/** The least and the greatest value that DuckDB may take a constant for. They are one object where that is certain. */
export interface Span {
  readonly low: Expression;
  readonly high: Expression;
}

type Constant =
  | { readonly kind: "text" | "exact" | "date" | "timestamp" | "timestamptz"; readonly text: string }
  | { readonly kind: "double"; readonly value: number }
  | { readonly kind: "boolean"; readonly value: boolean };

const CAST_KINDS = new Map<string, "date" | "timestamp" | "timestamptz">([
  ["date", "date"],
  ["timestamp", "timestamp"],
  ["timestamptz", "timestamptz"],
  ["timestamp with time zone", "timestamptz"],
]);
const ISO_TIME =
  /^(1[6-9]|[2-9]\d)\d\d-\d\d-\d\d([ T]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?(Z|[+-]\d\d(:\d\d)?)?)?$/;
const NANOS_PER_DAY = 86_400_000_000_000n;

function parameterConstant(value: unknown): Constant | undefined {
  if (typeof value === "string") return { kind: "text", text: value };
  if (typeof value === "boolean") return { kind: "boolean", value };
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return { kind: "exact", text: String(value) };
  if (typeof value === "number") return { kind: "double", value };
  const isTime = value instanceof Date && !Number.isNaN(value.getTime());
  return isTime ? { kind: "timestamptz", text: value.toISOString() } : undefined;
}

function constantOf(node: SyntaxNode, parameters: readonly unknown[]): Constant | undefined {
  if (node.class === "PARAMETER") return parameterConstant(parameters[Number(node.identifier) - 1]);
  if (node.class === "CAST" && node.child && !node.type_expr?.children) {
    const kind = CAST_KINDS.get(node.type_expr?.type_name?.toLowerCase() ?? "");
    const operand = constantOf(node.child, parameters);
    return kind && operand?.kind === "text" ? { kind, text: operand.text } : undefined;
  }
  if (node.class !== "CONSTANT" || !node.literal) return undefined;
  const { kind, text = "" } = node.literal;
  if (kind === "STRING") return { kind: "text", text };
  if (kind === "BOOLEAN") return { kind: "boolean", value: text === "true" };
  if (kind !== "INTEGER" && kind !== "NUMERIC") return undefined;
  const digits = text.replaceAll("_", "");
  if (/^-?\d+(\.\d+)?$/.test(digits)) return { kind: "exact", text: digits };
  return /^-?[\d.]+e[+-]?\d+$/i.test(digits) ? { kind: "double", value: Number(digits) } : undefined;
}

function literal(value: LiteralValue, type?: DataType): Expression {
  return type ? { kind: "literal", value, type } : { kind: "literal", value };
}

function exactly(value: LiteralValue, type?: DataType): Span {
  const only = literal(value, type);
  return { low: only, high: only };
}

function numberSpan(constant: Constant, type: DataType): Span | undefined {
  if (constant.kind === "double") return type.kind === "float64" ? exactly(constant.value, type) : undefined;
  if (constant.kind !== "exact") return undefined;
  const [whole = "", fraction = ""] = constant.text.replace("-", "").split(".");
  const digits = whole.length + fraction.length;
  const value = Number(constant.text);
  // Within these limits DuckDB's conversion from decimal is one exact division, so both sides round alike.
  if (type.kind === "float64") return digits <= 15 ? exactly(value, type) : undefined;
  if (type.kind === "float32") return digits <= 7 && Math.fround(value) === value ? exactly(value, type) : undefined;
  if (isInteger(type) && fraction === "" && BigInt.asIntN(64, BigInt(constant.text)) === BigInt(constant.text)) {
    return exactly(BigInt(constant.text));
  }
  // Beyond 38 digits in all, each side gives up digits in its own way.
  const { precision, scale } = type.kind === "decimal" ? type : { precision: 19, scale: 0 };
  if (Math.max(precision - scale, whole.length) + Math.max(scale, fraction.length) > 38) return undefined;
  return exactly(constant.text, { kind: "decimal", precision: digits, scale: fraction.length });
}

function timestampSpan(constant: Constant, type: DataType & { utc: boolean }, timeZone: string): Span | undefined {
  if (!("text" in constant) || constant.kind === "exact" || !ISO_TIME.test(constant.text)) return undefined;
  const parsed = parseTimestamp(constant.text);
  if (parsed === undefined || (constant.kind === "date" && constant.text.length > 10)) return undefined;
  const hasOffset = parsed.offsetSeconds !== undefined;
  const isInstant = constant.kind === "timestamptz" || (constant.kind === "text" && type.utc);
  if (hasOffset ? !(isInstant && type.utc) : isInstant && !type.utc) return undefined;
  const nanos = parsed.nanos - BigInt(parsed.offsetSeconds ?? 0) * 1_000_000_000n;
  const at = (shift: bigint): string => formatTimestamp((nanos + shift) / 1000n, "micro", type.utc);
  if (hasOffset || !type.utc || timeZone === "UTC") return exactly(at(0n), type);
  // The two sides settle a repeated hour differently, and each has its own copy of the zone rules.
  return { low: literal(at(-NANOS_PER_DAY), type), high: literal(at(NANOS_PER_DAY), type) };
}

/** What a constant stands for when DuckDB compares it with a column of `type`; undefined where there is any doubt. */
export function spanOf(node: SyntaxNode, type: DataType, context: ConstantContext): Span | undefined {
  const constant = constantOf(node, context.parameters);
  if (constant === undefined) return undefined;
  switch (type.kind) {
    case "boolean":
      return constant.kind === "boolean" ? exactly(constant.value) : undefined;
    case "string":
      return constant.kind === "text" && context.comparesBytes ? exactly(constant.text) : undefined;
    case "date": {
      const isDay =
        (constant.kind === "text" || constant.kind === "date") && /^[1-9]\d{3}-\d\d-\d\d$/.test(constant.text);
      return isDay && parseDate(constant.text) !== undefined ? exactly(constant.text, type) : undefined;
    }
    case "timestamp":
      return type.unit === "micro" ? timestampSpan(constant, type, context.timeZone) : undefined;
    case "int8":
    case "int16":
    case "int32":
    case "int64":
    case "float32":
    case "float64":
    case "decimal":
      return numberSpan(constant, type);
    default:
      return undefined;
  }
}
