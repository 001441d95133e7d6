import { availableParallelism } from "node:os";
import type { Spellings, TextBlock, TextColumn, TextRequest } from "@varve/base";
import { decoderFor, FileDecoder, textOf } from "./encoding.ts";
import { contentOf, type InputFile, type Pass } from "./input-file.ts";
import { KeptBlocks, type Room, type Stretch } from "./kept-blocks.ts";
import type { ImportOptions } from "./options.ts";

/** The full reader of a format, which takes every spelling and words every error. */
export interface Splitter<Record> {
  /** The line that it has come to. */
  line: number;
  readonly isBetweenRecords: boolean;
  push(text: string): Record[];
  end(): Record[];
}

/** Lines that a kernel has read. */
export interface CleanBlock extends TextBlock {
  readonly firstLine: number;
}

export interface FastPath {
  /** What to ask of the kernel, by what is known so far. */
  request(): Omit<TextRequest, "parts"> | undefined;
  /** False leaves the block to the splitter. */
  accepts(block: CleanBlock): boolean;
  /** In a survey, what the reading is likely to ask. */
  readonly guess?: (() => TextColumn[]) | undefined;
}

export type TextReader = <Record>(
  splitter: Splitter<Record>,
  fast: FastPath,
  pass: Pass,
) => AsyncIterable<Record[] | CleanBlock>;

/** The splitter always reads the start, which shows what the kernel may expect. */
const FIRST_BLOCK_BYTES = 1 << 15;
const BLOCK_BYTES = 1 << 20;
const MAX_BLOCKS_AHEAD = 8;
const LINE_FEED = 10;

/** Cuts text after line feeds, where it has any. */
async function* blocksOf(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array[]> {
  let parts: Uint8Array[] = [];
  let room = FIRST_BLOCK_BYTES;
  for await (let piece of pieces) {
    while (piece.length >= room) {
      const end = piece.lastIndexOf(LINE_FEED, room) + 1 || piece.indexOf(LINE_FEED) + 1 || piece.length;
      yield [...parts, piece.subarray(0, end)];
      [parts, room, piece] = [[], BLOCK_BYTES, piece.subarray(end)];
    }
    if (piece.length > 0) parts.push(piece);
    room -= piece.length;
  }
  if (parts.length > 0) yield parts;
}

async function* asUtf8(texts: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  for await (const text of texts) yield Buffer.from(text);
}

function* lettingGo(stretches: Stretch[], { signal, onProgress }: Pass): Generator<Stretch> {
  for (const count = stretches.reverse().length; stretches.length > 0; onProgress?.(1 - stretches.length / count)) {
    signal?.throwIfAborted();
    yield stretches.pop()!;
  }
}

/** The spellings as text. */
export function spelledCells({ offsets, data, counts }: Spellings): string[] {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  return Array.from(counts, (_, at) => bytes.toString("utf8", offsets[at], offsets[at + 1]));
}

/**
 * Reads a file in blocks, several at once on the kernel's threads, on the guess that each starts with a record. A block
 * that is not clean, or whose start the splitter is still waiting for, goes to the splitter.
 */
export function textReader(file: InputFile, head: Uint8Array, options: ImportOptions, room: Room): TextReader {
  const { readText } = options.kernels ?? {};
  // To keep the start of a far longer file would take much memory, and save little time.
  const blocks = readText && new KeptBlocks(readText, file.length <= room.bytes ? room : { bytes: 0 });
  const width = Math.min(MAX_BLOCKS_AHEAD, availableParallelism() + 2);
  // A block may run a piece past its size, and one more block is being filled.
  const heldBytes = 2 * (width + 1) * BLOCK_BYTES;
  return async function* <Record>(
    splitter: Splitter<Record>,
    fast: FastPath,
    pass: Pass,
  ): AsyncGenerator<Record[] | CleanBlock> {
    const isUtf8 = decoderFor(head, options.encoding).encoding === "utf-8";
    const decoder = new FileDecoder(file.name, new TextDecoder("utf-8", { fatal: true, ignoreBOM: !isUtf8 }));
    const take = (stretch: Stretch): Record[] | CleanBlock => {
      if (fast.guess) blocks?.note(stretch);
      if (stretch instanceof Uint8Array) return splitter.push(decoder.decode(stretch));
      const firstLine = splitter.line;
      splitter.line += stretch.lineCount;
      decoder.line += stretch.lineCount;
      return { ...stretch, firstLine };
    };
    const begin = async (number: number, parts: Uint8Array[]): Promise<TextBlock | null> => {
      const request = blocks && parts.at(-1)!.at(-1) === LINE_FEED && fast.request();
      return request ? blocks.read(number, { ...request, parts }, fast.guess) : null;
    };
    const begun: { number: number; parts: Uint8Array[]; result: Promise<TextBlock | null> }[] = [];
    let rest: Uint8Array = new Uint8Array();
    async function* finish(): AsyncGenerator<Record[] | CleanBlock> {
      const next = begun.shift()!;
      const parts = [rest, ...next.parts];
      const guess = await next.result;
      const block = splitter.isBetweenRecords && (rest.length > 0 ? await begin(next.number, parts) : guess);
      const firstLine = splitter.line;
      const isSkipped = (line: number): boolean =>
        line >= firstLine && line < firstLine + (block as TextBlock).lineCount;
      const isClean = block && !options.skipLines?.some(isSkipped) && fast.accepts({ ...block, firstLine });
      rest = isClean ? block.rest : new Uint8Array();
      for (const stretch of isClean ? [block] : parts) yield take(stretch);
    }
    async function* readFile(): AsyncGenerator<Record[] | CleanBlock> {
      const pieces = isUtf8 ? contentOf(file, pass, heldBytes) : asUtf8(textOf(file, head, pass, options));
      let count = 0;
      for await (const parts of blocksOf(pieces)) {
        const number = count++;
        const result = number === 0 ? Promise.resolve(null) : begin(number, parts);
        // The failure is thrown in its turn.
        result.catch(() => {});
        begun.push({ number, parts, result });
        while (begun.length >= Math.min(count, width)) yield* finish();
      }
      while (begun.length > 0) yield* finish();
      yield take(rest);
    }
    const kept = fast.guess ? undefined : blocks?.takeAll(fast.request()?.columns ?? []);
    if (kept === undefined) yield* readFile();
    else for (const stretch of lettingGo(kept, pass)) yield take(stretch);
    yield splitter.push(decoder.decode());
    yield splitter.end();
  };
}
