import {
  type Column,
  type ColumnPath,
  childColumn,
  childFields,
  decodeDictionary,
  findField,
  isValid,
  type StructColumn,
} from "@varve/columnar";

function codePoints(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if ((bytes[at]! & 0xc0) !== 0x80) count++;
  return count;
}

/** A test of whether a row holds, at a path through structs, lists and maps, a string of more than `limit` characters. */
export function tooLongIn(column: Column, path: ColumnPath, limit: number): (row: number) => boolean {
  const plain = decodeDictionary(column);
  if (plain.layout === "bytes") {
    const { data, offsets } = plain;
    return (row) =>
      offsets[row + 1]! - offsets[row]! > limit &&
      isValid(plain, row) &&
      codePoints(data, offsets[row]!, offsets[row + 1]!) > limit;
  }
  const index = findField(childFields(column.type), path[0]!);
  if (plain.layout !== "list") return tooLongIn(childColumn(plain as StructColumn, index), path.slice(1), limit);
  const entries = column.type.kind === "map" ? (plain.child as StructColumn).children[index]! : plain.child;
  const isTooLong = tooLongIn(entries, path.slice(1), limit);
  return (row) => {
    if (!isValid(plain, row)) return false;
    for (let entry = plain.offsets[row]!; entry < plain.offsets[row + 1]!; entry++) if (isTooLong(entry)) return true;
    return false;
  };
}
