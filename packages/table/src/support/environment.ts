/** What a table takes from the world besides storage, so that a test or a simulator can supply it. */
export interface Environment {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Rejects with the signal's reason if it aborts first. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
  /** From 0 up to but not including 1. */
  random(): number;
  uuid(): string;
}

function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stop = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", stop);
      resolve();
    }, milliseconds);
    signal?.addEventListener("abort", stop, { once: true });
  });
}

export function completeEnvironment(given: Partial<Environment> = {}): Environment {
  return {
    now: given.now?.bind(given) ?? (() => Date.now()),
    sleep: given.sleep?.bind(given) ?? sleep,
    random: given.random?.bind(given) ?? Math.random,
    uuid: given.uuid?.bind(given) ?? (() => crypto.randomUUID()),
  };
}
