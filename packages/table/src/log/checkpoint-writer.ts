import { settleAll } from "@varve/base";
import { type Batch, type Schema, sameType, structOf } from "@varve/columnar";
import {
  CheckpointBuilder,
  checkpointName,
  completeCheckpoints,
  LAST_CHECKPOINT,
  logFiles,
  REUSE_COLUMNS,
  SIDECAR_DIRECTORY,
  type Sidecar,
  serializeLastCheckpoint,
} from "@varve/delta-protocol";
import { type ParquetFile, ParquetWriter } from "@varve/parquet";
import type { Upload } from "@varve/storage";
import type { TableContext } from "../context.ts";
import { logKey, prepareToReplace, statLogFile } from "../log-access/log-folder.ts";
import { pacer } from "../support/streams.ts";
import { type CheckpointPart, readRows, SMALL_GROUP_ROWS } from "./checkpoint-reader.ts";
import type { Replay } from "./replay.ts";
import type { TableState } from "./state.ts";

type Signal = AbortSignal | undefined;

/** Small enough that a removal touches little of a checkpoint, and the rest is reused. */
const ROW_GROUP_ROWS = 100_000;
const SIDECAR_ROWS = 200_000;

/** One Parquet file of the log, being written. */
class Output {
  readonly name: string;
  readonly parquet: ParquetWriter;
  readonly #upload: Upload;

  constructor(context: TableContext, name: string, schema: Schema, isLarge: boolean, signal: Signal) {
    this.name = name;
    this.#upload = context.store.upload(logKey(context, name), { signal });
    // Some engines refuse a checkpoint with dictionaries. For a small one, the addon's threads cost more than they save.
    const options = {
      dictionary: false,
      borrow: true,
      pageIndex: isLarge,
      rowGroupRows: ROW_GROUP_ROWS,
      kernels: isLarge ? context.kernels : undefined,
      signal,
    };
    this.parquet = new ParquetWriter(this.#upload, schema, options);
  }

  async close(): Promise<number> {
    const { byteLength } = await this.parquet.close();
    await this.#upload.finish();
    return byteLength;
  }

  async abort(): Promise<void> {
    await this.parquet.abort();
    await this.#upload.abort();
  }
}

/** Writes the checkpoint of one version from the checkpoint before it, reusing the parts that have not changed. */
class CheckpointWriter {
  readonly #context: TableContext;
  readonly #replay: Replay;
  readonly #builder: CheckpointBuilder;
  readonly #signal: Signal;
  readonly #outputs: Output[] = [];
  readonly #sidecars: Sidecar[] = [];
  #isLarge = false;
  #files: Output | undefined;
  #actionCount = 0;

  constructor({ context, config }: TableState, replay: Replay, signal: Signal) {
    this.#context = context;
    this.#replay = replay;
    this.#builder = new CheckpointBuilder(config, replay.tail, {
      now: context.environment.now(),
      timeZone: context.timeZone,
    });
    this.#signal = signal;
  }

  async write(): Promise<{ size: number; actionCount: number }> {
    const { checkpoint, tail } = this.#replay;
    const builder = this.#builder;
    const parts = (await checkpoint?.parts(this.#signal)) ?? [];
    const base = (await checkpoint?.actions(["txn", "domainMetadata"], this.#signal)) ?? [];
    const tailFiles = builder.tailFiles();
    const oldRows = parts.reduce(
      (sum, part) => sum + ("actions" in part ? part.actions.length : part.parquet.rowCount),
      0,
    );
    this.#isLarge = oldRows + tailFiles.rowCount > SMALL_GROUP_ROWS;
    try {
      const main = this.#open(checkpointName(tail.version), builder.schema);
      if (!builder.v2) {
        this.#files = main;
        await this.#add(builder.state(base));
        // On their own, so that the row groups of files can be reused by the next checkpoint.
        if (this.#isLarge) await main.parquet.flush();
      }
      for (const part of parts) await this.#carry(part);
      await this.#add(tailFiles);
      if (builder.v2) {
        await this.#endSidecar();
        await main.parquet.write(builder.state(base, this.#sidecars));
        this.#actionCount += main.parquet.rowCount;
      }
      return { size: await main.close(), actionCount: this.#actionCount };
    } catch (error) {
      await Promise.allSettled(this.#outputs.map((output) => output.abort()));
      throw error;
    }
  }

  #open(name: string, schema: Schema): Output {
    const output = new Output(this.#context, name, schema, this.#isLarge, this.#signal);
    this.#outputs.push(output);
    return output;
  }

  async #fileOutput(): Promise<Output> {
    if (this.#builder.v2 && (this.#files?.parquet.rowCount ?? 0) >= SIDECAR_ROWS) await this.#endSidecar();
    this.#files ??= this.#open(
      `${SIDECAR_DIRECTORY}/${this.#context.environment.uuid()}.parquet`,
      this.#builder.fileSchema,
    );
    return this.#files;
  }

  async #endSidecar(): Promise<void> {
    const output = this.#files;
    if (output === undefined) return;
    this.#files = undefined;
    const sizeInBytes = await output.close();
    this.#sidecars.push({
      path: output.name.slice(SIDECAR_DIRECTORY.length + 1),
      sizeInBytes,
      modificationTime: this.#context.environment.now(),
    });
  }

  async #add(batch: Batch): Promise<void> {
    if (batch.rowCount === 0) return;
    this.#actionCount += batch.rowCount;
    await (await this.#fileOutput()).parquet.write(batch);
  }

  async #carry(part: CheckpointPart): Promise<void> {
    if ("actions" in part) return this.#add(this.#builder.carry(part.actions));
    const { parquet, sidecar } = part;
    const pace = pacer(this.#signal);
    const isAlike = sameType(structOf(parquet.schema.fields), structOf(this.#builder.fileSchema.fields));
    const untouched: boolean[] = [];
    for (const rowGroup of parquet.rowGroups.keys()) {
      untouched.push(isAlike && parquet.rowCount > SMALL_GROUP_ROWS && (await this.#isUntouched(parquet, rowGroup)));
      await pace();
    }
    // Its bytes may be held from long ago, and cleanup takes a sidecar that no newer checkpoint refers to.
    const isStored = async (): Promise<boolean> => !!(await statLogFile(this.#context, part.name, this.#signal));
    if (sidecar && this.#builder.v2 && untouched.every(Boolean) && (await isStored())) {
      // Ended first, so that the files keep their order.
      await this.#endSidecar();
      this.#sidecars.push(sidecar);
      this.#actionCount += parquet.rowCount;
      return;
    }
    for (const [rowGroup, { rowCount }] of parquet.rowGroups.entries()) {
      if (untouched[rowGroup] && rowCount > SMALL_GROUP_ROWS && (await this.#copy(parquet, rowGroup))) continue;
      for await (const batch of readRows(parquet, rowGroup, [["add"], ["remove"]], undefined, this.#signal)) {
        await this.#add(this.#builder.carry(batch));
        await pace();
      }
    }
  }

  async #isUntouched(parquet: ParquetFile, rowGroup: number): Promise<boolean> {
    for await (const batch of readRows(parquet, rowGroup, REUSE_COLUMNS, undefined, this.#signal)) {
      if (!this.#builder.isUntouched(batch)) return false;
    }
    return true;
  }

  async #copy(parquet: ParquetFile, rowGroup: number): Promise<boolean> {
    const writer = (await this.#fileOutput()).parquet;
    const fields = await settleAll(
      parquet.schema.fields.map(({ name }) => parquet.readRawField(rowGroup, name, { signal: this.#signal })),
    );
    if (!fields.every((field) => writer.canCopy(field))) return false;
    const { rowCount } = parquet.rowGroups[rowGroup]!;
    await writer.writeRowGroup(rowCount, fields);
    this.#actionCount += rowCount;
    return true;
  }
}

/** Checkpoints a version, and gives its state as read from that checkpoint. */
export async function writeCheckpoint(state: TableState, signal: Signal): Promise<TableState> {
  const { context, version } = state;
  await state.requireWhole(signal);
  await context.committer.publish(version, signal);
  await prepareToReplace(context, checkpointName(version), signal);
  const { size, actionCount } = await state.withReplay(signal, (replay) =>
    new CheckpointWriter(state, replay, signal).write(),
  );
  await prepareToReplace(context, LAST_CHECKPOINT, signal);
  await context.store.put(logKey(context, LAST_CHECKPOINT), serializeLastCheckpoint({ version, size: actionCount }), {
    signal,
  });
  const [checkpoint] = completeCheckpoints(
    logFiles([{ name: checkpointName(version), size, modifiedAt: context.environment.now() }]),
  );
  return state.onCheckpoint(checkpoint!);
}
