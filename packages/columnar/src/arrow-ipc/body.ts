import { VarveError } from "@varve/base";
import { checkSize, type FlatTable, int64At } from "./flat-table.ts";
import { COMPRESSION, damaged, RECORD_BATCH, unsupported } from "./format.ts";
import { decodeLz4Frame } from "./lz4-frame.ts";

/** Gives the `length` bytes that `input` holds. */
type Decompress = (input: Uint8Array, length: number) => Uint8Array;

export interface ArrowCodecs {
  readonly zstd?: { readonly decompress?: Decompress | undefined } | undefined;
}

const MAX_ROWS = 2 ** 31 - 2;
const NOT_COMPRESSED = -1;
const CODEC = { lz4Frame: 0, zstd: 1 } as const;

/** Counts the memory that the input asks for, before it is taken. */
export class Budget {
  readonly #limit: number;
  #spent = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  spend(bytes: number): void {
    this.#spent += bytes;
    if (this.#spent <= this.#limit) return;
    const message = `The Arrow data needs more than ${this.#limit} bytes. If it is sound, raise maxBytes or stream smaller batches.`;
    throw new VarveError("LIMIT_EXCEEDED", message, { limit: this.#limit });
  }
}

function zstdDecompressor(codecs: ArrowCodecs | undefined): Decompress {
  type Zlib = { zstdDecompressSync?: (input: Uint8Array, options: { maxOutputLength: number }) => Uint8Array };
  const builtIn = (globalThis.process?.getBuiltinModule?.("node:zlib") as Zlib | undefined)?.zstdDecompressSync;
  const decompress: Decompress | undefined =
    codecs?.zstd?.decompress ?? (builtIn && ((input, length) => builtIn(input, { maxOutputLength: length })));
  if (decompress === undefined) {
    throw unsupported(
      "zstd compression",
      "Pass a decoder as codecs: { zstd: { decompress } }, or write the data with LZ4.",
    );
  }
  return (input, length) => {
    let output: Uint8Array;
    try {
      output = decompress(input, length);
    } catch (cause) {
      throw new VarveError("CORRUPT_DATA", "A zstd buffer of the Arrow data is damaged.", { cause });
    }
    if (output.length !== length) throw damaged(`a zstd buffer holds ${output.length} bytes, not ${length}`);
    return new Uint8Array(output.buffer, output.byteOffset, length);
  };
}

function decompressorOf(compression: FlatTable, codecs: ArrowCodecs | undefined): Decompress {
  const codec = compression.uint8(COMPRESSION.codec);
  const method = compression.uint8(COMPRESSION.method);
  if (method === 0 && codec === CODEC.lz4Frame) return decodeLz4Frame;
  if (method === 0 && codec === CODEC.zstd) return zstdDecompressor(codecs);
  throw unsupported(`compression ${codec} by method ${method}`, "Write the data with LZ4, zstd or no compression.");
}

function checkRows(rows: number): number {
  if (rows <= MAX_ROWS) return rows;
  throw new VarveError("COLUMN_TOO_LARGE", `An Arrow column has ${rows} rows; write it as smaller batches.`, { rows });
}

/** A vector of 64-bit sizes, read from first to last. */
class Sizes {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get done(): boolean {
    return this.#at === this.#bytes.length;
  }

  next(): number {
    if (this.done) throw damaged("a batch has fewer parts than its schema needs");
    this.#at += 8;
    return checkSize(int64At(this.#bytes, this.#at - 8));
  }
}

/** What the reader of a column takes its nodes and buffers from. */
export type Parts = Pick<Body, "budget" | "nextNode" | "nextBuffer" | "nextBytes" | "nextVariadicBuffers">;

/** The nodes and buffers of one record batch, handed out in the order of its fields, depth first. */
export class Body {
  readonly rowCount: number;
  readonly budget: Budget;
  readonly #bytes: Uint8Array;
  readonly #nodes: Sizes;
  readonly #buffers: Sizes;
  readonly #variadicCounts: Sizes;
  readonly #decompress: Decompress | undefined;

  constructor(batch: FlatTable, bytes: Uint8Array, budget: Budget, codecs: ArrowCodecs | undefined) {
    this.rowCount = checkRows(batch.size(RECORD_BATCH.length));
    this.budget = budget;
    this.#bytes = bytes;
    this.#nodes = new Sizes(batch.structs(RECORD_BATCH.nodes, 16));
    this.#buffers = new Sizes(batch.structs(RECORD_BATCH.buffers, 16));
    this.#variadicCounts = new Sizes(batch.structs(RECORD_BATCH.variadicCounts, 8));
    const compression = batch.table(RECORD_BATCH.compression);
    this.#decompress = compression && decompressorOf(compression, codecs);
  }

  nextNode(): { length: number; nullCount: number } {
    return { length: checkRows(this.#nodes.next()), nullCount: this.#nodes.next() };
  }

  nextBuffer(): Uint8Array {
    const start = this.#buffers.next();
    const length = this.#buffers.next();
    if (length > 0 && start + length > this.#bytes.length) throw damaged("a buffer lies outside its message");
    const stored = this.#bytes.subarray(start, start + length);
    if (this.#decompress === undefined || length === 0) return stored;
    const plainLength = int64At(stored, 0);
    if (plainLength === NOT_COMPRESSED) return stored.subarray(8);
    this.budget.spend(checkSize(plainLength));
    return plainLength === 0 ? new Uint8Array(0) : this.#decompress(stored.subarray(8), plainLength);
  }

  /** The first `length` bytes of the next buffer. */
  nextBytes(length: number): Uint8Array {
    return firstBytes(this.nextBuffer(), length);
  }

  /** The data buffers of a view column. */
  nextVariadicBuffers(): Uint8Array[] {
    const buffers: Uint8Array[] = [];
    for (let left = this.#variadicCounts.next(); left > 0; left--) buffers.push(this.nextBuffer());
    return buffers;
  }

  finish(): void {
    if (!this.#nodes.done || !this.#buffers.done) throw damaged("a batch has more parts than its schema");
  }
}

export function firstBytes(buffer: Uint8Array, length: number): Uint8Array {
  if (buffer.length < length) throw damaged(`a buffer has ${buffer.length} bytes where ${length} are needed`);
  return buffer.subarray(0, length);
}
