import type { LogFolder } from "./log-folder.ts";

/** Waits a random time that grows with the attempt, so that competing writers fall out of step. */
export function backOff({ environment, isRemote }: LogFolder, attempt: number, signal?: AbortSignal): Promise<void> {
  const [first, most] = isRemote ? [20, 2000] : [1, 50];
  return environment.sleep(environment.random() * Math.min(most, first * 2 ** attempt), signal);
}
