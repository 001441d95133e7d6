// How time and memory grow with the work.
import { formatTable } from "@varve/kit";
import type { CaseResult } from "./measure.ts";
import { type Comparison, compare } from "./report.ts";

export const GROWTH = 10;

function line({ work, varve: usual, peer }: Comparison, large: Comparison): string[] {
  const { varve } = large;
  if (!usual || !varve) return [work, "FAILED"];
  const times = (after: number, before: number): string => `${(after / before).toFixed(1)}×`;
  return [
    work,
    usual.seconds.toFixed(3),
    varve.seconds.toFixed(3),
    times(varve.seconds, usual.seconds),
    times(varve.firstSeconds, usual.firstSeconds),
    (varve.peakBytes / 1e6).toFixed(0),
    times(varve.peakBytes, usual.peakBytes),
    varve.eventLoopMs?.toFixed(0) ?? "",
    peer && large.peer ? `${peer.name} ${times(large.peer.seconds, peer.seconds)}` : "",
  ];
}

/** Each pair is one row, at the usual size and at `GROWTH` times it. */
export function formatGrowth(pairs: readonly (readonly [CaseResult, CaseResult])[]): string {
  const header = `Work,Usual s,Large s,Growth,First call,Large MB,Memory,Large loop ms,Peer's growth`.split(",");
  const lines = pairs.flatMap(([usual, large]) => {
    const larger = compare(large);
    return compare(usual).map((comparison, index) => line(comparison, larger[index]!));
  });
  return formatTable(header, lines);
}
