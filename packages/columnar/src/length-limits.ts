import { isValid } from "./access.ts";
import { bytesColumn, checkOffset } from "./build.ts";
import type { Bounds, BytesColumn, Column, StructColumn } from "./column.ts";
import { columnFromValues } from "./from-values.ts";
import { childFields, findField } from "./schema.ts";
import { valuesOf } from "./to-values.ts";
import type { ColumnPath, DataType, Field } from "./types.ts";

/** A `char(n)` or a `varchar(n)`: the most code points that a string may hold. A `char` is padded to that many. */
export interface LengthLimit {
  /** Steps into a list or a map are named "element", "key" and "value". */
  readonly path: ColumnPath;
  readonly kind: "char" | "varchar";
  readonly length: number;
}

/** Spark keeps a field's type under this key, if it has a limit inside, beside a type with plain strings. */
const DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";
const SPACE = 0x20;

/** Splits the inside of `map<...>` or `struct<...>` at its own commas. */
function splitTypes(inside: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const token of inside.match(/`[^`]*`|[^`]/g) ?? []) {
    if (token === "<" || token === "(") depth++;
    if (token === ">" || token === ")") depth--;
    if (token === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts;
}

/** The text of each child's type. A struct may hold only some of the declared fields, and in another order. */
function childTexts(declared: string, type: DataType): (string | undefined)[] {
  const parts = splitTypes(/<(.*)>/s.exec(declared)?.[1] ?? "");
  if (type.kind !== "struct") return parts;
  const members = parts.map((part) => /^\s*((?:`[^`]*`)+|[^:]*):(.*)/s.exec(part) ?? []);
  const names = members.map(([, name = ""]) => name.trim().replace(/^`|`$/g, "").replaceAll("``", "`").toLowerCase());
  return type.fields.map(({ name }, index) => {
    const byName = names.indexOf(name.toLowerCase());
    return members[byName < 0 && parts.length === type.fields.length ? index : byName]?.[2];
  });
}

function limitsIn(field: Field, parent: ColumnPath, inherited: unknown): LengthLimit[] {
  const { name, type, metadata } = field;
  const path = [...parent, name];
  // Some logs give `char(n)` as the type itself.
  const declared = metadata?.get(DECLARED_TYPE) ?? ("spelling" in type ? type.spelling : undefined) ?? inherited;
  if (type.kind === "string") {
    const [, variable, length] =
      (typeof declared === "string" && /^\s*(var)?char\(\s*(\d+)\s*\)/i.exec(declared)) || [];
    return length === undefined ? [] : [{ path, kind: variable ? "varchar" : "char", length: Number(length) }];
  }
  const texts = typeof declared === "string" ? childTexts(declared, type) : [];
  return childFields(type).flatMap((child, index) => limitsIn(child, path, texts[index]));
}

const known = new WeakMap<Field, readonly LengthLimit[]>();

/** The limits in a field, at any depth. Each path starts with its name. */
export function lengthLimits(field: Field): readonly LengthLimit[] {
  const limits = known.get(field) ?? limitsIn(field, [], undefined);
  known.set(field, limits);
  return limits;
}

/** The `n` of the `char(n)` at a path, if there is one. */
export function charLengthAt(fields: readonly Field[], path: ColumnPath): number | undefined {
  const field = fields[findField(fields, path[0]!)];
  const isThere = (limit: LengthLimit): boolean =>
    limit.path.length === path.length && limit.path.every((name, depth) => name === path[depth]);
  return field && lengthLimits(field).find((limit) => limit.kind === "char" && isThere(limit))?.length;
}

function padBytes(column: BytesColumn, length: number): BytesColumn {
  const { offsets, data } = column;
  const padded = new Int32Array(column.length + 1);
  for (let row = 0; row < column.length; row++) {
    let missing = isValid(column, row) ? length : 0;
    for (let at = offsets[row]!; at < offsets[row + 1]! && missing > 0; at++)
      if ((data[at]! & 0xc0) !== 0x80) missing--;
    padded[row + 1] = checkOffset(padded[row]! + offsets[row + 1]! - offsets[row]! + missing);
  }
  const size = padded[column.length]!;
  if (size === offsets[column.length]! - offsets[0]!) return column;
  const bytes = new Uint8Array(size).fill(SPACE);
  for (let row = 0; row < column.length; row++) {
    for (let from = offsets[row]!, to = padded[row]!; from < offsets[row + 1]!; ) bytes[to++] = data[from++]!;
  }
  return bytesColumn(column.type, padded, bytes, column.validity);
}

/** Pads the strings at a path inside a column with spaces, to at least `length` code points. */
export function padText(column: Column, length: number, path: ColumnPath = []): Column {
  if (column.layout === "bytes") return padBytes(column, length);
  if (column.layout === "dictionary") return { ...column, dictionary: padBytes(column.dictionary, length) };
  const index = findField(childFields(column.type), path[0] ?? "");
  const within = (struct: StructColumn): StructColumn => ({
    ...struct,
    children: struct.children.with(index, padText(struct.children[index]!, length, path.slice(1))),
  });
  if (index < 0) return column;
  if (column.layout === "struct") return within(column);
  if (column.layout !== "list") return column;
  const isMap = column.type.kind === "map";
  return {
    ...column,
    child: isMap ? within(column.child as StructColumn) : padText(column.child, length, path.slice(1)),
  };
}

/** Pads every `char(n)` in a field's column. */
export function padChars(column: Column, field: Field): Column {
  return lengthLimits(field).reduce(
    (padded, { kind, path, length }) => (kind === "char" ? padText(padded, length, path.slice(1)) : padded),
    column,
  );
}

/** Bounds that hold for a column's values once they are padded, from those of the values as stored, padded or not. */
export function paddedBounds(bounds: Bounds, length: number): Bounds {
  if (bounds.min.type.kind !== "string" || bounds.max.type.kind !== "string") return bounds;
  const [mins, maxes] = [bounds.min, bounds.max].map((bound) => valuesOf(bound) as (string | null)[]);
  const pad = (text: string): string => text + " ".repeat(Math.max(0, length - [...text].length));
  const min = mins!.map((text, at) => (text !== null && text === maxes![at] ? pad(text) : text));
  const max = maxes!.map((text, at) => {
    if (text === null) return null;
    if (text === mins![at]) return pad(text);
    // "a" is less than "a\t", but padded it is greater.
    const control = text.search(/[^ -\uffff]/);
    return pad(control < 0 ? text : `${text.slice(0, control)} `);
  });
  return { ...bounds, min: columnFromValues(bounds.min.type, min), max: columnFromValues(bounds.max.type, max) };
}
