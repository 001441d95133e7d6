import { VarveError } from "@varve/base";

/** DuckDB's errors have no code, so their kind is read from how they begin. */
export function queryError(cause: unknown): unknown {
  if (!(cause instanceof Error) || cause instanceof VarveError) return cause;
  // The line that DuckDB quotes is from the SQL that was built around the query.
  const message = cause.message.replace(/^Failed to [\w ]+: /, "").replace(/\n+LINE \d+:.*$/s, "");
  const [, operation, width = ""] = /^Out of Range Error: Overflow (?:in|on) (\w+)(?: of (\w+))?/.exec(message) ?? [];
  // Only a sum of integers has that type.
  const operator = operation ?? (message.startsWith("Conversion Error: Type INT128") ? "sum" : undefined);
  if (operator) {
    const text = `The result of the ${operator} does not fit in its type. Cast its operands to a wider one.`;
    return new VarveError("ARITHMETIC_OVERFLOW", text, { operator, type: width, cause });
  }
  if (/^Conversion Error: (.*out of range|Could not cast value|Failed to cast decimal)/.test(message))
    return new VarveError("CAST_OVERFLOW", message, { value: /value "?(-?[\d.]+)/.exec(message)?.[1] ?? "", cause });
  if (message.includes("More than one row returned by a subquery"))
    return new VarveError("INVALID_VALUE", "A subquery that stands for one value has given more than one row.", {
      cause,
    });
  return new VarveError(message.startsWith("Parser Error") ? "SYNTAX_ERROR" : "QUERY_FAILED", message, { cause });
}
