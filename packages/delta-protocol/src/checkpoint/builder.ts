import { checkOptions, VarveError } from "@varve/base";
import {
  type Batch,
  type Bitmap,
  BytesBuilder,
  batchFromRows,
  bitsToIndices,
  booleanColumn,
  type Column,
  type ColumnPath,
  clearBit,
  columnFromValues,
  conformColumn,
  countBits,
  type DataType,
  type Field,
  getBit,
  isValid,
  newBitmap,
  nullColumn,
  nulls,
  orBits,
  type Schema,
  takeColumn,
  valueAt,
} from "@varve/columnar";
import { actionColumn, actionFields, type CheckpointColumn } from "../actions/columns.ts";
import type { PartitionOptions } from "../actions/partition-values.ts";
import type { Action, AddFile, RemoveFile, Sidecar } from "../actions/types.ts";
import { columnNamed, descend, numbersOf, presentRows } from "../columns.ts";
import type { TableConfig } from "../config/table-config.ts";
import { fromLog } from "../errors.ts";
import { FileBatch } from "../files/file-batch.ts";
import { ERASED_AT_PROPERTY } from "../log/erased.ts";
import type { LogTail } from "../log/tail.ts";
import { parsedStatsJson } from "../stats/write.ts";
import { parsedPartitionsField, parsedStatsColumn, parsedStatsField } from "./parsed.ts";

/** The columns of an old checkpoint that `CheckpointBuilder.isUntouched` needs. Read those that the file has. */
export const REUSE_COLUMNS: readonly ColumnPath[] = [
  ["add", "path"],
  ["add", "deletionVector"],
  ["remove", "path"],
  ["remove", "deletionVector"],
  ["remove", "deletionTimestamp"],
  ["protocol", "minReaderVersion"],
  ["metaData", "id"],
  ["txn", "appId"],
  ["domainMetadata", "domain"],
  ["checkpointMetadata", "version"],
  ["sidecar", "path"],
];

export interface CheckpointOptions extends PartitionOptions {
  /** Decides which tombstones and transactions have expired. */
  readonly now: number;
}

function structOfColumns(type: DataType, children: readonly Column[], validity: Bitmap | null, length: number): Column {
  return { layout: "struct", type, length, children, ...nulls(validity, length) };
}

/** Like `conformColumn`, but drops the fields that other writers add to an action. */
function conformKnown(column: Column | undefined, type: DataType, length: number): Column {
  if (column === undefined) return nullColumn(type, length);
  if (type.kind !== "struct") return conformColumn(column, type);
  const children = type.fields.map((child) => conformKnown(descend(column, [child.name]), child.type, length));
  return structOfColumns(type, children, column.validity, length);
}

/**
 * Makes the batches of a checkpoint of `tail.version`, from the tail and the checkpoint before it.
 * A classic checkpoint is one file of `schema`: `state`, then `carry` of each old batch, then `tailFiles`.
 * For V2, the last two go into sidecars of `fileSchema`, and `state` alone into the checkpoint itself.
 */
export class CheckpointBuilder {
  readonly v2: boolean;
  readonly schema: Schema;
  /** The schema of the batches of file actions. It is `schema` unless the checkpoint is V2. */
  readonly fileSchema: Schema;
  readonly #config: TableConfig;
  readonly #tail: LogTail;
  readonly #options: CheckpointOptions;
  readonly #add: Field;
  readonly #expiredUpTo: number;

  constructor(config: TableConfig, tail: LogTail, options: CheckpointOptions) {
    checkOptions("CheckpointBuilder", options, ["now", "timeZone"]);
    if (!Number.isFinite(options.now)) {
      throw new VarveError("INVALID_OPTION", "now must be milliseconds from the epoch.", { option: "now" });
    }
    config.checkWritable();
    this.#config = config;
    this.#tail = tail;
    this.#options = options;
    const erasedAt = Number(config.metaData.configuration.get(ERASED_AT_PROPERTY)) || Number.NEGATIVE_INFINITY;
    this.#expiredUpTo = Math.max(erasedAt, options.now - config.property("delta.deletedFileRetentionDuration"));
    this.v2 = config.supports("v2Checkpoint") && config.property("delta.checkpointPolicy") === "v2";
    const asJson = config.property("delta.checkpoint.writeStatsAsJson");
    const addFields = actionFields("add").filter(({ name }) => asJson || name !== "stats");
    if (config.property("delta.checkpoint.writeStatsAsStruct")) {
      if (config.partitionFields.length > 0) addFields.push(parsedPartitionsField(config));
      addFields.push(parsedStatsField(config));
    }
    this.#add = actionColumn("add", addFields);
    const files = [this.#add, actionColumn("remove")];
    const others: CheckpointColumn[] = ["metaData", "protocol", "txn", "domainMetadata"];
    if (this.v2) others.push("checkpointMetadata", "sidecar");
    this.schema = { fields: [...files, ...others.map((name) => actionColumn(name))] };
    this.fileSchema = this.v2 ? { fields: files } : this.schema;
  }

  /** All but the file actions, as a batch of `schema`, given those of the old checkpoint. */
  state(base: readonly Action[], sidecars: readonly Sidecar[] = []): Batch {
    if (!this.v2 && sidecars.length > 0) throw new RangeError("Only a V2 checkpoint can have sidecars.");
    const { protocol, metaData } = this.#config;
    const retention = this.#config.property("delta.setTransactionRetentionDuration");
    const txns = [...this.#tail.txns(base).values()].filter(
      ({ lastUpdated }) =>
        retention === undefined || lastUpdated === undefined || lastUpdated > this.#options.now - retention,
    );
    const actions: Action[] = [
      ...(this.v2 ? [{ checkpointMetadata: { version: this.#tail.version } }] : []),
      { protocol },
      { metaData },
      ...txns.map((txn) => ({ txn })),
      ...[...this.#tail.domains(base).values()].map((domainMetadata) => ({ domainMetadata })),
      ...sidecars.map((sidecar) => ({ sidecar })),
    ];
    return fromLog(() => batchFromRows(actions, this.schema));
  }

  /** The tail's files and unexpired tombstones. */
  tailFiles(): Batch {
    return this.#fromActions([...this.#tail.files().adds()], this.#tail.tombstones());
  }

  /** What is still current of an old checkpoint's batch, read with all of `add` and `remove`, or of its actions. */
  carry(old: Batch | readonly Action[]): Batch {
    if (!("columns" in old)) {
      return this.#fromActions([...this.#tail.checkpointFiles(old).adds()], this.#tail.checkpointTombstones(old));
    }
    const { adds, removes } = this.#currentRows(old);
    const rows = bitsToIndices(orBits(adds, removes, old.rowCount), old.rowCount);
    const pick = (name: string, current: Bitmap): Column | undefined => {
      const column = columnNamed(old, name);
      if (column === undefined || countBits(current, old.rowCount) === 0) return undefined;
      const whole =
        rows.length === old.rowCount && countBits(current, old.rowCount) === old.rowCount - column.nullCount;
      return whole
        ? column
        : takeColumn(
            column,
            rows.map((row) => (getBit(current, row) ? row : -1)),
          );
    };
    const add = pick("add", adds);
    return this.#fileBatch(add && FileBatch.fromColumn(add), pick("remove", removes), rows.length);
  }

  /**
   * Whether every row of an old batch, read with `REUSE_COLUMNS`, is a file action that is still current.
   * A row group or sidecar of such batches can be reused as it is, if its schema is `fileSchema`.
   */
  isUntouched(old: Batch): boolean {
    const { adds, removes } = this.#currentRows(old);
    const hasState = old.schema.fields.some(
      ({ name }) => name !== "add" && name !== "remove" && columnNamed(old, name),
    );
    return !hasState && countBits(orBits(adds, removes, old.rowCount), old.rowCount) === old.rowCount;
  }

  #currentRows(old: Batch): { adds: Bitmap; removes: Bitmap } {
    const [add, remove] = [columnNamed(old, "add"), columnNamed(old, "remove")];
    const adds = add === undefined ? newBitmap(old.rowCount) : this.#tail.survivingRows(add);
    if (remove === undefined) return { adds, removes: newBitmap(old.rowCount) };
    const removes = Uint8Array.from(this.#tail.survivingRows(remove));
    const times = numbersOf(descend(remove, ["deletionTimestamp"]), old.rowCount, 0);
    for (let row = 0; row < old.rowCount; row++) if (times[row]! <= this.#expiredUpTo) clearBit(removes, row);
    return { adds, removes };
  }

  #fromActions(adds: readonly AddFile[], tombstones: readonly RemoveFile[]): Batch {
    const removes = tombstones.filter(({ deletionTimestamp = 0 }) => deletionTimestamp > this.#expiredUpTo);
    const known = (action: "add" | "remove", files: readonly (object | null)[]): Column => {
      const fields = actionFields(action);
      const rows = files.map(
        (file) => file && Object.fromEntries(fields.map(({ name }) => [name, Reflect.get(file, name)])),
      );
      return fromLog(() => columnFromValues({ kind: "struct", fields }, rows));
    };
    const add = known("add", [...adds, ...removes.map(() => null)]);
    const remove = known("remove", [...adds.map(() => null), ...removes]);
    return this.#fileBatch(FileBatch.fromColumn(add), remove, add.length);
  }

  #fileBatch(files: FileBatch | undefined, remove: Column | undefined, rowCount: number): Batch {
    const unchanged = booleanColumn(newBitmap(rowCount), rowCount);
    const columns = this.fileSchema.fields.map(({ name, type }): Column => {
      if (type.kind === "struct" && name === "add" && files !== undefined) {
        const children = type.fields.map((child) =>
          child.name === "dataChange" ? unchanged : this.#addField(files, child),
        );
        return structOfColumns(type, children, files.live, rowCount);
      }
      if (type.kind === "struct" && name === "remove" && remove !== undefined) {
        const children = type.fields.map((child) =>
          child.name === "dataChange" ? unchanged : conformKnown(descend(remove, [child.name]), child.type, rowCount),
        );
        return structOfColumns(type, children, presentRows(remove), rowCount);
      }
      return nullColumn(type, rowCount);
    });
    return { schema: this.fileSchema, rowCount, columns };
  }

  #addField(files: FileBatch, { name, type }: Field): Column {
    const config = this.#config;
    if (name === "stats_parsed") return parsedStatsColumn(config, files, type);
    if (name === "partitionValues_parsed") {
      const children = config.partitionFields.map((part) => files.partitionColumn(config, part.name, this.#options));
      return structOfColumns(type, children, files.live, files.length);
    }
    const column = files.field(name as keyof AddFile);
    const parsed = name === "stats" ? files.field("stats_parsed") : undefined;
    if (parsed === undefined || column?.nullCount === files.length - files.liveCount)
      return conformKnown(column, type, files.length);
    const stats = new BytesBuilder(type, files.length);
    for (let row = 0; row < files.length; row++) {
      const text =
        column !== undefined && isValid(column, row) ? String(valueAt(column, row)) : parsedStatsJson(parsed, row);
      if (text === undefined) stats.appendNull();
      else stats.appendText(text);
    }
    return stats.finish();
  }
}
