import type { ErrorCode, ErrorFields } from "./error-codes.ts";

/** A code's own fields, with a `cause` and any further facts of the case. */
export type Facts<Code extends ErrorCode> = ErrorFields[Code] & Readonly<Record<string, unknown>>;

/** Gives an option's name as the user writes it: `sortBy` in a program, `--sort-by` in the command. */
export type SpellOption = (option: string) => string;

/** A message that names options is a function of how they are spelled. */
export type Wording = string | ((spell: SpellOption) => string);

/** What every package's error class is: a stable `code`, and the facts of the case as further fields. */
export class CodedError<Code extends ErrorCode = ErrorCode> extends Error {
  readonly code: Code;
  readonly [fact: string]: unknown;
  readonly #wording: Wording;

  /** The facts may be left out only where the code requires none. */
  constructor(
    code: Code,
    wording: Wording,
    ...facts: object extends ErrorFields[Code] ? [Facts<Code>?] : [Facts<Code>]
  );
  constructor(code: Code, wording: Wording, facts: Readonly<Record<string, unknown>> = {}) {
    const { cause, ...fields } = facts;
    super(typeof wording === "string" ? wording : wording(String), cause === undefined ? undefined : { cause });
    Object.assign(this, fields);
    this.code = code;
    this.#wording = wording;
  }

  /** The message, for an interface that has its own names for the options. */
  describe(spell: SpellOption): string {
    return typeof this.#wording === "string" ? this.message : this.#wording(spell);
  }
}

export class VarveError<Code extends ErrorCode = ErrorCode> extends CodedError<Code> {
  override readonly name: string = "VarveError";
}

/** An error of one of these codes. Testing `code` narrows it further. */
export type ErrorWith<Code extends ErrorCode> = Code extends ErrorCode ? CodedError<Code> & ErrorFields[Code] : never;

/** Such as ENOENT. */
type SystemCode = `E${string}` | `Z_${string}` | "ABORT_ERR" | "MODULE_NOT_FOUND";

/** Tests an error by its code, so that it works across packages and copies of them. */
export function hasCode<Code extends ErrorCode>(error: unknown, ...codes: readonly Code[]): error is ErrorWith<Code>;
export function hasCode(error: unknown, ...codes: readonly SystemCode[]): error is Error & { readonly code: string };
export function hasCode(error: unknown, ...codes: readonly string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** An error of the same code and facts as `cause`, in words that say more of where it arose. */
export function restate(cause: CodedError, message: string, facts?: Readonly<Record<string, unknown>>): VarveError {
  const { name: _name, code, ...known } = cause;
  return new VarveError(code, message, { ...known, cause, ...facts });
}
