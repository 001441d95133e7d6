import type { Batch, Schema } from "@varve/columnar";
import type { AddFile, ChangeContext, Dependents } from "@varve/delta-protocol";
import { flag, type LongOptions } from "../support/options.ts";
import { Steps } from "../support/steps.ts";
import { pacer } from "../support/streams.ts";
import { admitChunk, inSteps, schemaOfChunk } from "./admit.ts";
import { BorrowedBatches } from "./borrow.ts";
import { type DataWriter, openDataWriter } from "./data-writer.ts";
import type { WriteScope } from "./file-writer.ts";
import { type Chunk, chunksOf, type WriteInput } from "./input.ts";
import { fileOptionsOf, typeHintsOf, type WriteMetrics, type WriteOptions, writeMetrics } from "./options.ts";
import { inPool, pooledZeros, UNPOOLED_ROW_BYTES } from "./pooling.ts";
import { RowShaper } from "./row-shaper.ts";
import { RowRules, type RulesScope } from "./rules.ts";
import { ShapedInput } from "./shaped-input.ts";
import { ClusteredSink } from "./sort/clustered-sink.ts";
import { onceTyped } from "./untyped-empties.ts";

/** A table that new rows go into. */
export interface RowScope extends WriteScope, RulesScope {
  readonly onProgress: LongOptions["onProgress"];
  readonly changeContext: ChangeContext & Dependents;
  /** Gives the table the fields of `incoming` that it lacks, which changes `config`. */
  mergeSchema(incoming: Schema): void;
}

export interface RowWriteOptions extends WriteOptions {
  /** Sees each batch once it has passed the table's rules, and may refuse it. */
  readonly inspect?: ((batch: Batch, firstRow: number) => Promise<void>) | undefined;
}

export interface Written {
  readonly files: AddFile[];
  readonly metrics: WriteMetrics;
}

/** Writes input to new data files: chunk by chunk, through the table's rules, into a writer. It commits nothing. */
export async function writeRows(
  scope: RowScope,
  data: WriteInput | ShapedInput,
  options: RowWriteOptions,
): Promise<Written> {
  const { context, signal } = scope;
  const shaped = data instanceof ShapedInput ? data : undefined;
  const growsSchema = flag("mergeSchema", options.mergeSchema) || shaped?.origin === "first rows";
  // A name that holds only null or `[]` has no type to give a column, so an inferred schema leaves it out.
  const ignoreEmpty = growsSchema || shaped?.origin === "all rows";
  const fileOptions = fileOptionsOf(options);
  const openWriter = (): DataWriter =>
    scope.clusteringColumns.length > 0 ? new ClusteredSink(scope, fileOptions) : openDataWriter(scope, fileOptions);
  const pace = pacer(signal);
  const steps = new Steps(context.memoryBudget);
  const borrowed = new BorrowedBatches();
  const zeros = pooledZeros(context.kernels);
  let files: AddFile[] = [];
  let rows = 0;
  let stage: { rules: RowRules; writer: DataWriter } | undefined;
  const hints = typeHintsOf(options);
  const shaper =
    options.overflowColumn === undefined
      ? undefined
      : new RowShaper(scope.config, scope.changeContext, context.timeZone, { ...options, mergeSchema: ignoreEmpty });
  const learn = (chunk: Chunk): Schema => {
    if (shaper && "rows" in chunk) shaper.learn(chunk.rows);
    if (shaper) scope.mergeSchema(shaper.config.schema);
    if (growsSchema && !(shaper && "rows" in chunk))
      scope.mergeSchema(schemaOfChunk(chunk, scope.config.schema, hints));
    return scope.config.schema;
  };
  const chunks = data instanceof ShapedInput ? data.chunks : chunksOf(data, signal);
  for await (const taken of growsSchema || (shaper && ignoreEmpty) ? onceTyped(chunks, learn, scope) : chunks) {
    const chunk = shaper && "rows" in taken ? { ...taken, rows: shaper.fitAll(taken.rows, taken.firstRow) } : taken;
    const given = borrowed.note(chunk) ? chunk.batch : undefined;
    if (stage?.rules.schema !== scope.config.schema) {
      // Files written before the schema grew stay valid: the new columns read as null in them.
      files = files.concat((await stage?.writer.finish()) ?? []);
      stage = { rules: new RowRules(scope), writer: openWriter() };
    }
    const { rules, writer } = stage;
    const pools = "rows" in chunk && (chunk.allRowBytes ?? Infinity) > UNPOOLED_ROW_BYTES;
    const converting = { timeZone: context.timeZone, ignoreEmpty, allocate: pools ? zeros : undefined };
    const admit = (part: Chunk): Promise<Batch> => admitChunk(part, rules, converting);
    // A generated column can make rows of any size.
    for await (const batch of scope.config.generatedColumns.length > 0
      ? inSteps(chunk, steps, admit)
      : [admit(chunk)]) {
      await options.inspect?.(batch, rows);
      await writer.write(pools ? inPool(context.kernels, batch) : batch, given);
      rows += batch.rowCount;
    }
    scope.onProgress?.({ phase: "write", rows, files: scope.newFiles.count });
    await pace();
  }
  files = files.concat((await stage?.writer.finish()) ?? []);
  await borrowed.checkUnchanged(pace);
  return { files, metrics: writeMetrics(files, rows) };
}
