import { randomUUID } from "node:crypto";
import { ManagedLog, type StoredLog } from "@varve/catalog";
import { decodeUtf8 } from "@varve/columnar";
import { MemoryStore, type Store } from "@varve/storage";
import { createTable, openTable, type Table, type TableOptions, verifyTable } from "@varve/table";
import { type Call, Catalog, connect } from "./catalog.ts";
import { type Attempt, History } from "./history.ts";
import { judgeError, judgeResult } from "./judge.ts";
import { checkFeed, checkSnapshot, definitionOf, perform } from "./operations.ts";
import { Process, type World } from "./process.ts";
import { HOUR, type Round, type Scenario, type Step } from "./scenario.ts";
import { Scheduler, Violation, withoutRealTime } from "./scheduler.ts";

export const LOGS = ["files", "staged"] as const;

export interface SimulateOptions {
  /** How commits are made: as files in `_delta_log`, the default, or staged and ratified by a catalog. */
  readonly log?: (typeof LOGS)[number] | undefined;
  /** Stands between each process and its store, to try a store that behaves otherwise. */
  readonly wrapStore?: ((store: Store) => Store) | undefined;
}

export interface Report {
  readonly violation: Violation | undefined;
  /** Every step and storage call, in order. */
  readonly trace: readonly string[];
  /** Each step's kind of operation and how it ended, such as "delete COMMIT_CONFLICT". */
  readonly endings: readonly string[];
}

interface Member {
  readonly process: Process;
  table?: Table | undefined;
  stepsAtWork: number;
}

const LOCATION = "t";
const MANAGED = { "delta.feature.catalogManaged": "supported", "delta.enableInCommitTimestamps": "true" };
const START = Date.UTC(2026, 0, 10, 9);

class Simulation {
  readonly trace: string[] = [];
  readonly endings: string[] = [];
  readonly #scenario: Scenario;
  readonly #options: SimulateOptions;
  readonly #scheduler = new Scheduler(START);
  readonly #history = new History();
  readonly #world: World;
  readonly #catalog: Catalog | undefined;
  readonly #staged = new Map<string, Uint8Array>();
  readonly #members: Member[] = [];
  #births = 0;
  #attempts = 0;
  #hasMetFault = false;
  /** One found inside a storage call, where throwing would only tell the product. */
  #violation: unknown;

  constructor(scenario: Scenario, options: SimulateOptions) {
    this.#scenario = scenario;
    this.#options = options;
    const scheduler = this.#scheduler;
    let backdated = 0;
    this.#world = {
      scheduler,
      objects: new MemoryStore({ clock: () => scheduler.now - backdated }),
      finishing: async (key, finish) => {
        if (scenario.traits.includes("longWrites") && !key.includes("/_delta_log/")) backdated = 24 * HOUR;
        await finish().finally(() => {
          backdated = 0;
        });
      },
      isRemote: scenario.traits.includes("remote"),
      trace: this.trace,
      onWrite: (key, bytes) => {
        const version = /\/(\d{20})\.json$/.exec(key)?.[1];
        if (bytes && key.includes("/_staged_commits/")) this.#staged.set(key.split("/").at(-1)!, bytes);
        if (!version || !bytes || (this.#catalog && Number(version) > 0)) return;
        this.#record(Number(version), bytes);
        this.#catalog?.create();
      },
    };
    this.#catalog =
      options.log === "staged"
        ? new Catalog(({ version, fileName }) => this.#record(version, this.#staged.get(fileName)!))
        : undefined;
  }

  #record(version: number, bytes: Uint8Array): void {
    const { now } = this.#scheduler;
    try {
      this.#history.record(version, decodeUtf8(bytes), now);
    } catch (error) {
      this.#violation ??= error;
    }
  }

  #logAccess(call: Call, environment: StoredLog["environment"]): TableOptions["logAccess"] {
    const catalog = this.#catalog;
    if (catalog === undefined) return undefined;
    return (files) => {
      const log = new ManagedLog(connect(catalog, call), { ...files, environment });
      return { source: log, committer: log };
    };
  }

  async run(): Promise<void> {
    const { rounds } = this.#scenario;
    try {
      for (const [index, round] of rounds.entries()) {
        this.#scheduler.now += round.hoursBefore * HOUR;
        this.trace.push(`round ${index + 1}, ${round.hoursBefore} hours later`);
        const lanes = [...new Set(round.steps.map(({ lane }) => lane))];
        const checkedUpTo = this.#history.latest;
        await this.#scheduler.run(Promise.all(lanes.map((lane) => this.#runLane(round, lane))));
        if (this.#violation) break;
        await this.#audit(round, checkedUpTo, index === rounds.length - 1);
      }
    } catch (error) {
      this.#violation ??= error;
    }
    if (this.#violation) throw this.#violation;
  }

  async #runLane(round: Round, lane: number): Promise<void> {
    const slot = lane % this.#scenario.processes;
    for (const step of round.steps) {
      if (step.lane !== lane) continue;
      if (this.#members[slot]?.process.isDead ?? true) {
        const birth = ++this.#births;
        const process = new Process(this.#world, `p${birth}`, this.#scenario.seed * 1000 + birth);
        this.#members[slot] = { process, stepsAtWork: 0 };
      }
      const member = this.#members[slot]!;
      const ending = await Promise.race([this.#runStep(member, step, round), member.process.died.then(() => "died")]);
      this.#hasMetFault ||= member.process.failures > 0;
      this.endings.push(`${step.operation.kind} ${ending}`);
      this.trace.push(`${member.process.name} ends ${this.endings.at(-1)}`);
    }
  }

  #attemptAt({ operation }: Step, round: Round, startVersion: number): Attempt {
    const history = this.#history;
    let target = Math.max(0, startVersion - ("back" in operation ? operation.back : 0));
    // The protocol cannot keep VACUUM from taking an expired file while a RESTORE brings it back.
    if (operation.kind === "restore" && round.steps.some((step) => step.operation.kind === "vacuum"))
      target = Math.max(target, history.oldestRetained(this.#scheduler.now));
    const attempt = { label: `${operation.kind}#${++this.#attempts}`, operation, startVersion, target };
    history.begin(attempt);
    return attempt;
  }

  async #runStep(member: Member, step: Step, round: Round): Promise<string> {
    const { process } = member;
    const history = this.#history;
    const controller = new AbortController();
    const { signal } = controller;
    const disarm = process.begin(step, () => controller.abort(new Error("A simulated abort.")));
    const { failures } = process;
    const met = () => ({ now: this.#scheduler.now, metFault: process.failures > failures, signal });
    let attempt: Attempt = { label: "opening", operation: { kind: "reopen" }, startVersion: history.latest, target: 0 };
    let ending: string;
    member.stepsAtWork++;
    try {
      if (step.operation.kind === "reopen") member.table = undefined;
      const table = member.table ?? (await this.#open(process, signal));
      member.table = table;
      attempt = this.#attemptAt(step, round, Math.max(0, attempt.startVersion));
      this.trace.push(`${process.name} begins ${attempt.label} after version ${attempt.startVersion}`);
      const result = await perform({ table, history, traits: this.#scenario.traits, signal }, attempt);
      if (result) judgeResult(history, attempt, result, met());
      ending = result?.committed ? "committed" : "done";
    } catch (error) {
      judgeError(history, attempt, error, met());
      ending = error instanceof Error && "code" in error ? String(error.code) : "aborted";
    }
    disarm();
    if (--member.stepsAtWork === 0 && process.callsInFlight > 0)
      throw new Violation("nothing runs on after a call", `${attempt.label} left a storage call in flight`);
    return ending;
  }

  /** The processes race to create the table. */
  #open(process: Process, signal: AbortSignal): Promise<Table> {
    const { store, environment } = process;
    const options: TableOptions = {
      storage: this.#options.wrapStore?.(store) ?? store,
      logAccess: this.#logAccess((...request) => process.call(...request), environment),
      environment,
      native: "off",
      signal,
    };
    if (this.#history.latest >= 0) return openTable(LOCATION, options);
    const definition = definitionOf(this.#scenario);
    const properties = { ...definition.properties, ...(this.#catalog && MANAGED) };
    return createTable(LOCATION, { ...definition, properties, ...options, ifNotExists: true });
  }

  /** Reads the table afresh, at rest and with no faults: the new versions, and all retained ones if any could be lost. */
  async #audit(round: Round, checkedUpTo: number, isLast: boolean): Promise<void> {
    const history = this.#history;
    if (history.latest < 0) return;
    const { now } = this.#scheduler;
    const options: TableOptions = {
      storage: this.#world.objects,
      native: "off",
      environment: { now: () => now },
      logAccess: this.#logAccess((_method, _what, act) => act(), {
        now: () => now,
        sleep: async () => {},
        random: () => 0,
        uuid: randomUUID,
      }),
    };
    const hasVacuumed = round.steps.some(({ operation }) => operation.kind === "vacuum");
    const oldest = history.oldestRetained(now);
    const from = isLast || hasVacuumed ? oldest : Math.max(oldest, checkedUpTo + 1);
    try {
      const client = { table: await openTable(LOCATION, options), history, traits: this.#scenario.traits };
      const { version: latest } = await client.table.snapshot();
      if (latest !== history.latest)
        throw new Violation("acknowledged commits last", `the table is at version ${latest}, not ${history.latest}`);
      for (let version = from; version <= latest; version++)
        await checkSnapshot(client, await client.table.snapshot({ version }));
      const firstChange = Math.max(from, oldest + 1);
      if (firstChange <= latest) await checkFeed(client, firstChange, latest);
    } catch (error) {
      throw error instanceof Violation ? error : new Violation("every retained version reads", String(error), error);
    }
    if (isLast) await this.#inspect(options);
  }

  async #inspect(options: TableOptions): Promise<void> {
    const { findings } = await verifyTable(LOCATION, { ...options, deep: true });
    const error = findings.find(({ severity }) => severity === "error");
    if (error) throw new Violation(`the table verifies (${error.code})`, error.message);
    if (this.#hasMetFault) return;
    // With a sound store, an operation that does not commit takes its files away again.
    const log = this.#history.versions.map(({ text }) => text).join("");
    for await (const page of this.#world.objects.list(`${LOCATION}/`)) {
      const isData = (key: string): boolean => key.endsWith(".parquet") && !key.includes("/_delta_log/");
      const stray = page.find(({ key }) => isData(key) && !log.includes(key.slice(key.lastIndexOf("/") + 1)));
      if (stray) throw new Violation("failed writes leave no trace", `no commit names ${stray.key}`);
    }
  }
}

/** Runs a scenario against the product and the model. The same scenario always gives the same report. */
export async function simulate(scenario: Scenario, options: SimulateOptions = {}): Promise<Report> {
  const simulation = new Simulation(scenario, options);
  const violation = await withoutRealTime(() => simulation.run()).catch((error: unknown) =>
    error instanceof Violation ? error : new Violation("the run ends", String(error), error),
  );
  return { violation: violation ?? undefined, trace: simulation.trace, endings: simulation.endings };
}
