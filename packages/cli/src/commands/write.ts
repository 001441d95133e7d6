import { hasCode, VarveError } from "@varve/base";
import { findField, formatPath, formatSchema, parseSchema, type Schema, sameType } from "@varve/columnar";
import type { ImportedRows } from "@varve/import";
import {
  type CommitResult,
  createTable,
  openTable,
  registerTable,
  type Snapshot,
  type Table,
  type TableOptions,
  type WriteMetrics,
} from "@varve/table";
import type { Pair } from "../flag-values.ts";
import { printCommit } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted, formatBytes } from "../output/units.ts";
import { UsageError } from "../usage-error.ts";
import { type InputFlags, withInput } from "./input.ts";
import { matchingRows } from "./matching-rows.ts";
import { propertiesFor } from "./new-table.ts";
import { type CommitFlags, commitOptions, tableOptions, whereOption } from "./open.ts";

interface WriteFlags extends CommitFlags, InputFlags {
  readonly mode: "append" | "overwrite";
  readonly where?: string;
  readonly schema?: string;
  readonly mergeSchema?: boolean;
  readonly overwriteSchema?: boolean;
  readonly partitionBy?: string[];
  readonly clusterBy?: string[];
  readonly property?: Pair[];
  readonly targetSize?: number;
  readonly location?: string;
}

function mismatch(flag: string, actual: string, next: string): VarveError {
  return new VarveError("SCHEMA_MISMATCH", `${flag} does not match the table, which has ${actual || "none"}. ${next}`, {
    flag,
  });
}

/** A script may give the same flags on every run, so those that describe the table as it is are accepted. */
async function checkLayout(snapshot: Snapshot, flags: WriteFlags): Promise<void> {
  const fold = (names: readonly string[]): string => names.join().replaceAll("`", "").toLowerCase();
  const alter = "Leave the flag out, or change the table first with varve alter.";
  if (flags.partitionBy && !flags.overwriteSchema && fold(flags.partitionBy) !== fold(snapshot.partitionBy)) {
    throw mismatch(
      "--partition-by",
      snapshot.partitionBy.join(", "),
      "To partition it anew, give --mode overwrite --overwrite-schema.",
    );
  }
  if (flags.clusterBy) {
    const actual = (await snapshot.clusterBy()).map(formatPath);
    if (fold(flags.clusterBy) !== fold(actual)) throw mismatch("--cluster-by", actual.join(", "), alter);
  }
  for (const [key, value] of flags.property ?? []) {
    const actual = snapshot.properties.get(key);
    if (actual !== value) throw mismatch(`--property ${key}=${value}`, actual ?? "", alter);
  }
}

/** The table's columns, and those that `--schema` adds. */
function targetOf(table: Schema, stated: Schema | undefined, { mergeSchema }: WriteFlags): Schema {
  const fields = [...table.fields];
  for (const field of stated?.fields ?? []) {
    const index = findField(fields, field.name);
    if (index >= 0 && sameType(fields[index]!.type, field.type)) continue;
    if (!mergeSchema) {
      const next = "Give --merge-schema to add columns, or --mode overwrite --overwrite-schema to replace them.";
      throw mismatch(`--schema's ${formatSchema({ fields: [field] })}`, formatSchema(table), next);
    }
    fields[index < 0 ? fields.length : index] = field;
  }
  return { fields };
}

async function writeExisting(
  terminal: Terminal,
  table: Table,
  data: ImportedRows,
  stated: Schema | undefined,
  flags: WriteFlags,
): Promise<CommitResult<WriteMetrics>> {
  const { mergeSchema, targetSize, overwriteSchema, partitionBy } = flags;
  const options = { ...commitOptions(terminal, flags), onProgress: undefined, mergeSchema, targetSize };
  if (flags.mode === "append") return table.append(data, options);
  return table.overwrite(data, {
    ...options,
    ...whereOption(flags),
    ...(overwriteSchema && { overwriteSchema, partitionBy, schema: stated }),
  });
}

async function create(
  terminal: Terminal,
  location: string,
  options: TableOptions,
  data: ImportedRows,
  stated: Schema | undefined,
  flags: WriteFlags,
): Promise<CommitResult<WriteMetrics>> {
  const { partitionBy, clusterBy, mergeSchema, targetSize } = flags;
  const properties = propertiesFor(terminal, [...(stated?.fields ?? []), ...data.schema.fields], flags.property);
  const { where } = whereOption(flags);
  const definition = {
    schema: stated,
    partitionBy,
    clusterBy,
    properties,
    mergeSchema,
    targetSize,
    location: flags.location,
  };
  const table = await createTable(location, {
    ...options,
    ...commitOptions(terminal, flags),
    onProgress: undefined,
    ...definition,
    data: where === undefined ? data : matchingRows(data, stated, where, options.timeZone),
  });
  return table.creation!;
}

export async function write(terminal: Terminal, location: string, files: string[], flags: WriteFlags): Promise<void> {
  if (flags.mode !== "overwrite" && (flags.where !== undefined || flags.overwriteSchema)) {
    throw new UsageError(`${flags.overwriteSchema ? "--overwrite-schema" : "--where"} needs --mode overwrite.`);
  }
  const stated = flags.schema === undefined ? undefined : parseSchema(flags.schema);
  const options = await tableOptions(terminal, location, flags);
  const table = await openTable(location, options).catch((error) =>
    hasCode(error, "TABLE_NOT_FOUND") ? undefined : Promise.reject(error),
  );
  const snapshot = await table?.snapshot({ signal: terminal.signal });
  if (snapshot) await checkLayout(snapshot, flags);
  // Registering a name that is taken only checks that it leads to that place.
  if (table && flags.location !== undefined) await registerTable(location, { ...options, location: flags.location });
  const target = snapshot && !flags.overwriteSchema ? targetOf(snapshot.schema, stated, flags) : stated;

  let verb = table ? "Wrote" : "Created the table with";
  const result = await withInput(
    terminal,
    files,
    flags,
    { target, allowNewColumns: flags.mergeSchema === true },
    async (rows) => {
      if (table) return writeExisting(terminal, table, rows, stated, flags);
      try {
        return await create(terminal, location, options, rows, stated, flags);
      } catch (error) {
        if (!hasCode(error, "TABLE_EXISTS")) throw error;
        // Another writer created it meanwhile, so these rows go into that table.
        const winner = await openTable(location, options);
        await checkLayout(await winner.snapshot(), flags);
        verb = "Wrote";
        return writeExisting(terminal, winner, rows, stated, flags);
      }
    },
  );
  const { numOutputRows, numFiles, numOutputBytes = 0 } = result.metrics;
  const done = `${verb} ${counted(numOutputRows, "row")} in ${counted(numFiles, "file")} (${formatBytes(numOutputBytes)})`;
  await printCommit(terminal, flags, result, done, "There are no rows to write");
}
