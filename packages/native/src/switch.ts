export const TURNED_OFF = "VARVE_NATIVE=0 turns the addon off";

/** The value of VARVE_NATIVE, where the runtime has variables and lets them be read. */
export function nativeVariable(): string | undefined {
  try {
    return globalThis.process?.env?.VARVE_NATIVE;
  } catch {
    return undefined;
  }
}

export const isTurnedOff = (): boolean => nativeVariable() === "0";

export function firstLine(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).split("\n", 1)[0]!;
}
