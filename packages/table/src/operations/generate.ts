import { checkOptions, VarveError } from "@varve/base";
import { updateIceberg } from "../log/iceberg.ts";
import { generateManifests } from "../log/manifests.ts";
import type { TableLog } from "../log/table-log.ts";
import { type Abortable, invalidOption } from "../support/options.ts";

export type GeneratedFormat = "symlink_format_manifest" | "iceberg";

export async function generate(
  log: TableLog,
  format: GeneratedFormat,
  options: Abortable,
): Promise<{ version: number }> {
  checkOptions("generate", options, ["signal"]);
  if (format !== "symlink_format_manifest" && format !== "iceberg")
    throw invalidOption("format", '"symlink_format_manifest" or "iceberg"');
  const state = await log.latest(options.signal);
  const { config, context, version } = state;
  const isConverted = config.hasUniForm && (config.icebergCompat ?? 3) < 3;
  if (format === "symlink_format_manifest") await generateManifests(state);
  else if (isConverted && !context.logSource.isCatalog) await updateIceberg(log, state);
  else {
    const property = "delta.universalFormat.enabledFormats";
    const message = isConverted
      ? "A catalog takes a managed table's Iceberg metadata only with a commit, and each commit brings it."
      : `The table has no UniForm of Iceberg's version 2. Set delta.enableIcebergCompatV2 to true and ${property} to iceberg.`;
    throw new VarveError("INVALID_PROPERTY", message, { property });
  }
  return { version };
}
