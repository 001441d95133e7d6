import { hasCode, VarveError } from "@varve/base";
import { type ColumnPath, findField, formatPath, type Schema } from "@varve/columnar";
import { mapColumns, sql } from "@varve/expressions";
import type { MergeOptions, SetClause } from "@varve/table";
import { printCommit } from "../output/report.ts";
import type { Terminal } from "../output/terminal.ts";
import { counted } from "../output/units.ts";
import { type InputFlags, withInput } from "./input.ts";
import { type CommitFlags, commitOptions, type FilterFlags, open, whereOption, withParams } from "./open.ts";

interface MergeFlags extends CommitFlags, InputFlags, FilterFlags {
  readonly on: string;
  readonly updateWhere?: string;
  readonly deleteWhere?: string;
  readonly dryRun?: boolean;
  readonly partial?: boolean;
  readonly mergeSchema?: boolean;
}

/** A column that the table lacks is lost by a merge, which is right only for one that a condition uses. */
function checkColumns(source: Schema, target: Schema, flags: MergeFlags): void {
  const used = new Set<string>();
  const note = (path: ColumnPath): ColumnPath => {
    used.add(path[path.length > 1 && /^(source|target)$/i.test(path[0]!) ? 1 : 0]!.toLowerCase());
    return path;
  };
  for (const text of [flags.on, flags.updateWhere, flags.deleteWhere])
    if (text) mapColumns(withParams(text, flags), note);
  const extra = source.fields.find(({ name }) => findField(target.fields, name) < 0 && !used.has(name.toLowerCase()));
  if (extra && !flags.mergeSchema) {
    const message = `The table has no column ${extra.name}. Give --merge-schema to add it, or --ignore-extra-columns to leave it out.`;
    throw new VarveError("UNKNOWN_COLUMN", message, { column: extra.name });
  }
}

function clausesFor(
  source: Schema,
  target: Schema,
  flags: MergeFlags,
): Pick<MergeOptions, "whenMatched" | "whenNotMatched"> {
  const { updateWhere, deleteWhere, partial, mergeSchema } = flags;
  const written = source.fields.filter(({ name }) => mergeSchema || findField(target.fields, name) >= 0);
  const values: "*" | SetClause = partial
    ? new Map(written.map(({ name }) => [formatPath([name]), `source.${formatPath([name])}`]))
    : "*";
  const update = { ...whereOption({ ...flags, where: updateWhere }), update: values };
  if (deleteWhere === undefined) return { whenMatched: [update], whenNotMatched: [{ insert: values }] };
  const deletes = withParams(deleteWhere, flags);
  return {
    whenMatched: [{ where: deletes, delete: true }, update],
    // A row that asks for a deletion is not inserted when there is nothing to delete.
    whenNotMatched: [{ where: sql`${deletes} IS NOT TRUE`, insert: values }],
  };
}

function explainMissingColumn(error: unknown): never {
  const missing = hasCode(error, "SCHEMA_MISMATCH") && error.missingFrom === "source" && error.column;
  if (!missing) throw error;
  const message = `The file has no ${missing}. Add it, or give --partial to set only the columns that the file has.`;
  throw new VarveError("SCHEMA_MISMATCH", message, { cause: error });
}

export async function merge(terminal: Terminal, location: string, file: string, flags: MergeFlags): Promise<void> {
  const table = await open(terminal, location, flags);
  const { schema: target } = await table.snapshot({ signal: terminal.signal });
  const result = await withInput(terminal, [file], flags, { target, allowNewColumns: true }, (rows) => {
    checkColumns(rows.schema, target, flags);
    const clauses = clausesFor(rows.schema, target, flags);
    return table
      .merge(rows, {
        on: withParams(flags.on, flags),
        ...clauses,
        mergeSchema: flags.mergeSchema,
        dryRun: flags.dryRun,
        ...commitOptions(terminal, flags),
      })
      .catch(explainMissingColumn);
  });
  const { numTargetRowsUpdated, numTargetRowsInserted, numTargetRowsDeleted } = result.metrics;
  const [updates, deletes, inserts] = flags.dryRun
    ? ["Would update", "delete", "insert"]
    : ["Updated", "deleted", "inserted"];
  const deleted = numTargetRowsDeleted ? `, ${deletes} ${counted(numTargetRowsDeleted, "row")}` : "";
  const done = `${updates} ${counted(numTargetRowsUpdated, "row")}${deleted} and ${inserts} ${counted(numTargetRowsInserted, "row")}`;
  await printCommit(terminal, flags, result, done, "No row of the table changes");
}
