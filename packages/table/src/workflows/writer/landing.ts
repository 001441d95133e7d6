// Commits a writer's loads, and keeps the table's files few as it goes.
import { CodedError, hasCode, VarveError } from "@varve/base";
import type { Handle } from "../../commit/handle.ts";
import type { CommitResult } from "../../commit/transact.ts";
import { totalBytes } from "../../layout/choose-files.ts";
import type { LiveFile } from "../../layout/live-file.ts";
import { backOff } from "../../log-access/back-off.ts";
import { joinSmallFiles } from "../../operations/optimize/auto-compact.ts";
import { pacer } from "../../support/streams.ts";
import type { Admission, BadRow } from "./admission.ts";
import type { Load } from "./load.ts";
import type { Claim } from "./offsets.ts";
import type { WriterOptions } from "./options.ts";

/** A partition's files are joined once this many are small, and that is looked into after this many commits. */
const FILES_TO_JOIN = 8;

/** A file waits until the smaller ones together outweigh it, so each row is written again only a few times. */
function worthJoining(small: LiveFile[]): LiveFile[] {
  const files = small.toSorted((a, b) => a.add.size - b.add.size);
  for (let rest = totalBytes(files); files.length > 0 && 2 * files.at(-1)!.add.size > rest; )
    rest -= files.pop()!.add.size;
  const chosen = new Set(files.length >= FILES_TO_JOIN ? files : []);
  return small.filter((file) => chosen.has(file));
}

export class Landing {
  readonly #handle: Handle;
  readonly #admission: Admission;
  readonly #options: WriterOptions<never>;
  #commits = 0;

  constructor(handle: Handle, admission: Admission, options: WriterOptions<never>) {
    this.#handle = handle;
    this.#admission = admission;
    this.#options = options;
  }

  /** Has the admission take up the latest version. */
  async refresh(): Promise<void> {
    this.#admission.follow(await this.#handle.log.latest(this.#options.signal));
  }

  /** Tries again after every conflict, unless another writer with the same `appId` has moved the offsets. */
  async commit(load: Load, claims: readonly Claim[], report: (bad: BadRow) => unknown): Promise<CommitResult> {
    const { mergeSchema, targetSize, compression, compressionLevel, signal } = this.#options;
    const txn = claims.map(({ appId, version, expected }) => ({ appId, version, expected }));
    const options = { mergeSchema, targetSize, compression, compressionLevel, signal, txn };
    const pace = pacer(signal);
    await this.refresh();
    for (let attempt = 0; ; attempt++) {
      if (load.isStale) await load.judgeAgain();
      for (const bad of load.bad.splice(0).sort((a, b) => a.order - b.order)) {
        load.counts.bad++;
        await report(bad);
        await pace();
      }
      try {
        const { config } = this.#admission;
        const result = await load.held.commit(this.#handle, config, options);
        if (mergeSchema && !load.isStale) this.#admission.expect(config);
        return result;
      } catch (error) {
        const isConflict = hasCode(error, "COMMIT_CONFLICT");
        if (!(error instanceof CodedError) || hasCode(error, "COMMIT_OUTCOME_UNKNOWN")) throw error;
        if (isConflict && error.kind === "concurrentTransaction") throw error;
        if (isConflict) await backOff(this.#handle.log.context, attempt, signal);
        await this.refresh();
        if (!isConflict && !load.isStale) throw error;
      }
    }
  }

  /** Call it after each commit. A failure is a warning, since the rows are safe. */
  async compact(version: number): Promise<readonly VarveError[]> {
    // The first commit looks too, or writers that each make only a few would never compact.
    if (this.#options.compact === false || this.#commits++ % FILES_TO_JOIN !== 0) return [];
    return joinSmallFiles(this.#handle, worthJoining, this.#options.signal).catch((cause: unknown) => {
      const message = `Version ${version} is committed, but joining small files failed: ${cause instanceof Error ? cause.message : cause}`;
      return [new VarveError("AUTO_COMPACT_FAILED", message, { version, cause })];
    });
  }
}
