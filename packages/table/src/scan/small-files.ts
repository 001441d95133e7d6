// Opening a small file costs more than decoding it. The kernels read several in one call, by one file's plan.
import { VarveError } from "@varve/base";
import { type Batch, batchBytes, type Field, findField, type Schema } from "@varve/columnar";
import { compileFilter } from "@varve/expressions";
import { localPathOf, locate, type ReadScope } from "../context.ts";
import { type AnyIterable, mapAhead } from "../support/streams.ts";
import { DataFile, type OtherFile } from "./data-file.ts";
import { rowWidth } from "./projection.ts";
import type { PlannedFile, ReadOptions } from "./read-request.ts";
import { ROW_COMMIT_VERSION, ROW_ID } from "./row-ids.ts";

/** The matching rows of some files in a row. */
export interface ReadRun {
  readonly batches: Batch[];
  readonly fileCount: number;
  readonly bytes: number;
}

const MAX_RUN_FILES = 16;
const MAX_RUN_STORED_BYTES = 2 << 20;
const RUNS_AT_ONCE = 6;
/** A run's rows may take this many times the most that it may store. */
const MAX_EXPANSION = 8;

/** Groups the files that the kernels may read. Each other file stands alone. */
async function* runsOf(
  files: AnyIterable<PlannedFile>,
  maxBytes: number,
  canTest: boolean,
): AsyncGenerator<PlannedFile[] | PlannedFile> {
  let [run, bytes, smallFiles]: [PlannedFile[], number, number] = [[], 0, 0];
  for await (const file of files) {
    const isSmall = file.add.size <= maxBytes && !file.add.deletionVector && !file.share && (canTest || file.allMatch);
    if (run.length > 0 && (!isSmall || run.length === MAX_RUN_FILES || bytes + file.add.size > maxBytes)) {
      yield run;
      [run, bytes] = [[], 0];
    }
    // The first is read in the usual way, since it may be the only one.
    if (!isSmall || smallFiles++ === 0) yield file;
    else [run, bytes] = [[...run, file], bytes + file.add.size];
  }
  if (run.length > 0) yield run;
}

function joined(run: readonly PlannedFile[], found: readonly (Batch[] | undefined)[]): (PlannedFile | ReadRun)[] {
  const parts: (PlannedFile | ReadRun)[] = [];
  for (const [at, file] of run.entries()) {
    const batches = found[at];
    if (batches === undefined) {
      parts.push(file);
      continue;
    }
    const before = at > 0 && found[at - 1] ? (parts.pop() as ReadRun) : { batches: [], fileCount: 0, bytes: 0 };
    const bytes = batches.reduce((sum, batch) => sum + batchBytes(batch), before.bytes);
    parts.push({ batches: before.batches.concat(batches), fileCount: before.fileCount + 1, bytes });
  }
  return parts;
}

/** Gives the files in order, with their rows in the place of those that the kernels could read whole. */
export async function* withSmallFilesRead(
  scope: ReadScope,
  files: AnyIterable<PlannedFile>,
  schema: Schema,
  { filter, offset, limit, counts, signal }: ReadOptions,
): AsyncGenerator<PlannedFile | ReadRun> {
  const { config, context } = scope;
  const isTables = (field: Field): boolean =>
    field !== ROW_ID && field !== ROW_COMMIT_VERSION && findField(config.schema.fields, field.name) >= 0;
  const isWhole = !offset && limit === undefined && !counts && schema.fields.every(isTables);
  if (!isWhole || !context.kernels.readAlike || context.isRemote || context.isCallersStore) return yield* files;

  const compiled = filter && compileFilter(filter.predicate);
  const program = compiled?.rest ? undefined : compiled;
  const storedBytes = Math.min(MAX_RUN_STORED_BYTES, context.memoryBudget / 16 / MAX_EXPANSION);
  const maxBytes = Math.floor(context.memoryBudget / 16);
  let model: Promise<DataFile> | undefined;
  // Files may each be of their own kind, or not be in memory. After each run that is read in vain, more are passed over.
  let [failures, passes] = [0, 0];

  const readRun = async (run: PlannedFile[], signal: AbortSignal): Promise<(Batch[] | undefined)[]> => {
    model ??= DataFile.open(scope, run[0]!.add, signal);
    const others: OtherFile[] = [];
    const file = await model;
    for (const { add, allMatch } of run) {
      const path = localPathOf(context, await locate(context, add.path));
      if (path === undefined) return [];
      others.push({ add, path, allMatch: allMatch || !filter });
    }
    const unstored = schema.fields.filter(({ name }) => file.partitionValue(name) ?? !file.storedPath([name]));
    const extraRowBytes = unstored.reduce((sum, { type }) => sum + rowWidth(type), 0);
    return file.readAlike(others, schema, { program, maxBytes, extraRowBytes, signal });
  };
  const read = async (run: PlannedFile[] | PlannedFile, signal: AbortSignal): Promise<(PlannedFile | ReadRun)[]> => {
    if (!Array.isArray(run) || passes-- > 0) return [run].flat();
    // The usual read meets the same fault in its turn, and words it.
    const found = await readRun(run, signal).catch((error) =>
      error instanceof VarveError ? [] : Promise.reject(error),
    );
    if (found.some(Boolean)) failures = 0;
    else [model, passes] = [undefined, failures++];
    return joined(run, found);
  };
  for await (const parts of mapAhead(
    runsOf(files, storedBytes, !filter || program !== undefined),
    { width: RUNS_AT_ONCE, signal },
    read,
  ))
    yield* parts;
}
