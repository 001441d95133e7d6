import {
  andBits,
  type Batch,
  bitsToIndices,
  byteWidth,
  childFields,
  type DataType,
  fillBits,
  newBitmap,
  type Schema,
  sliceBatch,
} from "@varve/columnar";
import type { AddFile } from "@varve/delta-protocol";
import type { ReadScope } from "../context.ts";
import type { LongOptions } from "../support/options.ts";
import { type AnyIterable, mapAhead, pacer } from "../support/streams.ts";
import { DataFile } from "./data-file.ts";
import { readMatches } from "./matching-rows.ts";
import { type Candidate, type Filter, findCandidates, type SkipCounts } from "./skipping.ts";

/** One of a file's equal shares of rows, counted from 0. A row group belongs to the share in which it starts. */
export interface FilePart {
  readonly part: number;
  readonly parts: number;
}

/** A file that a filter may match. */
export interface PlannedFile {
  readonly add: AddFile;
  /** Whether the log alone proves that every row matches. */
  readonly allMatch: boolean;
  /** The whole file by default. */
  readonly share?: FilePart | undefined;
}

export interface ReadOptions extends LongOptions {
  readonly filter?: Filter | undefined;
  readonly offset?: number | undefined;
  readonly limit?: number | undefined;
  readonly counts?: SkipCounts | undefined;
}

export function readWidth({ context }: ReadScope): number {
  return context.isRemote ? 32 : 8;
}

function startsIn({ part, parts }: FilePart, { file: { parquet }, rowGroup }: Candidate): boolean {
  return Math.floor((parquet.rowGroups[rowGroup]!.firstRow * parts) / parquet.rowCount) === part;
}

/** Opens files ahead of the consumer, and yields each with its row groups that may match, in order. */
export function openFiles(
  scope: ReadScope,
  files: AnyIterable<PlannedFile>,
  { filter, counts, limit, signal }: ReadOptions,
): AsyncGenerator<{ file: DataFile; candidates: Candidate[] }> {
  return mapAhead(
    files,
    { width: readWidth(scope), rampUp: limit !== undefined, signal },
    async ({ add, allMatch, share }, signal) => {
      const file = await DataFile.open(scope, add, signal);
      const candidates = await findCandidates(scope, file, allMatch ? undefined : filter, signal, counts);
      return { file, candidates: share ? candidates.filter((candidate) => startsIn(share, candidate)) : candidates };
    },
  );
}

function rowWidth(type: DataType): number {
  return byteWidth(type) || childFields(type).reduce((sum, child) => sum + rowWidth(child.type), 4);
}

/** About how much memory it takes to read a candidate: its bytes as stored, and then decoded. */
export function candidateWeight({ file, rowGroup, selectedRows }: Candidate, schema: Schema): number {
  const { byteLength, uncompressedBytes, rowCount } = file.parquet.rowGroups[rowGroup]!;
  const share = Math.min(1, schema.fields.length / file.parquet.schema.fields.length || 0);
  const fixedBytes = selectedRows * schema.fields.reduce((sum, field) => sum + rowWidth(field.type), 0);
  return byteLength * share + Math.max(fixedBytes, (uncompressedBytes * share * selectedRows) / rowCount);
}

/** Works on candidates ahead of the consumer, within half of the memory budget. */
export function mapCandidates<Result>(
  scope: ReadScope,
  candidates: AnyIterable<Candidate>,
  schema: Schema,
  { limit, signal }: ReadOptions,
  work: (candidate: Candidate, signal: AbortSignal) => Promise<Result>,
): AsyncGenerator<Result> {
  const weigh = (candidate: Candidate): number => candidateWeight(candidate, schema);
  const budget = scope.context.memoryBudget / 2;
  return mapAhead(candidates, { width: readWidth(scope), rampUp: limit !== undefined, budget, weigh, signal }, work);
}

/** Keeps the selected rows from the `start`th up to the `end`th. */
function trim(candidate: Candidate, start: number, end: number): Candidate {
  if (end - start === candidate.selectedRows) return candidate;
  const { rowCount } = candidate.file.parquet.rowGroups[candidate.rowGroup]!;
  const rows = candidate.selection && bitsToIndices(candidate.selection, rowCount);
  const range = newBitmap(rowCount);
  fillBits(range, rows?.[start] ?? start, (rows?.[end - 1] ?? end - 1) + 1);
  const selection = candidate.selection ? andBits(range, candidate.selection, rowCount) : range;
  return { ...candidate, selection, selectedRows: end - start };
}

/** The part of a stream of rows that an offset and a limit ask for. */
class Page {
  #skip: number;
  #left: number;

  constructor(skip: number, left: number) {
    this.#skip = skip;
    this.#left = left;
  }

  get isFull(): boolean {
    return this.#left === 0;
  }

  /** Which of the next `rows` rows belong to it. */
  next(rows: number): [start: number, end: number] {
    const start = Math.min(this.#skip, rows);
    const end = Math.min(rows, start + this.#left);
    this.#skip -= start;
    this.#left -= end - start;
    return [start, end];
  }
}

/** Streams the live, matching rows of some files, in order. No batch is empty. */
export async function* readFiles(
  scope: ReadScope,
  files: AnyIterable<PlannedFile>,
  schema: Schema,
  options: ReadOptions,
): AsyncGenerator<Batch> {
  const { filter, offset = 0, limit = Number.POSITIVE_INFINITY, signal, onProgress } = options;
  const page = new Page(offset, limit);
  if (page.isFull) return;
  // While the row counts of candidates are exact, the page is cut from them and the rest is never decoded.
  const exact = new Set<Candidate>();
  let filesOpened = 0;
  async function* candidates(): AsyncGenerator<Candidate> {
    let countsAreExact = true;
    for await (const opened of openFiles(scope, files, options)) {
      filesOpened++;
      for (const candidate of opened.candidates) {
        countsAreExact &&= candidate.allMatch;
        if (!countsAreExact) {
          yield candidate;
          continue;
        }
        const [start, end] = page.next(candidate.selectedRows);
        if (start < end) {
          const trimmed = trim(candidate, start, end);
          exact.add(trimmed);
          yield trimmed;
        }
        if (page.isFull) return;
      }
    }
  }
  const pace = pacer(signal);
  const read = async (candidate: Candidate, signal: AbortSignal) => ({
    isCut: exact.delete(candidate),
    batches: await readMatches(candidate, filter, schema, signal),
  });
  let rows = 0;
  for await (const { isCut, batches } of mapCandidates(scope, candidates(), schema, options, read)) {
    for (const batch of batches) {
      const [start, end] = isCut ? [0, batch.rowCount] : page.next(batch.rowCount);
      rows += end - start;
      onProgress?.({ phase: "read", rows, files: filesOpened });
      if (start < end) yield sliceBatch(batch, start, end);
    }
    if (rows === limit) return;
    await pace();
  }
}
