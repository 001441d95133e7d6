import { CodedError } from "@varve/base";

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

/** It never holds a secret. */
export class StorageError extends CodedError<StorageErrorCode> {
  override readonly name: string = "StorageError";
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

export function invalidOption(option: string, requirement: string): StorageError {
  return new StorageError("INVALID_OPTION", `The storage option "${option}" must be ${requirement}.`, { option });
}
