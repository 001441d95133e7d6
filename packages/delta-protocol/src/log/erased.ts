// What erasing a table's history leaves in its log.
import { VarveError } from "@varve/base";
import type { Action, Protocol } from "../actions/types.ts";

/** In epoch milliseconds. No checkpoint keeps the tombstone of a file that was removed by then. */
export const ERASED_AT_PROPERTY = "varve.erasedAt";

/** No engine has this feature, so each refuses an erased version rather than take it for an empty one. */
const FEATURE = "varveErasedVersion";

/** What stands in the place of an erased commit. Were the file deleted, a slow writer could commit that version again. */
export function erasedCommit(timestamp: number): Action[] {
  return [
    { commitInfo: { inCommitTimestamp: timestamp, timestamp, operation: "ERASED", operationParameters: {} } },
    { protocol: { minReaderVersion: 3, minWriterVersion: 7, readerFeatures: [FEATURE], writerFeatures: [FEATURE] } },
  ];
}

export function isErasedProtocol(protocol: Protocol | undefined): boolean {
  return protocol?.readerFeatures?.[0] === FEATURE;
}

export function isErased(actions: readonly Action[]): boolean {
  return actions.length === 2 && isErasedProtocol(actions[1]!.protocol);
}

export function erasedVersion(version: number): VarveError {
  return new VarveError("VERSION_NOT_FOUND", `Version ${version} was erased. Choose a later one.`, { version });
}
