import { hasCode, VarveError } from "@varve/base";
import { findVersionAt } from "../../log/commit-times.ts";
import type { TableState } from "../../log/state.ts";
import {
  type Abortable,
  epochMilliseconds,
  type Instant,
  invalidOption,
  pointOption,
  wholeNumber,
} from "../../support/options.ts";

export interface RangeOptions extends Abortable {
  /** The first version; or a time, for the first commit at or after it. */
  readonly from: number | bigint | Instant;
  /** The last version; or a time, for the last commit at or before it. The latest by default. */
  readonly to?: number | bigint | Instant | undefined;
  /** Waits for new commits, up to the version `to` or until `signal` aborts. `from` may then be the next version. */
  readonly follow?: boolean | undefined;
}

export interface Range {
  readonly first: number;
  readonly last: number;
  /** Set where `from` is a time that no commit has reached yet. */
  readonly notBefore?: number | undefined;
}

function pointsOf({ from, to }: RangeOptions): { from: number | Instant; to: number | Instant | undefined } {
  return { from: pointOption("from", from), to: pointOption("to", to) };
}

export function checkRange(options: RangeOptions, timeZone: string): void {
  const { from, to } = pointsOf(options);
  if (from === undefined) throw invalidOption("from", "a version or a time");
  const pointOf = (option: string, value: number | Instant): number =>
    typeof value === "number" ? wholeNumber(option, value) : epochMilliseconds(option, value, timeZone);
  const start = pointOf("from", from);
  if (to === undefined) return;
  const end = pointOf("to", to);
  if (options.follow && typeof to !== "number")
    throw invalidOption("to", "a version, or left out, when follow is true");
  if ((typeof from === "number") === (typeof to === "number") && end < start)
    throw invalidOption("to", "no earlier than from");
}

function notYet(version: number, latest: number): VarveError {
  const message = `Version ${version} does not exist; the latest is ${latest}. Choose an earlier one.`;
  return new VarveError("VERSION_NOT_FOUND", message, { version, latest });
}

async function startOf(latest: TableState, options: RangeOptions): Promise<Omit<Range, "last">> {
  const { follow, signal } = options;
  const { from } = pointsOf(options);
  if (typeof from === "number") {
    if (from > latest.version + Number(follow === true)) throw notYet(from, latest.version);
    return { first: from };
  }
  const time = epochMilliseconds("from", from, latest.context.timeZone);
  try {
    return { first: await findVersionAt(latest, time, signal, { pick: "atOrAfter" }) };
  } catch (error) {
    if (!follow || !hasCode(error, "TIMESTAMP_OUT_OF_RANGE") || !(time > Number(error.limit))) throw error;
    return { first: latest.version + 1, notBefore: time };
  }
}

/** The versions that the options name. Two times with no commit between them give an empty range. */
export async function resolveRange(latest: TableState, options: RangeOptions): Promise<Range> {
  const { follow, signal } = options;
  const { to } = pointsOf(options);
  const start = await startOf(latest, options);
  // A time is looked up in a fresh listing, which may show commits that came after `latest`.
  const range = { ...start, first: Math.min(start.first, latest.version + 1) };
  if (to === undefined) return { ...range, last: follow ? Number.POSITIVE_INFINITY : latest.version };
  if (typeof to === "number") {
    if (to > latest.version && !follow) throw notYet(to, latest.version);
    return { ...range, last: to };
  }
  const time = epochMilliseconds("to", to, latest.context.timeZone);
  return { ...range, last: Math.min(latest.version, await findVersionAt(latest, time, signal, { allowLater: true })) };
}
