import { hasCode, type VarveError } from "@varve/columnar";

const REWRITE_FILE = "Rewrite the file, as with an update that changes nothing, so that it is logged afresh.";
const PUT_BACK = "Put the file back from a backup, or restore a version from before it was added.";

/** Every kind of finding, with the way to mend it. */
const REMEDIES = {
  LOG_GAP: "Put the missing log files back from a backup.",
  LOG_UNREADABLE: "Put the log files back from a backup.",
  COMMIT_UNREADABLE: "Put the commit back from a backup. If it is the last and no write was acknowledged, delete it.",
  COMMIT_EMPTY: "Check that its writer commits atomically, and repeat the write if its rows are missing.",
  COMMIT_REPEATS_ACTION: "Report it to the makers of its writer. Some engines refuse such a commit.",
  COMMIT_TIME_INVALID: "Travel by version rather than by time around this commit.",
  CHECKPOINT_INCOMPLETE: "Delete its parts, unless it is being written now. Readers ignore it.",
  CHECKPOINT_UNREADABLE: "If the commits before it remain, delete it and write a checkpoint; else put it back.",
  CHECKPOINT_DIFFERS: "Delete this checkpoint and the later ones while the commits remain, then write a checkpoint.",
  CHECKPOINT_HINT_INVALID: "Delete _last_checkpoint. The next checkpoint writes it again.",
  COMPACTED_LOG_DIFFERS: "Delete the compacted log. Readers then use the commits.",
  CHECKSUM_UNREADABLE: "Delete the checksum file. It is optional.",
  CHECKSUM_DIFFERS: "Check that no commit was edited, then delete this checksum file and the later ones.",
  FILE_MISSING: PUT_BACK,
  FILE_SIZE_DIFFERS: PUT_BACK,
  FILE_UNREADABLE: PUT_BACK,
  FILE_LISTED_TWICE: "Restore a version from before the file was added the second time.",
  PARTITION_VALUE_INVALID: "In one transaction, remove the file and add it with the right partition values.",
  VECTOR_MISSING: "Put the vector's file back from a backup, or restore a version from before the delete.",
  VECTOR_INVALID: "Put the vector's file back from a backup, or restore a version from before the delete.",
  STATISTICS_WRONG: `Filters and counts may be wrong until it is mended. ${REWRITE_FILE}`,
  CONSTRAINT_BROKEN: "Update or delete the rows that break it, or drop the constraint.",
  NOT_CHECKED: "Check this part with an engine that supports it.",
} as const;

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
  const codes = ["CORRUPT_DATA", "NOT_FOUND", "FILE_NOT_FOUND", "OUT_OF_RANGE", "INVALID_KEY", "INVALID_VALUE"];
  if (hasCode(error, ...codes, "INVALID_SCHEMA", "INVALID_PROPERTY", "LIMIT_EXCEEDED")) return error;
  throw error;
}
