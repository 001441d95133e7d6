import { type ErrorCode, VarveError } from "@varve/base";

/** The message is a clause in lower case: `locate` makes a sentence of it. */
export function corrupt(clause: string): VarveError {
  return new VarveError("CORRUPT_DATA", clause);
}

export function unsupported(feature: string): VarveError {
  return new VarveError("UNSUPPORTED_FEATURE", `${feature} is not supported`, { feature });
}

export function overLimit(what: string, name: string, limit: number): VarveError {
  const option = `limits.${name}`;
  return new VarveError("LIMIT_EXCEEDED", `${what} passes ${option} (${limit})`, { option, limit });
}

export function tooLarge(): VarveError {
  return new VarveError("COLUMN_TOO_LARGE", "the column passes 2 GB");
}

/** The caller's own function is at fault, so the file must not be called damaged. */
export function notBytes(option: string, what: string): VarveError {
  return new VarveError("INVALID_OPTION", `${what} must give a Uint8Array.`, { option });
}

export interface Place {
  readonly file: string;
  readonly column?: string;
  readonly rowGroup?: number;
}

const NEXT_STEPS: ReadonlyMap<unknown, string> = new Map([
  ["CORRUPT_DATA", "The file is damaged: restore it from a copy."],
  ["INVALID_VALUE", "Leave the column out, or rewrite it."],
  ["LIMIT_EXCEEDED", "If you trust the file, raise the limit."],
  ["UNSUPPORTED_FEATURE", "Rewrite the file without that feature."],
  ["COLUMN_TOO_LARGE", "Leave the column out, or rewrite it with smaller rows."],
]);

/** Adds the file and the column to a decoder's error. Other errors, such as the source's, pass unchanged. */
export function locate(error: unknown, place: Place): unknown {
  if (!(error instanceof Error) || !("code" in error) || "file" in error) return error;
  const nextStep = "nextStep" in error ? String(error.nextStep) : NEXT_STEPS.get(error.code);
  if (nextStep === undefined) return error;
  const { name: _name, code: _code, nextStep: _nextStep, ...facts }: Record<string, unknown> = { ...error };
  const column = place.column === undefined ? "" : `column ${place.column} of `;
  const message = `Cannot read ${column}${place.file}: ${error.message.replace(/\.$/, "")}. ${nextStep}`;
  return new VarveError(error.code as ErrorCode, message, { ...facts, ...place, cause: error });
}
