import { formatSchema, parseSchema } from "@varve/columnar";
import { printFacts, printJson } from "../output/report.ts";
import { formatRowType } from "../output/row-type.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted, formatBytes, formatCount, formatShare } from "../output/units.ts";
import { open, openVersion, type VersionFlags } from "./open.ts";

export async function describe(
  terminal: Terminal,
  location: string,
  flags: VersionFlags & { readonly format?: string },
): Promise<void> {
  if (flags.format === "ts") {
    for (const line of formatRowType((await openVersion(terminal, location, flags)).schema).split("\n"))
      await terminal.say(line);
    return;
  }
  const table = await open(terminal, location, flags);
  const detail = await table.describe({ version: flags.version, timestamp: flags.timestamp, signal: terminal.signal });
  if (flags.json || flags.format === "json") return printJson(terminal, detail);
  const { layout, numRows, numFiles, partitionColumns, tableFeatures } = detail;
  const { order } = layout;
  await printFacts(terminal, [
    ["Location", detail.location],
    ["Name", detail.name],
    ["Description", detail.description],
    ["Version", `${detail.version}${detail.lastModified ? `, of ${detail.lastModified}` : ""}`],
    ["Columns", parseSchema(detail.schema).fields.map((field) => formatSchema({ fields: [field] }))],
    ["Rows", numRows === null ? "not in the log; scan --count counts them" : formatCount(numRows)],
    ["Files", `${formatCount(numFiles)}, of ${formatBytes(detail.sizeInBytes)} in all`],
    [
      "Small files",
      numFiles > 1
        ? `${formatCount(layout.numSmallFiles)}; the median is ${formatBytes(layout.medianFileSize)} and the target ${formatBytes(layout.targetSize)}`
        : null,
    ],
    [
      "Deleted rows",
      layout.numDeletedRows > 0
        ? `${formatCount(layout.numDeletedRows)} (${formatShare(layout.deletedRowShare)}), in ${counted(layout.numDeletionVectors, "vector")}`
        : null,
    ],
    [
      "Partitions",
      partitionColumns.length > 0 ? `${formatCount(layout.numPartitions)}, by ${partitionColumns.join(", ")}` : null,
    ],
    [order?.kind === "cluster" ? "Clustered by" : "Ordered by", order?.columns.join(", ")],
    [
      "Skipping",
      layout.skipping.map(
        ({ column, readShare }) => `a search for one ${column} reads ${formatShare(readShare)} of the rows`,
      ),
    ],
    ["Protocol", `reader ${detail.minReaderVersion}, writer ${detail.minWriterVersion}`],
    ["Features", tableFeatures.join(", ")],
    ["Properties", Object.entries(detail.properties).map(([key, value]) => `${key}=${value}`)],
    ["Advice", detail.advice],
  ]);
}
