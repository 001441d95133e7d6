import { CodedError } from "@varve/base";

export type CurveErrorCode = "INVALID_OPTION" | "INVALID_VALUE" | "LIMIT_EXCEEDED";

export class CurveError extends CodedError<CurveErrorCode> {
  override readonly name: string = "CurveError";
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
