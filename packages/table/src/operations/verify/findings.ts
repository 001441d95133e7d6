import { hasCode, type VarveError } from "@varve/base";
import { LOG_DIRECTORY } from "@varve/delta-protocol";
import type { TableContext } from "../../context.ts";

const PUT_BACK = "Put the file back from a backup, or restore a version from before it was added.";
const MOVE_ASIDE =
  "Move this file and the later ones of its kind out of the log, and keep them. If rows are then missing, a commit was cut or edited: put them back, and that commit from a backup. Do not vacuum meanwhile.";

/** Every kind of finding, with the way to mend it. */
const REMEDIES = {
  LOG_GAP: "Put the missing log files back from a backup.",
  LOG_UNREADABLE: "Put the log files back from a backup.",
  COMMIT_UNREADABLE: "Put the commit back from a backup. If it is the last and no write was acknowledged, delete it.",
  COMMIT_EMPTY: "Check that its writer commits atomically, and repeat the write if its rows are missing.",
  COMMIT_DIFFERS: "Put the commit back from a backup. Keep the later checkpoints and checksums, which are right.",
  COMMIT_REPEATS_ACTION: "Report it to the makers of its writer. Some engines refuse such a commit.",
  COMMIT_TIME_INVALID: "Travel by version rather than by time around this commit.",
  CHECKPOINT_INCOMPLETE: "Delete its parts, unless it is being written now. Readers ignore it.",
  CHECKPOINT_UNREADABLE: "If the commits before it remain, delete it and write a checkpoint; else put it back.",
  CHECKPOINT_DIFFERS: `${MOVE_ASIDE} Then write a checkpoint.`,
  CHECKPOINT_HINT_INVALID: "Delete _last_checkpoint. The next checkpoint writes it again.",
  COMPACTED_LOG_DIFFERS:
    "Move it out of the log, so that readers use the commits. If rows are then missing, a commit was cut: put it back.",
  CHECKSUM_UNREADABLE: "Delete the checksum file. It is optional.",
  CHECKSUM_DIFFERS: MOVE_ASIDE,
  FEATURE_BROKEN: "Restore a version from before it broke, and report it to the makers of the writer.",
  FILE_MISSING: PUT_BACK,
  FILE_SIZE_DIFFERS: PUT_BACK,
  FILE_UNREADABLE: PUT_BACK,
  FILE_LISTED_TWICE: "Restore a version from before the file was added the second time.",
  PARTITION_VALUE_INVALID: "In one transaction, remove the file and add it with the right partition values.",
  VECTOR_MISSING: "Put the vector's file back from a backup, or restore a version from before the delete.",
  VECTOR_INVALID: "Put the vector's file back from a backup, or restore a version from before the delete.",
  STATISTICS_WRONG:
    "Filters and counts may be wrong, in any engine that believes them. Run optimize with mendStatistics (varve optimize --mend-statistics), which rewrites the file.",
  CONSTRAINT_BROKEN: "Update or delete the rows that break it, or drop the constraint.",
  NOT_CHECKED: "Check this part with an engine that supports it.",
};

export type FindingCode = keyof typeof REMEDIES;

export interface Finding {
  /** An error can give a reader a failure or a wrong answer. A warning cannot, at the latest version. */
  readonly severity: "error" | "warning";
  readonly code: FindingCode;
  readonly message: string;
  readonly remedy: string;
  /** Relative to the table, unless the log places the file elsewhere. */
  readonly path?: string;
  readonly version?: number;
}

export type Place = Pick<Finding, "path" | "version">;

export function placeOf({ name, version }: { name: string; version: number }): Place {
  return { path: `${LOG_DIRECTORY}/${name}`, version };
}

export interface Inspection {
  readonly context: TableContext;
  readonly findings: Findings;
  readonly signal: AbortSignal | undefined;
}

/** A table that has lost a million files needs no million findings. */
const MAX_OF_A_KIND = 100;

export class Findings {
  readonly #listed: Finding[] = [];
  readonly #counts = new Map<string, { first: Finding; count: number }>();

  add(severity: Finding["severity"], code: FindingCode, message: string, place: Place = {}): void {
    const finding = { severity, code, message, remedy: REMEDIES[code], ...place };
    const kind = this.#counts.get(severity + code) ?? { first: finding, count: 0 };
    this.#counts.set(severity + code, kind);
    if (++kind.count <= MAX_OF_A_KIND) this.#listed.push(finding);
  }

  has(code: FindingCode): boolean {
    return this.#listed.some((finding) => finding.code === code);
  }

  get hasErrors(): boolean {
    return this.#listed.some(({ severity }) => severity === "error");
  }

  list(): Finding[] {
    const rest = [...this.#counts.values()].flatMap(({ first: { severity, code, remedy }, count }) =>
      count > MAX_OF_A_KIND
        ? { severity, code, remedy, message: `${count - MAX_OF_A_KIND} more findings of this kind are left out.` }
        : [],
    );
    return [...this.#listed, ...rest];
  }
}

/** Passes on an error that tells of the table, and throws one that tells only of the store or the caller. */
export function asDamage(error: unknown): VarveError {
  const codes = [
    "CORRUPT_DATA",
    "NOT_FOUND",
    "FILE_NOT_FOUND",
    "OUT_OF_RANGE",
    "INVALID_KEY",
    "INVALID_VALUE",
  ] as const;
  if (hasCode(error, ...codes, "INVALID_SCHEMA", "INVALID_PROPERTY", "INVALID_LOCATION", "LIMIT_EXCEEDED"))
    return error;
  if (hasCode(error, "STORAGE_FAILED") && error.errno === "ENAMETOOLONG") return error;
  throw error;
}
