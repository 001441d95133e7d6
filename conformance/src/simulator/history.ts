import { apply, type Contents, canonical, EMPTY } from "./model.ts";
import { HOUR, type Operation } from "./scenario.ts";
import { Violation } from "./scheduler.ts";

export const FILE_RETENTION_HOURS = 48;
export const LOG_RETENTION_HOURS = 72;

/** One try at an operation. Its commit carries `label` as user metadata. */
export interface Attempt {
  readonly label: string;
  readonly operation: Operation;
  /** The latest version when it began. */
  readonly startVersion: number;
  /** The version that an operation with `back` means. */
  readonly target: number;
  /** Set once its caller has been told that it committed nothing. */
  isDisowned?: boolean;
  version?: number;
}

interface Version {
  readonly contents: Contents;
  readonly storedAt: number;
  /** As time travel counts it. */
  readonly time: number;
  readonly text: string;
  readonly mayChangeColumns: boolean;
  readonly kind: Operation["kind"] | undefined;
}

export function expectSame(rule: string, what: string, found: readonly string[], expected: readonly string[]): void {
  if (found.join("\n") === expected.join("\n")) return;
  throw new Violation(rule, `${what} gave [${found.join("; ")}], but the model has [${expected.join("; ")}]`);
}

/** The table's versions, had each commit's operation run alone on the version before it. */
export class History {
  readonly versions: Version[] = [];
  readonly #attempts = new Map<string, Attempt>();

  get latest(): number {
    return this.versions.length - 1;
  }

  contents(version: number): Contents {
    return this.versions[version]?.contents ?? EMPTY;
  }

  begin(attempt: Attempt): void {
    this.#attempts.set(attempt.label, attempt);
  }

  /** What an attempt makes of a version; undefined if it must be refused there. */
  outcome({ operation, target }: Attempt, version: number): Contents | undefined {
    return apply(this.contents(version), operation, this.contents(target));
  }

  /** Takes a commit file at the moment when the store does. Only its label, its time and whether it is automatic are read. */
  record(version: number, text: string, now: number): void {
    if (version !== this.versions.length)
      throw new Violation(
        "acknowledged commits last",
        `version ${version} was stored when the latest was ${this.latest}`,
      );
    const { commitInfo } = JSON.parse(text.slice(0, text.indexOf("\n")));
    const { userMetadata, inCommitTimestamp, operationParameters } = commitInfo;
    const attempt = this.#attempts.get(userMetadata);
    const keepsRows = version === 0 || String(operationParameters?.auto) === "true";
    const contents = keepsRows ? this.contents(version - 1) : this.#land(attempt, version);
    const mayChangeColumns = ["restore", "dropColumn", "renameColumn"].includes(attempt?.operation.kind ?? "");
    this.versions.push({
      contents,
      storedAt: now,
      time: inCommitTimestamp ?? now,
      text,
      mayChangeColumns,
      kind: attempt?.operation.kind,
    });
  }

  #land(attempt: Attempt | undefined, version: number): Contents {
    if (attempt === undefined) throw new Violation("commits have a cause", `no operation made version ${version}`);
    const { label } = attempt;
    if (attempt.version !== undefined)
      throw new Violation("a write lands once", `${label} is version ${attempt.version} and ${version}`);
    if (attempt.isDisowned) throw new Violation("failed writes leave no trace", `${label} became version ${version}`);
    const contents = this.outcome(attempt, version - 1);
    if (contents === undefined)
      throw new Violation(
        "the history is serializable",
        `${label} became version ${version}, where it must be refused`,
      );
    attempt.version = version;
    return contents;
  }

  /** Whether a version was the latest within the retention, with an hour to spare for clocks that differ. */
  isRetained(version: number, now: number): boolean {
    return (this.versions[version + 1]?.storedAt ?? now) > now - (FILE_RETENTION_HOURS - 1) * HOUR;
  }

  oldestRetained(now: number): number {
    return this.versions.findIndex((_, version) => this.isRetained(version, now));
  }

  /** Checks that one version's changes, in the columns that every version has, lead from the version before to it. */
  checkChanges(version: number, changes: readonly Record<string, unknown>[]): void {
    const project = (rows: readonly Record<string, unknown>[]): string[] =>
      canonical(rows.map(({ id, part, val }) => ({ id, part, val })));
    const ofTypes = (...types: unknown[]): string[] =>
      project(changes.filter((row) => types.includes(row._change_type)));
    const rule = "the change feed adds up";
    const rows = project(this.contents(version - 1).rows);
    for (const gone of ofTypes("delete", "update_preimage")) {
      if (!rows.includes(gone)) throw new Violation(rule, `version ${version} removes [${gone}], which was not there`);
      rows.splice(rows.indexOf(gone), 1);
    }
    rows.push(...ofTypes("insert", "update_postimage"));
    expectSame(rule, `applying version ${version}`, rows.sort(), project(this.contents(version).rows));
  }
}
