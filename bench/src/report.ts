import { formatTable } from "@varve/kit";
import type { BackEnd, Figures } from "./case.ts";
import type { CaseResult, Measurement, Outcome } from "./measure.ts";

const LARGEST_SIZE_RATIO = 1.05;

/** Varve on one back end beside one peer's fastest route. */
export interface Comparison {
  readonly work: string;
  readonly everyday: string | undefined;
  readonly note: string | undefined;
  readonly native: BackEnd;
  readonly varve: Measurement | undefined;
  readonly peer: (Measurement & { readonly name: string; readonly route: string }) | undefined;
  /** The peer's time over Varve's. */
  readonly ratio: number | undefined;
  readonly target: number | undefined;
  /** The same for first calls, by the route that is fastest at those, and for Varve's default of syncing. */
  readonly firstRatio: number | undefined;
  readonly syncedRatio: number | undefined;
  /** Varve's bytes on disk over the peer's. */
  readonly sizeRatio: number | undefined;
  /** Which of speed, size and the case's limits are not met. */
  readonly missed: readonly string[];
}

function measured(outcome: Outcome): Measurement | undefined {
  return "error" in outcome ? undefined : outcome;
}

function fastestRoute(peer: CaseResult["peers"][number] | undefined): Comparison["peer"] {
  const routes = peer?.routes.flatMap(({ name, outcome }) =>
    "error" in outcome ? [] : [{ ...outcome, name: peer.name, route: name }],
  );
  return routes?.toSorted((a, b) => a.seconds - b.seconds)[0];
}

const PATHS = { require: "addon", wasm: "WebAssembly", off: "TypeScript" };

export function compare(result: CaseResult): Comparison[] {
  return result.varve.flatMap(({ native, outcome }) =>
    (result.peers.length > 0 ? result.peers : [undefined]).map((entry) => {
      const [varve, peer] = [measured(outcome), fastestRoute(entry)];
      const ratio = varve && peer && peer.seconds / varve.seconds;
      const firsts = entry?.routes.flatMap(({ outcome }) => measured(outcome)?.firstSeconds ?? []) ?? [];
      const firstRatio = varve && peer && Math.min(...firsts) / varve.firstSeconds;
      const syncedRatio = varve?.syncedSeconds && peer && peer.seconds / varve.syncedSeconds;
      const sizeRatio = varve?.bytes && peer?.bytes ? varve.bytes / peer.bytes : undefined;
      const missed: string[] = [];
      if (ratio !== undefined && ratio < (entry?.target ?? 0)) missed.push("speed");
      if (firstRatio !== undefined && firstRatio < (entry?.firstCallTarget ?? 0)) missed.push("first call");
      if (sizeRatio !== undefined && sizeRatio > LARGEST_SIZE_RATIO) missed.push("size");
      if (result.filePerPartition && varve?.files !== varve?.partitions) missed.push("files");
      for (const [figure, limit] of Object.entries(result.limits) as [keyof Figures, number][]) {
        if ((native === "require" || figure !== "eventLoopMs") && (varve?.[figure] ?? 0) > limit) missed.push(figure);
      }
      const { name: work, everyday, note } = result;
      return {
        work,
        everyday,
        note,
        native,
        varve,
        peer,
        ratio,
        firstRatio,
        syncedRatio,
        target: entry?.target,
        sizeRatio,
        missed,
      };
    }),
  );
}

/** Every side that crashed or gave a wrong result. */
export function failures(result: CaseResult): string[] {
  const sides = [
    ...result.varve.map(({ native, outcome }) => ({ name: `Varve, ${PATHS[native]}`, outcome })),
    ...result.peers.flatMap((peer) => peer.routes),
  ];
  return sides.flatMap(({ name, outcome }) =>
    "error" in outcome ? [`${result.name} (${name}): ${outcome.error}`] : [],
  );
}

export function formatComparisons(comparisons: readonly Comparison[]): string {
  const fixed = (value: number | undefined, digits: number, unit = ""): string =>
    value === undefined ? "" : `${value.toFixed(digits)}${unit}`;
  const megabytes = (side: Measurement | undefined): string => fixed(side && side.peakBytes / 1e6, 0);
  const header =
    "Work,Path,Varve s,MB,Loop ms,Peer,Peer s,MB,Ratio,Target,First call,Synced,Size,Slowdown,Missed".split(",");
  const lines = comparisons.map(
    ({ work, native, varve, peer, ratio, target, firstRatio, syncedRatio, sizeRatio, missed }) => [
      work,
      PATHS[native],
      varve === undefined ? "FAILED" : fixed(varve.seconds, 4),
      megabytes(varve),
      fixed(varve?.eventLoopMs, 0),
      peer?.name ?? "",
      fixed(peer?.seconds, 4),
      megabytes(peer),
      fixed(ratio, 2, "×"),
      target === undefined ? "" : `${target}×`,
      fixed(firstRatio, 2, "×"),
      fixed(syncedRatio, 2, "×"),
      fixed(sizeRatio, 2),
      fixed(varve?.slowdown, 2),
      missed.join(", "),
    ],
  );
  const notes = new Map<string, Set<string>>();
  for (const { work, note } of comparisons) if (note) notes.set(note, (notes.get(note) ?? new Set()).add(work));
  const remarks = [...notes].map(([note, works]) => `${[...works].join(", ")}: ${note}`);
  const streams = comparisons.flatMap(({ work, native, varve }) =>
    varve?.cpuPerEvent
      ? `${work}, ${PATHS[native]}: ${Math.round(1e6 / varve.cpuPerEvent)} events a second of CPU; memory grew ${fixed(varve.growth, 2, "×")}.`
      : [],
  );
  return [formatTable(header, lines), ...remarks, ...streams, ...headline(comparisons)].join("\n\n");
}

/** The ratios to delta-rs of the everyday rows that were measured with the addon. */
export function everydayRatios(comparisons: readonly Comparison[]): { label: string; ratio: number }[] {
  return comparisons.flatMap(({ everyday, native, peer, ratio }) =>
    everyday && native === "require" && ratio && peer?.name === "delta-rs" ? { label: everyday, ratio } : [],
  );
}

function headline(comparisons: readonly Comparison[]): string[] {
  const rows = everydayRatios(comparisons).sort((a, b) => a.ratio - b.ratio);
  if (rows.length === 0) return [];
  const mean = Math.exp(rows.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / rows.length);
  const worst = `${rows[0]!.ratio.toFixed(2)}× (${rows[0]!.label})`;
  return [`Everyday rows: ${rows.length}. Geometric mean: ${mean.toFixed(2)}×. Worst: ${worst}.`];
}
