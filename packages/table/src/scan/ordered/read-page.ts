// The first rows of an order. Keys are read until bounds rule out the rest, and the other columns only for those rows.
import { CodedError } from "@varve/base";
import {
  andBits,
  type Batch,
  bitsToIndices,
  type Column,
  columnAt,
  comparator,
  compareText,
  concatBatches,
  countBits,
  getBit,
  isValid,
  type Schema,
  takeBatch,
} from "@varve/columnar";
import { type AddFile, FileBatch } from "@varve/delta-protocol";
import { allOf, formatExpression } from "@varve/expressions";
import type { TableState } from "../../log/state.ts";
import { allRows, maskOf } from "../../support/rows.ts";
import { collect, mapAhead, pacer } from "../../support/streams.ts";
import type { BoundScan } from "../bind.ts";
import { DataFile } from "../data-file.ts";
import { findMatches } from "../matching-rows.ts";
import { planFiles, pruneFiles } from "../plan.ts";
import { project } from "../projection.ts";
import { bindFilter, type Candidate, type Filter, findCandidates } from "../skipping.ts";
import { type Cursor, fingerprintOf, formatCursor, idOf, wrongCursor } from "./cursor.ts";
import { type Key, reaching } from "./keys.ts";
import { comparePlaces, Leaders, type Mark, type Place } from "./leaders.ts";

type Signal = AbortSignal | undefined;

export interface PageRequest {
  readonly offset: number;
  readonly limit: number;
  readonly after: Cursor | undefined;
  readonly signal: Signal;
}

class Search {
  readonly #state: TableState;
  readonly #filter: Filter | undefined;
  readonly #keys: readonly Key[];
  readonly #keySchema: Schema;
  readonly #files: readonly AddFile[];
  readonly #signal: Signal;
  readonly #opened = new Map<number, DataFile>();
  readonly #now: number;

  constructor({ state, filter, keys }: BoundScan, files: readonly AddFile[], signal: Signal) {
    this.#state = state;
    this.#filter = filter;
    this.#keys = keys;
    this.#keySchema = project(
      state.config.schema,
      keys.map(({ path }) => path),
    );
    this.#files = files;
    this.#signal = signal;
    this.#now = state.context.environment.now();
  }

  async markAt(place: Place): Promise<Mark> {
    const file = place.file >= 0 ? await this.#open(place.file) : undefined;
    const rowCount = file?.parquet.rowGroups[place.rowGroup]?.rowCount ?? 0;
    if (place.row >= rowCount) throw wrongCursor();
    return {
      place,
      index: 0,
      values: await this.#keysOf(file!, place.rowGroup, maskOf(rowCount, Int32Array.of(place.row))),
    };
  }

  async first(count: number, after: Mark | undefined): Promise<Place[]> {
    const leaders = new Leaders(this.#keys, count, after);
    const pace = pacer(this.#signal);
    let waiting = this.#likeliestFirst();
    // Each round doubles, so the files that are left are judged only a few times.
    for (let round = 1; ; round *= 2) {
      waiting = this.#inReach(waiting, after, leaders.last);
      if (waiting.length === 0) return leaders.places;
      const opening = { width: 16, signal: this.#signal };
      for await (const [index, file] of mapAhead(
        waiting.splice(0, round),
        opening,
        async (index, signal) => [index, await this.#open(index, signal)] as const,
      )) {
        await this.#searchFile(index, file, leaders, after);
        const needed = new Set(leaders.places.map(({ file }) => file));
        for (const other of this.#opened.keys()) if (!needed.has(other)) this.#opened.delete(other);
        await pace();
      }
    }
  }

  async rowsAt(places: readonly Place[], schema: Schema): Promise<Batch> {
    const stored = [...places.keys()].sort((a, b) => comparePlaces(places[a]!, places[b]!));
    const groups: Place[][] = [];
    for (const place of stored.map((index) => places[index]!)) {
      const last = groups.at(-1)?.[0];
      if (last?.file === place.file && last.rowGroup === place.rowGroup) groups.at(-1)!.push(place);
      else groups.push([place]);
    }
    const read = async (group: Place[], signal: AbortSignal): Promise<Batch[]> => {
      const { file: index, rowGroup } = group[0]!;
      const file = await this.#open(index, signal);
      const selection = maskOf(
        file.parquet.rowGroups[rowGroup]!.rowCount,
        Int32Array.from(group, ({ row }) => row),
      );
      return file.read(rowGroup, schema, selection, signal);
    };
    const batches = await collect(mapAhead(groups, { width: 8, signal: this.#signal }, read));
    const order = new Int32Array(places.length);
    for (const [row, index] of stored.entries()) order[index] = row;
    return takeBatch(concatBatches(schema, batches.flat()), order);
  }

  async #open(index: number, signal = this.#signal): Promise<DataFile> {
    const file = this.#opened.get(index) ?? (await DataFile.open(this.#state, this.#files[index]!, signal));
    this.#opened.set(index, file);
    return file;
  }

  async #keysOf(file: DataFile, rowGroup: number, selection: Candidate["selection"]): Promise<Column[]> {
    if (this.#keys.length === 0) return [];
    const batch = concatBatches(this.#keySchema, await file.read(rowGroup, this.#keySchema, selection, this.#signal));
    return this.#keys.map(({ path }) => columnAt(batch, path));
  }

  /** Only the speed depends on this order. Files with no bound come first, since they must be read anyway. */
  #likeliestFirst(): number[] {
    const [key] = this.#keys;
    const indices = [...this.#files.keys()];
    if (key === undefined || indices.length < 2) return indices;
    const { config, context } = this.#state;
    const bounds = FileBatch.fromAdds(this.#files).bounds(config, key.path, { timeZone: context.timeZone });
    const best = key.descending ? bounds.max : bounds.min;
    const compare = comparator(best, best);
    return indices.sort((a, b) =>
      key.descending && isValid(best, a) && isValid(best, b) ? compare(b, a) : compare(a, b),
    );
  }

  /** What the first key of a row between the two marks must satisfy. */
  #between(after: Mark | undefined, last: Mark | undefined): Filter | undefined {
    const [key] = this.#keys;
    const terms = [
      ...(key && after ? reaching(key, after.values[0]!, after.index, "after") : []),
      ...(key && last ? reaching(key, last.values[0]!, last.index, "before") : []),
    ];
    try {
      return terms.length > 0 ? bindFilter(this.#state, allOf(terms), this.#now) : undefined;
    } catch (error) {
      // Some values, such as dates millions of years away, have no literal. Then nothing is skipped.
      if (error instanceof CodedError) return undefined;
      throw error;
    }
  }

  #inReach(indices: number[], after: Mark | undefined, last: Mark | undefined): number[] {
    if (this.#keys.length === 0)
      return indices.filter((file) => file >= (after?.place.file ?? 0) && file <= (last?.place.file ?? file));
    const range = this.#between(after, last);
    if (range === undefined || indices.length === 0) return indices;
    const { mayMatch } = pruneFiles(
      this.#state,
      FileBatch.fromAdds(indices.map((index) => this.#files[index]!)),
      range.predicate,
    );
    return indices.filter((_, at) => getBit(mayMatch, at));
  }

  /** A row group at a time, as each narrows what is left to find in the others. */
  async #searchFile(index: number, file: DataFile, leaders: Leaders, after: Mark | undefined): Promise<void> {
    const [state, signal, filter] = [this.#state, this.#signal, this.#filter];
    const wanted = await findCandidates(state, file, filter, signal);
    if (this.#keys[0]?.descending) wanted.reverse();
    let narrowed: { last: Place | undefined; byGroup: Map<number, Candidate> | undefined } | undefined;
    for (const candidate of wanted) {
      const { last } = leaders;
      const { rowGroup } = candidate;
      const { rowCount } = file.parquet.rowGroups[rowGroup]!;
      const place = (row: number): Place => ({ file: index, rowGroup, row });
      if (this.#keys.length === 0 && after && comparePlaces(place(rowCount - 1), after.place) <= 0) continue;
      if (this.#keys.length === 0 && last && comparePlaces(place(0), last.place) > 0) return;
      if (narrowed === undefined || narrowed.last !== last?.place) {
        const range = this.#between(after, last);
        const inRange = range && (await findCandidates(state, file, range, signal));
        narrowed = { last: last?.place, byGroup: inRange && new Map(inRange.map((each) => [each.rowGroup, each])) };
      }
      const inRange = narrowed.byGroup ? narrowed.byGroup.get(rowGroup) : candidate;
      if (inRange === undefined) continue;
      const { selection, selectedRows } = await findMatches(within(candidate, inRange), filter, signal);
      if (selectedRows === 0) continue;
      const rows = selection ? bitsToIndices(selection, rowCount) : allRows(rowCount);
      leaders.consider(index, rowGroup, rows, await this.#keysOf(file, rowGroup, selection));
    }
  }
}

function within(candidate: Candidate, { selection: other }: Candidate): Candidate {
  if (other === undefined) return candidate;
  const { rowCount } = candidate.file.parquet.rowGroups[candidate.rowGroup]!;
  const selection = candidate.selection ? andBits(candidate.selection, other, rowCount) : other;
  const selectedRows = countBits(selection, rowCount);
  return { ...candidate, selection, selectedRows, allMatch: candidate.allMatch || selectedRows === 0 };
}

/** Some rows of a scan, and the cursor from which it goes on, unless they are the last. */
export async function readPage(
  scan: BoundScan,
  { offset, limit, after, signal }: PageRequest,
): Promise<{ batch: Batch; cursor: string | undefined }> {
  const { state, filter, keys, schema } = scan;
  const files = (await collect(planFiles(state, { filter, signal }))).map(({ add }) => add);
  files.sort((a, b) => compareText(a.path, b.path));
  const where = filter && formatExpression(filter.predicate.expression);
  const query = fingerprintOf([
    state.config.metaData.id,
    where,
    keys.map(({ path, descending }) => [path, descending]),
  ]);
  const search = new Search(scan, files, signal);
  if (after && (after.query !== query || after.version !== state.version)) throw wrongCursor();
  const start =
    after && (await search.markAt({ ...after, file: files.findIndex(({ path }) => idOf(path) === after.file) }));
  // One more than is asked for shows whether there are more.
  const found = limit === 0 ? [] : await search.first(offset + limit + 1, start);
  const places = found.slice(offset, offset + limit);
  const last = found.length > offset + limit ? places.at(-1) : undefined;
  return {
    batch: await search.rowsAt(places, schema),
    cursor: last && formatCursor({ ...last, file: idOf(files[last.file]!.path), version: state.version, query }),
  };
}
