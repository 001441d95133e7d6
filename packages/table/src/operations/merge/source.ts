import {
  andBits,
  type Batch,
  type Bitmap,
  type BooleanColumn,
  batchAsStruct,
  booleanColumn,
  childColumn,
  concatBatches,
  conformBatch,
  copyBatch,
  countBits,
  type Field,
  field,
  findField,
  newBitmap,
  notBits,
  nullColumn,
  plainBytes,
  RowCopies,
  type Schema,
  type StructColumn,
  structOf,
} from "@varve/columnar";
import type { Draft } from "../../commit/draft.ts";
import type { Spill } from "../../scratch/spill.ts";
import { pacer } from "../../support/streams.ts";
import { BorrowedBatches } from "../../write/borrow.ts";
import { type Chunk, chunksOf, statedSchema, type WriteInput } from "../../write/input.ts";
import { onceTyped } from "../../write/untyped-empties.ts";
import { InferredNumbers } from "./inferred-numbers.ts";

/** A struct of booleans after the source's columns: whether each row gave each column a value, if only null. */
const GIVEN = "_metadata.given";
const BUCKET = "source";

/** The rows of a source batch that said nothing of a column; undefined if there are none. */
export function omittedRows(source: Batch, column: string): Bitmap | undefined {
  if (source.schema.fields.at(-1)?.name !== GIVEN) return undefined;
  const struct = source.columns.at(-1) as StructColumn;
  const { values, validity } = childColumn(struct, findField(source.schema.fields, column)) as BooleanColumn;
  const omitted = notBits(validity ? andBits(values, validity, source.rowCount) : values, source.rowCount);
  return countBits(omitted, source.rowCount) > 0 ? omitted : undefined;
}

function withGiven({ fields }: Schema): Schema {
  return { fields: [...fields, field(GIVEN, structOf(fields.map(({ name }) => field(name, { kind: "boolean" }))))] };
}

/** `known`, then the fields of `incoming` that it lacks. Where both have a name, `prefer` says which to keep. */
function union(
  known: readonly Field[],
  incoming: readonly Field[],
  prefer: (old: Field, next: Field) => Field,
): Field[] {
  const fields = [...known];
  for (const next of incoming) {
    const index = findField(fields, next.name);
    if (index < 0) fields.push(next);
    else fields[index] = prefer(fields[index]!, next);
  }
  return fields;
}

const isTyped = ({ type }: Field): boolean => type.kind !== "null";
const firstTyped = (old: Field, next: Field): Field => (isTyped(old) ? old : next);

export interface SourceTypes {
  readonly declared: Schema | undefined;
  readonly hints: Schema | undefined;
}

/** A MERGE's source, read once and kept. Its schema is known only when all of it has been read. */
export class Source {
  rowCount = 0;
  readonly numbers: InferredNumbers;
  readonly #draft: Draft;
  readonly #spill: Spill;
  readonly #declared: Schema | undefined;
  readonly #hints: Schema | undefined;
  #schema: Schema | undefined;
  /** The names in the chunks so far, some of which may yet wait to be converted, and those of them that have a type. */
  #seen: readonly Field[];
  #inferred: Schema = { fields: [] };
  #narrowed: Schema | undefined;
  #last: { readonly schema: Schema; readonly stored: Schema } | undefined;
  #hasOmissions = false;
  #blockSchema: Schema | undefined;

  private constructor(draft: Draft, spill: Spill, { declared, hints }: SourceTypes, stated: Schema | undefined) {
    this.#hints = hints;
    this.#draft = draft;
    this.#spill = spill;
    this.#declared = declared;
    this.#schema = declared ?? stated;
    this.#seen = stated?.fields ?? [];
    this.numbers = new InferredNumbers(draft.config.schema);
  }

  static async read(draft: Draft, spill: Spill, data: WriteInput, types: SourceTypes): Promise<Source> {
    await spill.drop(BUCKET);
    const source = new Source(draft, spill, types, await statedSchema(data));
    const pace = pacer(draft.signal);
    const borrowed = new BorrowedBatches();
    const chunks = chunksOf(data, draft.signal);
    for await (const chunk of types.declared ? chunks : onceTyped(chunks, (next) => source.#learn(next), draft)) {
      // The source is in use until the end, so none of it may stay in the caller's buffers.
      const batch = source.#convert(borrowed.note(chunk) ? { ...chunk, batch: copyBatch(chunk.batch) } : chunk);
      await spill.append(BUCKET, batch);
      source.rowCount += batch.rowCount;
      draft.onProgress?.({ phase: "read", rows: source.rowCount, files: 0 });
      await pace();
    }
    await borrowed.checkUnchanged(pace);
    return source;
  }

  /** Undefined for an empty list of rows, which says nothing of its columns. */
  get schema(): Schema | undefined {
    this.#narrowed ??= this.#schema && this.numbers.narrow(this.#schema);
    return this.#narrowed;
  }

  /** The types of columns that the table gains. As in an append, numbers are doubles: later rows may have fractions. */
  get schemaToAdd(): Schema | undefined {
    return this.#schema;
  }

  /** That of the blocks: `schema`, and perhaps one more column for `omittedRows`. */
  get blockSchema(): Schema {
    const schema = this.schema ?? { fields: [] };
    this.#blockSchema ??= this.#hasOmissions ? withGiven(schema) : schema;
    return this.#blockSchema;
  }

  get bytes(): number {
    return this.#spill.bytes(BUCKET);
  }

  /** The rows in order. Blocks end at the same rows each time, as long as nothing more is appended to the spill. */
  async *blocks(blockBytes: number): AsyncGenerator<Batch> {
    yield* inBlocks(this.#batches(), this.blockSchema, blockBytes);
  }

  async whole(): Promise<Batch> {
    for await (const block of this.blocks(Number.POSITIVE_INFINITY)) return block;
    return concatBatches(this.blockSchema, []);
  }

  async *#batches(): AsyncGenerator<Batch> {
    let firstRow = 0;
    for await (const stored of this.#spill.read(BUCKET)) {
      const plain = {
        ...stored,
        schema: { fields: stored.schema.fields.slice(0, -1) },
        columns: stored.columns.slice(0, -1),
      };
      yield conformBatch(this.#hasOmissions ? stored : plain, this.blockSchema, firstRow);
      firstRow += stored.rowCount;
    }
  }

  #convert(chunk: Chunk): Batch {
    const batch =
      "batch" in chunk
        ? conformBatch(chunk.batch, this.#declared ?? chunk.batch.schema, chunk.firstRow)
        : this.#fromRows(chunk);
    const { schema, rowCount } = batch;
    const isStated = "batch" in chunk || this.#declared !== undefined;
    for (const [index, { name }] of schema.fields.entries())
      this.numbers.observe(batch.columns[index]!, [name], isStated);
    const known = this.#schema?.fields ?? [];
    // Inferred types only ever gain nested fields, so for rows the later one holds both.
    const fields = union(known, schema.fields, "batch" in chunk ? firstTyped : (old, next) => firstTyped(next, old));
    if ((fields.length > known.length && this.rowCount > 0) || (fields.length > schema.fields.length && rowCount > 0))
      this.#hasOmissions = true;
    this.#schema = { fields };
    // The spill joins small batches only if they share a schema object.
    if (this.#last?.schema !== schema) this.#last = { schema, stored: withGiven(schema) };
    const { stored } = this.#last;
    const givenFields = (stored.fields.at(-1)!.type as { fields: readonly Field[] }).fields;
    const given = schema.fields.map((_, index) => booleanColumn(this.#givenRows(chunk, batch, index), rowCount));
    return {
      schema: stored,
      rowCount,
      columns: [...batch.columns, batchAsStruct({ schema: { fields: givenFields }, rowCount, columns: given })],
    };
  }

  #learn(chunk: Chunk): Schema {
    const target = this.#draft.config.schema.fields;
    const parts = "rows" in chunk ? (chunk.allRows ?? [chunk.rows]) : [];
    const named =
      "batch" in chunk
        ? chunk.batch.schema.fields
        : [...new Set(parts.flatMap((part) => [...part.names()]))].map(
            (name) => target[findField(target, name)] ?? field(name, { kind: "null" }),
          );
    const known = union(this.#seen, named, firstTyped);
    const options = { hints: this.#hints, firstRow: chunk.firstRow };
    this.#inferred = RowCopies.inferSchema(parts, { fields: known.filter(isTyped) }, options);
    this.#seen = union(known, this.#inferred.fields, (_, next) => next);
    return this.#inferred;
  }

  #fromRows({ rows, firstRow }: Extract<Chunk, { rows: RowCopies }>): Batch {
    const { timeZone } = this.#draft.context;
    if (this.#declared) return rows.toBatch(this.#declared, { firstRow, timeZone });
    const typed = rows.toBatch(this.#inferred, { firstRow, timeZone, ignoreEmpty: true });
    const fields = this.#seen;
    const columns = fields.map(
      ({ name, type }) => typed.columns[findField(typed.schema.fields, name)] ?? nullColumn(type, rows.length),
    );
    return { schema: { fields }, rowCount: rows.length, columns };
  }

  #givenRows(chunk: Chunk, batch: Batch, index: number): Bitmap {
    const { rowCount, columns, schema } = batch;
    if ("batch" in chunk || this.#declared || columns[index]!.nullCount === 0) return newBitmap(rowCount, true);
    const given = chunk.rows.rowsGiving(schema.fields[index]!.name);
    this.#hasOmissions ||= countBits(given, rowCount) < rowCount;
    return given;
  }
}

/** Joins batches until they weigh `blockBytes`. */
export async function* inBlocks(
  batches: AsyncIterable<Batch>,
  schema: Schema,
  blockBytes: number,
): AsyncGenerator<Batch> {
  let held: Batch[] = [];
  let bytes = 0;
  for await (const batch of batches) {
    held.push(batch);
    bytes += plainBytes(batch);
    if (bytes < blockBytes) continue;
    const block = concatBatches(schema, held);
    held = [];
    bytes = 0;
    yield block;
  }
  if (held.length > 0) yield concatBatches(schema, held);
}
