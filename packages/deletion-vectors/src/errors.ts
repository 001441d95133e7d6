export type DeletionVectorErrorCode = "CORRUPT_DATA" | "INVALID_VALUE" | "LIMIT_EXCEEDED" | "UNSUPPORTED_FEATURE";

/** An error with a stable `code`, and the facts of the case as further fields. */
export class DeletionVectorError extends Error {
  override readonly name: string = "DeletionVectorError";
  readonly code: DeletionVectorErrorCode;
  readonly [fact: string]: unknown;

  constructor(code: DeletionVectorErrorCode, message: string, facts: Readonly<Record<string, unknown>> = {}) {
    super(message);
    Object.assign(this, facts);
    this.code = code;
  }
}

export function corrupt(
  subject: string,
  reason: string,
  facts: Readonly<Record<string, unknown>> = {},
): DeletionVectorError {
  const message = `${subject} is damaged: ${reason}. Restore it from a good copy.`;
  return new DeletionVectorError("CORRUPT_DATA", message, { reason, ...facts });
}
