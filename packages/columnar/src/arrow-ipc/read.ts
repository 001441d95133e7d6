import { type ArrowTable, ChunkReader, checkOptions, isArrowTable, VarveError } from "@varve/base";
import { bytesOf } from "../build.ts";
import type { Batch } from "../column.ts";
import { concatBytes } from "../concat.ts";
import { markFresh } from "../copy-batch.ts";
import { describeValue } from "../place.ts";
import { type ArrowCodecs, Budget } from "./body.ts";
import { Decoder, type Message, parseMessage } from "./decoder.ts";
import { checkSize, FlatTable, int32At, int64At } from "./flat-table.ts";
import { CONTINUATION, damaged, FOOTER, HEADER } from "./format.ts";
import { batchesOfArrow } from "./libraries.ts";

export interface ReadArrowOptions {
  /** A zstd decoder, for runtimes that have none. LZ4 is built in. */
  readonly codecs?: ArrowCodecs | undefined;
  /** The most memory that decompressing and expanding may ask for: in all for `fromArrow`, per message for `readArrow`. */
  readonly maxBytes?: number | undefined;
  /** Refuses a stream without its optional end marker, since one cut between two batches otherwise looks whole. */
  readonly requireEnd?: boolean | undefined;
}

const DEFAULT_MAX_BYTES = 2 ** 32 - 1;
const FILE_MAGIC = "ARROW1";
const FILE_HEADER_BYTES = 8;
const BLOCK_BYTES = 24;
const FILE_READ_BYTES = 1 << 20;

function checkReadOptions(call: string, options: ReadArrowOptions): number {
  checkOptions(call, options, ["codecs", "maxBytes", "requireEnd"]);
  const { maxBytes = DEFAULT_MAX_BYTES } = options;
  if (typeof maxBytes === "number" && maxBytes > 0) return maxBytes;
  throw new VarveError("INVALID_OPTION", "maxBytes must be a number above 0.", { call, option: "maxBytes" });
}

/** A plain Uint8Array, whose `slice` copies, unlike a Buffer's. */
function toBytes(input: unknown): Uint8Array {
  if (ArrayBuffer.isView(input)) return bytesOf(input);
  if (input instanceof ArrayBuffer) return new Uint8Array(input);
  throw new VarveError("INVALID_VALUE", `Arrow data must be IPC bytes in a Uint8Array, not ${describeValue(input)}.`);
}

function hasMagic(bytes: Uint8Array, length: number = FILE_MAGIC.length): boolean {
  return String.fromCharCode(...bytes.subarray(0, length)) === FILE_MAGIC.slice(0, length);
}

function whole(bytes: Uint8Array, length: number): Uint8Array {
  if (bytes.length < checkSize(length)) throw damaged("it is cut short");
  return bytes.subarray(0, length);
}

/** The message at the start of `bytes`, or none at the end marker. Streams from before Arrow 0.15 have no continuation word. */
function messageAt(bytes: Uint8Array): { message: Message | undefined; end: number } {
  const start = int32At(bytes, 0) === CONTINUATION ? 8 : 4;
  const length = int32At(bytes, start - 4);
  return {
    message: length === 0 ? undefined : parseMessage(whole(bytes.subarray(start), length)),
    end: start + length,
  };
}

function openDecoder(first: Message | undefined, { codecs }: ReadArrowOptions): Decoder {
  if (first?.type !== HEADER.schema) throw damaged("it does not start with a schema");
  return new Decoder(first.header, codecs);
}

function finishStream(
  decoder: Decoder | undefined,
  sawEnd: boolean,
  hasMore: boolean,
  options: ReadArrowOptions,
): Batch[] {
  if (decoder === undefined) throw damaged("it does not start with a schema");
  if (hasMore) throw damaged("bytes follow its end marker");
  if (options.requireEnd && !sawEnd) throw damaged("it has no end marker, so it may be cut short");
  return decoder.finish();
}

function* streamBatches(bytes: Uint8Array, options: ReadArrowOptions, budget: Budget): Generator<Batch> {
  let decoder: Decoder | undefined;
  let sawEnd = false;
  let at = 0;
  while (at < bytes.length && !sawEnd) {
    const { message, end } = messageAt(bytes.subarray(at));
    const body = whole(bytes.subarray(at + end), message?.bodyLength ?? 0);
    at += end + body.length;
    if (message === undefined) sawEnd = true;
    else if (decoder === undefined) decoder = openDecoder(message, options);
    else yield* decoder.accept(message, body, budget);
  }
  yield* finishStream(decoder, sawEnd, at < bytes.length, options);
}

function* fileBatches(bytes: Uint8Array, options: ReadArrowOptions, nextBudget: () => Budget): Generator<Batch> {
  if (!hasMagic(bytes.subarray(-FILE_MAGIC.length))) throw damaged("it is cut short");
  const footerEnd = bytes.length - FILE_MAGIC.length - 4;
  const footerStart = footerEnd - checkSize(int32At(bytes, footerEnd));
  if (footerStart < FILE_HEADER_BYTES) throw damaged("its footer is longer than the file");
  const footer = FlatTable.root(bytes.subarray(footerStart, footerEnd));
  const decoder = new Decoder(footer.requiredTable(FOOTER.schema), options.codecs);
  let unread = footerStart;
  for (const [slot, type] of [
    [FOOTER.dictionaries, HEADER.dictionaryBatch],
    [FOOTER.recordBatches, HEADER.recordBatch],
  ] as const) {
    const blocks = footer.structs(slot, BLOCK_BYTES);
    for (let at = 0; at < blocks.length; at += BLOCK_BYTES) {
      const block = bytes.subarray(checkSize(int64At(blocks, at)), footerStart);
      const { message, end } = messageAt(block);
      if (message?.type !== type) throw damaged("its footer points at the wrong message");
      unread -= end + message.bodyLength;
      if (unread < 0) throw damaged("its batches overlap");
      yield* decoder.accept(message, whole(block.subarray(end), message.bodyLength), nextBudget());
    }
  }
  yield* decoder.finish();
}

/**
 * Reads Arrow IPC, as a stream or a file (Feather V2), or a table of apache-arrow or flechette. There is always at least
 * one batch, which carries the schema. The batches borrow `input` wherever it is aligned and not compressed, so leave it unchanged.
 */
export function fromArrow(input: Uint8Array | ArrayBuffer | ArrowTable, options: ReadArrowOptions = {}): Batch[] {
  const budget = new Budget(checkReadOptions("fromArrow", options));
  if (isArrowTable(input)) return batchesOfArrow(input);
  const bytes = toBytes(input);
  return Array.from(
    hasMagic(bytes) ? fileBatches(bytes, options, () => budget) : streamBatches(bytes, options, budget),
  );
}

async function readRest(reader: ChunkReader, start: Uint8Array, budget: Budget): Promise<Uint8Array> {
  const parts = [start];
  for (let part = await reader.read(FILE_READ_BYTES); part.length > 0; part = await reader.read(FILE_READ_BYTES)) {
    budget.spend(part.length);
    parts.push(part);
  }
  return concatBytes(parts);
}

async function readWhole(reader: ChunkReader, length: number, budget: Budget): Promise<Uint8Array> {
  budget.spend(checkSize(length));
  return whole(await reader.read(length), length);
}

async function* checkedChunks(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) yield toBytes(chunk);
}

/**
 * Reads an Arrow IPC stream as it arrives, one message at a time, with at least one batch.
 * The file format is taken too, but is gathered in memory first, as its index lies at its end.
 */
export function readArrow(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  options: ReadArrowOptions = {},
): AsyncIterable<Batch> {
  return markFresh(readBatches(chunks, options));
}

async function* readBatches(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  options: ReadArrowOptions,
): AsyncIterable<Batch> {
  const maxBytes = checkReadOptions("readArrow", options);
  const source = checkedChunks(chunks);
  const reader = new ChunkReader(source);
  try {
    let prefix = await reader.read(4);
    if (hasMagic(prefix, 4)) {
      yield* fileBatches(await readRest(reader, prefix, new Budget(maxBytes)), options, () => new Budget(maxBytes));
      return;
    }
    let decoder: Decoder | undefined;
    let sawEnd = false;
    for (; prefix.length > 0 && !sawEnd; prefix = await reader.read(4)) {
      const length = int32At(int32At(prefix, 0) === CONTINUATION ? await reader.read(4) : prefix, 0);
      sawEnd = length === 0;
      if (sawEnd) continue;
      const budget = new Budget(maxBytes);
      const message = parseMessage(await readWhole(reader, length, budget));
      const body = await readWhole(reader, message.bodyLength, budget);
      if (decoder === undefined) decoder = openDecoder(message, options);
      else yield* decoder.accept(message, body, budget);
    }
    yield* finishStream(decoder, sawEnd, prefix.length > 0, options);
  } finally {
    await source.return(undefined);
  }
}
