import { decodeUtf8, encodeUtf8 } from "@varve/columnar";
import { integer, optional, record } from "../actions/fields.ts";
import { toJson } from "../actions/json.ts";
import { LAST_CHECKPOINT } from "./names.ts";

export interface LastCheckpoint {
  readonly version: number;
  /** The number of actions. */
  readonly size: number;
  readonly parts?: number | undefined;
  readonly sizeInBytes?: number | undefined;
  readonly numOfAddFiles?: number | undefined;
}

/** `_last_checkpoint` is only a hint, so a garbled one gives undefined. */
export function parseLastCheckpoint(bytes: Uint8Array): LastCheckpoint | undefined {
  try {
    const hint = record(JSON.parse(decodeUtf8(bytes)), LAST_CHECKPOINT);
    const version = integer(hint.version, "version");
    if (version < 0) return undefined;
    return {
      version,
      size: optional(integer, hint.size, "size") ?? -1,
      parts: optional(integer, hint.parts, "parts"),
      sizeInBytes: optional(integer, hint.sizeInBytes, "sizeInBytes"),
      numOfAddFiles: optional(integer, hint.numOfAddFiles, "numOfAddFiles"),
    };
  } catch {
    return undefined;
  }
}

export function serializeLastCheckpoint(hint: LastCheckpoint): Uint8Array {
  return encodeUtf8(`${toJson(hint)}\n`);
}
