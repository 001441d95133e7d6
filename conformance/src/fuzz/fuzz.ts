import { setImmediate as nextTurn } from "node:timers/promises";
import { hasCode } from "@varve/columnar";
import type { ErrorCode } from "@varve/table";
import { Random } from "../random.ts";
import { arrow, roaring, variant } from "./formats.ts";
import { log, statistics } from "./log.ts";
import { codecs, pages, thrift } from "./parquet.ts";
import { expressions, statements } from "./sql.ts";
import type { Case, Target } from "./target.ts";

export const TARGETS: ReadonlyMap<string, Target> = new Map(
  Object.entries({ thrift, pages, codecs, arrow, roaring, variant, log, statistics, expressions, statements }),
);

/** Of CPU time, so that a busy machine fails no case. */
export const CASE_SECONDS = 2;
export const MEMORY_MEGABYTES = 256;
const CASES_PER_TURN = 256;

export interface Plan {
  readonly from: number;
  /** It ends at whichever comes first. */
  readonly cases: number;
  readonly seconds: number;
}

export interface Fault {
  readonly seed: number;
  readonly problem: string;
  readonly input?: string | undefined;
}

export interface Outcome {
  readonly cases: number;
  /** How many inputs were taken as valid. */
  readonly accepted: number;
  /** The first case of each problem. */
  readonly faults: readonly Fault[];
}

export function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** A reader may wrap any failure as damage, so the causes are searched for what only a slip of its own throws. */
function isSlip(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return (
    /Maximum call stack|Array buffer allocation|Invalid (typed )?array length/.test(error.message) ||
    isSlip(error.cause)
  );
}

async function judge({ run }: Case, codes: readonly ErrorCode[]): Promise<{ isAccepted: boolean; problem?: string }> {
  const [start, held] = [cpuSeconds(), process.memoryUsage().arrayBuffers];
  let isAccepted = true;
  try {
    await run();
  } catch (error) {
    isAccepted = false;
    if (!hasCode(error, ...codes) || isSlip(error)) {
      const code = error instanceof Error && "code" in error ? `${error.code} ` : "";
      const lines = String(error instanceof Error ? error.stack : error).split("\n");
      return {
        isAccepted,
        problem:
          code +
          lines
            .slice(0, 5)
            .map((line) => line.slice(0, 200))
            .join("\n"),
      };
    }
  }
  if (cpuSeconds() - start > CASE_SECONDS) return { isAccepted, problem: `It took over ${CASE_SECONDS} s.` };
  if (process.memoryUsage().arrayBuffers - held > MEMORY_MEGABYTES * 2 ** 20)
    return { isAccepted, problem: `It allocated over ${MEMORY_MEGABYTES} MiB.` };
  return { isAccepted };
}

/** Runs one case for each seed. `onCase` hears of a seed before its case can hang or run out of memory. */
export async function fuzz(target: Target, plan: Plan, onCase: (seed: number) => void = () => {}): Promise<Outcome> {
  const draw = await target.prepare();
  const end = cpuSeconds() + plan.seconds;
  const faults = new Map<string, Fault>();
  let [cases, accepted] = [0, 0];
  for (; cases < plan.cases && cpuSeconds() < end; cases++) {
    const seed = plan.from + cases;
    // Node lets go of a finished zlib call only on a later turn.
    if (cases % CASES_PER_TURN === 0) await nextTurn();
    onCase(seed);
    const drawn = draw(new Random(seed));
    const { isAccepted, problem } = await judge(drawn, target.codes);
    if (isAccepted) accepted++;
    const place = problem?.split("\n").slice(1, 3).join() || problem;
    if (problem === undefined || faults.has(place!)) continue;
    const input = typeof drawn.input === "string" ? drawn.input : Buffer.from(drawn.input).toString("hex");
    faults.set(place!, { seed, problem, input });
  }
  return { cases, accepted, faults: [...faults.values()] };
}
