import { CodedError, type VarveError } from "@varve/base";

/** An error with a code is the reason why a row is refused. Any other is a fault, and is thrown again. */
export function reasonIn(error: unknown): VarveError {
  if (error instanceof CodedError) return error as VarveError;
  throw error;
}

/** A bad row was judged alone or among a few, so the number that its message gives it means nothing. */
export function withoutRowNumber(reason: VarveError): VarveError {
  const { row } = reason as { row?: number };
  if (row === undefined) return reason;
  const message = reason.message.replace(`, row ${row}: `, ": ").replace(/^Row \d+: /, "");
  return Object.assign(reason, { message, row: undefined });
}
