import { type Facts, VarveError } from "./errors.ts";

type ErrorClass = new (code: "INVALID_OPTION", message: string, facts: Facts<"INVALID_OPTION">) => Error;

/** Refuses options that a call does not know, since a misspelt one would otherwise be ignored. */
export function checkOptions(
  call: string,
  options: unknown,
  known: readonly string[],
  Refusal: ErrorClass = VarveError,
): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new Refusal("INVALID_OPTION", `${call} takes its options as an object.`, { call });
  }
  for (const option of Object.keys(options)) {
    if (!known.includes(option)) {
      const message = `${call} has no option "${option}". Its options are: ${known.join(", ")}.`;
      throw new Refusal("INVALID_OPTION", message, { call, option });
    }
  }
  // These two mean the same in every call, and are used far from where they are given.
  const { signal, onProgress } = options as { signal?: Partial<AbortSignal>; onProgress?: unknown };
  const refuse = (option: string, expected: string): Error =>
    new Refusal("INVALID_OPTION", `The option ${option} must be ${expected}.`, { call, option });
  if (signal && typeof signal.throwIfAborted !== "function") throw refuse("signal", "an AbortSignal");
  if (onProgress && typeof onProgress !== "function") throw refuse("onProgress", "a function");
}
