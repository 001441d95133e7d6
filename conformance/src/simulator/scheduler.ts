/** A promise of the product's that the run has broken. */
export class Violation extends Error {
  override readonly name: string = "Violation";
  /** Stays the same while a scenario shrinks. */
  readonly rule: string;

  constructor(rule: string, detail: string, cause?: unknown) {
    super(`${rule}: ${detail}`, { cause });
    this.rule = rule;
  }
}

const MAX_EVENTS = 100_000;

/** A virtual clock. It lets one event happen at a time, and the next only when all code has come to rest. */
export class Scheduler {
  now: number;
  /** Latest first. */
  readonly #events: { readonly time: number; readonly happen: () => void }[] = [];

  constructor(start: number) {
    this.now = start;
  }

  wait(milliseconds: number): Promise<void> {
    const time = this.now + Math.max(1, Math.ceil(milliseconds));
    return new Promise((happen) => {
      this.#events.splice(this.#events.findLastIndex((event) => event.time > time) + 1, 0, { time, happen });
    });
  }

  /** Runs until nothing is left to happen, by which time `work` must have ended. */
  async run(work: Promise<unknown>): Promise<void> {
    let isDone = false;
    let failure: { error: unknown } | undefined;
    work.then(
      () => {
        isDone = true;
      },
      (error: unknown) => {
        failure = { error };
      },
    );
    for (let count = 0; count < MAX_EVENTS; count++) {
      await new Promise(setImmediate);
      if (failure) throw failure.error;
      const event = this.#events.pop();
      if (event === undefined) {
        if (isDone) return;
        throw new Violation("operations end", "one waits, but on no storage call and no timer");
      }
      this.now = event.time;
      event.happen();
    }
    throw new Violation("operations end", `one is still at work after ${MAX_EVENTS} events`);
  }
}

/**
 * Long work yields to the event loop by how much real time has passed. With that clock stopped it never does, so the
 * speed of the machine cannot change the order of events. Runs must therefore not overlap.
 */
export async function withoutRealTime<Result>(work: () => Promise<Result>): Promise<Result> {
  const own = Object.getOwnPropertyDescriptor(performance, "now");
  performance.now = () => 0;
  try {
    return await work();
  } finally {
    if (own) Object.defineProperty(performance, "now", own);
    else Reflect.deleteProperty(performance, "now");
  }
}
