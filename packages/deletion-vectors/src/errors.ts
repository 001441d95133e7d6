import { CodedError } from "@varve/base";

export type DeletionVectorErrorCode = "CORRUPT_DATA" | "INVALID_VALUE" | "LIMIT_EXCEEDED" | "UNSUPPORTED_FEATURE";

export class DeletionVectorError extends CodedError<DeletionVectorErrorCode> {
  override readonly name: string = "DeletionVectorError";
}

export function corrupt(
  subject: string,
  reason: string,
  facts: Readonly<Record<string, unknown>> = {},
): DeletionVectorError {
  const message = `${subject} is damaged: ${reason}. Restore it from a good copy.`;
  return new DeletionVectorError("CORRUPT_DATA", message, { reason, ...facts });
}
