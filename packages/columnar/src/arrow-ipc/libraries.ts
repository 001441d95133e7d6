// Takes the tables and vectors of apache-arrow and flechette, with the checks and conversions that IPC data gets.
import {
  type ArrowChunk,
  type ArrowTable,
  type ArrowType,
  type ArrowVector,
  arrowChunks,
  isArrowTable,
  isArrowVector,
  VarveError,
} from "@varve/base";
import { isBatch } from "../access.ts";
import { nullColumn } from "../build.ts";
import type { Batch, Column } from "../column.ts";
import { concatBatches, concatColumns } from "../concat.ts";
import { formatPath } from "../schema.ts";
import { sliceColumn } from "../select.ts";
import type { ColumnPath } from "../types.ts";
import { Budget, firstBytes, type Parts } from "./body.ts";
import { inColumn, TYPE_NAMES, type TypeName, unsupported } from "./format.ts";
import { readColumn } from "./read-column.ts";
import { type ArrowField, annotations, integerType, storageOf, type TypeSlots } from "./read-schema.ts";

interface HeldField {
  readonly name: string;
  readonly type: ArrowType;
  readonly nullable?: boolean;
  readonly metadata?: ReadonlyMap<string, string> | null;
}

type HeldType = ArrowType & Readonly<Record<string, unknown>>;

const DICTIONARY = -1;
/** The properties that hold a type's parameters, in their order in Schema.fbs. The libraries name some differently. */
const SLOTS: Partial<Record<TypeName, string>> = {
  Int: "bitWidth isSigned|signed",
  FloatingPoint: "precision",
  Decimal: "precision scale bitWidth",
  Date: "unit",
  Time: "unit bitWidth",
  Timestamp: "unit timezone",
  Interval: "unit",
  Duration: "unit",
  FixedSizeBinary: "byteWidth|stride",
  FixedSizeList: "listSize|stride",
};

function slotsOf(typeName: TypeName, type: HeldType): TypeSlots {
  const values = (SLOTS[typeName] ?? "").split(" ").map((names) =>
    names
      .split("|")
      .map((name) => type[name])
      .find((value) => value !== undefined),
  );
  const number = (slot: number, fallback = 0): number => Number(values[slot] ?? fallback);
  return { int32: number, int16: number, uint8: number, text: (slot) => String(values[slot] ?? "") };
}

function fieldOf({ name, type: given, nullable = true, metadata }: HeldField, parent: ColumnPath): ArrowField {
  const path = [...parent, name];
  const label = formatPath(path);
  return inColumn(label, () => {
    const isEncoded = given.typeId === DICTIONARY;
    const type = (isEncoded ? (given as HeldType).dictionary : given) as HeldType;
    const typeName = TYPE_NAMES[type.typeId];
    if (typeName === undefined) throw unsupported(`type ${type.typeId}`, "Cast the column to another type first.");
    const children = ((type.children ?? []) as HeldField[]).map((child) => fieldOf(child, path));
    const entries = metadata ?? new Map<string, string>();
    const storage = storageOf(typeName, slotsOf(typeName, type), children, entries);
    const dictionary = isEncoded
      ? { id: 0n, indexType: integerType(slotsOf("Int", (given as HeldType).indices as HeldType)) }
      : undefined;
    return {
      ...storage,
      field: { name, type: storage.type, nullable: nullable || typeName === "Null", ...annotations(entries) },
      label,
      typeName,
      children,
      dictionary,
    };
  });
}

function buffersOf({ typeName, dictionary }: ArrowField, chunk: ArrowChunk): Uint8Array[] {
  const validity = chunk.validity ?? new Uint8Array(0);
  if (dictionary) return [validity, chunk.values];
  if (typeName === "Null" || typeName === "RunEndEncoded") return [];
  if (typeName === "Struct" || typeName === "FixedSizeList") return [validity];
  if (typeName === "Bool") return [validity, chunk.bits()];
  if (typeName.endsWith("ListView")) return [validity, chunk.offsets, chunk.sizes];
  if (typeName.endsWith("List") || typeName === "Map") return [validity, chunk.offsets];
  return /^(Large)?(Utf8|Binary)$/.test(typeName) ? [validity, chunk.offsets, chunk.values] : [validity, chunk.values];
}

/** The chunks of a vector share their dictionary. */
type Dictionaries = Map<ArrowVector, Column>;

function readChunk(root: ArrowField, whole: ArrowChunk, known: Dictionaries): Column {
  const [nodes, buffers, views, dictionaries]: [ArrowChunk[], Uint8Array[], Uint8Array[][], Column[]] = [
    [],
    [],
    [],
    [],
  ];
  const visit = (field: ArrowField, chunk: ArrowChunk): void => {
    nodes.push(chunk);
    buffers.push(...buffersOf(field, chunk));
    if (field.dictionary) {
      const values = chunk.dictionary!;
      if (!known.has(values)) known.set(values, joined(field, readVector({ ...field, dictionary: undefined }, values)));
      dictionaries.push(known.get(values)!);
      return;
    }
    if (/^(Utf8|Binary)View$/.test(field.typeName)) views.push([...chunk.buffers]);
    for (const [at, child] of field.children.entries()) visit(child, chunk.children[at]!);
  };
  visit(root, whole);
  const parts: Parts = {
    budget: new Budget(Number.POSITIVE_INFINITY),
    nextNode: () => nodes.shift()!,
    nextBuffer: () => buffers.shift()!,
    nextBytes: (length) => firstBytes(buffers.shift()!, length),
    nextVariadicBuffers: () => views.shift()!,
  };
  return readColumn(parts, root, () => dictionaries.shift());
}

function readVector(field: ArrowField, vector: ArrowVector): Column[] {
  const known: Dictionaries = new Map();
  return arrowChunks(vector)
    .filter(({ length }) => length > 0)
    .map((chunk) => readChunk(field, chunk, known));
}

function joined({ type }: ArrowField, chunks: readonly Column[]): Column {
  return chunks.length > 1 ? concatColumns(chunks) : (chunks[0] ?? nullColumn(type, 0));
}

/** A batch for each of a table's own, or one that is empty. They borrow its buffers wherever the layouts agree. */
export function batchesOfArrow(table: ArrowTable): Batch[] {
  const fields = table.schema.fields.map((field) => fieldOf(field, []));
  const schema = { fields: fields.map(({ field }) => field) };
  const chunks = fields.map((field, at) => readVector(field, table.getChildAt(at)!));
  const lengths = chunks[0]?.map(({ length }) => length) ?? [table.numRows];
  if (table.numRows === 0) return [concatBatches(schema, [])];
  if (chunks.some((own) => own.reduce((sum, { length }) => sum + length, 0) !== table.numRows))
    throw new VarveError("INVALID_VALUE", "The columns of the Arrow table have different numbers of rows.");
  let start = 0;
  const wholes = chunks.map((own, at) =>
    own.every(({ length }, index) => length === lengths[index]) ? undefined : joined(fields[at]!, own),
  );
  return lengths.map((rowCount, index) => {
    start += rowCount;
    return {
      schema,
      rowCount,
      columns: wholes.map((whole, at) => (whole ? sliceColumn(whole, start - rowCount, start) : chunks[at]![index]!)),
    };
  });
}

/** A batch as it is, or an Arrow table or record batch as one batch. */
export function toBatch(given: Batch | ArrowTable): Batch {
  if (isBatch(given)) return given;
  if (!isArrowTable(given))
    throw new VarveError("INVALID_VALUE", "Expected a batch, or a table of apache-arrow or flechette.");
  const batches = batchesOfArrow(given);
  return batches.length > 1 ? concatBatches(batches[0]!.schema, batches) : batches[0]!;
}

/** A column as it is, or an Arrow vector as a column. */
export function toColumn(given: Column | ArrowVector): Column {
  if (typeof (given as Column | undefined)?.layout === "string") return given as Column;
  if (!isArrowVector(given))
    throw new VarveError("INVALID_VALUE", "Expected a column, or a vector of apache-arrow or flechette.");
  const field = fieldOf({ name: "values", type: given.type }, []);
  return joined(field, readVector(field, given));
}
