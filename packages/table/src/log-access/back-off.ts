import type { LogFolder } from "./log-folder.ts";

/** After this many tries, a wait that goes by the work's own time grows no further. */
const MOST_DOUBLINGS = 5;
const LONGEST_WAIT = 60_000;

/**
 * Waits a random time that grows with the attempt, so that competing writers fall out of step. Where each try is `work`
 * milliseconds of work that a rival can waste, only waits on that scale keep them apart.
 */
export function backOff(
  { environment, isRemote }: LogFolder,
  attempt: number,
  signal?: AbortSignal,
  work = 0,
): Promise<void> {
  const [first, most] = isRemote ? [20, 2000] : [1, 50];
  const byWork = Math.min(LONGEST_WAIT, work * 2 ** Math.min(attempt, MOST_DOUBLINGS));
  return environment.sleep(environment.random() * Math.max(byWork, Math.min(most, first * 2 ** attempt)), signal);
}
