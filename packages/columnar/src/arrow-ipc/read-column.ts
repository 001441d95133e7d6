import { isValid } from "../access.ts";
import { getBit } from "../bitmap.ts";
import { checkOffset, nullColumn, nulls, viewValues } from "../build.ts";
import type { Bitmap, Column, FixedColumn, ListColumn, StructColumn } from "../column.ts";
import { byteWidth, entryType } from "../schema.ts";
import { sliceColumn, takeColumn } from "../select.ts";
import type { DataType, ListType, MapType } from "../types.ts";
import { firstBytes, type Parts } from "./body.ts";
import { damaged, inColumn } from "./format.ts";
import { readBytes, readOffsets, readPositions, readViews } from "./read-bytes.ts";
import { readFixedValues, toPositions } from "./read-fixed.ts";
import type { ArrowField } from "./read-schema.ts";

/** The current values of a dictionary, or undefined if none has arrived. */
export type Dictionaries = (id: bigint) => Column | undefined;

type Base = Pick<Column, "type" | "length" | "nullCount" | "validity">;

function readBase(body: Parts, type: DataType): Base {
  const { length, nullCount } = body.nextNode();
  const buffer = body.nextBuffer();
  const base = { type, length, ...nulls(nullCount === 0 ? null : firstBytes(buffer, Math.ceil(length / 8)), length) };
  if (base.nullCount !== nullCount) throw damaged(`it states ${nullCount} nulls, but has ${base.nullCount}`);
  return base;
}

function isPresent(validity: Bitmap | null, row: number): boolean {
  return validity === null || getBit(validity, row);
}

/** The most that taking one row can cost. */
function largestRow(column: Column): number {
  if (column.layout === "struct") return column.children.reduce((sum, child) => sum + largestRow(child), 1);
  if (column.layout !== "bytes" && column.layout !== "list") return byteWidth(column.type) || 4;
  let longest = 0;
  for (let row = 0; row < column.length; row++)
    longest = Math.max(longest, column.offsets[row + 1]! - column.offsets[row]!);
  return 4 + longest * (column.layout === "list" ? 4 + largestRow(column.child) : 1);
}

/** Takes rows, perhaps many times each, within the budget. */
function expand(body: Parts, values: Column, rows: Int32Array): Column {
  const { layout } = values;
  const perRow = layout === "bytes" || layout === "list" ? 4 : largestRow(values);
  let cost = rows.length * perRow;
  if (layout === "bytes" || layout === "list") {
    const perEntry = layout === "list" ? 4 + largestRow(values.child) : 1;
    for (const row of rows) if (row >= 0) cost += (values.offsets[row + 1]! - values.offsets[row]!) * perEntry;
  }
  body.budget.spend(cost);
  return takeColumn(values, rows);
}

function readIndices(body: Parts, field: ArrowField, indexType: DataType, found: Column | undefined): Column {
  const base = readBase(body, field.type);
  const { length, validity } = base;
  const values = found ?? nullColumn(field.type, 0);
  const stored = toPositions(viewValues(indexType, body.nextBytes(length * byteWidth(indexType))));
  const staysEncoded = values.layout === "bytes" && values.nullCount === 0;
  const indices = validity === null ? stored : new Int32Array(length).fill(staysEncoded ? 0 : -1);
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue;
    if (stored[row]! >>> 0 >= values.length)
      throw damaged(`the index in row ${row} is outside its dictionary of ${values.length}`);
    if (validity !== null) indices[row] = stored[row]!;
  }
  return staysEncoded ? { layout: "dictionary", ...base, indices, dictionary: values } : expand(body, values, indices);
}

function readRuns(body: Parts, field: ArrowField, dictionaries: Dictionaries): Column {
  const { length } = body.nextNode();
  const [runEnds, values] = field.children.map((child) => readColumn(body, child, dictionaries)) as [
    FixedColumn,
    Column,
  ];
  const ends = toPositions(runEnds.values);
  const isSound = runEnds.nullCount === 0 && ends.length <= values.length && (ends.at(-1) ?? 0) >= length;
  if (!isSound || ends.some((end, run) => end <= (ends[run - 1] ?? 0)))
    throw damaged("its runs do not cover its rows in order");
  body.budget.spend(length * 4);
  const rows = new Int32Array(length);
  for (let run = 0; run < ends.length; run++) rows.fill(run, ends[run - 1] ?? 0, ends[run]);
  return expand(body, values, rows);
}

function readListViews(body: Parts, field: ArrowField, base: Base, dictionaries: Dictionaries): ListColumn {
  const { length, validity } = base;
  const isLarge = field.typeName === "LargeListView";
  const starts = readPositions(body.nextBuffer(), length, isLarge);
  const sizes = readPositions(body.nextBuffer(), length, isLarge);
  const child = readColumn(body, field.children[0]!, dictionaries);
  const offsets = new Int32Array(length + 1);
  for (let row = 0; row < length; row++) {
    const size = isPresent(validity, row) ? sizes[row]! : 0;
    if (size < 0 || (size > 0 && (starts[row]! < 0 || starts[row]! + size > child.length))) {
      throw damaged(`the view in row ${row} lies outside its values`);
    }
    offsets[row + 1] = checkOffset(offsets[row]! + size);
  }
  body.budget.spend(offsets[length]! * 4);
  const rows = new Int32Array(offsets[length]!);
  for (let row = 0; row < length; row++) {
    for (let at = offsets[row]!, from = starts[row]!; at < offsets[row + 1]!; ) rows[at++] = from++;
  }
  return { layout: "list", ...base, offsets, child: expand(body, child, rows) };
}

function readList(body: Parts, field: ArrowField, base: Base, dictionaries: Dictionaries): ListColumn {
  const { typeName, width = 0 } = field;
  const buffer = typeName === "FixedSizeList" ? undefined : body.nextBuffer();
  let child = readColumn(body, field.children[0]!, dictionaries);
  if (buffer === undefined) {
    if (base.length * width > child.length) throw damaged("its lists pass the end of their values");
    body.budget.spend(base.length * 4);
    return { layout: "list", ...base, offsets: new Int32Array(base.length + 1).map((_, row) => row * width), child };
  }
  if (child.layout === "struct" && typeName === "Map") {
    if (child.nullCount > 0 || child.children[0]!.nullCount > 0) throw damaged("a map has a null entry or key");
    child = { ...child, type: entryType(field.type as ListType | MapType) };
  }
  return {
    layout: "list",
    ...base,
    offsets: readOffsets(buffer, base.length, typeName === "LargeList", child.length),
    child,
  };
}

function readStruct(body: Parts, field: ArrowField, base: Base, dictionaries: Dictionaries): StructColumn {
  const children = field.children.map((child) => {
    const column = readColumn(body, child, dictionaries);
    if (column.length < base.length) throw damaged("a struct is longer than one of its fields");
    return sliceColumn(column, 0, base.length);
  });
  if (children.length === 0) body.budget.spend(base.length);
  if (field.type.kind === "variant") {
    if (field.children[0]!.field.name !== "metadata") children.reverse();
    for (const child of children.filter((part) => part.nullCount > 0)) {
      for (let row = 0; row < base.length; row++) {
        if (isPresent(base.validity, row) && !isValid(child, row))
          throw damaged(`the variant in row ${row} lacks its bytes`);
      }
    }
  }
  return { layout: "struct", ...base, children };
}

function readValues(body: Parts, field: ArrowField, dictionaries: Dictionaries): Column {
  const { type, typeName } = field;
  if (typeName === "RunEndEncoded") return readRuns(body, field, dictionaries);
  if (typeName === "Null") {
    const { length } = body.nextNode();
    body.budget.spend(length);
    return nullColumn(type, length);
  }
  const base = readBase(body, type);
  const { length, validity } = base;
  switch (typeName) {
    case "Bool":
      return { layout: "bits", ...base, values: body.nextBytes(Math.ceil(length / 8)) };
    case "Utf8":
    case "Binary":
    case "LargeUtf8":
    case "LargeBinary":
      return readBytes(body, type, length, validity, typeName.startsWith("Large"));
    case "Utf8View":
    case "BinaryView":
      return readViews(body, type, length, validity);
    case "List":
    case "LargeList":
    case "FixedSizeList":
    case "Map":
      return readList(body, field, base, dictionaries);
    case "ListView":
    case "LargeListView":
      return readListViews(body, field, base, dictionaries);
    case "Struct":
      return readStruct(body, field, base, dictionaries);
    default: {
      const bytes = body.nextBytes(length * (field.width ?? byteWidth(type)));
      return { layout: "fixed", ...base, values: readFixedValues(field, bytes, validity) };
    }
  }
}

/** Reads the next column of a batch, and checks all that a Column promises. */
export function readColumn(body: Parts, field: ArrowField, dictionaries: Dictionaries): Column {
  const { dictionary } = field;
  return inColumn(field.label, () =>
    dictionary
      ? readIndices(body, field, dictionary.indexType, dictionaries(dictionary.id))
      : readValues(body, field, dictionaries),
  );
}
