import type { Batch, Column } from "../column.ts";
import { concatBatches, concatColumns } from "../concat.ts";
import { sameType } from "../schema.ts";
import { columnBytes } from "../size.ts";
import type { Schema } from "../types.ts";
import { type ArrowCodecs, Body, type Budget } from "./body.ts";
import { FlatTable } from "./flat-table.ts";
import { DICTIONARY_BATCH, damaged, HEADER, MESSAGE, unsupported, VERSION } from "./format.ts";
import { readColumn } from "./read-column.ts";
import { type ArrowField, readFields } from "./read-schema.ts";

export interface Message {
  readonly type: number;
  readonly header: FlatTable;
  readonly bodyLength: number;
}

export function parseMessage(metadata: Uint8Array): Message {
  const table = FlatTable.root(metadata);
  const version = table.int16(MESSAGE.version);
  if (version !== VERSION.v4 && version !== VERSION.v5) {
    throw unsupported(`metadata version V${version + 1}`, "Write the data as V4 or V5.");
  }
  return {
    type: table.uint8(MESSAGE.headerType),
    header: table.requiredTable(MESSAGE.header),
    bodyLength: table.size(MESSAGE.bodyLength),
  };
}

/** Turns the messages that follow a schema into batches, keeping the dictionaries between them. */
export class Decoder {
  readonly #schema: Schema;
  readonly #fields: readonly ArrowField[];
  readonly #codecs: ArrowCodecs | undefined;
  /** Each dictionary's field, and its values as a first part and any deltas that are not joined to it yet. */
  readonly #dictionaries = new Map<bigint, { field: ArrowField; parts: Column[] }>();
  #sawBatch = false;

  constructor(schema: FlatTable, codecs: ArrowCodecs | undefined) {
    this.#fields = readFields(schema);
    this.#schema = { fields: this.#fields.map(({ field }) => field) };
    this.#codecs = codecs;
    this.#findDictionaries(this.#fields);
  }

  /** A record batch gives a batch, and a dictionary batch none. */
  accept({ type, header }: Message, bytes: Uint8Array, budget: Budget): Batch[] {
    if (type === HEADER.recordBatch) {
      const body = new Body(header, bytes, budget, this.#codecs);
      this.#sawBatch = true;
      return [{ schema: this.#schema, rowCount: body.rowCount, columns: this.#readColumns(body, this.#fields) }];
    }
    if (type !== HEADER.dictionaryBatch) throw damaged(`a message of type ${type} lies among its batches`);
    const dictionary = this.#dictionaries.get(header.int64(DICTIONARY_BATCH.id));
    if (dictionary === undefined) throw damaged("a dictionary belongs to no field");
    const body = new Body(header.requiredTable(DICTIONARY_BATCH.data), bytes, budget, this.#codecs);
    const values = this.#readColumns(body, [dictionary.field]);
    if (header.uint8(DICTIONARY_BATCH.isDelta)) dictionary.parts.push(values[0]!);
    else dictionary.parts = values;
    return [];
  }

  /** One empty batch if there was none, so that the schema is not lost. */
  finish(): Batch[] {
    return this.#sawBatch ? [] : [concatBatches(this.#schema, [])];
  }

  #findDictionaries(fields: readonly ArrowField[]): void {
    for (const field of fields) {
      this.#findDictionaries(field.children);
      if (field.dictionary === undefined) continue;
      const known = this.#dictionaries.get(field.dictionary.id);
      if (known && !sameType(known.field.type, field.type))
        throw damaged("fields of different types share a dictionary");
      this.#dictionaries.set(field.dictionary.id, { field: { ...field, dictionary: undefined }, parts: [] });
    }
  }

  #readColumns(body: Body, fields: readonly ArrowField[]): Column[] {
    const columns = fields.map((field) => readColumn(body, field, (id) => this.#valuesOf(id, body.budget)));
    if (columns.some((column) => column.length !== body.rowCount))
      throw damaged("a column is not as long as its batch");
    body.finish();
    return columns;
  }

  #valuesOf(id: bigint, budget: Budget): Column | undefined {
    const dictionary = this.#dictionaries.get(id)!;
    if (dictionary.parts.length > 1) {
      for (const part of dictionary.parts) budget.spend(columnBytes(part));
      dictionary.parts = [concatColumns(dictionary.parts)];
    }
    return dictionary.parts[0];
  }
}
