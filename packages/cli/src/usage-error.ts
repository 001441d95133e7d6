/** A mistake in the command line itself, which exits with 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
  readonly code = "INVALID_OPTION";
}
