import type { Kernels } from "@varve/base";
import { type ArrowTable, isArrowTable, isArrowVector, VarveError } from "@varve/base";
import {
  type Batch,
  copyBatch,
  fromArrow,
  isBatch,
  isCollection,
  isFresh,
  RowCopies,
  type Schema,
  splitBatch,
} from "@varve/columnar";
import { type AnyIterable, abortable, drain } from "../support/streams.ts";
import { type Borrowed, borrowBatch, isWorthBorrowing } from "./borrow.ts";
import { pooledZeros, UNPOOLED_ROW_BYTES } from "./pooling.ts";

/** Rows or batches: one batch, or an array or (async) iterable of rows, batches or arrays of rows. A scan is one. */
export type WriteInput = Batch | ArrowTable | AnyIterable<object>;

type Part = { readonly rows: RowCopies } | { readonly batch: Batch } | Borrowed;

/** Some of the input, with the position of its first row in the whole. */
export type Chunk = Part & {
  readonly firstRow: number;
  /** Where the input is a collection. */
  readonly allRowBytes?: number | undefined;
  /** With the first chunk of a collection of rows, so that the schema grows once and the files stay whole. */
  readonly allRows?: readonly RowCopies[] | undefined;
};

/** Small enough that converting a chunk leaves the event loop responsive, and takes little memory. */
const ROWS_PER_CHUNK = 8192;
const ROW_BYTES_PER_CHUNK = 2 << 20;
const BATCH_ROWS_PER_CHUNK = 1 << 18;
const BATCH_BYTES_PER_CHUNK = 32 << 20;

/** Sorts items into batches and runs of rows. It copies each row as it comes, since the caller may refill it. */
class PartList {
  /** Complete parts, which the owner takes away. */
  readonly parts: Part[] = [];
  /** Of all the rows that have been in those. */
  rowBytes = 0;
  #rows: RowCopies;

  constructor(rows = new RowCopies()) {
    this.#rows = rows;
  }

  add(item: unknown): void {
    if (!Array.isArray(item)) this.#addOne(item);
    else for (const inner of item) this.#addOne(inner);
  }

  endRows(): void {
    if (this.#rows.length === 0) return;
    this.parts.push({ rows: this.#rows });
    this.rowBytes += this.#rows.bytes;
    this.#rows = this.#rows.next();
  }

  #addOne(item: unknown): void {
    if (isBatch(item)) {
      this.endRows();
      this.parts.push({ batch: item });
      return;
    }
    if (isArrowTable(item)) {
      for (const batch of fromArrow(item)) this.#addOne(batch);
      return;
    }
    this.#rows.add(item);
    if (this.#rows.length === ROWS_PER_CHUNK || this.#rows.bytes >= ROW_BYTES_PER_CHUNK) this.endRows();
  }
}

function copied(part: Part): Part {
  return "batch" in part ? { batch: copyBatch(part.batch) } : part;
}

/** What a collection held at the time of the call. It is read once, and lets go of each part that it has given. */
export class TakenInput implements Iterable<Part> {
  readonly schema: unknown;
  /** About how much memory the rows take as columns. */
  readonly rowBytes: number;
  readonly #parts: Part[];

  constructor(items: Iterable<unknown>, kernels: Partial<Kernels>) {
    const pooled = pooledZeros(kernels, 0);
    const zeros = (size: number): Uint8Array =>
      list.rowBytes > UNPOOLED_ROW_BYTES ? pooled(size) : new Uint8Array(size);
    const list: PartList = new PartList(new RowCopies(1, zeros));
    for (const item of items) list.add(item);
    list.endRows();
    const borrows = isWorthBorrowing(list.parts.flatMap((part) => ("batch" in part ? [part.batch] : [])));
    this.#parts = list.parts.map((part) =>
      borrows && "batch" in part ? borrowBatch(part.batch, kernels) : copied(part),
    );
    this.rowBytes = list.rowBytes;
    this.schema = (items as { readonly schema?: unknown }).schema;
  }

  /** Every row, if there are some and no batches. */
  get rows(): RowCopies[] | undefined {
    const parts = this.#parts;
    return parts.length > 0 && parts.every((part) => "rows" in part) ? parts.map(({ rows }) => rows) : undefined;
  }

  [Symbol.iterator](): Generator<Part> {
    return drain(this.#parts);
  }
}

/**
 * Fixes what a batch or a collection holds, so that the caller may change it as soon as the call returns. Every public
 * write begins with this, before its first `await`. A stream stays as it is: its items are given when they are pulled.
 */
export function takeInput(data: WriteInput, kernels: Partial<Kernels>): WriteInput {
  if (isArrowTable(data)) return new TakenInput(fromArrow(data), kernels);
  if (isArrowVector(data)) throw new VarveError("INVALID_VALUE", "An Arrow vector is one column. Put it in a table.");
  if (isBatch(data)) return new TakenInput([data], kernels);
  return isCollection(data) ? new TakenInput(data, kernels) : data;
}

function checkIterable(data: unknown): asserts data is AnyIterable<unknown> {
  const isBytes = ArrayBuffer.isView(data);
  if (typeof data === "object" && data && !isBytes && (Symbol.iterator in data || Symbol.asyncIterator in data)) return;
  const hint = isBytes ? "For Arrow bytes, use fromArrow(bytes)." : "For one row, use [row].";
  throw new VarveError("INVALID_VALUE", `The data must be an array or an iterable of rows or batches. ${hint}`);
}

async function* pullParts(items: unknown, signal: AbortSignal | undefined): AsyncGenerator<Part> {
  checkIterable(items);
  const list = new PartList();
  const take = (): Part[] => (isFresh(items) ? list.parts.splice(0) : list.parts.splice(0).map(copied));
  // Two loops, since awaiting each row would cost more than writing it.
  if (Symbol.asyncIterator in items) {
    for await (const item of signal ? abortable(items, signal) : items) {
      list.add(item);
      if (list.parts.length > 0) yield* take();
    }
  } else {
    for (const item of items) {
      list.add(item);
      if (list.parts.length > 0) yield* take();
    }
  }
  list.endRows();
  yield* take();
}

/** Reads what `takeInput` gave, once, in pieces of bounded size. */
export async function* chunksOf(data: WriteInput, signal: AbortSignal | undefined): AsyncGenerator<Chunk> {
  const allRowBytes = data instanceof TakenInput ? data.rowBytes : undefined;
  let allRows = data instanceof TakenInput ? data.rows : undefined;
  let firstRow = 0;
  for await (const part of data instanceof TakenInput ? data : pullParts(data, signal)) {
    if ("rows" in part) {
      yield { ...part, firstRow, allRowBytes, allRows };
      allRows = undefined;
      firstRow += part.rows.length;
      continue;
    }
    for (const batch of splitBatch(part.batch, BATCH_BYTES_PER_CHUNK, BATCH_ROWS_PER_CHUNK)) {
      yield { ...part, batch, firstRow };
      firstRow += batch.rowCount;
    }
  }
}

/** The schema that a source such as a scan states, which holds even if it has no rows. */
export async function statedSchema(data: WriteInput): Promise<Schema | undefined> {
  const schema = await (data as { readonly schema?: Schema | Promise<Schema> } | null)?.schema;
  // A reader of apache-arrow's has a schema of its own kind, and its batches say the same.
  return Array.isArray(schema?.fields) && schema.fields.every(({ type }) => type?.kind) ? schema : undefined;
}
