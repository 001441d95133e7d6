// Lets an append land after rivals that also added columns.
import { CodedError } from "@varve/base";
import { childFields, type DataType, type Field, isNested, sameType } from "@varve/columnar";
import { decodePath, keepsColumns, mergeSchema, type TableConfig } from "@varve/delta-protocol";
import type { TableState } from "../log/state.ts";
import { readFiles } from "../scan/read-files.ts";
import type { WriteOptions } from "../write/options.ts";
import { writeRows } from "../write/write-rows.ts";
import type { Draft } from "./draft.ts";

/** The table with the columns of both; undefined if they give one name two types. */
function withBoth(draft: Draft, theirs: TableConfig): TableConfig | undefined {
  const own = draft.config.schema;
  try {
    const merged = mergeSchema(theirs, own, draft.changeContext);
    return holdsAll(merged.schema.fields, own.fields) && keepsColumns(theirs, merged) ? merged : undefined;
  } catch (error) {
    if (error instanceof CodedError) return undefined;
    throw error;
  }
}

/** Whether each of `own` is among `fields`, with its very name and type, though a struct may have more. */
function holdsAll(fields: readonly Field[], own: readonly Field[]): boolean {
  const holds = (type: DataType, wanted: DataType): boolean => {
    if (type.kind !== wanted.kind || !isNested(type)) return sameType(type, wanted);
    const [children, others] = [childFields(type), childFields(wanted)];
    if (type.kind === "struct") return holdsAll(children, others);
    return children.every((child, index) => holds(child.type, others[index]!.type));
  };
  return own.every(({ name, type }) => fields.some((field) => field.name === name && holds(field.type, type)));
}

/** Where columns are mapped, each writer has given its new ones other ids, so the draft's files are written again. */
async function rewrite(draft: Draft, written: TableConfig, options: WriteOptions): Promise<void> {
  const files = draft.actions.flatMap(({ add }) => (add ? { add, allMatch: true } : []));
  const rows = readFiles({ context: draft.context, config: written }, files, written.schema, { signal: draft.signal });
  const fresh = await writeRows(draft, rows, { ...options, mergeSchema: false });
  const others = draft.actions.splice(0).filter(({ add }) => add === undefined);
  draft.actions.push(...others);
  draft.addFiles(fresh.files);
  await draft.newFiles.remove(files.map(({ add }) => decodePath(add.path)));
}

/** Moves an append that read nothing onto `latest`, if it and the rivals have only added columns that agree. */
export async function agreeOnColumns(
  draft: Draft & { readonly base: TableState },
  latest: TableState,
  options: WriteOptions,
): Promise<boolean> {
  const written = draft.config;
  if (draft.filters?.length !== 0 || !keepsColumns(draft.base.config, written)) return false;
  const merged = withBoth(draft, latest.config);
  if (merged === undefined) return false;
  draft.config = merged;
  if (!holdsAll(merged.physicalSchema.fields, written.physicalSchema.fields)) await rewrite(draft, written, options);
  return true;
}
