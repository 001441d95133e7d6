import { VarveError } from "@varve/base";

export function checkOption(option: string, isValid: boolean, expected: string): void {
  if (!isValid) throw new VarveError("INVALID_OPTION", `The option ${option} must be ${expected}.`, { option });
}
