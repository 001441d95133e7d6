import { VarveError } from "@varve/base";
import { type DataType, formatType } from "@varve/columnar";

export function unsupported(feature: string, advice = "Rewrite the expression without it."): VarveError {
  return new VarveError("UNSUPPORTED_FEATURE", `Varve cannot evaluate ${feature}. ${advice}`, { feature });
}

export function mismatch(name: string, given: readonly { readonly type: DataType }[]): VarveError {
  const types = given.slice(0, 8).map(({ type }) => formatType(type));
  const isJsonText = name.includes("variant_get") && types[0] === "string";
  const advice = isJsonText
    ? "For JSON in text, write parse_json(text):a, or use get_json_object"
    : types.some((type) => type.startsWith("interval day"))
      ? "For the days between two dates, use datediff"
      : "Convert its operands with CAST";
  const message = `"${name}" does not apply to (${types.join(", ")}). ${advice}.`;
  return new VarveError("DATATYPE_MISMATCH", message, { operator: name, types });
}

export function overflow(name: string, type: DataType): VarveError {
  const message = `The result of "${name}" does not fit in ${formatType(type)}. Cast its operands to a wider type.`;
  return new VarveError("ARITHMETIC_OVERFLOW", message, { operator: name, type: formatType(type) });
}

export function divideByZero(): VarveError {
  return new VarveError("DIVIDE_BY_ZERO", "Division by zero. Use try_divide or try_mod to get NULL instead.");
}

export function invalidArgument(name: string, problem: string): VarveError {
  return new VarveError("INVALID_ARGUMENT", `${name}: ${problem}.`, { operator: name });
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
