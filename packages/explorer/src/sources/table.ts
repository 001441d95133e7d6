import { hasCode } from "@varve/base";
import { decodePath, FileBatch, recordCountOf, TableConfig } from "@varve/delta-protocol";
import { summarizeCommit, type Table } from "@varve/table";
import type { Changes, Source, View } from "../contract.ts";
import { firstRows, MAX_ROWS, viewOf } from "./shown.ts";

const MAX_COMMITS = 200;

async function changesOf(table: Table, version: number, signal: AbortSignal): Promise<Changes> {
  const { version: latest } = await table.snapshot({ signal });
  // It refuses a version that the table lacks.
  if (!(version <= latest)) await table.snapshot({ version, signal });
  const entry = (await table.history({ limit: Math.max(1, latest - version + 50), signal })).find(
    (each) => each.version === version,
  );
  const stated = Object.entries({ ...entry?.operationParameters, note: entry?.userMetadata, engine: entry?.engineInfo })
    .map(([name, value = ""]) => [name, typeof value === "string" ? value : JSON.stringify(value)] as const)
    .filter(([, value]) => !/^(\[\]|\{\}|)$/.test(value));
  if (version === 0) return { facts: stated };
  try {
    const { schema, properties, files, rows } = await table.diff({ from: version - 1, to: version, signal });
    const fromTo = ({ from, to }: { from?: string; to?: string }): string =>
      [from, to].filter((side) => side !== undefined).join(" → ");
    const facts = [
      ...stated,
      ...schema.map((change) => [`column ${change.column}`, `${change.kind} ${fromTo(change)}`] as const),
      ...properties.map(({ name, from = "unset", to = "unset" }) => [name, fromTo({ from, to })] as const),
      ["files", `${files.removed.length} removed, ${files.added.length} added`] as const,
    ];
    return { facts, rows: await firstRows(await rows.schema, rows) };
  } catch (error) {
    if (!hasCode(error, "VERSION_NOT_FOUND", "FILE_NOT_FOUND", "SCHEMA_CHANGED")) throw error;
    return { facts: [...stated, ["rows", error.message]] };
  }
}

/** It only reads. */
export function tableSource(table: Table): Source {
  return {
    async overview(signal) {
      const history = (await table.history({ limit: MAX_COMMITS, signal })).filter(
        ({ operation }) => operation !== "ERASED",
      );
      const commits = history.map((entry) => {
        const { version, operation = "Commit", timestamp } = entry;
        return { version, operation: String(operation), timestamp, summary: summarizeCommit(entry) };
      });
      return { location: table.catalogName ?? table.location, kind: "table", commits };
    },
    async view(query, signal): Promise<View> {
      const snapshot = await table.snapshot({ version: query.version, signal });
      const filter = query.where ? { where: query.where, signal } : { signal };
      const files = await snapshot.files({ signal }).toArray();
      const read = new Set((query.where ? await snapshot.files(filter).toArray() : files).map(({ path }) => path));
      const rows = await firstRows(snapshot.schema, snapshot.scan({ ...filter, limit: MAX_ROWS + 1 }));
      const parts = files.map((add) => {
        const stored = recordCountOf(add);
        const rows = stored === undefined ? null : stored - (add.deletionVector?.cardinality ?? 0);
        return { name: decodePath(add.path), bytes: add.size, rows, isRead: read.has(add.path) };
      });
      const [batch, config] = [FileBatch.fromAdds(files), new TableConfig(snapshot.protocol, snapshot.metadata)];
      return viewOf({ ...query, version: snapshot.version }, rows, parts, (column) => batch.bounds(config, [column]));
    },
    changes: (version, signal) => changesOf(table, version, signal),
  };
}
