import { andBits, type Batch, bitsToIndices, fillBits, newBitmap, type Schema, sliceBatch } from "@varve/columnar";
import type { ReadScope } from "../context.ts";
import { type AnyIterable, mapAhead, pacer, type ReadAhead } from "../support/streams.ts";
import { DataFile } from "./data-file.ts";
import { readMatches } from "./matching-rows.ts";
import { rowWidth } from "./projection.ts";
import type { FilePart, PlannedFile, ReadOptions } from "./read-request.ts";
import { type Candidate, findCandidates } from "./skipping.ts";
import { type ReadRun, withSmallFilesRead } from "./small-files.ts";

export function readWidth({ context }: ReadScope): number {
  return context.isRemote ? 32 : 8;
}

function aheadOf(scope: ReadScope, { limit, signal }: ReadOptions): ReadAhead<unknown> {
  return { width: readWidth(scope), rampUp: limit !== undefined, signal };
}

function startsIn({ part, parts }: FilePart, { file: { parquet }, rowGroup }: Candidate): boolean {
  return Math.floor((parquet.rowGroups[rowGroup]!.firstRow * parts) / parquet.rowCount) === part;
}

interface FileCandidates {
  readonly file: DataFile;
  readonly candidates: Candidate[];
}

async function openFile(
  scope: ReadScope,
  { add, allMatch, share }: PlannedFile,
  { filter, counts }: ReadOptions,
  signal: AbortSignal,
): Promise<FileCandidates> {
  const file = await DataFile.open(scope, add, signal);
  const candidates = await findCandidates(scope, file, allMatch ? undefined : filter, signal, counts);
  return { file, candidates: share ? candidates.filter((candidate) => startsIn(share, candidate)) : candidates };
}

/** Opens files ahead of the consumer, and yields each with its row groups that may match, in order. */
export function openFiles(
  scope: ReadScope,
  files: AnyIterable<PlannedFile>,
  options: ReadOptions,
): AsyncGenerator<FileCandidates> {
  return mapAhead(files, aheadOf(scope, options), (file, signal) => openFile(scope, file, options, signal));
}

/** About how much memory it takes to read a candidate: its bytes as stored, and then decoded. */
export function candidateWeight({ file, rowGroup, selectedRows }: Candidate, schema: Schema): number {
  const { byteLength, uncompressedBytes, rowCount } = file.parquet.rowGroups[rowGroup]!;
  const share = Math.min(1, schema.fields.length / file.parquet.schema.fields.length || 0);
  const fixedBytes = selectedRows * schema.fields.reduce((sum, field) => sum + rowWidth(field.type), 0);
  return byteLength * share + Math.max(fixedBytes, (uncompressedBytes * share * selectedRows) / rowCount);
}

/** Works on candidates ahead of the consumer, within half of the memory budget. */
export function mapCandidates<Item extends Candidate | ReadRun, Result>(
  scope: ReadScope,
  candidates: AnyIterable<Item>,
  schema: Schema,
  options: ReadOptions,
  work: (candidate: Item, signal: AbortSignal) => Promise<Result>,
): AsyncGenerator<Result> {
  const weigh = (item: Candidate | ReadRun): number => ("batches" in item ? item.bytes : candidateWeight(item, schema));
  return mapAhead(candidates, { ...aheadOf(scope, options), budget: scope.context.memoryBudget / 2, weigh }, work);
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
  const opening = mapAhead(
    withSmallFilesRead(scope, files, schema, options),
    {
      ...aheadOf(scope, options),
      budget: scope.context.memoryBudget / 8,
      weigh: (item) => ("batches" in item ? item.bytes : 0),
    },
    async (item, signal) => ("batches" in item ? item : openFile(scope, item, options, signal)),
  );
  async function* candidates(): AsyncGenerator<Candidate | ReadRun> {
    let countsAreExact = true;
    for await (const opened of opening) {
      if ("batches" in opened) {
        filesOpened += opened.fileCount;
        yield opened;
        continue;
      }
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
  const read = async (item: Candidate | ReadRun, signal: AbortSignal): Promise<{ isCut: boolean; batches: Batch[] }> =>
    "batches" in item
      ? { isCut: true, batches: item.batches }
      : { isCut: exact.delete(item), batches: await readMatches(item, filter, schema, signal) };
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
