import {
  type Batch,
  type Bitmap,
  bitsToIndices,
  type Column,
  concatBatches,
  type FixedColumn,
  field,
  filterBatch,
  findField,
  fixedColumn,
  newBitmap,
  notBits,
  plainBytes,
  type Schema,
  setBit,
  takeBatch,
} from "@varve/columnar";
import type { Draft } from "../../commit/draft.ts";
import { mapCandidates, openFiles } from "../../scan/read-files.ts";
import type { PlannedFile } from "../../scan/read-request.ts";
import type { Candidate, Filter } from "../../scan/skipping.ts";
import type { Spill } from "../../scratch/spill.ts";
import { allRows, pick } from "../../support/rows.ts";
import { Steps } from "../../support/steps.ts";
import { collect, pacer } from "../../support/streams.ts";
import type { BoundClauses } from "./clauses.ts";
import type { JoinCondition, Keyed } from "./condition.ts";
import { HashJoin, multipleMatches, type Pairs } from "./hash-join.ts";
import { type Join, readKeys } from "./join.ts";
import { KeyRanges } from "./key-ranges.ts";
import type { Side } from "./scopes.ts";
import { inBlocks, type Source } from "./source.ts";

const INT = { kind: "int32" } as const;
/** Where a row is: in which source block or target row group, and at which position. */
const PLACE = [field("_metadata.part", INT), field("_metadata.position", INT)];
const LINKS: Schema = { fields: [field("sourceRow", INT), ...PLACE] };
const POSITIONS: Schema = { fields: [PLACE[1]!] };
const MAX_BUCKETS = 1024;
/** A row's place, and its share of a hash table. */
const HASH_BYTES_PER_ROW = 32;

const ints = (batch: Batch, index: number): Int32Array => (batch.columns.at(index) as FixedColumn).values as Int32Array;

function intBatch(schema: Schema, ...columns: Int32Array[]): Batch {
  return { schema, rowCount: columns[0]!.length, columns: columns.map((values) => fixedColumn(INT, values)) };
}

/** The positions of each label, by a counting sort. */
function* byLabel(labels: Int32Array, labelCount: number): Generator<[number, Int32Array]> {
  const ends = new Int32Array(labelCount + 1);
  for (let index = 0; index < labels.length; index++) ends[labels[index]! + 1]!++;
  for (let label = 0; label < labelCount; label++) ends[label + 1]! += ends[label]!;
  const order = new Int32Array(labels.length);
  for (let index = 0; index < labels.length; index++) order[ends[labels[index]!]!++] = index;
  for (let label = 0, start = 0; label < labelCount; start = ends[label++]!) {
    if (ends[label]! > start) yield [label, order.subarray(start, ends[label])];
  }
}

/**
 * A join for a source larger than memory. Only the columns that ON reads are shuffled, by the hash of their keys; each
 * bucket is joined alone, and then the source rows that matched are sent to the row groups that they matched in.
 */
export class SpilledJoin implements Join {
  files: readonly PlannedFile[] = [];
  filter: Filter | undefined;
  readonly #draft: Draft;
  readonly #source: Source;
  readonly #condition: JoinCondition;
  readonly #clauses: BoundClauses;
  readonly #spill: Spill;
  readonly #blockBytes: number;
  readonly #schemas: Readonly<Record<Side, Schema>>;
  readonly #pace: () => Promise<void>;
  /** For each source block, its rows that have matched. */
  readonly #matched: Bitmap[] = [];
  /** The number of each file's first row group, among those of all files. */
  readonly #firstGroups = new Map<string, number>();
  #groupCount = 0;
  #bucketCount = 1;

  private constructor(
    draft: Draft,
    source: Source,
    condition: JoinCondition,
    clauses: BoundClauses,
    spill: Spill,
    blockBytes: number,
  ) {
    this.#draft = draft;
    this.#source = source;
    this.#condition = condition;
    this.#clauses = clauses;
    this.#spill = spill;
    this.#blockBytes = blockBytes;
    const { target, source: sourceKeys } = condition.schemas;
    this.#schemas = {
      target: { fields: [...target.fields, ...PLACE] },
      source: { fields: [...sourceKeys.fields, ...PLACE] },
    };
    this.#pace = pacer(draft.signal);
  }

  /** `spill` is not the one that holds the source. */
  static async run(
    draft: Draft,
    source: Source,
    condition: JoinCondition,
    clauses: BoundClauses,
    spill: Spill,
    blockBytes: number,
  ): Promise<Join> {
    const join = new SpilledJoin(draft, source, condition, clauses, spill, blockBytes);
    await join.#shuffleSource();
    await join.#shuffleTarget();
    for (let bucket = 0; bucket < join.#bucketCount; bucket++) await join.#joinBucket(bucket);
    await join.#sendMatches();
    return join;
  }

  async pairs(candidate: Candidate): Promise<Pairs> {
    const pieces = await collect(this.#spill.read(`positions ${this.#groupOf(candidate)}`));
    const positions = ints(concatBatches(POSITIONS, pieces), 0);
    if (positions.length === 0) return { targetRows: positions, sourceRows: positions };
    const { rowCount } = candidate.file.parquet.rowGroups[candidate.rowGroup]!;
    const taken = newBitmap(rowCount);
    const sourceRowAt = new Int32Array(rowCount);
    for (let row = 0; row < positions.length; row++) {
      setBit(taken, positions[row]!);
      sourceRowAt[positions[row]!] = row;
    }
    const targetRows = bitsToIndices(taken, rowCount);
    if (targetRows.length < positions.length && !this.#clauses.allowsDuplicates) throw multipleMatches();
    return { targetRows, sourceRows: pick(sourceRowAt, targetRows) };
  }

  sourceOf(candidate: Candidate): AsyncIterable<Batch> {
    // Several files are edited at once, each with a block of its own.
    return inBlocks(
      this.#spill.read(`rows ${this.#groupOf(candidate)}`),
      this.#source.blockSchema,
      this.#blockBytes / 2,
    );
  }

  async *unmatched(): AsyncGenerator<Batch> {
    for await (const [index, block] of this.#blocks())
      yield filterBatch(block, notBits(this.#matched[index]!, block.rowCount));
  }

  async *#blocks(): AsyncGenerator<[number, Batch]> {
    let index = 0;
    for await (const block of this.#source.blocks(this.#blockBytes)) {
      yield [index++, block];
      await this.#pace();
    }
  }

  #groupOf({ file, rowGroup }: Candidate): number {
    return this.#firstGroups.get(file.add.path)! + rowGroup;
  }

  async #shuffle(
    side: Side,
    columns: readonly Column[],
    part: number,
    positions: Int32Array,
    { rows, hashes }: Keyed,
  ): Promise<void> {
    const place = intBatch({ fields: PLACE }, new Int32Array(positions.length).fill(part), positions);
    const batch = { schema: this.#schemas[side], rowCount: positions.length, columns: [...columns, ...place.columns] };
    const buckets = new Int32Array(hashes.length);
    // Mixed again, or the rows of one bucket would crowd into a few slots of its table.
    for (let entry = 0; entry < buckets.length; entry++)
      buckets[entry] = ((Math.imul(hashes[entry]!, 0x9e3779b1) >>> 16) * this.#bucketCount) >>> 16;
    for (const [bucket, entries] of byLabel(buckets, this.#bucketCount)) {
      if (side === "source" || this.#spill.bytes(`source ${bucket}`) > 0)
        await this.#spill.append(`${side} ${bucket}`, takeBatch(batch, pick(rows, entries)));
    }
  }

  /** Only keys are shuffled, so the size of the first ones says how many buckets they need. */
  #bucketsFor(keys: Batch): number {
    if (this.#condition.keys.length === 0) return 1;
    const rowBytes = plainBytes(keys) / keys.rowCount + HASH_BYTES_PER_ROW;
    return Math.min(MAX_BUCKETS, Math.ceil((rowBytes * this.#source.rowCount) / this.#blockBytes));
  }

  async #shuffleSource(): Promise<void> {
    const ranges = new KeyRanges(this.#condition);
    for await (const [index, block] of this.#blocks()) {
      const keyed = this.#condition.keyed("source", block);
      ranges.observe(keyed);
      this.#matched.push(newBitmap(block.rowCount));
      const columns = this.#condition.schemas.source.fields.map(
        ({ name }) => block.columns[findField(block.schema.fields, name)]!,
      );
      if (index === 0) this.#bucketCount = this.#bucketsFor({ ...block, columns });
      await this.#shuffle("source", columns, index, allRows(block.rowCount), keyed);
    }
    this.filter = ranges.filter(this.#draft, this.#clauses.notMatchedBySource);
  }

  async *#candidates(): AsyncGenerator<Candidate> {
    for await (const { file, candidates } of openFiles(this.#draft, this.files, {
      filter: this.filter,
      signal: this.#draft.signal,
    })) {
      this.#firstGroups.set(file.add.path, this.#groupCount);
      this.#groupCount += file.parquet.rowGroups.length;
      yield* candidates;
    }
  }

  async #shuffleTarget(): Promise<void> {
    const [draft, condition] = [this.#draft, this.#condition];
    this.files = await collect(draft.files(this.filter));
    const read = async (candidate: Candidate) => ({
      group: this.#groupOf(candidate),
      ...(await readKeys(draft, condition, candidate)),
    });
    for await (const { group, batch, positions } of mapCandidates(
      draft,
      this.#candidates(),
      condition.schemas.target,
      { signal: draft.signal },
      read,
    )) {
      await this.#shuffle(
        "target",
        batch.columns,
        group,
        positions ?? allRows(batch.rowCount),
        condition.keyed("target", batch),
      );
      await this.#pace();
    }
  }

  /** A bucket that is still too large, as when keys repeat or there are none, is joined a block at a time. */
  async #joinBucket(bucket: number): Promise<void> {
    const spill = this.#spill;
    for await (const source of inBlocks(spill.read(`source ${bucket}`), this.#schemas.source, this.#blockBytes)) {
      const table = new HashJoin(this.#condition, source, this.#clauses.allowsDuplicates);
      const [blocks, rows] = [ints(source, -2), ints(source, -1)];
      for await (const target of inBlocks(spill.read(`target ${bucket}`), this.#schemas.target, this.#blockBytes / 2)) {
        const { targetRows, sourceRows } = await table.probe(target, this.#pace);
        await this.#pace();
        if (!this.#clauses.changesTarget) continue;
        const links = intBatch(
          LINKS,
          pick(rows, sourceRows),
          pick(ints(target, -2), targetRows),
          pick(ints(target, -1), targetRows),
        );
        for (const [block, entries] of byLabel(pick(blocks, sourceRows), this.#matched.length))
          await spill.append(`links ${block}`, takeBatch(links, entries));
      }
      for (const entry of bitsToIndices(table.matched, source.rowCount))
        setBit(this.#matched[blocks[entry]!]!, rows[entry]!);
    }
    await spill.drop(`source ${bucket}`);
    await spill.drop(`target ${bucket}`);
  }

  async #sendMatches(): Promise<void> {
    if (!this.#clauses.changesTarget) return;
    const spill = this.#spill;
    const steps = new Steps(this.#draft.context.memoryBudget);
    for await (const [index, block] of this.#blocks()) {
      for await (const links of inBlocks(spill.read(`links ${index}`), LINKS, this.#blockBytes / 4)) {
        for (const [group, entries] of byLabel(ints(links, 1), this.#groupCount)) {
          await spill.append(`positions ${group}`, intBatch(POSITIONS, pick(ints(links, 2), entries)));
          if (!this.#clauses.readsMatchedSource) continue;
          // One source row may match any number of target rows.
          const rows = pick(ints(links, 0), entries);
          for await (const { made } of steps.over(rows.length, (start, end) =>
            takeBatch(block, rows.subarray(start, end)),
          ))
            await spill.append(`rows ${group}`, made);
        }
      }
      await spill.drop(`links ${index}`);
    }
  }
}
