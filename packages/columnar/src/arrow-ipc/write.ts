import { Builder } from "flatbuffers";
import { isBatch } from "../access.ts";
import { bytesOf } from "../build.ts";
import type { Batch } from "../column.ts";
import { concatBytes } from "../concat.ts";
import { formatSchema } from "../ddl.ts";
import { VarveError } from "../errors.ts";
import { describeValue } from "../place.ts";
import { formatPath, sameType, structOf } from "../schema.ts";
import type { Schema } from "../types.ts";
import { CONTINUATION, HEADER, inColumn, MESSAGE, RECORD_BATCH, VERSION } from "./format.ts";
import { appendColumn, type Parts } from "./write-column.ts";
import { writeSchema } from "./write-schema.ts";

/** Batches, with their schema if it is known apart from them, as that of a table scan is. */
export type ArrowSource = (Iterable<Batch> | AsyncIterable<Batch>) & {
  readonly schema?: Schema | Promise<Schema> | undefined;
};

/** Smaller pieces are joined, and larger ones are passed on without a copy. */
const MIN_BORROWED_BYTES = 1 << 16;

function paddingFor(length: number): Uint8Array {
  return new Uint8Array(-length & 7);
}

function frame(type: number, bodyLength: number, writeHeader: (builder: Builder) => number): Uint8Array {
  const builder = new Builder();
  const header = writeHeader(builder);
  builder.startObject(MESSAGE.bodyLength + 1);
  builder.addFieldInt64(MESSAGE.bodyLength, BigInt(bodyLength), 0n);
  builder.addFieldOffset(MESSAGE.header, header, 0);
  builder.addFieldInt16(MESSAGE.version, VERSION.v5, 0);
  builder.addFieldInt8(MESSAGE.headerType, type, 0);
  builder.finish(builder.endObject());
  const metadata = builder.asUint8Array();
  const padding = paddingFor(metadata.length);
  return concatBytes([bytesOf(Int32Array.of(CONTINUATION, metadata.length + padding.length)), metadata, padding]);
}

function schemaMessage(schema: Schema): Uint8Array {
  return frame(HEADER.schema, 0, (builder) => writeSchema(builder, schema));
}

/** A vector of structs that each hold two 64-bit integers. */
function writePairs(builder: Builder, numbers: readonly number[]): number {
  builder.startVector(16, numbers.length / 2, 8);
  for (const number of numbers.toReversed()) builder.addInt64(BigInt(number));
  return builder.endVector();
}

function* batchMessage({ rowCount, columns }: Batch, schema: Schema): Generator<Uint8Array> {
  const parts: Parts = { nodes: [], buffers: [] };
  for (const [i, column] of columns.entries())
    inColumn(formatPath([schema.fields[i]!.name]), () => appendColumn(parts, column));
  const ranges: number[] = [];
  let bodyLength = 0;
  for (const { length } of parts.buffers) {
    ranges.push(bodyLength, length);
    bodyLength += Math.ceil(length / 8) * 8;
  }
  let pending = [
    frame(HEADER.recordBatch, bodyLength, (builder) => {
      const nodes = writePairs(builder, parts.nodes);
      const buffers = writePairs(builder, ranges);
      builder.startObject(RECORD_BATCH.buffers + 1);
      builder.addFieldInt64(RECORD_BATCH.length, BigInt(rowCount), 0n);
      builder.addFieldOffset(RECORD_BATCH.nodes, nodes, 0);
      builder.addFieldOffset(RECORD_BATCH.buffers, buffers, 0);
      return builder.endObject();
    }),
  ];
  for (const buffer of parts.buffers) {
    if (buffer.length < MIN_BORROWED_BYTES) pending.push(buffer);
    else {
      yield* [concatBytes(pending), buffer];
      pending = [];
    }
    pending.push(paddingFor(buffer.length));
  }
  yield concatBytes(pending);
}

function checkBatch(batch: Batch, schema: Schema): void {
  const { fields } = schema;
  if (!sameType(structOf(batch.schema.fields), structOf(fields))) {
    const facts = { expected: formatSchema(schema), found: formatSchema(batch.schema) };
    const message = `An Arrow stream has one schema, (${facts.expected}), but a batch has (${facts.found}). Conform the batch first.`;
    throw new VarveError("SCHEMA_MISMATCH", message, facts);
  }
  const { columns, rowCount } = batch;
  if (
    columns.length !== fields.length ||
    columns.some(({ length, type }, i) => length !== rowCount || !sameType(type, fields[i]!.type))
  ) {
    throw new VarveError(
      "INVALID_VALUE",
      "A batch must have, for each field, one column of that type with rowCount rows.",
    );
  }
}

function notBatches(found: unknown): VarveError {
  const message = `toArrow takes an iterable of batches, but found ${describeValue(found)}. Make a batch of rows with batchFromRows.`;
  return new VarveError("INVALID_VALUE", message);
}

/**
 * Writes an Arrow IPC stream under one schema: the source's own, or else that of its first batch.
 * A chunk may be a view of a column's memory, so do not change it or transfer its buffer.
 */
export async function* toArrow(source: ArrowSource): AsyncIterable<Uint8Array> {
  if (!(Symbol.iterator in Object(source) || Symbol.asyncIterator in Object(source))) throw notBatches(source);
  let schema = await source.schema;
  if (schema !== undefined) yield schemaMessage(schema);
  for await (const batch of source) {
    if (!isBatch(batch)) throw notBatches(batch);
    if (schema === undefined) {
      schema = batch.schema;
      yield schemaMessage(schema);
    }
    checkBatch(batch, schema);
    for (const chunk of batchMessage(batch, schema)) if (chunk.length > 0) yield chunk;
  }
  if (schema === undefined) {
    throw new VarveError(
      "INVALID_SCHEMA",
      "With no batches, toArrow has no schema to write. Give the source a schema property.",
    );
  }
  yield bytesOf(Int32Array.of(CONTINUATION, 0));
}

/** The whole of `toArrow(source)` in one array. */
export async function toArrowBytes(source: ArrowSource): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of toArrow(source)) chunks.push(chunk);
  return concatBytes(chunks);
}
