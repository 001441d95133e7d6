import type { Kernels } from "@varve/base";
import { settleAll } from "@varve/base";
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
import { gatherColumn, partsAt } from "../../support/gather.ts";

const INDEX_TYPE: DataType = { kind: "int32" };
const MAX_SHARED_ENTRIES = 1 << 14;
const MAX_SHARED_BYTES = 1 << 19;
/** Values longer than this draw on an allowance of their own, since sharing one saves so much. */
const LONG_VALUE_BYTES = 256;
/** With fewer rows to an entry, looking the entries up costs more than sharing them saves. */
const MIN_ROWS_PER_ENTRY = 4;

/** An index under a null may lie anywhere, and then gives 0. */
function translated(indices: Int32Array, length: number, table: Int32Array): Int32Array {
  const values = new Int32Array(length);
  for (let row = 0; row < length; row++) values[row] = table[indices[row]!] ?? 0;
  return values;
}

/** Bytes as text that a Map can look up. */
function keyOf(bytes: Uint8Array): string {
  let key = "";
  for (let at = 0; at < bytes.length; at += 4096) key += String.fromCharCode(...bytes.subarray(at, at + 4096));
  return key;
}

/** One dictionary for a column's values in all batches, for as long as they are few. */
class SharedDictionary {
  readonly #builder: BytesBuilder;
  readonly #entries = new Map<string, number>();
  /** Slices of one row group have the same dictionary. */
  readonly #translations = new WeakMap<BytesColumn, Int32Array | undefined>();
  readonly #longValues: { bytesLeft: number };
  #bytes = 0;
  #finished: BytesColumn | undefined;

  constructor(type: DataType, longValues: { bytesLeft: number }) {
    this.#builder = new BytesBuilder(type);
    this.#longValues = longValues;
  }

  /** The shared entry for each of the column's own, unless its values would not fit. */
  translationOf({ dictionary, length }: DictionaryColumn): Int32Array | undefined {
    const isWorthIt = dictionary.length > 0 && dictionary.length * MIN_ROWS_PER_ENTRY <= length;
    if (isWorthIt && !this.#translations.has(dictionary))
      this.#translations.set(dictionary, this.#translate(dictionary));
    return this.#translations.get(dictionary);
  }

  /** The column as integers, if it has a translation. */
  indicesOf(column: DictionaryColumn): Column | undefined {
    const { indices, length, nullCount, validity } = column;
    const shared = this.translationOf(column);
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
    return shared;
  }

  #find(bytes: Uint8Array): number | undefined {
    const key = keyOf(bytes);
    const isLong = bytes.length > LONG_VALUE_BYTES;
    const hasRoom = isLong ? bytes.length <= this.#longValues.bytesLeft : this.#bytes < MAX_SHARED_BYTES;
    if (!this.#entries.has(key) && this.#entries.size < MAX_SHARED_ENTRIES && hasRoom) {
      this.#entries.set(key, this.#entries.size);
      this.#builder.append(bytes);
      if (isLong) this.#longValues.bytesLeft -= bytes.length;
      else this.#bytes += bytes.length;
    }
    return this.#entries.get(key);
  }
}

/** Each piece of a batch would keep the whole of a dictionary alive, so one that is not shared is spelled out. */
export function spelledOut(column: Column): Column {
  if (column.layout === "struct") return { ...column, children: column.children.map(spelledOut) };
  return column.layout === "list" ? { ...column, child: spelledOut(column.child) } : decodeDictionary(column);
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

  readonly #longValues: { bytesLeft: number };

  /** @param longValueBytes How much the shared values that are long may take, in all columns together. */
  constructor(schema: Schema, longValueBytes: number) {
    this.#schema = schema;
    this.#longValues = { bytesLeft: Math.max(MAX_SHARED_BYTES, longValueBytes) };
  }

  /** About how much memory a batch takes once packed. */
  weigh(batch: Batch): number {
    const gain = (column: Column, position: number): number =>
      column.layout === "dictionary" && this.#dictionaryAt(position).translationOf(column)
        ? 0
        : spelledOutBytes(column, 0, column.length);
    return batch.columns.reduce((sum, column, position) => sum + gain(column, position), batchBytes(batch));
  }

  /** The first half of packing, which makes nothing larger: text whose values can be shared becomes integers. */
  share(batch: Batch): Batch {
    const columns = batch.columns.map(
      (column, position) =>
        (column.layout === "dictionary" && this.#dictionaryAt(position).indicesOf(column)) || column,
    );
    return { ...batch, columns };
  }

  /** The second half, for some rows of what `share` gave. */
  pack(batch: Batch, derived: readonly Column[]): Batch {
    const columns = [...batch.columns.map(spelledOut), ...derived];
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
  async unpack(pieces: readonly Batch[], order: Int32Array, kernels: Partial<Kernels>): Promise<Batch> {
    const gather = async (position: number): Promise<Column> => {
      const parts = partsAt(pieces, position);
      const isMixed = parts.some(({ layout }) => layout !== parts[0]!.layout);
      const alike = isMixed ? parts.map((part) => this.#restore(part, position)) : parts;
      return this.#restore(await gatherColumn(kernels, alike, order), position);
    };
    const columns = await settleAll(this.#schema.fields.map((_, position) => gather(position)));
    return { schema: this.#schema, rowCount: order.length, columns };
  }

  #dictionaryAt(position: number): SharedDictionary {
    if (!this.#dictionaries.has(position))
      this.#dictionaries.set(position, new SharedDictionary(this.#schema.fields[position]!.type, this.#longValues));
    return this.#dictionaries.get(position)!;
  }

  #restore(column: Column, position: number): Column {
    return (column.layout === "fixed" && this.#dictionaries.get(position)?.restore(column)) || column;
  }
}
