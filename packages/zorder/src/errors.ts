export type CurveErrorCode = "INVALID_OPTION" | "INVALID_VALUE" | "LIMIT_EXCEEDED";

/** An error with a stable `code`, and the facts of the case as further fields. */
export class CurveError extends Error {
  override readonly name: string = "CurveError";
  readonly code: CurveErrorCode;
  readonly [fact: string]: unknown;

  constructor(code: CurveErrorCode, message: string, facts: Readonly<Record<string, unknown>> = {}) {
    super(message);
    Object.assign(this, facts);
    this.code = code;
  }
}

export function checkOptions(call: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new CurveError("INVALID_OPTION", `${call} takes its options as an object.`, { call });
  }
  const option = Object.keys(options).find((name) => !known.includes(name));
  if (option === undefined) return;
  throw new CurveError("INVALID_OPTION", `${call} has no option "${option}". Its options are: ${known.join(", ")}.`, {
    call,
    option,
  });
}

export function checkInteger(code: CurveErrorCode, name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new CurveError(code, `${name} must be a whole number from ${least} to ${most}, not ${value}.`, {
    ...(code === "INVALID_OPTION" && { option: name }),
    value,
    least,
    most,
  });
}
