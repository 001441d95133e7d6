import { CodedError, type VarveError } from "@varve/base";

/** An error with a code is the reason why a row is refused. Any other is a fault, and is thrown again. */
export function reasonIn(error: unknown): VarveError {
  if (error instanceof CodedError) return error as VarveError;
  throw error;
}
