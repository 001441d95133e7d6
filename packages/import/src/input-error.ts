import { type ErrorCode, VarveError } from "@varve/base";

export interface Position {
  readonly file: string;
  readonly line?: number | undefined;
  readonly column?: string | undefined;
}

export function describePosition({ file, line, column }: Position): string {
  return `${file}${line === undefined ? "" : `, line ${line}`}${column === undefined ? "" : `, column ${column}`}`;
}

export function inputError(code: ErrorCode, position: Position, reason: string): VarveError {
  return new VarveError(code, `${describePosition(position)}: ${reason}`, { ...position });
}

export function quoteValue(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
