import type { Kernels, NumberedRows } from "@varve/base";
import { type Batch, type Column, groupRows, toLeafBuffers } from "@varve/columnar";
import { formatPartitionValue, type TableConfig } from "@varve/delta-protocol";
import { flatLayoutOf, isFlat, MIN_NATIVE_ROWS } from "../../support/gather.ts";

/** 0 and -0 are equal, but the log tells them apart, and a partition's value is all that is stored of either. */
function asBitPatterns(column: Column): Column {
  if (column.layout !== "fixed") return column;
  const { buffer, byteOffset, length } = column.values;
  if (column.type.kind === "float32")
    return { ...column, type: { kind: "int32" }, values: new Int32Array(buffer, byteOffset, length) };
  if (column.type.kind === "float64")
    return { ...column, type: { kind: "int64" }, values: new BigInt64Array(buffer, byteOffset, length) };
  return column;
}

async function numberRows(kernels: Partial<Kernels>, keys: readonly Column[]): Promise<NumberedRows> {
  const { length } = keys[0]!;
  if (kernels.numberRows && length >= MIN_NATIVE_ROWS && keys.every(isFlat)) {
    const numbered = await kernels.numberRows(
      keys.map((key) => ({ ...flatLayoutOf(key), buffers: toLeafBuffers(key) })),
    );
    if (numbered) return numbered;
  }
  const groups = groupRows(keys.map(asBitPatterns));
  const numbers = new Int32Array(length);
  for (const [number, rows] of groups.entries()) for (let at = 0; at < rows.length; at++) numbers[rows[at]!] = number;
  return { numbers, firstRows: Int32Array.from(groups, (rows) => rows[0]!) };
}

/** Numbers the partitions that a write meets, from 0. */
export class PartitionIndex {
  /** By number, under physical names. */
  readonly values: ReadonlyMap<string, string | null>[] = [];
  /** Whether the rows of each partition have come together so far, with no batch between them that lacks it. */
  isInOrder = true;
  readonly #config: TableConfig;
  readonly #kernels: Partial<Kernels>;
  readonly #numbers = new Map<string, number>();
  readonly #lastBatches: number[] = [];
  #batchCount = 0;

  constructor(config: TableConfig, kernels: Partial<Kernels>) {
    this.#config = config;
    this.#kernels = kernels;
  }

  isInLastBatch(partition: number): boolean {
    return this.#lastBatches[partition] === this.#batchCount;
  }

  /** The partition of each row. */
  async partitionsOf({ columns }: Batch): Promise<Int32Array> {
    const { partitionFields, schema } = this.#config;
    const keys = partitionFields.map(({ name }) => columns[schema.fields.findIndex((field) => field.name === name)]!);
    const { numbers, firstRows } = await numberRows(this.#kernels, keys);
    const batch = ++this.#batchCount;
    const partitions = firstRows.map((row) => {
      const partition = this.#numberOf(keys.map((key, at) => formatPartitionValue(partitionFields[at]!, key, row)));
      this.isInOrder &&= (this.#lastBatches[partition] ?? batch) >= batch - 1;
      this.#lastBatches[partition] = batch;
      return partition;
    });
    for (let row = 0; row < numbers.length; row++) numbers[row] = partitions[numbers[row]!]!;
    return numbers;
  }

  #numberOf(texts: readonly (string | null)[]): number {
    const key = JSON.stringify(texts);
    if (!this.#numbers.has(key)) {
      const config = this.#config;
      this.#numbers.set(key, this.values.length);
      this.values.push(
        new Map(config.partitionFields.map(({ name }, at) => [config.physicalPath([name])[0]!, texts[at]!])),
      );
    }
    return this.#numbers.get(key)!;
  }
}
