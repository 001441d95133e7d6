import type { FindingCode, Findings, Place } from "./findings.ts";

interface Dispute {
  readonly code: FindingCode;
  readonly message: string;
  readonly place: Place;
}

/**
 * Checksums and checkpoints that disagree with the replay, held until it is clear which side is wrong. A commit that
 * was cut short makes every later summary look false, and removing those would lose its rows for good.
 */
export class Disputes {
  readonly #findings: Findings;
  #open: Dispute[] = [];
  /** The first empty commit since a summary last bore the replay out. */
  #emptyCommit: Place | undefined;
  /** Later summaries may have been derived from a false checkpoint, so their agreement proves nothing. */
  #hasFalseCheckpoint = false;

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  noteEmptyCommit(place: Place): void {
    this.#emptyCommit ??= place;
  }

  /** Records how a summary compares with the replay. `subject` completes a message when there are differences. */
  add(code: FindingCode, subject: string, differences: readonly string[], place: Place): void {
    if (differences.length === 0) {
      this.#emptyCommit = undefined;
      this.#blameSummaries();
    } else {
      this.#open.push({ code, message: `${subject}: ${differences.join("; ")}.`, place });
    }
  }

  /**
   * Decides the open disputes, at a checkpoint or where the replay ends. Returns whether the commits were blamed.
   * @param isConfirmed Whether a checksum agrees with the checkpoint against the replay.
   */
  settle(severity: "error" | "warning", isConfirmed: boolean): boolean {
    const [first] = this.#open;
    const empty = this.#emptyCommit;
    this.#emptyCommit = undefined;
    if (first === undefined || (!empty && (!isConfirmed || this.#hasFalseCheckpoint))) {
      this.#blameSummaries();
      return false;
    }
    const culprit = empty
      ? `The empty commit of version ${empty.version} has`
      : `A commit up to version ${first.place.version} has`;
    const message = `${culprit} lost or changed actions. ${first.message}`;
    this.#findings.add(severity, "COMMIT_DIFFERS", message, empty ?? { version: first.place.version! });
    this.#open = [];
    return true;
  }

  #blameSummaries(): void {
    for (const { code, message, place } of this.#open.splice(0)) {
      this.#hasFalseCheckpoint ||= code === "CHECKPOINT_DIFFERS";
      this.#findings.add("error", code, message, place);
    }
  }
}
