import { type ArrowTable, isArrowTable, VarveError } from "@varve/base";
import { Builder } from "flatbuffers";
import { batchAsStruct, isBatch } from "../access.ts";
import { bytesOf } from "../build.ts";
import type { Batch } from "../column.ts";
import { concatBytes } from "../concat.ts";
import { copyBatch, isFresh } from "../copy-batch.ts";
import { isCollection } from "../copy-value.ts";
import { describeValue } from "../place.ts";
import { formatPath, sameType, structOf } from "../schema.ts";
import { LONG_ENTRY_BYTES, spelledOutBytes, splitBatch } from "../size.ts";
import { formatSchema } from "../type-text.ts";
import type { Schema } from "../types.ts";
import { CONTINUATION, HEADER, inColumn, MESSAGE, RECORD_BATCH, VERSION } from "./format.ts";
import { batchesOfArrow } from "./libraries.ts";
import { appendColumn, type Parts } from "./write-column.ts";
import { writeSchema } from "./write-schema.ts";

/** Batches, with their schema if it is known apart from them, as that of a table scan is. */
export type ArrowSource = (Iterable<Batch | ArrowTable> | AsyncIterable<Batch | ArrowTable>) & {
  readonly schema?: Schema | Promise<Schema> | undefined;
};

/** Smaller pieces are joined, and larger ones are passed on without a copy. */
const MIN_BORROWED_BYTES = 1 << 16;
const MAX_SPELLED_OUT_BYTES = 32 << 20;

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

/** Arrow has no place for Varve's dictionaries, so a batch whose values repeat may have to go as several. */
function inParts(batch: Batch): Iterable<Batch> {
  const gained = spelledOutBytes(batchAsStruct(batch), 0, batch.rowCount, LONG_ENTRY_BYTES);
  return gained > MAX_SPELLED_OUT_BYTES ? splitBatch(batch, MAX_SPELLED_OUT_BYTES) : [batch];
}

/** Turns batches into messages, under one schema: the one given, or else that of the first batch. */
class StreamEncoder {
  #schema: Schema | undefined;

  *start(schema: Schema | undefined): Generator<Uint8Array> {
    this.#schema = schema;
    if (schema !== undefined) yield schemaMessage(schema);
  }

  /** `copies` keeps the chunks from being views of the batch. */
  *add(batch: unknown, copies: boolean): Generator<Uint8Array> {
    if (isArrowTable(batch)) {
      for (const own of batchesOfArrow(batch)) yield* this.add(own, false);
      return;
    }
    if (!isBatch(batch)) throw notBatches(batch);
    if (this.#schema === undefined) yield* this.start(batch.schema);
    checkBatch(batch, this.#schema!);
    for (const part of inParts(copies ? copyBatch(batch) : batch))
      for (const chunk of batchMessage(part, this.#schema!)) if (chunk.length > 0) yield chunk;
  }

  end(): Uint8Array {
    if (this.#schema !== undefined) return bytesOf(Int32Array.of(CONTINUATION, 0));
    throw new VarveError(
      "INVALID_SCHEMA",
      "With no batches, toArrow has no schema to write. Give the source a schema property.",
    );
  }
}

function sourceOf(given: ArrowSource | Batch | ArrowTable): ArrowSource {
  return isArrowTable(given) || isBatch(given) ? [given] : given;
}

async function* encodeStream(source: ArrowSource, batches: unknown, copies: boolean): AsyncGenerator<Uint8Array> {
  if (!(Symbol.iterator in Object(batches) || Symbol.asyncIterator in Object(batches))) throw notBatches(batches);
  const encoder = new StreamEncoder();
  yield* encoder.start(await source.schema);
  for await (const batch of batches as ArrowSource) yield* encoder.add(batch, copies);
  yield encoder.end();
}

/**
 * Writes an Arrow IPC stream under one schema: the source's own, or else that of its first batch. A generator may
 * refill a batch that it has given. The chunks may be views of the batches of an array or a scan, so change neither.
 */
export function toArrow(given: ArrowSource | Batch | ArrowTable): AsyncIterable<Uint8Array> {
  const source = sourceOf(given);
  return isCollection(source)
    ? encodeStream(source, [...source], false)
    : encodeStream(source, source, !isFresh(source));
}

/** The whole of `toArrow(source)` in one array. */
export async function toArrowBytes(given: ArrowSource | Batch | ArrowTable): Promise<Uint8Array<ArrayBuffer>> {
  const source = sourceOf(given);
  if (isCollection(source) && !(source.schema instanceof Promise)) {
    // With no `await` on the way, the caller may change the batches as soon as the call returns.
    const encoder = new StreamEncoder();
    const start = [...encoder.start(source.schema)];
    return concatBytes([
      ...start,
      ...Array.from(source).flatMap((batch) => [...encoder.add(batch, false)]),
      encoder.end(),
    ]);
  }
  const chunks: Uint8Array[] = [];
  for await (const chunk of toArrow(source)) chunks.push(chunk);
  return concatBytes(chunks);
}
