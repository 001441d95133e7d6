export type StorageErrorCode =
  | "NOT_FOUND"
  | "ACCESS_DENIED"
  | "OUTCOME_UNKNOWN"
  | "OUT_OF_RANGE"
  | "STORAGE_FAILED"
  | "READ_ONLY"
  | "CONDITION_IGNORED"
  | "MISSING_CREDENTIALS"
  | "INVALID_LOCATION"
  | "INVALID_KEY"
  | "INVALID_OPTION"
  | "INVALID_VALUE"
  | "LIMIT_EXCEEDED"
  | "UNSUPPORTED_FEATURE";

/** An error with a stable `code`, and the facts of the case as further fields. It never holds a secret. */
export class StorageError extends Error {
  override readonly name: string = "StorageError";
  readonly code: StorageErrorCode;
  readonly [fact: string]: unknown;

  constructor(code: StorageErrorCode, message: string, facts: Readonly<Record<string, unknown>> = {}) {
    const { cause, ...fields } = facts;
    super(message, cause === undefined ? undefined : { cause });
    Object.assign(this, fields);
    this.code = code;
  }
}

/** Names an object in a message. */
export function describeObject(store: string, key: string): string {
  return `${store}/${key}`;
}

export function notFound(store: string, key: string): StorageError {
  return new StorageError("NOT_FOUND", `${describeObject(store, key)} does not exist.`, { store, key });
}

export function outOfRange(store: string, key: string, offset: number, length: number): StorageError {
  const message =
    `${describeObject(store, key)} ends before byte ${offset + length}. ` +
    "It was cut short or replaced, or the size recorded for it is wrong.";
  return new StorageError("OUT_OF_RANGE", message, { store, key, offset, length });
}

export function outcomeUnknown(store: string, key: string, why: string): StorageError {
  const message = `${describeObject(store, key)} may or may not have been written (${why}). Read it to find out.`;
  return new StorageError("OUTCOME_UNKNOWN", message, { store, key });
}

/** Refuses options that a call does not know, since a misspelt one would otherwise be ignored. */
export function checkOptions(call: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new StorageError("INVALID_OPTION", `${call} takes its options as an object.`, { call });
  }
  for (const option of Object.keys(options)) {
    if (!known.includes(option)) {
      const message = `${call} has no option "${option}". Its options are: ${known.join(", ")}.`;
      throw new StorageError("INVALID_OPTION", message, { call, option });
    }
  }
}

export function invalidOption(option: string, requirement: string): StorageError {
  return new StorageError("INVALID_OPTION", `The storage option "${option}" must be ${requirement}.`, { option });
}
