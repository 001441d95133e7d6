import { checkOptions } from "@varve/base";
import { columnToValues, type Schema } from "@varve/columnar";
import { type AddFile, formatPartitionValue, overwriteSchema, parsePartitionValues } from "@varve/delta-protocol";
import type { Expression, ExpressionInput } from "@varve/expressions";
import type { Draft } from "../commit/draft.ts";
import type { Handle } from "../commit/handle.ts";
import { stageRows } from "../commit/stage-rows.ts";
import {
  COMMIT_OPTIONS,
  type CommitOptions,
  type CommitResult,
  describePredicate,
  partitionParameter,
  transact,
} from "../commit/transact.ts";
import { type DeleteMetrics, deleteMatches, removeAllFiles } from "../edit/delete-rows.ts";
import { RowEditor } from "../edit/row-editor.ts";
import { bindFilter, type Filter } from "../scan/skipping.ts";
import { flag, invalidOption, oneOf, optionalWhere } from "../support/options.ts";
import { enforce, tableChecks } from "../write/checks.ts";
import { checkDefinitions, checkPartitionBy } from "../write/definition.ts";
import type { WriteInput } from "../write/input.ts";
import { typeHintsOf, WRITE_OPTIONS, type WriteMetrics, type WriteOptions } from "../write/options.ts";
import { requireSchema, shapeInput } from "../write/shaped-input.ts";

export interface OverwriteOptions extends WriteOptions, CommitOptions {
  /** Replaces only the rows that match. Every new row must match too. */
  readonly where?: ExpressionInput;
  /** "dynamic" replaces only the partitions that the data has rows for. */
  readonly partitions?: "all" | "dynamic" | undefined;
  /** Replaces the table's schema by `schema`, or else by the data's. */
  readonly overwriteSchema?: boolean | undefined;
  readonly schema?: string | Schema | undefined;
  /** With `overwriteSchema`: the new partition columns. By default they stay. */
  readonly partitionBy?: readonly string[] | undefined;
}

/** Those of the deletion are there only with `where`. */
export interface OverwriteMetrics extends WriteMetrics, Partial<DeleteMetrics> {}

const OPTIONS = [
  "where",
  "partitions",
  "overwriteSchema",
  "schema",
  "partitionBy",
  ...WRITE_OPTIONS,
  ...COMMIT_OPTIONS,
];

async function replaceWhere(
  draft: Draft,
  data: WriteInput,
  where: Expression,
  options: WriteOptions,
): Promise<OverwriteMetrics> {
  let filter = bindFilter(draft, where, draft.bindOptions.now);
  // Under mergeSchema, the input may widen a column that the condition reads.
  const current = (): Filter => {
    if (filter.schema !== draft.config.schema) filter = bindFilter(draft, where, draft.bindOptions.now);
    return filter;
  };
  const check = { name: "where", description: "the condition of the overwrite" };
  const { files, metrics } = await stageRows(draft, data, {
    ...options,
    inspect: (batch, firstRow) =>
      enforce(draft.context.kernels, { ...check, predicate: current().predicate }, batch, firstRow),
  });
  const editor = new RowEditor(draft);
  const numDeletedRows = await deleteMatches(draft, editor, current());
  for (const add of files) editor.changes?.recordFile("insert", add);
  return { ...metrics, numDeletedRows, ...(await editor.finish()) };
}

/** One text for each partition, however its values were spelled. */
function partitionValueKey({ config, context }: Draft, add: AddFile): string {
  const values = config.partitionFields.map((field) => {
    const logged = add.partitionValues.get(config.physicalPath([field.name])[0]!);
    const column = parsePartitionValues(field, [logged], { timeZone: context.timeZone });
    // -0 and 0 are one partition.
    return columnToValues(column)[0] === 0 ? "0" : formatPartitionValue(field, column, 0);
  });
  return JSON.stringify(values);
}

async function replacePartitions(draft: Draft, data: WriteInput, options: WriteOptions): Promise<WriteMetrics> {
  const { files, metrics } = await stageRows(draft, data, options);
  const written = new Set(files.map((add) => partitionValueKey(draft, add)));
  if (written.size === 0) return metrics;
  const keys = new Map<string, boolean>();
  const isReplaced = (add: AddFile): boolean => {
    const spelling = JSON.stringify([...add.partitionValues]);
    if (!keys.has(spelling)) keys.set(spelling, written.has(partitionValueKey(draft, add)));
    return keys.get(spelling)!;
  };
  for await (const { add } of draft.files(undefined, isReplaced)) draft.removeFiles([add]);
  return metrics;
}

async function replaceAll(draft: Draft, data: WriteInput, options: OverwriteOptions): Promise<WriteMetrics> {
  await removeAllFiles(draft);
  if (!options.overwriteSchema) return (await stageRows(draft, data, options)).metrics;
  const input = await shapeInput(data, options.schema, draft.signal, typeHintsOf(options));
  try {
    draft.config = overwriteSchema(draft.config, requireSchema(input), draft.changeContext, options.partitionBy);
    checkDefinitions(draft.config, draft.bindOptions);
    // The constraints must suit the new types even if no row comes.
    tableChecks(draft.config, draft.bindOptions);
    return (await stageRows(draft, input, options)).metrics;
  } finally {
    await input.close();
  }
}

export async function overwrite(
  handle: Handle,
  data: WriteInput,
  options: OverwriteOptions,
): Promise<CommitResult<OverwriteMetrics>> {
  checkOptions("overwrite", options, OPTIONS);
  const where = optionalWhere(options);
  const isDynamic = oneOf("partitions", options.partitions, ["all", "dynamic"]) === "dynamic";
  const newSchema = flag("overwriteSchema", options.overwriteSchema);
  if (where && (isDynamic || newSchema))
    throw invalidOption(
      "where",
      (spell) => `left out when ${spell("partitions")} or ${spell("overwriteSchema")} is given`,
    );
  if (isDynamic && newSchema)
    throw invalidOption("partitions", (spell) => `left out when ${spell("overwriteSchema")} is given`);
  for (const option of ["schema", "partitionBy"] as const) {
    if (options[option] !== undefined && !newSchema)
      throw invalidOption(option, (spell) => `given only with ${spell("overwriteSchema")}`);
  }
  checkPartitionBy(options.partitionBy);
  return transact(handle, options, async (draft) => {
    if (isDynamic && draft.config.partitionFields.length === 0)
      throw invalidOption("partitions", "left out for a table that has no partitions");
    const metrics = await (where
      ? replaceWhere(draft, data, where, options)
      : (isDynamic ? replacePartitions : replaceAll)(draft, data, options));
    const parameters = {
      mode: "Overwrite",
      partitionBy: partitionParameter(draft),
      ...(where && { predicate: describePredicate(where) }),
    };
    return { operation: "WRITE", parameters, metrics };
  });
}
