import {
  type Batch,
  BytesBuilder,
  type BytesColumn,
  batchBytes,
  bytesAt,
  type Column,
  type ColumnPath,
  columnAt,
  concatColumns,
  type DataType,
  type DictionaryColumn,
  decodeDictionary,
  type FixedColumn,
  field,
  findField,
  type Schema,
  spelledOutBytes,
} from "@varve/columnar";
import type { NativeKernels } from "@varve/native";
import { gatherColumn, partsAt } from "../support/gather.ts";
import { settleAll } from "../support/streams.ts";

const INDEX_TYPE: DataType = { kind: "int32" };
const MAX_SHARED_ENTRIES = 1 << 14;
const MAX_SHARED_BYTES = 1 << 19;
const MAX_VALUE_BYTES = 1 << 10;
/** With fewer rows to an entry, looking the entries up costs more than sharing them saves. */
const MIN_ROWS_PER_ENTRY = 4;

/** An index under a null may lie anywhere, and then gives 0. */
function translated(indices: Int32Array, length: number, table: Int32Array): Int32Array {
  const values = new Int32Array(length);
  for (let row = 0; row < length; row++) values[row] = table[indices[row]!] ?? 0;
  return values;
}

/** One dictionary for a column's values in all batches, for as long as they are few. */
class SharedDictionary {
  readonly #builder: BytesBuilder;
  readonly #entries = new Map<string, number>();
  /** Slices of one row group have the same dictionary. */
  readonly #translations = new WeakMap<BytesColumn, Int32Array>();
  #bytes = 0;
  #finished: BytesColumn | undefined;

  constructor(type: DataType) {
    this.#builder = new BytesBuilder(type);
  }

  /** The column as integers, unless its values would not fit. */
  indicesOf({ dictionary, indices, length, nullCount, validity }: DictionaryColumn): Column | undefined {
    const isWorthIt = dictionary.length > 0 && dictionary.length * MIN_ROWS_PER_ENTRY <= length;
    const shared = this.#translations.get(dictionary) ?? (isWorthIt ? this.#translate(dictionary) : undefined);
    if (shared === undefined) return undefined;
    const values = translated(indices, length, shared);
    return { layout: "fixed", type: INDEX_TYPE, length, nullCount, validity, values };
  }

  /** No value may be added after this. */
  restore({ length, nullCount, validity, values }: FixedColumn): DictionaryColumn {
    this.#finished ??= this.#builder.finish();
    const dictionary = this.#finished;
    return {
      layout: "dictionary",
      type: dictionary.type,
      length,
      nullCount,
      validity,
      dictionary,
      indices: values as Int32Array,
    };
  }

  #translate(dictionary: BytesColumn): Int32Array | undefined {
    const shared = new Int32Array(dictionary.length);
    for (let entry = 0; entry < shared.length; entry++) {
      const found = this.#find(bytesAt(dictionary, entry));
      if (found === undefined) return undefined;
      shared[entry] = found;
    }
    this.#translations.set(dictionary, shared);
    return shared;
  }

  #find(bytes: Uint8Array): number | undefined {
    if (bytes.length > MAX_VALUE_BYTES) return undefined;
    const key = String.fromCharCode(...bytes);
    if (!this.#entries.has(key) && this.#entries.size < MAX_SHARED_ENTRIES && this.#bytes < MAX_SHARED_BYTES) {
      this.#entries.set(key, this.#entries.size);
      this.#builder.append(bytes);
      this.#bytes += bytes.length;
    }
    return this.#entries.get(key);
  }
}

/** Each piece of a batch would keep the whole of a dictionary alive, so one that is not shared is spelled out. */
export function spelledOut(column: Column): Column {
  if (column.layout === "struct") return { ...column, children: column.children.map(spelledOut) };
  return column.layout === "list" ? { ...column, child: spelledOut(column.child) } : decodeDictionary(column);
}

/** About the most that a batch takes once packed, which is when none of its dictionaries can be shared. */
export function packedBytes(batch: Batch): number {
  return batch.columns.reduce((sum, column) => sum + spelledOutBytes(column, 0, column.length), batchBytes(batch));
}

/**
 * The form in which rows wait to be sorted. Text with few values goes as integers, which are far cheaper to gather,
 * spill and encode, and columns that were costly to derive go along.
 */
export class RowPacker {
  readonly #schema: Schema;
  readonly #dictionaries = new Map<number, SharedDictionary>();
  /** By the types of their columns. The spill joins small batches only if they have the same schema object. */
  readonly #packedSchemas = new Map<string, Schema>();

  constructor(schema: Schema) {
    this.#schema = schema;
  }

  pack(batch: Batch, derived: readonly Column[]): Batch {
    const own = batch.columns.map((column, position) => {
      if (column.layout !== "dictionary") return spelledOut(column);
      if (!this.#dictionaries.has(position)) this.#dictionaries.set(position, new SharedDictionary(column.type));
      return this.#dictionaries.get(position)!.indicesOf(column) ?? spelledOut(column);
    });
    const columns = [...own, ...derived];
    const shape = columns.map(({ type }) => type.kind).join();
    if (!this.#packedSchemas.has(shape))
      this.#packedSchemas.set(shape, { fields: columns.map(({ type }, position) => field(`c${position}`, type)) });
    return { schema: this.#packedSchemas.get(shape)!, rowCount: batch.rowCount, columns };
  }

  /** The derived columns of one or more packed batches, joined. */
  derived(pieces: readonly Batch[]): Column[] {
    const positions = [...pieces[0]!.columns.keys()].slice(this.#schema.fields.length);
    return positions.map((position) => concatColumns(partsAt(pieces, position)));
  }

  /** One column of one or more packed batches, joined, once all have been packed. */
  columnAt(pieces: readonly Batch[], path: ColumnPath): Column {
    const position = findField(this.#schema.fields, path[0]!);
    const column = concatColumns(partsAt(pieces, position).map((part) => this.#restore(part, position)));
    const schema = { fields: [this.#schema.fields[position]!] };
    return columnAt({ schema, rowCount: column.length, columns: [column] }, path);
  }

  /** The rows at `order` of one or more packed batches, once all have been packed. */
  async unpack(pieces: readonly Batch[], order: Int32Array, kernels: NativeKernels | undefined): Promise<Batch> {
    const gather = async (position: number): Promise<Column> => {
      const parts = partsAt(pieces, position);
      const isMixed = parts.some(({ layout }) => layout !== parts[0]!.layout);
      const alike = isMixed ? parts.map((part) => this.#restore(part, position)) : parts;
      return this.#restore(await gatherColumn(kernels, alike, order), position);
    };
    const columns = await settleAll(this.#schema.fields.map((_, position) => gather(position)));
    return { schema: this.#schema, rowCount: order.length, columns };
  }

  #restore(column: Column, position: number): Column {
    return (column.layout === "fixed" && this.#dictionaries.get(position)?.restore(column)) || column;
  }
}
