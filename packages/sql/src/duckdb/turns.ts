import { VarveError } from "@varve/base";

/** Lets a number of tasks run at once, and the rest in the order in which they came. */
export class Turns {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  get hasWaiters(): boolean {
    return this.#waiting.length > 0;
  }

  /** Waits for a turn, and gives the function that ends it. */
  async take(): Promise<() => void> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    return () => {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    };
  }
}

let poolTurns: Turns | undefined;

/**
 * A call into DuckDB holds one of libuv's threads while it waits for rows, and reading those rows needs another.
 * So the calls of the whole process never take more than half of them.
 */
export async function withPoolThread<Value>(call: () => Promise<Value>): Promise<Value> {
  if (poolTurns === undefined) {
    const threads = Number.parseInt(process.env.UV_THREADPOOL_SIZE ?? "4", 10);
    if (!(threads >= 2)) throw new VarveError("LIMIT_EXCEEDED", "Queries need UV_THREADPOOL_SIZE to be 2 or more.");
    poolTurns = new Turns(threads >>> 1);
  }
  const endTurn = await poolTurns.take();
  try {
    return await call();
  } finally {
    endTurn();
  }
}
