// Commits a writer's rows, and keeps the table's files few as it goes.
import { hasCode, VarveError } from "@varve/base";
import type { TableConfig } from "@varve/delta-protocol";
import type { Handle } from "../../commit/handle.ts";
import type { CommitResult } from "../../commit/transact.ts";
import { totalBytes } from "../../layout/choose-files.ts";
import type { LiveFile } from "../../layout/live-file.ts";
import { backOff } from "../../log-access/back-off.ts";
import { joinSmallFiles } from "../../operations/optimize/auto-compact.ts";
import type { HeldRows } from "./held-rows.ts";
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
  readonly #options: WriterOptions<never>;
  #commits = 0;

  constructor(handle: Handle, options: WriterOptions<never>) {
    this.#handle = handle;
    this.#options = options;
  }

  /** The rows are at hand, so no rival stops them but another copy of the application, or a rule that they break. */
  async commit(held: HeldRows, config: TableConfig, claims: readonly Claim[]): Promise<CommitResult> {
    const { mergeSchema, targetSize, compression, compressionLevel, signal } = this.#options;
    const txn = claims.map(({ appId, version, expected }) => ({ appId, version, expected }));
    const options = { mergeSchema, targetSize, compression, compressionLevel, signal, txn };
    for (let attempt = 0; ; attempt++) {
      try {
        return await held.commit(this.#handle, config, options);
      } catch (error) {
        if (!hasCode(error, "COMMIT_CONFLICT") || error.kind === "concurrentTransaction") throw error;
        await backOff(this.#handle.log.context, attempt, signal);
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
