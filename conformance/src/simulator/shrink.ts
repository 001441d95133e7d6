import type { Round, Scenario, Step } from "./scenario.ts";
import { type Report, type SimulateOptions, simulate } from "./simulate.ts";

function* simplerSteps(step: Step): Generator<Step> {
  const { operation } = step;
  if (step.fault) yield { ...step, fault: undefined };
  if (step.dawdles) yield { ...step, dawdles: undefined };
  if ("rows" in operation && operation.rows.length > 1) {
    for (const row of operation.rows)
      yield { ...step, operation: { ...operation, rows: operation.rows.filter((other) => other !== row) } };
  }
}

function* simplerRounds(round: Round): Generator<Round> {
  const { steps } = round;
  for (const index of steps.keys()) yield { ...round, steps: steps.toSpliced(index, 1) };
  if (round.hoursBefore > 0) yield { ...round, hoursBefore: 0 };
  for (const [index, step] of steps.entries())
    for (const simpler of simplerSteps(step)) yield { ...round, steps: steps.with(index, simpler) };
}

/** Scenarios with one thing less, the greatest cuts first. */
function* simplerScenarios(scenario: Scenario): Generator<Scenario> {
  const { rounds, traits } = scenario;
  for (const index of rounds.keys()) yield { ...scenario, rounds: rounds.toSpliced(index, 1) };
  for (const [index, round] of rounds.entries())
    for (const simpler of simplerRounds(round)) yield { ...scenario, rounds: rounds.with(index, simpler) };
  for (const index of traits.keys()) yield { ...scenario, traits: traits.toSpliced(index, 1) };
  if (scenario.checkpointInterval < 100) yield { ...scenario, checkpointInterval: 100 };
}

export interface Failure {
  readonly scenario: Scenario;
  readonly report: Report;
}

/** Takes things away from a failing scenario for as long as it breaks the same rule. */
export async function shrink(failure: Failure, options: SimulateOptions = {}): Promise<Failure> {
  let best = failure;
  for (let hasShrunk = true; hasShrunk; ) {
    hasShrunk = false;
    let candidates = [...simplerScenarios(best.scenario)];
    for (let index = 0; index < candidates.length; index++) {
      const scenario = candidates[index]!;
      const report = await simulate(scenario, options);
      if (report.violation?.rule !== failure.report.violation?.rule) continue;
      best = { scenario, report };
      candidates = [...simplerScenarios(scenario)];
      hasShrunk = true;
      index--;
    }
  }
  return best;
}

export function describeFailure(
  { scenario: { rounds, ...table }, report }: Failure,
  { log = "files" }: SimulateOptions = {},
): string {
  return [
    `Seed ${table.seed} fails. ${report.violation?.message}`,
    JSON.stringify(table),
    ...rounds.flatMap(({ hoursBefore, steps }) => [
      `After ${hoursBefore} hours:`,
      ...steps.map(
        ({ lane, operation, fault, dawdles }) => `  lane ${lane}: ${JSON.stringify({ ...operation, fault, dawdles })}`,
      ),
    ]),
    `See every call with: npm run simulate -- --from ${table.seed} --seeds 1 --log ${log} --trace`,
  ].join("\n");
}
