// Stores the common fields of variants as typed columns, by Parquet's rules for shredding. `unshredVariant` undoes it.
import { bytesAt, isValid } from "./access.ts";
import { newBitmap, setBit } from "./bitmap.ts";
import { booleanColumn, bytesOf, fixedColumn, newValues, nulls } from "./build.ts";
import { BytesBuilder } from "./bytes-builder.ts";
import type { Bitmap, Column, StructColumn } from "./column.ts";
import { compareBytes, compareText } from "./order.ts";
import { byteWidth, childFields, field, sameType, structOf } from "./schema.ts";
import { formatType } from "./type-text.ts";
import type { DataType, Field } from "./types.ts";
import { isValidUtf8 } from "./utf8.ts";
import type { Primitive } from "./variant/format.ts";
import { VariantMetadata, VariantWriter, variantFields, variantPrimitive, type WrittenField } from "./variant/index.ts";

const SAMPLE_ROWS = 1024;
const MAX_DEPTH = 8;
const MAX_TYPED_FIELDS = 128;
/** A field is worth a column of its own if this share of the rows has it. */
const MIN_SHARE = 0.1;
const BINARY: DataType = { kind: "binary" };
const INT: DataType = { kind: "int32" };
const BOOLEAN: DataType = { kind: "boolean" };

/** An int64 reads as a bigint and a narrower integer as a number, so the two never share a column. */
const TYPES: Partial<Record<Primitive, DataType>> = {
  true: BOOLEAN,
  false: BOOLEAN,
  int8: INT,
  int16: INT,
  int32: INT,
  int64: { kind: "int64" },
  double: { kind: "float64" },
  date: { kind: "date" },
  timestamp: { kind: "timestamp", unit: "micro", utc: true },
  timestampNtz: { kind: "timestamp", unit: "micro", utc: false },
  string: { kind: "string" },
};

/** The type of column that gives this very value back, if there is one. */
function columnTypeOf({ type, data }: { type: Primitive; data: Uint8Array }): DataType | undefined {
  if (!type.startsWith("decimal")) return type === "string" && !isValidUtf8(data) ? undefined : TYPES[type];
  const [precision, scale] = [type === "decimal4" ? 9 : type === "decimal8" ? 18 : 38, data[0]!];
  const unsigned = data.subarray(1).reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  const digits = String(BigInt.asIntN(8 * (data.length - 1), unsigned)).replace("-", "").length;
  return scale <= precision && digits <= precision ? { kind: "decimal", precision, scale } : undefined;
}

/** What the sample holds at one path. */
class Tally {
  count = 0;
  objects = 0;
  readonly types = new Map<string, { readonly type: DataType; count: number }>();
  readonly fields = new Map<string, Tally>();

  add(value: Uint8Array, names: VariantMetadata, depth: number): void {
    this.count++;
    const primitive = variantPrimitive(value);
    const type = primitive && columnTypeOf(primitive);
    if (type) {
      const seen = this.types.get(formatType(type)) ?? { type, count: 0 };
      this.types.set(formatType(type), { type, count: seen.count + 1 });
    }
    const fields = primitive || depth === MAX_DEPTH ? undefined : variantFields(value);
    if (fields) this.objects++;
    for (const { id, value: inner } of fields ?? []) {
      const name = names.nameOf(id);
      if (!this.fields.has(name)) this.fields.set(name, new Tally());
      this.fields.get(name)!.add(inner, names, depth + 1);
    }
  }

  /** The type of its `typed_value`, within what is left of the room for fields. */
  typed(least: number, room: { fields: number }): DataType | undefined {
    const [commonest] = [...this.types.values()].sort((a, b) => b.count - a.count);
    if (commonest && commonest.count >= this.objects) return commonest.count >= least ? commonest.type : undefined;
    const spellings = new Map<string, number>();
    for (const name of this.fields.keys())
      spellings.set(name.toLowerCase(), (spellings.get(name.toLowerCase()) ?? 0) + 1);
    const fields = [...this.fields]
      // Some readers ignore case in a file's names, and some cannot take an empty one.
      .filter(([name, { count }]) => count >= least && name !== "" && spellings.get(name.toLowerCase()) === 1)
      .sort(([, a], [, b]) => b.count - a.count)
      .flatMap(([name, tally]): Field[] => {
        const type = room.fields > 0 ? tally.typed(least, room) : undefined;
        if (type) room.fields--;
        return type ? [{ name, type: groupOf(type), nullable: false }] : [];
      });
    return fields.length > 0 ? structOf(fields.sort((a, b) => compareText(a.name, b.name))) : undefined;
  }
}

function groupOf(typed: DataType): DataType {
  return structOf([field("value", BINARY), field("typed_value", typed)]);
}

/** Visits every row, or every `step`th. A null row has no value. */
function eachVariant(
  column: StructColumn,
  step: number,
  visit: (row: number, value: Uint8Array | undefined, names: VariantMetadata | undefined) => void,
): void {
  const [metadata, value] = column.children as [Column, Column];
  let known: { bytes: Uint8Array; names: VariantMetadata } | undefined;
  for (let row = 0; row < column.length; row += step) {
    const bytes = isValid(column, row) ? bytesAt(metadata, row) : undefined;
    if (bytes && (!known || compareBytes(known.bytes, bytes) !== 0))
      known = { bytes, names: new VariantMetadata(bytes) };
    visit(row, bytes && bytesAt(value, row), known?.names);
  }
}

/** The struct that would store variants like these best, or undefined if they have too little in common. */
export function inferShredding(column: StructColumn): DataType | undefined {
  const tally = new Tally();
  eachVariant(
    column,
    Math.ceil(column.length / SAMPLE_ROWS),
    (_, value, names) => value && tally.add(value, names!, 0),
  );
  const typed = tally.typed(tally.count * MIN_SHARE, { fields: MAX_TYPED_FIELDS });
  return typed && structOf([{ name: "metadata", type: BINARY, nullable: false }, ...childFields(groupOf(typed))]);
}

/** Builds one `typed_value`. `put` is called for every row in turn, and gives what is left over for `value`. */
interface TypedBuilder {
  put(row: number, value: Uint8Array | undefined, names: VariantMetadata | undefined): Uint8Array | undefined;
  finish(): Column;
}

function primitiveBuilder(type: DataType, length: number): TypedBuilder {
  const validity: Bitmap = newBitmap(length);
  const texts = type.kind === "string" ? new BytesBuilder(type, length) : undefined;
  const values = texts || type.kind === "boolean" ? newBitmap(length) : newValues(type, length);
  const bytes = bytesOf(values);
  return {
    put(row, value) {
      const primitive = value && variantPrimitive(value);
      const own = primitive && columnTypeOf(primitive);
      if (!own || !sameType(own, type)) {
        texts?.appendNull();
        return value;
      }
      setBit(validity, row);
      const data = type.kind === "decimal" ? primitive.data.subarray(1) : primitive.data;
      if (texts) texts.append(data);
      else if (primitive.type === "true") setBit(bytes, row);
      else if (primitive.type !== "false") {
        const width = byteWidth(type);
        bytes.fill(data.at(-1)! < 0x80 ? 0 : 0xff, row * width, (row + 1) * width).set(data, row * width);
      }
      return undefined;
    },
    finish: () =>
      texts?.finish() ??
      (type.kind === "boolean" ? booleanColumn(bytes, length, validity) : fixedColumn(type, values, validity)),
  };
}

function objectBuilder(type: DataType, length: number): TypedBuilder {
  const validity = newBitmap(length);
  const groups = childFields(type).map((child) => new GroupBuilder(child.type, length));
  const places = new Map(childFields(type).map(({ name }, place) => [name, place]));
  const rest = new VariantWriter();
  return {
    put(row, value, names) {
      const fields = value && variantFields(value);
      const found: (Uint8Array | undefined)[] = [];
      const others: WrittenField[] = [];
      for (const { id, value: inner } of fields ?? []) {
        const name = names!.nameOf(id);
        const place = places.get(name);
        if (place !== undefined) found[place] = inner;
        else {
          others.push({ name, id, start: rest.length });
          rest.writeEncoded(inner);
        }
      }
      for (const [place, group] of groups.entries()) group.put(row, found[place], names);
      if (fields === undefined) return value;
      setBit(validity, row);
      if (others.length === 0) return undefined;
      rest.endObject(others);
      return rest.finish();
    },
    finish: () => ({
      layout: "struct",
      type,
      length,
      ...nulls(validity, length),
      children: groups.map((group) => group.finish()),
    }),
  };
}

/** Builds a group of `value` and `typed_value`. */
class GroupBuilder {
  readonly #type: DataType;
  readonly #length: number;
  readonly #rest: BytesBuilder;
  readonly #typed: TypedBuilder;

  constructor(type: DataType, length: number) {
    const typed = childFields(type).at(-1)!.type;
    this.#type = type;
    this.#length = length;
    this.#rest = new BytesBuilder(BINARY, length);
    this.#typed = (typed.kind === "struct" ? objectBuilder : primitiveBuilder)(typed, length);
  }

  put(row: number, value: Uint8Array | undefined, names: VariantMetadata | undefined): void {
    const rest = this.#typed.put(row, value, names);
    if (rest === undefined) this.#rest.appendNull();
    else this.#rest.append(rest);
  }

  finish(): StructColumn {
    const children = [this.#rest.finish(), this.#typed.finish()];
    return { layout: "struct", type: this.#type, length: this.#length, validity: null, nullCount: 0, children };
  }
}

/** Variants as a struct of a type that `inferShredding` gave. Whatever does not fit it stays in `value`. */
export function shredVariant(column: StructColumn, type: DataType): StructColumn {
  const group = new GroupBuilder(type, column.length);
  eachVariant(column, 1, (row, value, names) => group.put(row, value, names));
  return { ...column, type, children: [column.children[0]!, ...group.finish().children] };
}
