/** An error with a stable `code`, and the facts of the case as further fields. */
export class VarveError extends Error {
  override readonly name: string = "VarveError";
  readonly code: string;
  readonly [fact: string]: unknown;

  constructor(code: string, message: string, facts: Readonly<Record<string, unknown>> = {}) {
    const { cause, ...fields } = facts;
    super(message, cause === undefined ? undefined : { cause });
    Object.assign(this, fields);
    this.code = code;
  }
}

/** Tests an error by its code, so that it works across packages and copies of them. */
export function hasCode(error: unknown, ...codes: readonly string[]): error is VarveError {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** Refuses options that a call does not know, since a misspelt one would otherwise be ignored. */
export function checkOptions(call: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new VarveError("INVALID_OPTION", `${call} takes its options as an object.`, { call });
  }
  for (const option of Object.keys(options)) {
    if (!known.includes(option)) {
      const message = `${call} has no option "${option}". Its options are: ${known.join(", ")}.`;
      throw new VarveError("INVALID_OPTION", message, { call, option });
    }
  }
  // These two mean the same in every call, and are used far from where they are given.
  const { signal, onProgress } = options as { signal?: Partial<AbortSignal>; onProgress?: unknown };
  const refuse = (option: string, expected: string): VarveError =>
    new VarveError("INVALID_OPTION", `The option ${option} must be ${expected}.`, { call, option });
  if (signal && typeof signal.throwIfAborted !== "function") throw refuse("signal", "an AbortSignal");
  if (onProgress && typeof onProgress !== "function") throw refuse("onProgress", "a function");
}
