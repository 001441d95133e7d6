import { type ListOptions, type MemoryStore, type ObjectInfo, StorageError, type Store } from "@varve/storage";
import type { Environment } from "@varve/table";
import { Random } from "../random.ts";
import type { CallKind, Fault, Step } from "./scenario.ts";
import type { Scheduler } from "./scheduler.ts";

/** What the processes of a run share. */
export interface World {
  readonly scheduler: Scheduler;
  readonly objects: MemoryStore;
  readonly isRemote: boolean;
  readonly trace: string[];
  /** Runs the end of an upload, which decides the time that its object has. */
  finishing(key: string, finish: () => Promise<void>): Promise<void>;
  /** Told of each object as it is stored. */
  onWrite(key: string, bytes: Uint8Array | undefined): void;
}

interface Armed {
  readonly fault: Fault;
  readonly abort: () => void;
  left: number;
}

/** The requests by which a commit is won or lost. */
const isConditional = (method: string): boolean => method === "putIfAbsent" || method === "ratify";

const CALL_KINDS: Record<CallKind, (method: string, key: string) => boolean> = {
  any: () => true,
  write: (method) => ["put", "putIfAbsent", "upload"].includes(method),
  commit: (method, key) => isConditional(method) && key.endsWith(".json"),
  delete: (method) => method === "delete",
};
const OUTAGE_CALLS = 16;
const DAWDLE_MILLISECONDS = 30_000;
const NEVER = (): Promise<never> => new Promise(() => {});

/** One program that uses the table: its own view of the store, its own clock, and its own death. */
export class Process {
  readonly name: string;
  readonly store: Store;
  readonly environment: Environment;
  readonly died: Promise<void>;
  isDead = false;
  /** How many of its calls have been made to fail. */
  failures = 0;
  callsInFlight = 0;
  readonly #world: World;
  readonly #armed = new Set<Armed>();
  #timing: Random;
  #outage = 0;
  #dawdles = false;
  #die: () => void = () => {};

  constructor(world: World, name: string, seed: number) {
    const random = new Random(seed);
    const { scheduler } = world;
    const skew = random.pick([0, 0, -5000, 5000]);
    this.name = name;
    this.#world = world;
    this.#timing = new Random(random.word());
    this.store = this.#makeStore();
    this.environment = {
      now: () => scheduler.now + skew,
      random: () => random.fraction(),
      uuid: () => random.uuid(),
      sleep: (milliseconds, signal) => scheduler.wait(milliseconds).then(() => signal?.throwIfAborted()),
    };
    this.died = new Promise((resolve) => {
      this.#die = resolve;
    });
  }

  /** Takes a step's timing and its fault. Gives the function that withdraws the fault. */
  begin({ timing, fault, dawdles = false }: Step, abort: () => void): () => void {
    this.#timing = new Random(timing);
    this.#dawdles = dawdles;
    const armed = fault && { fault, abort, left: fault.after };
    if (armed) this.#armed.add(armed);
    return () => void (armed && this.#armed.delete(armed));
  }

  /** Mostly quick, but now and then slow enough for a rival's whole operation to pass. */
  #latency(): number {
    return this.#timing.between(1, this.#timing.chance(0.06) ? 600 : 10);
  }

  #faultFor(method: string, key: string): Fault["effect"] | undefined {
    if (this.#outage > 0 && this.#outage--) return "failBefore";
    for (const armed of this.#armed) {
      const { on, effect } = armed.fault;
      if (!CALL_KINDS[on](method, key) || armed.left-- > 0) continue;
      this.#armed.delete(armed);
      if (effect === "abort") armed.abort();
      if (effect === "outage") this.#outage = OUTAGE_CALLS;
      return effect;
    }
    return undefined;
  }

  /** Makes a request, to the store or to a catalog, which takes its time and may meet a fault. */
  async call<Result>(method: string, key: string, act: () => Promise<Result>): Promise<Result> {
    const { scheduler, trace } = this.#world;
    if (this.isDead) return NEVER();
    const fault = this.#faultFor(method, key);
    this.callsInFlight++;
    const dawdles = this.#dawdles && CALL_KINDS.write(method, key);
    if (dawdles) this.#dawdles = false;
    await scheduler.wait(dawdles ? DAWDLE_MILLISECONDS : this.#latency());
    this.callsInFlight--;
    trace.push(`  ${this.name} ${method} ${key.replace(/0{10,}(?=\d)/g, "")}${fault ? ` [${fault}]` : ""}`);
    if (fault === undefined || fault === "abort") {
      // A call already sent takes effect even if its sender has died.
      const result = act();
      return this.isDead ? result.then(NEVER, NEVER) : result;
    }
    this.failures++;
    const takesEffect = fault !== "failBefore" && fault !== "dieBefore";
    const quietly = (): Promise<unknown> => act().catch(() => {});
    if (fault === "failLate" && isConditional(method)) void scheduler.wait(10 * this.#latency()).then(quietly);
    else if (takesEffect) await quietly();
    if (fault === "dieBefore" || fault === "dieAfter") {
      this.isDead = true;
      this.#die();
    }
    if (this.isDead) return NEVER();
    const isUnknown = isConditional(method) && (takesEffect || this.#timing.chance(0.5));
    throw new StorageError(isUnknown ? "OUTCOME_UNKNOWN" : "STORAGE_FAILED", `A simulated fault in ${method} ${key}.`);
  }

  /** Each page is a call of its own, so a listing can miss what changes behind it. */
  async *#list(prefix: string, options: ListOptions = {}): AsyncGenerator<ObjectInfo[]> {
    const pageSize = this.#timing.pick([5, 1000]);
    for (let { after } = options; ; ) {
      const page = await this.call("list", prefix, async () => {
        for await (const found of this.#world.objects.list(prefix, { ...options, after }))
          return found.slice(0, pageSize);
        return [];
      });
      yield page;
      if (page.length < pageSize) return;
      after = page.at(-1)!.key;
    }
  }

  #makeStore(): Store {
    const { objects, isRemote, onWrite, finishing } = this.#world;
    return {
      url: objects.url,
      isLocal: !isRemote,
      get: (key, options) => this.call("get", key, () => objects.get(key, options)),
      getRange: (key, ...range) => this.call("getRange", key, () => objects.getRange(key, ...range)),
      head: (key, options) => this.call("head", key, () => objects.head(key, options)),
      list: (prefix, options) => this.#list(prefix, options),
      put: (key, bytes, options) =>
        this.call("put", key, () => objects.put(key, bytes, options).then(() => onWrite(key, bytes))),
      putIfAbsent: (key, bytes, options) =>
        this.call("putIfAbsent", key, async () => {
          const isStored = await objects.putIfAbsent(key, bytes, options);
          if (isStored) onWrite(key, bytes);
          return isStored;
        }),
      upload: (key, options) => {
        const upload = objects.upload(key, options);
        return {
          write: (bytes) => upload.write(bytes),
          finish: () =>
            this.call("upload", key, () => finishing(key, () => upload.finish()).then(() => onWrite(key, undefined))),
          abort: () => upload.abort(),
        };
      },
      // No store deletes many objects at one stroke, or promises an order.
      delete: async (keys, options) => {
        for (const key of this.#timing.shuffled(keys))
          await this.call("delete", key, () => objects.delete([key], options));
      },
    };
  }
}
