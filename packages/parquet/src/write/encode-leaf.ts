import type { ChunkPiece, EncodedChunk } from "@varve/base";
import { hasCode, restate, settleAll } from "@varve/base";
import { formatPath } from "@varve/columnar";
import type { RawPiece } from "../raw-field.ts";
import { describeEncoded, type ReadyChunk } from "./chunk-metadata.ts";
import type { ChunkSettings, Settings } from "./options.ts";
import { pieceOf } from "./pieces.ts";
import type { FieldPiece } from "./row-group-buffer.ts";
import type { LeafPlan } from "./schema.ts";

const KERNEL_CODES = [
  "INVALID_VALUE",
  "COLUMN_TOO_LARGE",
  "UNSUPPORTED_FEATURE",
  "LIMIT_EXCEEDED",
  "CORRUPT_DATA",
] as const;

/** After any refusal the long way is taken, which alone can tell a damaged source from a value that cannot be written. */
async function recode(
  { encoder }: Settings,
  settings: ChunkSettings,
  parts: readonly (ChunkPiece | RawPiece)[],
): Promise<EncodedChunk | undefined> {
  const pieces = parts.map((part) => ("stored" in part ? part.stored : part));
  try {
    return (await encoder.recodeChunk?.({ pieces, ...settings })) ?? undefined;
  } catch (error) {
    if (hasCode(error, ...KERNEL_CODES)) return undefined;
    throw error;
  }
}

/** Encodes the chunk of one leaf, the `position`th of its top-level field. */
export async function encodeLeaf(
  all: Settings,
  plan: LeafPlan,
  position: number,
  source: readonly FieldPiece[],
  leastDictionaryBytes: number,
): Promise<ReadyChunk> {
  const usual = all.chunks.get(plan)!;
  const settings = {
    ...usual,
    dictionaryBytes: usual.dictionaryBytes && Math.max(usual.dictionaryBytes, leastDictionaryBytes),
  };
  const parts = source.map((piece) => ("layout" in piece ? pieceOf(piece, plan.route) : piece[position]!));
  let pieces = parts.filter((part): part is ChunkPiece => !("stored" in part));
  if (pieces.length < parts.length) {
    const recoded = await recode(all, settings, parts);
    if (recoded) return describeEncoded(plan, settings, recoded);
    pieces = await settleAll(parts.map(async (part) => ("stored" in part ? part.decode() : part)));
  }
  try {
    return describeEncoded(plan, settings, await all.encoder.encodeChunk({ pieces, ...settings }));
  } catch (error) {
    if (!hasCode(error, ...KERNEL_CODES)) throw error;
    const column = formatPath(plan.path);
    throw restate(error, `Cannot write column ${column}: ${error.message}`, { column });
  }
}
