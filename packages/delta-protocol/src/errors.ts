import { hasCode, VarveError } from "@varve/base";

export type Facts = Readonly<Record<string, unknown>>;

export function corruptLog(problem: string, facts: Facts = {}): VarveError {
  const message = `The Delta log is damaged: ${problem}. Read an earlier version, or restore the log from a copy.`;
  return new VarveError("CORRUPT_DATA", message, facts);
}

/** JSON can hold what an action's columns cannot, and that is the log's fault rather than the caller's. */
export function fromLog<Result>(convert: () => Result): Result {
  try {
    return convert();
  } catch (cause) {
    if (!hasCode(cause, "INVALID_VALUE")) throw cause;
    throw corruptLog(`an action has a value outside its type (${cause.message})`, { cause });
  }
}

export function invalidSchema(message: string, facts: Facts = {}): VarveError {
  return new VarveError("INVALID_SCHEMA", message, facts);
}

export function invalidProperty(property: string, problem: string): VarveError {
  return new VarveError("INVALID_PROPERTY", `Table property "${property}" ${problem}.`, { property });
}
