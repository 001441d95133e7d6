import { type ChildProcess, fork } from "node:child_process";
import type { Mutant } from "./bundle.ts";
import type { Greeting, Trial, Verdict } from "./worker.ts";

/** A mutant that is known to be harmless gets only this much testing. Any other meets every test that reaches it. */
const CPU_MILLISECONDS_IF_HARMLESS = 500;
const PATIENCE_MILLISECONDS = 60_000;

/** A worker, started again whenever a mutant has crashed or hung it. */
class Worker {
  readonly #program: string;
  readonly #loadedWith: string | undefined;
  #child: ChildProcess | undefined;

  constructor(program: string, loadedWith?: string) {
    this.#program = program;
    this.#loadedWith = loadedWith;
  }

  start(): Promise<Greeting | undefined> {
    const env = { ...process.env, TZ: "America/Sao_Paulo", VARVE_NATIVE: "0", CI: "" };
    this.#child = fork(this.#program, {
      env: { ...env, __STRYKER_ACTIVE_MUTANT__: this.#loadedWith },
      execArgv: ["--max-old-space-size=1024"],
      silent: this.#loadedWith !== undefined,
    });
    return this.#answer(this.#child);
  }

  async run(trial: Trial): Promise<Verdict> {
    const child = this.#child ?? ((await this.start()) && this.#child);
    child?.send(trial);
    const verdict = child && (await this.#answer<Verdict>(child));
    return verdict ?? { failure: "It crashed or hung.", cpuMilliseconds: 0, hits: {} };
  }

  stop(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  #answer<Message>(child: ChildProcess): Promise<Message | undefined> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => child.kill("SIGKILL"), PATIENCE_MILLISECONDS);
      const settle = (message?: Message): void => {
        clearTimeout(timer);
        child.removeAllListeners();
        if (message === undefined) this.stop();
        resolve(message);
      };
      child.once("message", (message) => settle(message as Message)).once("exit", () => settle());
    });
  }
}

interface Measured extends Verdict {
  readonly test: number;
  /** When it last killed a mutant. Neighbouring mutants tend to fall to the same test. */
  lastKill: number;
}

async function measureTests(worker: Worker, titles: readonly string[]): Promise<Measured[]> {
  const measured: Measured[] = [];
  for (const [test, title] of titles.entries()) {
    const verdict = await worker.run({ test });
    if (verdict.failure !== undefined) throw new Error(`"${title}" fails with no mutant: ${verdict.failure}`);
    measured.push({ ...verdict, test, lastKill: -1 });
  }
  return measured.sort((a, b) => a.cpuMilliseconds - b.cpuMilliseconds);
}

async function findKiller(
  worker: Worker,
  mutant: string,
  tests: readonly Measured[],
  budget: number,
): Promise<Measured | undefined> {
  const proven = tests.filter(({ lastKill }) => lastKill >= 0).sort((a, b) => b.lastKill - a.lastKill);
  let spent = 0;
  for (const measured of new Set([...proven.slice(0, 3), ...tests])) {
    const hitLimit = 1000 + 100 * (measured.hits[mutant] ?? 0);
    const { failure, cpuMilliseconds } = await worker.run({ test: measured.test, mutant, hitLimit });
    if (failure !== undefined) return measured;
    spent += cpuMilliseconds;
    if (spent > budget) break;
  }
  return undefined;
}

/** Tries each mutant against the tests that reach it, quickest first, and yields those that none of them notices. */
export async function* survivorsOf(
  program: string,
  mutants: readonly Mutant[],
  harmless: ReadonlySet<string>,
): AsyncGenerator<Mutant> {
  const shared = new Worker(program);
  try {
    const greeting = await shared.start();
    if (greeting === undefined) throw new Error("The tests do not load.");
    const tests = await measureTests(shared, greeting.titles);
    for (const [index, mutant] of mutants.entries()) {
      // A constant is set as its module loads, so it needs a process of its own, and any test may depend on it.
      const own = greeting.atLoad.includes(mutant.id) ? new Worker(program, mutant.id) : undefined;
      const reaching = own ? tests : tests.filter(({ hits }) => mutant.id in hits);
      const budget = harmless.has(mutant.name) ? CPU_MILLISECONDS_IF_HARMLESS : Number.POSITIVE_INFINITY;
      const killer = await findKiller(own ?? shared, mutant.id, reaching, budget).finally(() => own?.stop());
      if (killer) killer.lastKill = index;
      else yield mutant;
    }
  } finally {
    shared.stop();
  }
}
