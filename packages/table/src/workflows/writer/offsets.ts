import { checkOptions } from "@varve/base";
import type { Txn } from "@varve/delta-protocol";
import type { AppTransaction } from "../../commit/app-transactions.ts";
import { invalidOption, longOption } from "../../support/options.ts";
import type { Position } from "./options.ts";

type Partition = Position["partition"];
type Offset = number | bigint;

const REMEMBERED_RUNS = 1024;

/** How far one partition has come. */
interface Progress {
  readonly partition: Partition;
  readonly appId: string;
  stored: bigint | undefined;
  /** What `stored` will be once the commits that have begun have landed. */
  claimed: bigint | undefined;
  /** Every offset up to this one is taken to have been written. */
  floor: Offset | undefined;
  /** The offsets above that which it has had, as ascending runs. One in a gap between them is a slip, and no repeat. */
  runs: { readonly first: Offset; last: Offset }[];
}

export interface Claim extends AppTransaction {
  readonly partition: Partition;
  readonly version: bigint;
}

/** A number wherever that is exact, since bigints cost more for each event than all the rest of this. */
function offsetOf({ offset }: Position): Offset {
  if (Number.isSafeInteger(offset)) return offset as number;
  const long = longOption(
    "offset",
    typeof offset === "string" && /^-?\d+$/.test(offset) ? BigInt(offset) : (offset as bigint),
  );
  return Number.isSafeInteger(Number(long)) ? Number(long) : long;
}

/** A writer's offsets, which the table stores as application transactions. */
export class Offsets {
  readonly #appId: string | undefined;
  readonly #atStart: ReadonlyMap<string, Txn>;
  readonly #partitions = new Map<string | undefined, Progress>();
  #recent: Progress | undefined;

  constructor(appId: string | undefined, atStart: ReadonlyMap<string, Txn>) {
    this.#appId = appId;
    this.#atStart = atStart;
  }

  stored(partition: Partition): bigint | undefined {
    return this.#of(partition).stored;
  }

  /** Undefined for an event with no offset, and "repeated" for one that it has had. Otherwise `pass` must follow. */
  check(position: Position): Offset | "repeated" | undefined {
    if (position?.offset === undefined) {
      checkOptions("write", position, ["offset", "partition"]);
      if ("offset" in position || "partition" in position) throw invalidOption("offset", "a whole number");
      return undefined;
    }
    for (const name in position)
      if (name !== "offset" && name !== "partition") checkOptions("write", position, ["offset", "partition"]);
    const offset = offsetOf(position);
    const { floor, runs } = this.#of(position.partition);
    const last = runs.at(-1)?.last ?? floor;
    if (last === undefined || offset > last) return offset;
    if ((floor !== undefined && offset <= floor) || runs.some((run) => run.first <= offset && offset <= run.last))
      return "repeated";
    throw invalidOption(
      "offset",
      `above ${last}, the one before it. If the source has several partitions, give each event's`,
    );
  }

  pass(partition: Partition, offset: Offset): void {
    const { runs } = this.#of(partition);
    const run = runs.at(-1);
    if (run && run.last === (typeof offset === "number" ? offset - 1 : offset - 1n)) run.last = offset;
    else runs.push({ first: offset, last: offset });
  }

  /** What the next commit must store. With `expected`, it fails if another copy of the application has gone ahead. */
  claim(): Claim[] {
    return [...this.#partitions.values()].flatMap((progress) => {
      const { partition, appId, claimed: expected, runs } = progress;
      progress.claimed = runs.length > 0 ? BigInt(runs.at(-1)!.last) : expected;
      return progress.claimed === expected ? [] : { partition, appId, version: progress.claimed!, expected };
    });
  }

  confirm(claims: readonly Claim[]): void {
    for (const { partition, version } of claims) {
      const progress = this.#of(partition);
      progress.stored = version;
      const stored = progress.runs.findLastIndex(({ last }) => last <= version);
      progress.floor = progress.runs.splice(0, stored - REMEMBERED_RUNS).at(-1)?.last ?? progress.floor;
    }
  }

  #of(partition: Partition): Progress {
    if (this.#recent && this.#recent.partition === partition) return this.#recent;
    const name = partition?.toString();
    this.#recent = this.#partitions.get(name);
    if (this.#recent) return this.#recent;
    if (this.#appId === undefined) throw invalidOption("appId", "given to a writer that keeps offsets");
    if (typeof partition === "object") throw invalidOption("partition", "text or a number");
    const appId = name === undefined ? this.#appId : `${this.#appId}/${name}`;
    const stored = this.#atStart.get(appId)?.version;
    const progress = { partition, appId, stored, claimed: stored, floor: stored, runs: [] };
    this.#partitions.set(name, progress);
    return progress;
  }
}
