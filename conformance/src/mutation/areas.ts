/** Code in which a bug loses rows, and the tests that guard it. Paths are under `packages/`. */
export interface Area {
  readonly sources: readonly string[];
  /** A file's name without `.test.ts`. */
  readonly tests: readonly string[];
  /** Whether the simulator's seeds count as tests too. */
  readonly isSimulated: boolean;
}

const within = (folder: string, names: string): string[] => names.split(" ").map((name) => `${folder}/${name}`);

export const AREAS: Readonly<Record<string, Area>> = {
  conflicts: {
    sources: ["delta-protocol/src/commit/conflicts.ts", "table/src/commit/app-transactions.ts"],
    tests: [
      ...within("delta-protocol/test", "changes conflict-rules"),
      ...within("table/test", "conflicts transactions distributed commit-loop"),
    ],
    isSimulated: true,
  },
  commit: {
    sources: within("table/src", "commit/commit-loop.ts log-access/file-committer.ts commit/transact.ts"),
    tests: within("table/test", "conflicts transactions stale-handles log distributed commit-loop manifests races"),
    isSimulated: true,
  },
  vacuum: {
    sources: within("table/src/operations/vacuum", "vacuum.ts needed-files.ts unneeded-files.ts"),
    tests: within("table/test", "vacuum vacuum-edges restore races"),
    isSimulated: true,
  },
  cleanup: {
    sources: ["delta-protocol/src/log/cleanup.ts", "table/src/log/cleanup.ts"],
    tests: [
      ...within("delta-protocol/test", "log features"),
      ...within("table/test", "log log-cleanup stale-handles transactions"),
    ],
    isSimulated: true,
  },
  pruning: {
    sources: [...within("expressions/src", "prune.ts ranges.ts"), "delta-protocol/src/stats/safe-bounds.ts"],
    tests: [
      "expressions/test/prune",
      ...within("delta-protocol/test", "files safe-bounds"),
      ...within("table/test", "filter foreign-statistics char"),
    ],
    isSimulated: false,
  },
};
