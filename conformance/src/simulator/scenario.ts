import { Random } from "../random.ts";

export const HOUR = 3_600_000;

export interface Row {
  readonly id: number;
  readonly part: string | null;
  readonly val: number;
  readonly [added: string]: number | string | null;
}

export type Condition =
  | { readonly part: string }
  | { readonly idBelow: number }
  | { readonly idModulo3: number }
  | { readonly valAbove: number };

/** `back` counts versions from the latest at the time when the step begins. */
export type Operation =
  | { readonly kind: "append"; readonly rows: readonly Row[]; readonly txn?: number; readonly fileEach?: true }
  | { readonly kind: "appendNewColumn"; readonly rows: readonly Row[]; readonly column: string }
  | { readonly kind: "overwrite" | "overwritePartitions"; readonly rows: readonly Row[] }
  | { readonly kind: "overwriteWhere"; readonly rows: readonly Row[]; readonly where: Condition }
  | { readonly kind: "delete" | "increment" | "copy"; readonly where: Condition }
  | { readonly kind: "move"; readonly where: Condition; readonly to: string }
  | { readonly kind: "upsert" | "insertMissing" | "synchronize"; readonly rows: readonly Row[] }
  | { readonly kind: "addColumn" | "dropColumn"; readonly column: string }
  | { readonly kind: "renameColumn"; readonly column: string; readonly to: string }
  | { readonly kind: "addConstraint"; readonly limit: number }
  | { readonly kind: "setVectors"; readonly enabled: boolean }
  | { readonly kind: "enable"; readonly trait: Trait }
  | { readonly kind: "optimize"; readonly mode: "compact" | "purge" | "order" }
  | { readonly kind: "restore" | "readVersion" | "readAtTime" | "changes" | "compactLog"; readonly back: number }
  | { readonly kind: "read"; readonly where?: Condition }
  | { readonly kind: "note" | "dropConstraint" | "vacuum" | "checkpoint" | "cleanupLog" | "reopen" };

export type CallKind = "any" | "write" | "commit" | "delete";

export interface Fault {
  /** `failLate` fails at once and takes effect afterwards. An `outage` fails after, and so do the next calls. */
  readonly effect: "failBefore" | "failAfter" | "failLate" | "outage" | "dieBefore" | "dieAfter" | "abort";
  /** It strikes the call of this kind that follows `after` others. */
  readonly on: CallKind;
  readonly after: number;
}

export interface Step {
  /** Steps of one lane run in turn, and lanes run at once. Two lanes may share a process, and so a handle. */
  readonly lane: number;
  readonly operation: Operation;
  /** Decides how long each of its calls takes. */
  readonly timing: number;
  readonly fault?: Fault | undefined;
  /** Its first write takes so long that the other lanes get through all their steps meanwhile. */
  readonly dawdles?: boolean | undefined;
}

/** Days pass only between rounds, since no table is safe from an operation that outlasts its retention. */
export interface Round {
  readonly hoursBefore: number;
  readonly steps: readonly Step[];
}

const TRAITS = [
  "remote",
  "partitioned",
  "clustered",
  "vectors",
  "changeFeed",
  "columnMapping",
  "rowTracking",
  "inCommitTimestamps",
  "v2Checkpoints",
  // Data files are a day older than their commit, as after a long write.
  "longWrites",
] as const;

export type Trait = (typeof TRAITS)[number] | "autoCompact";

/** All that decides a run, as plain data. */
export interface Scenario {
  readonly seed: number;
  readonly traits: readonly Trait[];
  readonly checkpointInterval: number;
  readonly processes: number;
  readonly rounds: readonly Round[];
}

const PARTS = ["a", "b c%", "d"];
const ADDED_COLUMNS = ["x", "y"];
const IDS = Array.from({ length: 12 }, (_, id) => id);

export function matches(condition: Condition, row: Row): boolean {
  if ("part" in condition) return row.part === condition.part;
  if ("idBelow" in condition) return row.id < condition.idBelow;
  return "valAbove" in condition ? row.val > condition.valAbove : row.id % 3 === condition.idModulo3;
}

type Weighted = [weight: number, make: () => Operation];

function operationMakers(random: Random, traits: readonly Trait[]): Weighted[] {
  const rows = (): Row[] => {
    const parts = random.list(2, () => (random.chance(0.1) ? null : random.pick(PARTS)));
    const ids = random.shuffled(IDS).slice(0, random.between(1, 5));
    return ids.map((id) => ({ id, part: random.pick(parts), val: random.below(100) }));
  };
  const where = (): Condition =>
    random.pick([
      { part: random.pick(PARTS) },
      { idBelow: random.between(1, 8) },
      { idModulo3: random.below(3) },
      { valAbove: random.between(30, 90) },
    ]);
  const column = (): string => random.pick(ADDED_COLUMNS);
  const back = (): number => random.below(7);
  const ifTable = (trait: Trait): number => Number(traits.includes(trait));
  return [
    [4, () => ({ kind: "append", rows: rows() })],
    [2, () => ({ kind: "append", rows: rows(), txn: random.below(4) })],
    [1, () => ({ kind: "appendNewColumn", rows: rows(), column: column() })],
    [1, () => ({ kind: "overwrite", rows: rows() })],
    [ifTable("partitioned"), () => ({ kind: "overwritePartitions", rows: rows() })],
    [
      1,
      () => {
        const condition = where();
        return { kind: "overwriteWhere", where: condition, rows: rows().filter((row) => matches(condition, row)) };
      },
    ],
    [4, () => ({ kind: "delete", where: where() })],
    [2, () => ({ kind: "increment", where: where() })],
    [1, () => ({ kind: "copy", where: where() })],
    [1, () => ({ kind: "move", where: where(), to: random.pick(PARTS) })],
    [3, () => ({ kind: random.pick(["upsert", "upsert", "insertMissing", "synchronize"]), rows: rows() })],
    [1, () => ({ kind: "addColumn", column: column() })],
    [ifTable("columnMapping"), () => ({ kind: "dropColumn", column: column() })],
    [ifTable("columnMapping"), () => ({ kind: "renameColumn", column: column(), to: column() })],
    [1, () => random.pick([{ kind: "addConstraint", limit: random.between(80, 99) }, { kind: "dropConstraint" }])],
    [1, () => ({ kind: "setVectors", enabled: random.chance(0.7) })],
    [1, () => ({ kind: "enable", trait: random.pick(["changeFeed", "rowTracking", "v2Checkpoints"]) })],
    [2, () => ({ kind: "optimize", mode: random.pick(["compact", "purge", "order"]) })],
    [2, () => ({ kind: "restore", back: back() })],
    [3, () => ({ kind: "vacuum" })],
    [2, () => random.pick([{ kind: "checkpoint" }, { kind: "compactLog", back: back() }])],
    [2, () => ({ kind: "cleanupLog" })],
    [2, () => random.pick([{ kind: "read" }, { kind: "read", where: where() }])],
    [2, () => ({ kind: random.pick(["readVersion", "readAtTime", "changes"]), back: back() })],
    [1, () => ({ kind: "reopen" })],
  ];
}

/** Each seed leaves some operations out, and favours others, so that rare meetings happen. */
function favoured(random: Random, weighted: readonly Weighted[]): (() => Operation)[] {
  return weighted.flatMap(([weight, make], index) =>
    random.list(weight * (index === 0 ? 1 : random.pick([0, 0, 0, 1, 1, 1, 1, 4])), () => make),
  );
}

function randomFault(random: Random): Fault {
  const on = random.pick(["any", "any", "write", "commit", "delete"]);
  const effect = random.pick(["failBefore", "failAfter", "failLate", "outage", "dieBefore", "dieAfter", "abort"]);
  return { effect, on, after: random.below({ any: 20, write: 4, commit: 1, delete: 8 }[on]) };
}

const CHANGES_ROWS = ["delete", "increment", "move", "upsert", "synchronize", "overwriteWhere"];

/** Rounds that set up meetings which chance alone would take thousands of seeds to bring about. */
function setPieces(random: Random, weighted: readonly Weighted[]): (() => Round[])[] {
  const step = (lane: number, operation: Operation): Step => ({ lane, operation, timing: random.word() });
  const oneOf = (kinds: readonly string[]): Operation => {
    for (;;) {
      const operation = random.pick(weighted)[1]();
      if (kinds.includes(operation.kind)) return operation;
    }
  };
  const fill = (): Round => ({ hoursBefore: 0, steps: [step(0, oneOf(["append"]))] });
  // A write is overtaken by several commits, of which any one may be the only one that it conflicts with.
  const overtaken = (): Round[] => {
    const rival = step(1, oneOf([...CHANGES_ROWS, "append", "optimize", "addConstraint"]));
    const notes = (): Step[] => random.list(random.pick([0, 1, 1, 1, 2]), () => step(1, { kind: "note" }));
    const slow = { ...step(0, oneOf([...CHANGES_ROWS, "copy", "optimize"])), dawdles: true };
    return [fill(), { hoursBefore: 0, steps: [slow, ...notes(), rival, ...notes()] }];
  };
  // VACUUM comes when a change is still within the retention, though the files that it wrote may not be.
  const vacuumed = (): Round[] => [
    { hoursBefore: 0, steps: [...fill().steps, step(0, oneOf(CHANGES_ROWS))] },
    { hoursBefore: 30, steps: [step(1, { kind: "vacuum" })] },
  ];
  return [overtaken, overtaken, vacuumed];
}

/** A partition is left one file short of automatic compaction, and then every lane appends to it. */
function crowded(random: Random, lanes: number, anyStep: () => Step): Round[] {
  const row = (): Row => ({ id: random.pick(IDS), part: PARTS[0]!, val: random.below(80) });
  const crowd: Operation = { kind: "append", rows: random.list(49, row), fileEach: true };
  const appends = Array.from(
    { length: lanes },
    (_, lane): Step => ({ ...anyStep(), lane, operation: { kind: "append", rows: [row()] } }),
  );
  return [
    { hoursBefore: 0, steps: [{ lane: 0, operation: crowd, timing: random.word() }] },
    { hoursBefore: 0, steps: random.shuffled([...appends, ...random.list(random.between(1, 3), anyStep)]) },
  ];
}

export function scenarioOf(seed: number): Scenario {
  const random = new Random(seed);
  const drawn = TRAITS.filter((trait) => random.chance(trait === "clustered" ? 0.25 : 0.5));
  const traits = drawn.filter((trait) => trait !== "clustered" || !drawn.includes("partitioned"));
  const weighted = operationMakers(random, traits);
  const makers = favoured(random, weighted);
  const lanes = random.between(2, 4);
  const faultRate = random.pick([0, 0.15, 0.4]);
  const step = (): Step => ({
    lane: random.below(lanes),
    operation: random.pick(makers)(),
    timing: random.word(),
    fault: random.chance(faultRate) ? randomFault(random) : undefined,
    dawdles: random.chance(0.1) || undefined,
  });
  const round = (): Round[] => [
    { hoursBefore: random.pick([0, 30, 60, 120]), steps: random.list(random.between(2, 6), step) },
  ];
  const parts = [random.pick(setPieces(random, weighted)), ...random.list(random.between(1, 3), () => round)];
  const scenario = {
    seed,
    traits,
    checkpointInterval: random.pick([2, 3, 5, 100]),
    processes: random.between(2, lanes),
    rounds: random.shuffled(parts).flatMap((make) => make()),
  };
  if (!random.chance(0.2)) return scenario;
  const rounds = [...scenario.rounds, ...crowded(random, lanes, step)];
  return { ...scenario, traits: [...traits, "autoCompact"], rounds };
}
