import { VarveError } from "@varve/base";
import { bytesAt, isValid } from "./access.ts";
import { andNotBits, countBits } from "./bitmap.ts";
import { BytesBuilder } from "./bytes-builder.ts";
import type { Column, ListColumn, StructColumn } from "./column.ts";
import { compareBytes } from "./order.ts";
import { childFields } from "./schema.ts";
import { formatType } from "./type-text.ts";
import { VariantMetadata, VariantWriter, variantFields, type WrittenField } from "./variant/index.ts";

/** Writes the value in one row. Returns false, having written nothing, if it is missing. */
type WriteRow = (writer: VariantWriter, row: number, names: VariantMetadata) => boolean;
/** Writes a row's `typed_value`, merged with its `value` if it has both. */
type WriteTyped = (writer: VariantWriter, row: number, names: VariantMetadata, rest: Uint8Array | undefined) => void;

function malformed(reason: string): VarveError {
  return new VarveError("CORRUPT_DATA", `A stored variant is malformed: ${reason}.`);
}

function childNamed(group: StructColumn, name: string): Column | undefined {
  return group.children[childFields(group.type).findIndex((child) => child.name === name)];
}

function binaryNamed(group: StructColumn, name: string): Column | undefined {
  const column = childNamed(group, name);
  if (column !== undefined && column.type.kind !== "binary") throw malformed(`its ${name} is not binary`);
  return column;
}

/** Compiles a group of `value` and `typed_value`. */
function compileGroup(group: Column): WriteRow {
  if (group.layout !== "struct") throw malformed(`it has ${formatType(group.type)} where a group belongs`);
  const value = binaryNamed(group, "value");
  const typed = childNamed(group, "typed_value");
  if (value === undefined && typed === undefined) throw malformed("a group has neither value nor typed_value");
  const writeTyped = typed && compileTyped(typed);
  return (writer, row, names) => {
    if (!isValid(group, row)) return false;
    const bytes = value !== undefined && isValid(value, row) ? bytesAt(value, row) : undefined;
    if (typed !== undefined && isValid(typed, row)) writeTyped!(writer, row, names, bytes);
    else if (bytes === undefined) return false;
    else writer.writeEncoded(bytes);
    return true;
  };
}

function compileTyped(typed: Column): WriteTyped {
  if (typed.layout === "struct") return compileObject(typed);
  const writeArray = typed.layout === "list" && typed.type.kind === "list" ? compileArray(typed) : undefined;
  const { type } = typed;
  const shreddable =
    /^(boolean|int\d+|float32|float64|decimal|date|string|binary|uuid|list)$/.test(type.kind) ||
    (type.kind === "time" && type.unit === "micro") ||
    (type.kind === "timestamp" && type.unit !== "milli");
  if (!shreddable) throw malformed(`no variant can be shredded as ${formatType(type)}`);
  return (writer, row, names, rest) => {
    if (rest !== undefined) throw malformed("it has both a value and a typed_value, and is no object");
    if (writeArray === undefined) writer.writeCell(typed, row);
    else writeArray(writer, row, names);
  };
}

function compileArray(list: ListColumn): WriteRow {
  const writeElement = compileGroup(list.child);
  return (writer, row, names) => {
    const starts: number[] = [];
    for (let element = list.offsets[row]!; element < list.offsets[row + 1]!; element++) {
      starts.push(writer.length);
      if (!writeElement(writer, element, names)) writer.writeNull();
    }
    writer.endArray(starts);
    return true;
  };
}

function compileObject(object: StructColumn): WriteTyped {
  const shredded = new Map(childFields(object.type).map(({ name }, i) => [name, compileGroup(object.children[i]!)]));
  return (writer, row, names, rest) => {
    const fields: WrittenField[] = [];
    for (const [name, write] of shredded) {
      const start = writer.length;
      if (!write(writer, row, names)) continue;
      const id = names.idOf(name);
      if (id === undefined) throw malformed(`its metadata lacks the field ${JSON.stringify(name)}`);
      fields.push({ name, id, start });
    }
    const others = rest === undefined ? [] : variantFields(rest);
    if (others === undefined) throw malformed("it has shredded fields beside a value that is no object");
    for (const { id, value } of others) {
      const name = names.nameOf(id);
      if (shredded.has(name)) throw malformed(`the field ${JSON.stringify(name)} is both shredded and not`);
      fields.push({ name, id, start: writer.length });
      writer.writeEncoded(value);
    }
    writer.endObject(fields);
  };
}

function isNullOnlyWith(column: Column, parent: StructColumn): boolean {
  if (column.validity === null) return true;
  const { validity, length } = parent;
  return validity !== null && countBits(andNotBits(validity, column.validity, length), length) === 0;
}

/**
 * Makes variants of a struct of `metadata`, `value` and perhaps `typed_value`. The reader does this for groups that
 * are annotated as variants; Spark 4.0 writes no annotation. Unshredded bytes pass through unchanged.
 */
export function unshredVariant(stored: StructColumn): StructColumn {
  const metadata = binaryNamed(stored, "metadata");
  if (metadata === undefined) throw malformed("it has no metadata");
  const variant = { ...stored, type: { kind: "variant" } } as const;
  const value = binaryNamed(stored, "value");
  if (value !== undefined && childNamed(stored, "typed_value") === undefined && isNullOnlyWith(value, stored)) {
    return { ...variant, children: [metadata, value] };
  }
  const write = compileGroup(stored);
  const writer = new VariantWriter();
  const values = new BytesBuilder({ kind: "binary" }, stored.length);
  let known: { bytes: Uint8Array; names: VariantMetadata } | undefined;
  for (let row = 0; row < stored.length; row++) {
    const bytes = isValid(stored, row) && isValid(metadata, row) ? bytesAt(metadata, row) : undefined;
    // A required variant under a null struct has a slot with nothing in it.
    if (bytes !== undefined && bytes.length > 0) {
      if (known === undefined || compareBytes(known.bytes, bytes) !== 0) {
        known = { bytes, names: new VariantMetadata(bytes) };
      }
      if (!write(writer, row, known.names)) writer.writeNull();
    }
    values.append(writer.finish());
  }
  return { ...variant, children: [metadata, values.finish()] };
}
